/* An accumulator as bytes, all little-endian:
 *
 *   0  "NPA"     3  version     4  kind     5  first digit's place     6  digit count     7  zero
 *   8  the magnitude's 32-bit digits, lowest first; neither end is a zero digit */
#include "framework/reduce/accumulator/accumulator.h"

#include "framework/reduce/bits.h"

enum { VERSION = 1, DIGIT_BYTES = 4 };

enum kind {
    KIND_EMPTY,
    KIND_MINUS_ZERO,
    KIND_PLUS_ZERO,
    KIND_POSITIVE,
    KIND_NEGATIVE,
    KIND_PLUS_INFINITY,
    KIND_MINUS_INFINITY,
    KIND_NAN,
    KIND_COUNT
};

struct header {
    char magic[3];
    uint8_t version, kind, first, count, zero;
};

_Static_assert(sizeof(struct header) + sizeof(uint32_t[LIMB_COUNT]) <= PARITY_ACCUMULATOR_BYTES,
               "the longest accumulator must fit");

static const unsigned SEEN_BY_KIND[KIND_COUNT] = {
    [KIND_MINUS_ZERO] = SEEN_MINUS_ZERO,
    [KIND_PLUS_ZERO] = SEEN_OTHER_FINITE,
    [KIND_POSITIVE] = SEEN_OTHER_FINITE,
    [KIND_NEGATIVE] = SEEN_OTHER_FINITE,
    [KIND_PLUS_INFINITY] = SEEN_PLUS_INFINITY,
    [KIND_MINUS_INFINITY] = SEEN_MINUS_INFINITY,
    [KIND_NAN] = SEEN_NAN,
};

static enum kind kind_of(unsigned seen, const struct magnitude *magnitude)
{
    if ((seen & SEEN_NAN) == SEEN_NAN)
        return KIND_NAN;
    if (seen & SEEN_NAN)
        return seen & SEEN_PLUS_INFINITY ? KIND_PLUS_INFINITY : KIND_MINUS_INFINITY;
    if (magnitude->first != magnitude->end)
        return magnitude->negative ? KIND_NEGATIVE : KIND_POSITIVE;
    if (seen & SEEN_OTHER_FINITE)
        return KIND_PLUS_ZERO;
    return seen ? KIND_MINUS_ZERO : KIND_EMPTY;
}

static bool has_digits(unsigned kind)
{
    return kind == KIND_POSITIVE || kind == KIND_NEGATIVE;
}

size_t parity_accumulator_serialize(const parity_accumulator *total, void *bytes)
{
    struct magnitude magnitude;
    accumulator_magnitude(total, &magnitude);
    struct header header = {
        {'N', 'P', 'A'}, VERSION, .kind = (uint8_t)kind_of(total->seen, &magnitude)};
    if (has_digits(header.kind)) {
        header.first = (uint8_t)magnitude.first;
        header.count = (uint8_t)(magnitude.end - magnitude.first);
    }
    memcpy(bytes, &header, sizeof header);
    memcpy((char *)bytes + sizeof header, magnitude.digits + header.first,
           (size_t)header.count * DIGIT_BYTES);
    return sizeof header + (size_t)header.count * DIGIT_BYTES;
}

static uint32_t digit_at(const unsigned char *bytes, size_t index)
{
    uint32_t digit;
    memcpy(&digit, bytes + sizeof(struct header) + index * DIGIT_BYTES, sizeof digit);
    return digit;
}

static bool is_canonical(const struct header *header, const unsigned char *bytes)
{
    const uint32_t least_product = UINT32_C(1) << (2 * F64_LOWEST_EXPONENT - LOWEST_EXPONENT);
    if (header->kind >= KIND_COUNT || header->zero)
        return false;
    if (!has_digits(header->kind))
        return !header->first && !header->count;
    return header->count && header->first + header->count < LIMB_COUNT && digit_at(bytes, 0) &&
           digit_at(bytes, header->count - 1U) &&
           (header->first || digit_at(bytes, 0) % least_product == 0);
}

bool accumulator_read(parity_accumulator *total, const unsigned char *bytes, size_t size,
                      parity_error *error)
{
    struct header header;
    if (size < sizeof header || memcmp(bytes, "NPA", sizeof header.magic) != 0)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "these %zu bytes are no accumulator; pass what "
                    "parity_accumulator_serialize wrote",
                    size);
    memcpy(&header, bytes, sizeof header);
    if (header.version != VERSION)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "the accumulator has format version %d, and this library reads %d; use the "
                    "same numparity on both sides",
                    header.version, VERSION);
    if (size != sizeof header + (size_t)header.count * DIGIT_BYTES || !is_canonical(&header, bytes))
        return fail(error, PARITY_BAD_ARGUMENT,
                    "the accumulator of %zu bytes is damaged; pass exactly the bytes and size that "
                    "parity_accumulator_serialize gave",
                    size);
    total->first = header.first;
    total->end = header.first + header.count;
    total->pending = 1;
    total->seen = SEEN_BY_KIND[header.kind];
    for (size_t i = 0; i < header.count; i++)
        total->limbs[header.first + i] =
            (header.kind == KIND_NEGATIVE ? -1 : 1) * (int64_t)digit_at(bytes, i);
    return true;
}
