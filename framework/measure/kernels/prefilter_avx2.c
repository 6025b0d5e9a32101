/* Settles a block of f32, bf16 or f16 pairs in two loops, each short enough to stay in registers:
 * one checks the tolerance and the extremes in float, the other makes the sums in double. */
#include "framework/measure/kernels/lanes.h"

/* The float tolerance is below the true one by less than 2^-21 of it, plus two subnormal steps.
 * A difference this many steps above the first is thus above the second. */
enum { DOUBTFUL_STEPS = 16 };

/* Floats whose bits are closer than this have one sign and are within a factor of 2, so that their
 * difference is a float too. */
enum { NEAR_STEPS = 1 << 23 };

struct floats {
    const float *b, *c;
    const char *next_b, *next_c; /* the next block as it is stored, */
    size_t stored_size;          /* and the size of an element there */
};

/* The elements for each fetch of a cache line. More fetches than that slow the loops down. */
enum { STRIDE = 32 };

/* Each loop fetches half of the next block: the hardware's prefetcher stops at every page. */
SPECIALISED void fetch_next(struct floats block, size_t at)
{
    _mm_prefetch(block.next_b + at / 2 * block.stored_size, _MM_HINT_T1);
    _mm_prefetch(block.next_c + at / 2 * block.stored_size, _MM_HINT_T1);
}

SPECIALISED __m256i lane_bits(__m256 x)
{
    return _mm256_castps_si256(x);
}

SPECIALISED __m256 magnitude_ps(__m256 x)
{
    return _mm256_andnot_ps(_mm256_set1_ps(-0.0F), x);
}

SPECIALISED uint32_t total_epi32(__m256i x)
{
    __m128i four = _mm_add_epi32(_mm256_castsi256_si128(x), _mm256_extracti128_si256(x, 1));
    __m128i two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
    return (uint32_t)(_mm_cvtsi128_si32(two) + _mm_extract_epi32(two, 1));
}

SPECIALISED uint32_t greatest_epu32(__m256i x)
{
    __m128i four = _mm_max_epu32(_mm256_castsi256_si128(x), _mm256_extracti128_si256(x, 1));
    __m128i two = _mm_max_epu32(four, _mm_unpackhi_epi64(four, four));
    return (uint32_t)_mm_cvtsi128_si32(_mm_max_epu32(two, _mm_srli_epi64(two, 32)));
}

SPECIALISED float greatest_magnitude(__m256i bits)
{
    return _mm_cvtss_f32(_mm_castsi128_ps(_mm_cvtsi32_si128((int)greatest_epu32(bits))));
}

struct checks {
    __m256i baseline_max, distance_max, bits_apart, equal, inside, nearest_outside;
    __m256 signs;
};

SPECIALISED void check_lanes(struct checks *checks, __m256 b, __m256 c,
                             struct prefilter_limits limits, bool counting)
{
    __m256 size = magnitude_ps(b), distance = magnitude_ps(_mm256_sub_ps(c, b));
    __m256i equal = _mm256_cmpeq_epi32(lane_bits(b), lane_bits(c));
    __m256i apart = _mm256_abs_epi32(_mm256_sub_epi32(lane_bits(c), lane_bits(b)));
    checks->equal = _mm256_sub_epi32(checks->equal, equal);
    checks->bits_apart = _mm256_max_epu32(checks->bits_apart, apart);
    checks->baseline_max = _mm256_max_epi32(checks->baseline_max, lane_bits(size));
    checks->distance_max = _mm256_max_epi32(checks->distance_max, lane_bits(distance));

    /* An FMA's sign is exact, also where its result underflows. */
    __m256 ratio_room = _mm256_fmsub_ps(_mm256_set1_ps(limits.ratio), size, distance);
    __m256 excess_room =
        _mm256_fmadd_ps(_mm256_set1_ps(limits.excess_rtol), size,
                        _mm256_sub_ps(_mm256_set1_ps(limits.excess_atol), distance));
    checks->signs = _mm256_or_ps(checks->signs, _mm256_or_ps(ratio_room, excess_room));
    if (!counting)
        return;
    __m256 allowed =
        _mm256_fmadd_ps(_mm256_set1_ps(limits.rtol), size, _mm256_set1_ps(limits.atol));
    __m256i over =
        _mm256_or_si256(_mm256_sub_epi32(lane_bits(distance), lane_bits(allowed)), equal);
    checks->inside = _mm256_add_epi32(checks->inside, _mm256_srli_epi32(over, 31));
    checks->nearest_outside = _mm256_min_epu32(checks->nearest_outside, over);
}

