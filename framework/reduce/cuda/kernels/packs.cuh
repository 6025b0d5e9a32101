/* Element-wise sums of packs. source(i) is the address of the pack that is term i. */
#pragma once

#include "framework/reduce/cuda/kernels/team.cuh"

template <parity_dtype D> struct pack_bounds {
    decltype(bounds_begin<D>(true)) each[pack_length<D>];
};

/* Of terms first, first + step, and so on, and then of those that the team's other members take.
 * Terms of f64 have no teams. */
template <parity_dtype D, class Source>
DEVICE_INLINE pack_bounds<D> enclose_packs(Source source, size_t count, size_t first, size_t step,
                                           team with)
{
    pack_bounds<D> bounds;
#pragma unroll
    for (int i = 0; i < pack_length<D>; i++)
        bounds.each[i] = bounds_begin<D>(count > 0);
    for_each_fetched<PACKS_AT_ONCE>(
        first, count, step, [=](size_t term) { return __ldcs(source(term)); },
        [&](uint4 terms, size_t) {
#pragma unroll
            for (int i = 0; i < pack_length<D>; i++)
                enclose(bounds.each[i], unpack<D>(terms, i));
        });
    if constexpr (D != PARITY_F64) {
#pragma unroll
        for (int i = 0; i < pack_length<D>; i++)
            merge_team(bounds.each[i], with);
    }
    return bounds;
}

/* With one wide store, if the output takes that and every element is settled. */
template <parity_dtype D>
DEVICE_INLINE bool store_settled_pack(output out, size_t pack, const pack_bounds<D> &bounds)
{
    if (out.dtype != D || uintptr_t(out.data) % PACK_BYTES != 0)
        return false;
    uint64_t halves[2] = {0, 0};
    bool settled = true;
#pragma unroll
    for (int i = 0; i < pack_length<D>; i++) {
        uint64_t bits = 0;
        settled &= settle(bounds.each[i], D, bits);
        halves[i * element_bits<D> / 64] |= bits << i * element_bits<D> % 64;
    }
    if (settled)
        static_cast<uint4 *>(out.data)[pack] = {unsigned(halves[0]), unsigned(halves[0] >> 32),
                                                unsigned(halves[1]), unsigned(halves[1] >> 32)};
    return settled;
}

/* An element is written only once all of its terms are read, so `out` may hold some of them. */
template <parity_dtype D, class Source>
DEVICE_INLINE void sum_packs(output out, size_t pack, Source source, size_t count, team with)
{
    const pack_bounds<D> bounds = enclose_packs<D>(source, count, with.member, with.members, with);
    if (!with.leads || store_settled_pack<D>(out, pack, bounds))
        return;
#pragma unroll
    for (int i = 0; i < pack_length<D>; i++)
        store_sum(out, pack * pack_length<D> + i, bounds.each[i], [=](auto add) {
            for (size_t term = 0; term < count; term++)
                add(load<D>(source(term), i));
        });
}
