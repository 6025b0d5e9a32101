/* The kernels of digesting. */
#ifndef FRAMEWORK_MEASURE_KERNELS_DIGEST_H
#define FRAMEWORK_MEASURE_KERNELS_DIGEST_H

#include "framework/base/float_bits.h"
#include "framework/measure/kernels/values.h"

enum { PLACES = DIGEST_SIGNED_PLACES };

/* A piece is read whole before it is sketched, so even f64 must be fetched two pieces early. The
 * next piece then moves on to the first cache. */
enum { AHEAD_BYTES = sizeof(double) * LONGEST_PIECE * 2 };

static uint64_t weigh_words(const char *words, const uint32_t *weights, size_t count)
{
    uint64_t sum = 0;
    size_t i = 0;
#if VECTOR_BYTES >= 32
    double_bits sums = {0};
#pragma GCC unroll 4
    for (; i + FLOAT_LANES <= count; i += FLOAT_LANES) {
        double_bits x = (double_bits)load_f64(words + 4 * i),
                    w = (double_bits)load_f64(weights + i);
        sums += multiply_lower_halves(x, w) + multiply_lower_halves(x >> 32, w >> 32);
    }
    for (size_t lane = 0; lane < WIDTH; lane++)
        sum += sums[lane];
#endif
    for (; i < count; i++) {
        uint32_t word;
        memcpy(&word, words + 4 * i, sizeof word);
        sum += (uint64_t)word * weights[i];
    }
    return sum;
}

/* Codes of one sign order as their magnitudes do. As signed numbers the positive ones come last,
 * and as unsigned the negative. Compilers vectorise this loop only if all in it has one width. */