/* Its most_steps holds only for pairs of one sign. From NEAR_STEPS on, difference_max is rounded.
 */
SPECIALISED struct prefiltered check(struct floats block, struct prefilter_limits limits,
                                     bool counting)
{
    struct checks checks = {.nearest_outside = _mm256_set1_epi32(-1)};
    for (size_t at = 0; at < BLOCK; at += STRIDE) {
        fetch_next(block, at);
        const float *b = block.b + at, *c = block.c + at;
#pragma GCC unroll 4
        for (size_t i = 0; i < STRIDE; i += LANES)
            check_lanes(&checks, _mm256_loadu_ps(b + i), _mm256_loadu_ps(c + i), limits, counting);
    }
    uint32_t nearest =
        ~greatest_epu32(_mm256_xor_si256(checks.nearest_outside, _mm256_set1_epi32(-1)));
    return (struct prefiltered){
        .moments.baseline_max = greatest_magnitude(checks.baseline_max),
        .moments.difference_max = greatest_magnitude(checks.distance_max),
        .differing = BLOCK - total_epi32(checks.equal),
        .outside = counting ? BLOCK - total_epi32(checks.inside) : 0,
        .most_steps = greatest_epu32(checks.bits_apart),
        .outside_in_doubt = nearest <= DOUBTFUL_STEPS,
        .extreme_in_doubt = _mm256_movemask_ps(checks.signs) != 0,
    };
}

/* In a scaled or zeroed tensor, every ratio is too near the greatest for a float to tell. */
struct second_look {
    doubles distance_max;
    flags signs;
};

SPECIALISED void look_again(struct second_look *look, doubles b, doubles distance,
                            const struct prefilter_limits *limits)
{
    look->distance_max = larger(look->distance_max, distance);
    look->signs |= (flags)multiply_add(broadcast(limits->exact_ratio), absolute(b), -distance) |
                   (flags)multiply_add(broadcast(limits->exact_excess),
                                       allowed_at(limits->tolerance, b), -distance);
}

/* A product of two floats is exact, so fusing it changes no bit. With `limits`, the extremes get a
 * second look. */
SPECIALISED void add_sums(struct floats block, bool near, const struct prefilter_limits *limits,
                          struct prefiltered *seen)
{
    doubles baseline[VECTORS] = {0}, cross[VECTORS] = {0}, difference[VECTORS] = {0};
    struct second_look look = {0};
    for (size_t first = 0; first < BLOCK; first += STRIDE) {
        fetch_next(block, BLOCK + first);
#pragma GCC unroll 8
        for (size_t i = 0; i < STRIDE; i += WIDTH) {
            size_t v = i / WIDTH % VECTORS;
            doubles b = load_widened(block.b + first + i, PARITY_F32);
            doubles c = load_widened(block.c + first + i, PARITY_F32), d = c - b;
            baseline[v] = multiply_add(b, b, baseline[v]);
            cross[v] = multiply_add(c, b, cross[v]);
            difference[v] = near ? multiply_add(d, d, difference[v]) : difference[v] + d * d;
            if (limits)
                look_again(&look, b, absolute(d), limits);
        }
    }
    /* In the order of lanes_total(). */
    seen->moments.baseline = add_lanes(baseline[0] + baseline[1]);
    seen->moments.cross = add_lanes(cross[0] + cross[1]);
    seen->moments.difference = add_lanes(difference[0] + difference[1]);
    if (limits) {
        seen->moments.difference_max = greatest(look.distance_max);
        seen->extreme_in_doubt &= any(look.signs);
    }
}

/* Two bounds by the greatest distance spare most blocks the loop. No pair is more steps apart than
 * one that has zero in its middle. And neither value of a pair with two signs is above the
 * distance, so that their bits are at least 2^31 less its bits apart. */
