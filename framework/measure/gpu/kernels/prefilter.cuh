/* Measures a whole block of f32, bf16 or f16 pairs, with wide loads and without dividing. It only
 * marks the pairs that set a new extreme, which are few, and those are then read again. */
#pragma once

#include "framework/measure/gpu/kernels/pair_lane.cuh"

/* The bits of the warp's extremes in earlier blocks. A later tie does not count. */
static __shared__ unsigned long long known_abs, known_rel, known_excess;

/* A quotient rounds to more than `value` just if it is above value + half_step. */
struct quotient_limit {
    double value, half_step;
};

/* A positive NaN where nothing can follow, so that no infinity is multiplied by zero. */
DEVICE_INLINE quotient_limit limit_of(uint64_t bits, bool can_rise)
{
    if (!can_rise || bits == bits_of(INFINITY))
        return {double_of(INT64_MAX), 1};
    return {double_of(bits), double_of(bits & bits_of(INFINITY)) * 0x1p-53};
}

DEVICE_INLINE unsigned upper_word(double value)
{
    return unsigned(bits_of(value) >> 32);
}

/* In the top bit. Near a tie the inner remainder is exact, and the sign of an fma always is. */
DEVICE_INLINE unsigned exceeds(quotient_limit limit, double dividend, double divisor)
{
    return upper_word(fma(limit.half_step, divisor, fma(limit.value, divisor, -dividend)));
}

struct extreme_limits {
    double distance;
    quotient_limit ratio, excess;
};

/* Holds only if `difference` is finite. */
struct prefiltered_lane {
    double baseline, cross, difference;
    float largest;
    unsigned differing, most_steps;
    unsigned outside, extreme; /* a bit for each element, the first at the top */
};

template <parity_dtype D> constexpr unsigned code_shift = D == PARITY_F32 ? 0 : 16;

/* An element's bits, at the top of a word. */
template <parity_dtype D> DEVICE_INLINE unsigned code_in(uint4 pack, unsigned i)
{
    const unsigned words[] = {pack.x, pack.y, pack.z, pack.w};
    return D == PARITY_F32 ? words[i % 4] : i % 2 ? words[i / 2] & 0xffff0000 : words[i / 2] << 16;
}

template <parity_dtype D> DEVICE_INLINE float float_of(unsigned code)
{
    return D == PARITY_F16 ? __half2float(__ushort_as_half((unsigned short)(code >> 16)))
                           : __uint_as_float(code);
}

template <parity_dtype D>
DEVICE_INLINE void prefilter_pair(unsigned b_code, unsigned c_code, tolerance tolerated,
                                  const extreme_limits &limits, prefiltered_lane &seen)
{
    const double b = float_of<D>(b_code), c = float_of<D>(c_code), d = c - b;
    const double distance = fabs(d), allowed = allowed_for(tolerated, b);
    seen.baseline = fma(b, b, seen.baseline);
    seen.cross = fma(c, b, seen.cross);
    seen.difference = fma(d, d, seen.difference);
    seen.largest = fmaxf(seen.largest, fabsf(float_of<D>(b_code)));
    const unsigned steps =
        int(b_code ^ c_code) < 0 ? b_code + c_code - (1U << 31) : __usad(b_code, c_code, 0);
    seen.most_steps = steps > seen.most_steps ? steps : seen.most_steps;
    seen.outside = __funnelshift_l(upper_word(allowed - distance), seen.outside, 1);
    const unsigned is_extreme = upper_word(limits.distance - distance) |
                                exceeds(limits.ratio, distance, fabs(b)) |
                                exceeds(limits.excess, distance, allowed);
    seen.extreme = __funnelshift_l(is_extreme, seen.extreme, 1);
}

template <parity_dtype D> struct lane_packs {
    static constexpr unsigned count = LANE_ELEMENTS / pack_elements<D>;
    uint4 b[count], c[count];
};

template <parity_dtype D>
DEVICE_INLINE lane_packs<D> load_packs(const pair_job &job, unsigned block)
{
    const unsigned first = block / pack_elements<D> + threadIdx.x;
    const uint4 *baseline = static_cast<const uint4 *>(job.stretch.of[0].data) + first;
    const uint4 *candidate = static_cast<const uint4 *>(job.stretch.of[1].data) + first;
    lane_packs<D> packs;
#pragma unroll
    for (size_t p = 0; p < packs.count; p++) {
        packs.b[p] = __ldca(baseline + p * WARP_THREADS);
        packs.c[p] = __ldca(candidate + p * WARP_THREADS);
    }
    return packs;
}

