/* The kernels that load values, and that sum over one or two arrays of them. */
#ifndef FRAMEWORK_MEASURE_KERNELS_VALUES_H
#define FRAMEWORK_MEASURE_KERNELS_VALUES_H

#include "framework/measure/kernels/lanes.h"
#include "framework/tensor/convert.h"

/* The hardware's prefetcher stops at every page. */
enum { FETCH_AHEAD = 2048, FETCHED_VALUES = 16 };

/* Returns how many values it has loaded. */
SPECIALISED size_t load_groups(double *to, const char *from, size_t size, size_t count, double unit,
                               const double *minus)
{
    size_t at = 0;
    for (; at + FETCHED_VALUES <= count; at += FETCHED_VALUES) {
        __builtin_prefetch(from + at * size + FETCH_AHEAD, 0, 2);
#pragma GCC unroll 4
        for (size_t lane = 0; lane < FETCHED_VALUES; lane += WIDTH) {
            size_t i = at + lane;
            const char *stored = from + i * size;
            doubles x = size == 2 ? load_bf16(stored) : size == 4 ? load_f32(stored) : load(stored);
            store(to + i, minus ? x * unit - load(minus + i) : x * unit);
        }
    }
    return at;
}

SPECIALISED size_t load_sized(double *to, const char *from, size_t size, size_t count, double unit,
                              const double *minus)
{
    return minus ? load_groups(to, from, size, count, unit, minus)
                 : load_groups(to, from, size, count, unit, NULL);
}

static void load_values(double *to, const char *from, parity_dtype dtype, size_t count, double unit,
                        const double *minus)
{
    size_t done;
    if (dtype == PARITY_BF16 || dtype == PARITY_F32 || dtype == PARITY_F64) {
        done = dtype == PARITY_BF16  ? load_sized(to, from, 2, count, unit, minus)
               : dtype == PARITY_F32 ? load_sized(to, from, 4, count, unit, minus)
                                     : load_sized(to, from, 8, count, unit, minus);
        if (done < count)
            elements_load(to + done, from + done * dtype_info(dtype)->size, dtype, count - done);
    } else {
        elements_load(to, from, dtype, count);
        done = load_sized(to, (const char *)to, 8, count, unit, minus);
    }
    for (size_t i = done; i < count; i++)
        to[i] = minus ? to[i] * unit - minus[i] : to[i] * unit;
}

static struct moments baseline_moments(const double *values, size_t count)
{
    doubles sum[VECTORS] = {0}, absolute[VECTORS] = {0}, square[VECTORS] = {0};
    doubles fourth[VECTORS] = {0}, largest = {0};
    for (size_t at = 0; at < count; at += LANES)
        EACH_VECTOR (v) {
            doubles x = load(values + at + v * WIDTH), squared = x * x;
            sum[v] += x;
            absolute[v] += magnitude(x);
            square[v] += squared;
            fourth[v] += squared * squared;
            largest = greater(magnitude(x), largest);
        }
    return (struct moments){total(sum), total(absolute), total(square), total(fourth),
                            greatest(largest)};
}

static double squared_distance(const double *a, const double *b, size_t count)
{
    doubles sums[VECTORS] = {0};
    size_t at = 0;
    for (; at + LANES <= count; at += LANES)
        EACH_VECTOR (v) {
            doubles d = load(a + at + v * WIDTH) - load(b + at + v * WIDTH);
            sums[v] += d * d;
        }
    double sum = total(sums);
    for (; at < count; at++)
        sum += (a[at] - b[at]) * (a[at] - b[at]);
    return sum;
}

#endif
