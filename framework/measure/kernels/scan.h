/* The kernels of a diagnosis. */
#ifndef FRAMEWORK_MEASURE_KERNELS_SCAN_H
#define FRAMEWORK_MEASURE_KERNELS_SCAN_H

#include "framework/measure/kernels/lanes.h"

static size_t find_distances(const double *b, const double *c, size_t count, double *distances)
{
    flags equal = {0};
    for (size_t at = 0; at < count; at += WIDTH) {
        doubles distance = absolute(load_f64(c + at) - load_f64(b + at));
        store_f64(distances + at, distance);
        equal += (flags)(distance == 0);
    }
    return count_of(equal);
}

static struct zero_pattern find_zeros(const double *own, const double *other, size_t count)
{
    doubles least = broadcast(INFINITY), infinite = least;
    flags lost = {0};
    for (size_t at = 0; at < count; at += WIDTH) {
        doubles size = absolute(load_f64(own + at));
        flags is_zero = (flags)(size == 0);
        lost |= is_zero & (flags)(load_f64(other + at) != 0);
        least = smaller(choose((double_bits)is_zero, infinite, size), least);
    }
    return (struct zero_pattern){smallest(least), any(lost)};
}

static double distance_without_zeros(const double *b, const double *c, size_t count)
{
    doubles sums[VECTORS] = {0};
    for (size_t at = 0; at < count; at += LANES)
        EACH_VECTOR (v) {
            doubles x = load_f64(b + at + v * WIDTH), y = load_f64(c + at + v * WIDTH), d = y - x;
            sums[v] += (doubles)((flags)(d * d) & (flags)(x != 0) & (flags)(y != 0));
        }
    return total(sums);
}

static size_t find_large(const double *values, size_t count, double least, uint16_t *large)
{
    size_t found = 0;
    for (size_t at = 0; at < count; at += LANES) {
        flags is_large[VECTORS], has_large = {0};
        EACH_VECTOR (v)
            has_large |= is_large[v] =
                (flags)(absolute(load_f64(values + at + v * WIDTH)) >= least);
        if (__builtin_expect(any(has_large), false))
            found += list_flagged(is_large, at, large + found);
    }
    return found;
}

SPECIALISED double greatest_distance_as(parity_dtype dtype, const char *b, const char *c,
                                        size_t count)
{
    doubles most[VECTORS] = {0};
    size_t at = 0, size = float_size(dtype);
    while (at + LANES * size <= count * size)
        EACH_VECTOR (v) {
            doubles d = load_doubles(c + at, dtype) - load_doubles(b + at, dtype);
            most[v] = larger(absolute(d), most[v]);
            at += WIDTH * size;
        }
    EACH_VECTOR (v)
        most[0] = larger(most[v], most[0]);
    double value = greatest(most[0]);
    for (; at < count * size; at += size) {
        double distance = fabs(load_one(c + at, dtype) - load_one(b + at, dtype));
        value = distance > value ? distance : value; /* with fmax, gcc 12 crashes on aarch64 */
    }
    return value;
}

static double greatest_distance(const char *b, const char *c, parity_dtype dtype, size_t count)
{
    return FOR_DTYPE(greatest_distance_as, dtype, b, c, count);
}

#endif
