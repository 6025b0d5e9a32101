/* One hash for tables and fingerprints: XXH3, which is the same on every machine. It guards
 * against accidents, not against forgery. */
#ifndef FRAMEWORK_BASE_HASH_H
#define FRAMEWORK_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* `before` is 0, or the hash of what came before. Where the pieces end is part of the result. */
uint64_t hash_bytes(uint64_t before, const void *bytes, size_t size);

/* NULL differs from "". */
uint64_t hash_string(uint64_t before, const char *string);

uint64_t hash_number(uint64_t before, uint64_t number);

#endif