SPECIALISED uint32_t most_steps_apart(struct floats block, const struct prefiltered *checked,
                                      uint32_t known)
{
    uint32_t reach = (uint32_t)_mm256_cvtsi256_si32(
        lane_bits(_mm256_set1_ps((float)checked->moments.difference_max)));
    if (checked->most_steps + reach < UINT32_C(1) << 31)
        return checked->most_steps;
    if (reach >= 2 * NEAR_STEPS && 2 * (reach + 1 - NEAR_STEPS) <= known)
        return known;
    __m256i most = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (size_t at = 0; at < BLOCK; at += LANES) {
        __m256 b = _mm256_loadu_ps(block.b + at), c = _mm256_loadu_ps(block.c + at);
        __m256i from = _mm256_sign_epi32(lane_bits(magnitude_ps(b)), lane_bits(b));
        __m256i to = _mm256_sign_epi32(lane_bits(magnitude_ps(c)), lane_bits(c));
        most = _mm256_max_epu32(
            most, _mm256_sub_epi32(_mm256_max_epi32(from, to), _mm256_min_epi32(from, to)));
    }
    return greatest_epu32(most);
}

SPECIALISED struct prefiltered prefilter_floats(struct floats block, struct prefilter_limits limits)
{
    struct prefiltered seen =
        limits.counting ? check(block, limits, true) : check(block, limits, false);
    bool near = seen.most_steps < NEAR_STEPS;
    if (seen.extreme_in_doubt ||
        (!near && seen.moments.difference_max * (1 + 0x1p-23) > limits.exact_distance))
        add_sums(block, false, &limits, &seen);
    else if (near)
        add_sums(block, true, NULL, &seen);
    else
        add_sums(block, false, NULL, &seen);
    if (!near && block.stored_size == sizeof(float))
        seen.most_steps = most_steps_apart(block, &seen, limits.most_steps);
    return seen;
}

/* Returns the elements' places among all values of their dtype. */
SPECIALISED __m256i widen(float *to, const char *from, parity_dtype dtype)
{
    for (size_t half = 0; half < 2; half++) {
        __m128i codes = _mm_loadu_si128((const __m128i *)from + half);
        __m256 values =
            dtype == PARITY_F16
                ? _mm256_cvtph_ps(codes)
                : _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvtepu16_epi32(codes), 16));
        _mm256_store_ps(to + half * LANES, values);
    }
    __m256i codes = _mm256_loadu_si256((const __m256i *)from);
    return _mm256_sign_epi16(_mm256_and_si256(codes, _mm256_set1_epi16(INT16_MAX)), codes);
}

SPECIALISED struct prefiltered prefilter_halves(const char *baseline, const char *candidate,
                                                parity_dtype dtype, struct prefilter_limits limits)
{
    const size_t size = sizeof(uint16_t);
    _Alignas(__m256) float b[BLOCK], c[BLOCK];
    __m256i most = _mm256_setzero_si256();
    for (size_t at = 0; at < BLOCK; at += sizeof most / size) {
        __m256i from = widen(b + at, baseline + at * size, dtype);
        __m256i to = widen(c + at, candidate + at * size, dtype);
        most = _mm256_max_epu16(
            most, _mm256_sub_epi16(_mm256_max_epi16(from, to), _mm256_min_epi16(from, to)));
    }
    struct prefiltered seen = prefilter_floats(
        (struct floats){b, c, baseline + BLOCK * size, candidate + BLOCK * size, size}, limits);
    seen.most_steps = greatest_epu32(_mm256_max_epu16(most, _mm256_slli_epi32(most, 16))) >> 16;
    return seen;
}

struct prefiltered prefilter_avx2(const char *b, const char *c, parity_dtype dtype,
                                  struct prefilter_limits limits)
{
    if (dtype != PARITY_F32)
        return prefilter_halves(b, c, dtype, limits);
    const size_t size = sizeof(float);
    return prefilter_floats((struct floats){(const float *)b, (const float *)c, b + BLOCK * size,
                                            c + BLOCK * size, size},
                            limits);
}
