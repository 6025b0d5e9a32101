/* Groups of LANES values in vectors of any width, so that every ISA sums in one order. */
#ifndef FRAMEWORK_MEASURE_KERNELS_LANES_H
#define FRAMEWORK_MEASURE_KERNELS_LANES_H

#include "framework/measure/kernels/kernels.h"
#include "framework/tensor/simd/simd.h"

typedef int64_t flags __attribute__((vector_size(VECTOR_BYTES))); /* -1 for true */

/* A group of LANES values is VECTORS vectors, each with sums of its own. */
enum { WIDTH = DOUBLE_LANES, VECTORS = LANES / WIDTH };

#define EACH_VECTOR(v) _Pragma("GCC unroll 8") for (size_t v = 0; (v) < VECTORS; (v)++)

SPECIALISED bool any(flags condition)
{
    return sign_bits((doubles)condition);
}

/* a + b. Zen's adders also convert and find extremes, so some loops keep them full while its
 * multipliers stand idle. */
SPECIALISED doubles add_by_multiplier(doubles a, doubles b)
{
#if VECTOR_BYTES >= 32
    return multiply_add(a, broadcast(1), b);
#else
    return a + b;
#endif
}

/* `is_exact` if the product is, so that fusing changes no bit. */
SPECIALISED doubles plus_product(doubles sum, doubles x, doubles y, bool is_exact)
{
#ifndef ONE_LANE
    if (is_exact)
        return multiply_add(x, y, sum);
#endif
    (void)is_exact;
    return sum + x * y;
}

SPECIALISED double total(const doubles sums[VECTORS])
{
    double lane[LANES];
    memcpy(lane, sums, sizeof lane);
    return lanes_total(lane);
}

SPECIALISED double greatest(doubles x)
{
    double most = x[0];
    for (size_t i = 1; i < WIDTH; i++)
        most = x[i] > most ? x[i] : most;
    return most;
}

SPECIALISED double smallest(doubles x)
{
    return -greatest(-x);
}

SPECIALISED uint64_t count_of(flags negated)
{
    int64_t count = 0;
    for (size_t i = 0; i < WIDTH; i++)
        count -= negated[i];
    return (uint64_t)count;
}

SPECIALISED doubles allowed_at(struct tolerance tolerance, doubles b)
{
    return tolerance.atol + tolerance.rtol * absolute(b);
}

/* Appends the places of a group's flagged values, and returns their number. */
SPECIALISED size_t list_flagged(const flags flagged[VECTORS], size_t at, uint16_t *list)
{
    uint32_t lanes = 0;
    EACH_VECTOR (v)
        lanes |= sign_bits((doubles)flagged[v]) << v * WIDTH;
    size_t count = 0;
    for (; lanes; lanes &= lanes - 1)
        list[count++] = (uint16_t)(at + (size_t)__builtin_ctz(lanes));
    return count;
}

#endif
