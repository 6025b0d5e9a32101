/* All kernels of digesting, for a file that has defined the name KERNELS of their table. Vectors
 * hold four doubles on every ISA, so that all add in the same order. */
#ifndef FRAMEWORK_MEASURE_DIGEST_LOOPS_H
#define FRAMEWORK_MEASURE_DIGEST_LOOPS_H

#include "framework/measure/digest/kernels.h"
#include "framework/tensor/convert.h"

#include <string.h>

#if defined(WITH_SIMD) && defined(PARITY_HAVE_AVX2)
#define WITH_AVX2
#include "framework/tensor/simd/simd.h"
#endif

typedef double quad __attribute__((vector_size(32), aligned(1), may_alias));

enum { PLACES = DIGEST_SIGNED_PLACES, FETCH_AHEAD = 4096 };

static uint64_t weigh_words(const char *words, const uint32_t *weights, size_t count)
{
    uint64_t sum = 0;
    size_t i = 0;
#ifdef WITH_AVX2
    __m256i even = {0}, odd = {0};
    for (; i + 8 <= count; i += 8) {
        __m256i x = _mm256_loadu_si256((const void *)(words + 4 * i));
        __m256i w = _mm256_loadu_si256((const void *)(weights + i));
        even = _mm256_add_epi64(even, _mm256_mul_epu32(x, w));
        odd = _mm256_add_epi64(
            odd, _mm256_mul_epu32(_mm256_srli_epi64(x, 32), _mm256_srli_epi64(w, 32)));
    }
    double_bits sums = (double_bits)_mm256_add_epi64(even, odd);
    sum = sums[0] + sums[1] + sums[2] + sums[3];
#endif
    for (; i < count; i++) {
        uint32_t word;
        memcpy(&word, words + 4 * i, sizeof word);
        sum += (uint64_t)word * weights[i];
    }
    return sum;
}

enum { LEAST, GREATEST, SMALLEST, FIRST_SAMPLED, CODES = FIRST_SAMPLED + MOST_SAMPLED + 1 };

/* With the magnitude bits of negative codes inverted, codes order as their values do. Compilers
 * vectorise this loop only if all in it has the codes' own width. */
