/* What one value adds to a digest. This defines version 1 of the format, so none of it may change.
 * It compiles as C and as CUDA.
 *
 * An index counts the values of the whole tensor in row-major order, so no term depends on how the
 * tensor is sharded. Hashes and counts must come out exactly as here. Sums of doubles may be made
 * in any order, since comparing allows for their rounding. */
#ifndef FRAMEWORK_MEASURE_DIGEST_TERMS_H
#define FRAMEWORK_MEASURE_DIGEST_TERMS_H

#include "framework/base/portable.h"

#include <stdbool.h>
#include <stdint.h>

enum { DIGEST_HASHED_WORDS = 256, DIGEST_SIGNED_PLACES = 64, DIGEST_SAMPLE_STEP = 64 };

enum digest_stream {
    DIGEST_STREAM_WORD = 1,
    DIGEST_STREAM_BLOCK,
    DIGEST_STREAM_STRETCH,
    DIGEST_STREAM_MASKED,
    DIGEST_STREAM_NAN,
    DIGEST_STREAM_PLUS_INFINITY,
    DIGEST_STREAM_MINUS_INFINITY
};

/* Output `n` of a SplitMix64 generator. */
PORTABLE uint64_t digest_random(uint64_t seed, uint64_t n)
{
    uint64_t x = seed + (n + 1) * UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

/* With the streams from DIGEST_STREAM_MASKED on, this is what a value that is left out adds to
 * `mask_places` or to `non_finite_places`. */
PORTABLE uint64_t digest_draw(enum digest_stream stream, uint64_t index)
{
    return digest_random((uint64_t)stream << 60, index);
}

/* ---- The hash ----
 *
 * The tensor's bytes are 32-bit words, in blocks. The hash is the sum modulo 2^64 of each word
 * times a random odd weight for its place in the block, times another for the block. It is linear,
 * so it adds up even where shards divide a word. No change of one word escapes it, nor does a swap
 * of two within a block. Any other change cancels with a chance of about 2^-31 at most. */

PORTABLE uint32_t digest_word_weight(uint64_t word)
{
    return (uint32_t)digest_draw(DIGEST_STREAM_WORD, word % DIGEST_HASHED_WORDS) | 1;
}

PORTABLE uint64_t digest_block_weight(uint64_t word)
{
    return digest_draw(DIGEST_STREAM_BLOCK, word / DIGEST_HASHED_WORDS) | 1;
}

/* Of a value of 1, 2 or 4 bytes, or of each half of one of 8, that begins at byte `position` of the
 * whole tensor. A masked value adds nothing. */
PORTABLE uint64_t digest_hash_term(uint32_t bits, uint64_t position)
{
    uint64_t word = position / 4;
    return ((uint64_t)bits << position % 4 * 8) * digest_word_weight(word) *
           digest_block_weight(word);
}

/* ---- The sketch ----
 *
 * It has two rows of `width` buckets, and each finite value is added to one bucket of each, with a
 * random sign. A stretch of `width` values lies along a row from a random offset on, so its values
 * never meet, and the rows of a matrix do not line up. Two equal differences cancel in one row with
 * a chance of 1 / (2 width). That is why there are two, in which it is 2 / width^2. */

struct digest_stretch {
    uint64_t key;
    uint32_t lanes;      /* below 4; see digest_place */
    uint32_t offsets[2]; /* multiples of 4, so that both rows take a vector of values as it is */
};

/* Of the values from number * width on. */
PORTABLE struct digest_stretch digest_stretch_at(uint64_t number)
{
    uint64_t key = digest_draw(DIGEST_STREAM_STRETCH, number);
    struct digest_stretch stretch = {
        key, (uint32_t)key & 3, {(uint32_t)(key >> 16) & 0xfffc, (uint32_t)(key >> 32) & 0xfffc}};
    return stretch;
}

/* Of the value whose index is `within` modulo the width. Each four values trade places, so that one
 * column of a matrix reaches every bucket. */
PORTABLE uint32_t digest_place(const struct digest_stretch *stretch, uint32_t within)
{
    return within ^ stretch->lanes;
}

/* Within its row. */
PORTABLE uint32_t digest_bucket(const struct digest_stretch *stretch, uint32_t place, int row,
                                uint32_t width)
{
    return (place + stretch->offsets[row]) & (width - 1);
}

/* A value is negated if this has bit `place % DIGEST_SIGNED_PLACES` set. */
PORTABLE uint64_t digest_signs(const struct digest_stretch *stretch, uint32_t place)
{
    return digest_random(stretch->key, place / DIGEST_SIGNED_PLACES);
}

/* ---- The magnitudes ----
 *
 * `sampled` counts one finite value in DIGEST_SAMPLE_STEP. `seen` marks the classes of the greatest
 * and of the least magnitude other than 0 in each piece of at most 512 values, however those are
 * cut. It may mark the class of any other finite value too. */

/* How many values after that one the next sampled one lies. */
PORTABLE uint32_t digest_next_sampled(const struct digest_stretch *stretch, uint32_t within)
{
    return ((uint32_t)(stretch->key >> 2) - within) % DIGEST_SAMPLE_STEP;
}

PORTABLE bool digest_is_sampled(const struct digest_stretch *stretch, uint32_t within)
{
    return digest_next_sampled(stretch, within) == 0;
}

/* Of a finite double, given by its bits. Zero alone has class 0. From 2^-96 to 2^96, a class is one
 * binade, and 1 is in class 128. Beyond those, a class is 32 binades. */
PORTABLE uint32_t digest_magnitude_class(uint64_t bits)
{
    int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    if (!(bits << 1))
        return 0;
    if (exponent > 96)
        return (uint32_t)(225 + (exponent - 97) / 32);
    return (uint32_t)(exponent < -96 ? 31 - (-97 - exponent) / 32 : 128 + exponent);
}

#endif
