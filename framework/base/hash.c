#include "framework/base/hash.h"

#include <endian.h>
#include <string.h>
#include <xxhash.h>

uint64_t hash_bytes(uint64_t before, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, before);
}

uint64_t hash_string(uint64_t before, const char *string)
{
    return hash_bytes(before, string, string ? strlen(string) + 1 : 0);
}

uint64_t hash_number(uint64_t before, uint64_t number)
{
    const uint64_t words[] = {htole64(before), htole64(number)};
    return XXH3_64bits(words, sizeof words);
}