#define DEFINE_FIND_EXTREMES(BITS)                                                                 \
    SPECIALISED void find_extremes_##BITS(const char *values, size_t count, char *codes)           \
    {                                                                                              \
        int##BITS##_t first = INT##BITS##_MAX, last = INT##BITS##_MIN;                             \
        uint##BITS##_t highest = 0, below_smallest = UINT##BITS##_MAX;                             \
        for (size_t i = 0; i < count; i++) {                                                       \
            int##BITS##_t code;                                                                    \
            memcpy(&code, values + i * sizeof code, sizeof code);                                  \
            uint##BITS##_t bits = (uint##BITS##_t)code,                                            \
                           below = (uint##BITS##_t)((code & INT##BITS##_MAX) - 1);                 \
            first = code < first ? code : first;                                                   \
            last = code > last ? code : last;                                                      \
            highest = bits > highest ? bits : highest;                                             \
            below_smallest = below < below_smallest ? below : below_smallest;                      \
        }                                                                                          \
        const int##BITS##_t found[] = {first < 0 ? (int##BITS##_t)highest : first,                 \
                                       last < 0 ? first : last,                                    \
                                       (int##BITS##_t)(below_smallest + 1)};                       \
        memcpy(codes, found, sizeof found);                                                        \
    }

DEFINE_FIND_EXTREMES(16)
DEFINE_FIND_EXTREMES(32)
DEFINE_FIND_EXTREMES(64)

SPECIALISED void extremes_as(parity_dtype dtype, const struct piece *piece,
                             struct piece_extremes *extremes)
{
    size_t size = float_size(dtype), count = 0;
    for (size_t i = digest_next_sampled(&piece->stretch, piece->within); i < piece->count;
         i += DIGEST_SAMPLE_STEP)
        extremes->sampled[count++] = load_one(piece->values + i * size, dtype);
    extremes->sampled_count = count;
    char codes[3 * sizeof(double)];
    if (size == 2)
        find_extremes_16(piece->values, piece->count, codes);
    else if (size == 4)
        find_extremes_32(piece->values, piece->count, codes);
    else
        find_extremes_64(piece->values, piece->count, codes);
    extremes->least = load_one(codes, dtype);
    extremes->greatest = load_one(codes + size, dtype);
    extremes->smallest = load_one(codes + 2 * size, dtype);
}

static void find_extremes(const struct piece *piece, struct piece_extremes *extremes)
{
    FOR_DTYPE(extremes_as, piece->dtype, piece, extremes);
}

/* The dtype in which a group's signed values wait to be added. */
SPECIALISED parity_dtype signed_dtype(parity_dtype dtype)
{
    return VECTOR_BYTES >= 32 && dtype != PARITY_F64 ? PARITY_F32 : PARITY_F64;
}

/* Puts PLACES values in their places, with their signs. */
SPECIALISED void sign_group(parity_dtype dtype, const char *from, uint32_t lanes, uint64_t signs,
                            char *to)
{
#if VECTOR_BYTES >= 32
    uint32_t is_wide = dtype == PARITY_F64, step = FLOAT_LANES >> is_wide;
    float_bits word;
    for (uint32_t i = 0; i < FLOAT_LANES; i++)
        word[i] = i;
    float_bits sign_bit = (is_wide ? word : ~(float_bits){0}) << 31;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < PLACES; i += step, to += VECTOR_BYTES) {
        floats x = load_floats(from + i * float_size(dtype), is_wide ? PARITY_F32 : dtype);
        float_bits sign = (uint32_t)(signs >> i / 32 * 32) << (31 - i % 32 - (word >> is_wide));
        store_f64(to, (doubles)((float_bits)permuted(x, word ^ lanes << is_wide, !is_wide) ^
                                (sign & sign_bit)));
    }
#else
    double loaded[PLACES];
    elements_load(loaded, from, dtype, PLACES);
    for (size_t i = 0; i < PLACES; i++) {
        uint64_t bits = bits_of(loaded[i ^ lanes]) ^ signs >> i << 63;
        memcpy(to + i * sizeof bits, &bits, sizeof bits);
    }
#endif
}

/* Values are signed this far before they are added. AVX-512 can hold a group in its registers. */
enum { LEAD = VECTOR_BYTES == 64 ? 0 : PLACES };

/* Whole groups, from `place` on. */
SPECIALISED double sketch_groups(parity_dtype dtype, const char *values, uint32_t place,
                                 uint32_t count, struct digest_stretch stretch, double *rows,
                                 uint32_t width, double unit)
{
    _Alignas(64) char terms[LONGEST_PIECE * sizeof(double)];
    size_t size = float_size(dtype), term_size = float_size(signed_dtype(dtype));
    doubles squares[2][VECTORS] = {0};
    double *row[2] = {rows, rows + width + ROW_OVERHANG};
    for (size_t r = 0; r < 2; r++)
        row[r] += stretch.offsets[r] % 8 ? rows_copy_start(width) : 0;
    if (LEAD > 0)
        sign_group(dtype, values, stretch.lanes, digest_signs(&stretch, place), terms);
    for (uint32_t at = 0; at < count; at += PLACES) {
        uint32_t next = at + LEAD;
        if (next < count)
            sign_group(dtype, values + next * size, stretch.lanes,
                       digest_signs(&stretch, place + next), terms + (LEAD ? next : 0) * term_size);
        double *first = row[0] + digest_bucket(&stretch, place + at, 0, width);
        double *second = row[1] + digest_bucket(&stretch, place + at, 1, width);
        const char *group = terms + (LEAD ? at : 0) * term_size;
        for (size_t line = 0; line < PLACES * size; line += 64) {
            __builtin_prefetch(values + at * size + line + AHEAD_BYTES, 0, 2);
            __builtin_prefetch(values + (at + (size_t)LONGEST_PIECE) * size + line, 0, 3);
        }
#pragma GCC unroll 64
        for (size_t i = 0; i < PLACES; i += WIDTH, first += WIDTH, second += WIDTH) {
            doubles x = load_doubles(group + i * term_size, signed_dtype(dtype));
            doubles *sum = &squares[i / LANES % 2][i % LANES / WIDTH];
            doubles scaled = dtype == PARITY_F64 ? x * unit : x;
            *sum = plus_product(*sum, scaled, scaled, dtype != PARITY_F64);
            store_f64(first, load_f64(first) + x);
            store_f64(second, load_f64(second) + x);
        }
    }
    EACH_VECTOR (v)
        squares[0][v] += squares[1][v];
    return total(squares[0]);
}

/* Where a shard begins or ends within a group, zeros fill that up. */
static double sketch(const struct piece *piece, double *rows, uint32_t width, double unit)
{
    char filled[LONGEST_PIECE * sizeof(double)];
    const char *values = piece->values;
    uint32_t skipped = piece->within % PLACES;
    uint32_t count = (skipped + piece->count + PLACES - 1) / PLACES * PLACES;
    if (count > piece->count) {
        size_t size = float_size(piece->dtype);
        memset(filled, 0, count * size);
        memcpy(filled + skipped * size, values, piece->count * size);
        values = filled;
    }
    return FOR_DTYPE(sketch_groups, piece->dtype, values, piece->within - skipped, count,
                     piece->stretch, rows, width, unit);
}

#endif