#define DEFINE_FIND_EXTREMES(BITS)                                                                 \
    static int##BITS##_t ordered_##BITS(int##BITS##_t code)                                        \
    {                                                                                              \
        return (int##BITS##_t)(code ^ (code >> ((BITS)-1) & INT##BITS##_MAX));                     \
    }                                                                                              \
    static void find_extremes_##BITS(const char *values, size_t count, char *codes)                \
    {                                                                                              \
        int##BITS##_t least = INT##BITS##_MAX, greatest = INT##BITS##_MIN;                         \
        uint##BITS##_t below_smallest = UINT##BITS##_MAX;                                          \
        for (size_t i = 0; i < count; i++) {                                                       \
            int##BITS##_t code;                                                                    \
            memcpy(&code, values + i * sizeof code, sizeof code);                                  \
            int##BITS##_t key = ordered_##BITS(code);                                              \
            uint##BITS##_t below = (uint##BITS##_t)((code & INT##BITS##_MAX) - 1);                 \
            least = key < least ? key : least;                                                     \
            greatest = key > greatest ? key : greatest;                                            \
            below_smallest = below < below_smallest ? below : below_smallest;                      \
        }                                                                                          \
        const int##BITS##_t found[] = {ordered_##BITS(least), ordered_##BITS(greatest),            \
                                       (int##BITS##_t)(below_smallest + 1)};                       \
        memcpy(codes, found, sizeof found);                                                        \
    }

DEFINE_FIND_EXTREMES(16)
DEFINE_FIND_EXTREMES(32)
DEFINE_FIND_EXTREMES(64)

/* function(dtype, its size, ...), with a copy of a SPECIALISED function for each. */
#define FOR_PIECE(function, dtype, ...)                                                            \
    ((dtype) == PARITY_BF16  ? function(PARITY_BF16, 2, __VA_ARGS__)                               \
     : (dtype) == PARITY_F32 ? function(PARITY_F32, 4, __VA_ARGS__)                                \
     : (dtype) == PARITY_F16 ? function(PARITY_F16, 2, __VA_ARGS__)                                \
                             : function(PARITY_F64, 8, __VA_ARGS__))

/* Value i ^ lanes becomes to[i], for a multiple of four values. */
SPECIALISED void load_traded(parity_dtype dtype, size_t size, const char *from, size_t count,
                             uint32_t lanes, double *to)
{
#ifdef WITH_AVX2
    __m128i order = _mm_setr_epi32(0, 1, 2, 3) ^ _mm_set1_epi32((int)lanes);
    __m128i bf16_order = _mm_setr_epi32(0x01008080, 0x03028080, 0x05048080, 0x07068080) ^
                         _mm_set1_epi32((int)lanes * 0x02020000);
    __m256i f64_order =
        _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7) ^ _mm256_set1_epi32((int)lanes * 2);
    for (size_t i = 0; i < count; i += 4, from += 4 * size) {
        __m128 singles =
            dtype == PARITY_BF16
                ? (__m128)_mm_shuffle_epi8(_mm_loadu_si64(from), bf16_order)
                : _mm_permutevar_ps(dtype == PARITY_F16 ? _mm_cvtph_ps(_mm_loadu_si64(from))
                                                        : _mm_loadu_ps((const void *)from),
                                    order);
        store_f64(to + i, dtype == PARITY_F64
                              ? (doubles)_mm256_permutevar8x32_ps((__m256)load_f64(from), f64_order)
                              : (doubles)_mm256_cvtps_pd(singles));
    }
#else
    (void)size;
    double loaded[PLACES];
    elements_load(loaded, from, dtype, count);
    for (size_t i = 0; i < count; i++)
        to[i] = loaded[i ^ lanes];
#endif
}

SPECIALISED void extremes_as(parity_dtype dtype, size_t size, const struct piece *piece,
                             struct piece_extremes *extremes)
{
    char codes[CODES * sizeof(double)] = {0};
    size_t count = 0;
    for (size_t i = digest_next_sampled(&piece->stretch, piece->within); i < piece->count;
         i += DIGEST_SAMPLE_STEP)
        memcpy(codes + (FIRST_SAMPLED + count++) * size, piece->values + i * size, size);
    (size == 2   ? find_extremes_16
     : size == 4 ? find_extremes_32
                 : find_extremes_64)(piece->values, piece->count, codes);
    double values[CODES];
    load_traded(dtype, size, codes, CODES, 0, values);
    extremes->least = values[LEAST];
    extremes->greatest = values[GREATEST];
    extremes->smallest = values[SMALLEST];
    extremes->sampled_count = count;
    memcpy(extremes->sampled, values + FIRST_SAMPLED, sizeof extremes->sampled);
}

static void find_extremes(const struct piece *piece, struct piece_extremes *extremes)
{
    FOR_PIECE(extremes_as, piece->dtype, piece, extremes);
}

#define SIGN(n, bit) ((n) >> (bit)&1 ? -1.0 : 1.0)
#define SIGNS(n) SIGN(n, 0), SIGN(n, 1), SIGN(n, 2), SIGN(n, 3)
#define FOUR_SIGNS(n) SIGNS(n), SIGNS((n) + 1), SIGNS((n) + 2), SIGNS((n) + 3)

/* Four factors for each four bits of digest_signs. */
static const _Alignas(64) double signs_of[16 * 4] = {FOUR_SIGNS(0), FOUR_SIGNS(4), FOUR_SIGNS(8),
                                                     FOUR_SIGNS(12)};

/* For products that are exact, so that fusing changes no bit. */
SPECIALISED void add_exact_products(double *sums, const double *a, const double *b)
{
#ifdef WITH_AVX2
    store_f64(sums, multiply_add(load_f64(a), load_f64(b), load_f64(sums)));
#else
    for (size_t i = 0; i < 4; i++)
        sums[i] += a[i] * b[i];
#endif
}

struct sketching {
    struct digest_stretch stretch;
    double *rows, unit;
    uint32_t width;
};

#ifdef WITH_AVX512
/* The loop of sketch_group for f32, f16 and bf16, with two of its vectors in one. */
SPECIALISED void sketch_by_eight(parity_dtype dtype, size_t size, const char *values,
                                 uint64_t signs, uint32_t lanes, double *const rows[2],
                                 quad squares[2])
{
    __m256i order = _mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3) ^ _mm256_set1_epi32((int)lanes);
    __m512d sums = _mm512_loadu_pd(squares);
#pragma GCC unroll 8
    for (size_t i = 0; i < PLACES; i += 8) {
        const void *from = values + i * size;
        __m256 singles =
            dtype == PARITY_F32 ? _mm256_loadu_ps(from)
            : dtype == PARITY_F16
                ? _mm256_cvtph_ps(_mm_loadu_si128(from))
                : (__m256)_mm256_slli_epi32(_mm256_cvtepu16_epi32(_mm_loadu_si128(from)), 16);
        __m512d x = _mm512_cvtps_pd(_mm256_permutevar_ps(singles, order));
        sums = _mm512_fmadd_pd(x, x, sums);
        x = _mm512_mask_xor_pd(x, (__mmask8)(signs >> i), x, _mm512_set1_pd(-0.0));
        _mm512_storeu_pd(rows[0] + i, _mm512_loadu_pd(rows[0] + i) + x);
        _mm512_storeu_pd(rows[1] + i, _mm512_loadu_pd(rows[1] + i) + x);
    }
    _mm512_storeu_pd(squares, sums);
}
#endif