/* Of two halves at once: adding to the lower bits of a half carries into its top one. */
template <parity_dtype D> DEVICE_INLINE unsigned count_differing(const lane_packs<D> &packs)
{
    unsigned counts = 0;
#pragma unroll
    for (unsigned i = 0; i < 4 * packs.count; i++) {
        const unsigned apart =
            code_in<PARITY_F32>(packs.b[i / 4], i % 4) ^ code_in<PARITY_F32>(packs.c[i / 4], i % 4);
        counts += D == PARITY_F32
                      ? apart != 0
                      : ((((apart & 0x7fff7fff) + 0x7fff7fff) | apart) & 0x80008000) >> 15;
    }
    return (counts & 0xffff) + (counts >> 16);
}

template <parity_dtype D>
DEVICE_INLINE prefiltered_lane prefilter(const lane_packs<D> &packs, tolerance tolerated)
{
    const extreme_limits limits = {double_of(known_abs), limit_of(known_rel, true),
                                   limit_of(known_excess, tolerated.atol < INFINITY)};
    prefiltered_lane seen = {};
#pragma unroll
    for (unsigned i = 0; i < LANE_ELEMENTS; i++) {
        const unsigned p = i / pack_elements<D>, within = i % pack_elements<D>;
        prefilter_pair<D>(code_in<D>(packs.b[p], within), code_in<D>(packs.c[p], within), tolerated,
                          limits, seen);
    }
    seen.differing = count_differing<D>(packs);
    seen.most_steps >>= code_shift<D>;
    return seen;
}

/* Noting a pair twice changes nothing. */
template <parity_dtype D> DEVICE_INLINE void note_extremes(const pair_job &job, unsigned at)
{
    const double b = load_value(side_of<D>(job, 0), at), c = load_value(side_of<D>(job, 1), at);
    const element_pair pair = {{b, 0, 0, 0}, {c, 0, 0, 0}, job.stretch.first + at, false};
    COUNT_SLOW_RESULT();
    if (isfinite(c - b))
        note_distance(&pair, job.config.tolerance, fabs(c - b), fabs(b), 1,
                      &lanes[threadIdx.x].tally.metrics);
}

DEVICE_INLINE void share_extremes()
{
    const metrics &own = lanes[threadIdx.x].tally.metrics;
    raise_to(&known_abs, bits_of(own.max_abs.value));
    raise_to(&known_rel, bits_of(own.max_rel.value));
    raise_to(&known_excess, bits_of(own.max_excess.value));
}

/* Without extremes to start from, the first block would mark nearly every pair. */
template <parity_dtype D> DEVICE_INLINE void prefilter_begin(const pair_job &job, unsigned first)
{
    if (threadIdx.x == 0)
        known_abs = known_rel = known_excess = 0;
    __syncthreads();
    if (first + threadIdx.x < job.stretch.count)
        note_extremes<D>(job, first + threadIdx.x);
    share_extremes();
}

/* Sums of these dtypes never need an exponent. */
DEVICE_INLINE void add_prefiltered(const prefiltered_lane &seen, lane_state &own)
{
    metrics &counts = own.tally.metrics;
    own.sums.baseline.fraction += seen.baseline;
    own.sums.cross.fraction += seen.cross;
    own.sums.difference.fraction += seen.difference;
    counts.differing += seen.differing;
    counts.max_ulp = seen.most_steps > counts.max_ulp ? seen.most_steps : counts.max_ulp;
}

template <parity_dtype D>
DEVICE_INLINE void note_marked(const pair_job &job, unsigned block, prefiltered_lane seen)
{
    const auto first_of = [&](unsigned marks) {
        return lane_element(block, unsigned(__clz(int(marks))), pack_elements<D>);
    };
#pragma unroll 1
    for (unsigned left = seen.extreme; left; left ^= 1U << 31 >> __clz(int(left)))
        note_extremes<D>(job, first_of(left));
    share_extremes();
    if (seen.outside && !job.config.by_ulp)
        tally_mismatches(&lanes[threadIdx.x].tally, unsigned(__popc(seen.outside)),
                         job.stretch.first + first_of(seen.outside));
}

/* As measure_exactly, of a whole block. False, with nothing added, if the lane needs that. */
template <parity_dtype D>
DEVICE_INLINE bool measure_quickly(const pair_job &job, unsigned block, block_share &share)
{
    const lane_packs<D> packs = load_packs<D>(job, block);
    __syncthreads(); /* the extremes are now known; this also keeps all loads ahead of their use */
    const prefiltered_lane seen = prefilter<D>(packs, job.config.tolerance);
    __syncthreads();
    if (!isfinite(seen.difference) || (job.config.by_ulp && seen.most_steps > job.config.max_ulp))
        return false;
    add_prefiltered(seen, lanes[threadIdx.x]);
    if (seen.extreme | seen.outside)
        note_marked<D>(job, block, seen);
    share = {seen.largest, seen.baseline, seen.difference};
    return true;
}