/* The values of PLACES places, from a multiple of that on. */
SPECIALISED void sketch_group(parity_dtype dtype, size_t size, const char *values, uint32_t place,
                              struct sketching to, quad squares[2])
{
    uint64_t signs = digest_signs(&to.stretch, place);
    double *first = to.rows + digest_bucket(&to.stretch, place, 0, to.width);
    double *second =
        to.rows + to.width + ROW_OVERHANG + digest_bucket(&to.stretch, place, 1, to.width);
    for (size_t line = 0; line < PLACES * size; line += 64)
        __builtin_prefetch(values + line + FETCH_AHEAD, 0, 2);
#ifdef WITH_AVX512
    if (dtype != PARITY_F64) {
        sketch_by_eight(dtype, size, values, signs, to.stretch.lanes, (double *[]){first, second},
                        squares);
        return;
    }
#endif
#pragma GCC unroll 16
    for (size_t i = 0; i < PLACES; i += 4) {
        quad x, sign = ((const quad *)signs_of)[signs >> i & 15];
        load_traded(dtype, size, values + i * size, 4, to.stretch.lanes, (double *)&x);
        add_exact_products(first + i, (const double *)&x, (const double *)&sign);
        add_exact_products(second + i, (const double *)&x, (const double *)&sign);
        if (dtype == PARITY_F64)
            squares[i / 4 % 2] += (x * to.unit) * (x * to.unit);
        else
            add_exact_products((double *)&squares[i / 4 % 2], (const double *)&x,
                               (const double *)&x);
    }
}

/* Where a shard begins or ends within a group, zeros fill that up. */
SPECIALISED double sketch_as(parity_dtype dtype, size_t size, const struct piece *piece,
                             struct sketching to)
{
    quad squares[2] = {{0}};
    const char *values = piece->values;
    for (uint32_t at = piece->within, end = at + piece->count, count; at < end;
         at += count, values += count * size) {
        uint32_t skipped = at % PLACES;
        count = end - at < PLACES - skipped ? end - at : PLACES - skipped;
        char filled[PLACES * sizeof(double)];
        if (count < PLACES) {
            memset(filled, 0, PLACES * size);
            memcpy(filled + skipped * size, values, count * size);
        }
        sketch_group(dtype, size, count < PLACES ? filled : values, at - skipped, to, squares);
    }
    quad sums = squares[0] + squares[1];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static double sketch(const struct piece *piece, double *rows, uint32_t width, double unit)
{
    struct sketching to = {piece->stretch, rows, unit, width};
    return FOR_PIECE(sketch_as, piece->dtype, piece, to);
}

const struct digest_kernels KERNELS = {weigh_words, find_extremes, sketch};

#endif
