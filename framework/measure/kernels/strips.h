/* The kernels of bands.h. The zeros that fill up a strip add nothing to the columns past its end.
 */
#ifndef FRAMEWORK_MEASURE_KERNELS_STRIPS_H
#define FRAMEWORK_MEASURE_KERNELS_STRIPS_H

#include "framework/measure/kernels/lanes.h"

static double sum_of_squares(const double *values, size_t count)
{
    doubles sums[VECTORS] = {0};
    for (size_t at = 0; at < count; at += LANES)
        EACH_VECTOR (v) {
            doubles x = load(values + at + v * WIDTH);
            sums[v] += x * x;
        }
    return total(sums);
}

enum pooling { POOL_FIRST, POOL_MORE, POOL_NOT };

SPECIALISED void add_subject(const struct strip *strip, size_t subject, enum pooling pooling,
                             double *pooled, double *row, double *along)
{
    const double *differences = strip->differences[subject], *baseline = strip->baseline;
    double *columns = strip->columns + subject * strip->pitch;
    doubles squares[VECTORS] = {0}, products[VECTORS] = {0};
    for (size_t at = 0, count = strip->count; at < count; at += LANES)
        EACH_VECTOR (v) {
            size_t i = at + v * WIDTH;
            doubles d = load(differences + i), square = d * d;
            squares[v] += square;
            products[v] += d * load(baseline + i);
            store(columns + i, load(columns + i) + square);
            if (pooling != POOL_NOT)
                store(pooled + i, pooling == POOL_FIRST ? square : load(pooled + i) + square);
        }
    row[subject] += total(squares);
    along[subject] += total(products);
}

static struct strip_sums add_squares(const struct strip *strip, double *row, double *along)
{
    _Alignas(64) double pooled[STRIP];
    add_subject(strip, 0, POOL_FIRST, pooled, row, along);
    for (size_t k = 1; k + 1 < strip->subjects; k++)
        add_subject(strip, k, POOL_MORE, pooled, row, along);
    add_subject(strip, strip->subjects - 1, POOL_NOT, pooled, row, along);
    return (struct strip_sums){sum_of_squares(strip->baseline, strip->count),
                               sum_of_squares(pooled, strip->count)};
}

static void pool_noise(const struct strip *strip, const struct expected_noise *expected,
                       struct strip_noise *noise)
{
    double relative = expected->relative_step, least = expected->least_step;
    double(*differences)[STRIP] = strip->differences;
    size_t runs = strip->subjects - 1, count = strip->count;
    for (size_t at = 0; at < count; at += LANES) {
        doubles pooled[VECTORS] = {0};
        for (size_t k = 0; k < runs; k++)
            EACH_VECTOR (v) {
                doubles d = load(differences[k] + at + v * WIDTH);
                pooled[v] += d * d;
            }
        EACH_VECTOR (v) {
            doubles step = relative * magnitude(load(strip->baseline + at + v * WIDTH)) + least;
            store(noise->pooled + at + v * WIDTH, pooled[v]);
            store(noise->squared_steps + at + v * WIDTH, step * step);
        }
    }
}

SPECIALISED double add_subject_heights(const struct strip *strip, size_t subject, bool is_pooled,
                                       const struct strip_noise *noise, double *row,
                                       double *heights)
{
    const double *differences = strip->differences[subject], *shares = noise->column_shares;
    double *columns = strip->columns + subject * strip->pitch;
    double per_run = noise->per_noisy_run, row_variance = noise->row_variance;
    doubles sums[VECTORS] = {0}, highest = {0}, least = splat(noise->least_variance);
    for (size_t at = 0, count = strip->count; at < count; at += LANES)
        EACH_VECTOR (v) {
            size_t i = at + v * WIDTH;
            doubles d = load(differences + i), square = d * d, pooled = load(noise->pooled + i);
            doubles here = (is_pooled ? pooled - square : pooled) * per_run;
            doubles variance = greater(greater(row_variance * load(shares + i), here), least);
            doubles height = square / (variance + load(noise->squared_steps + i));
            sums[v] += height;
            highest = greater(height, highest);
            store(columns + i, load(columns + i) + height);
            store(heights + i, height);
        }
    *row += total(sums);
    return greatest(highest);
}

static double add_heights(const struct strip *strip, size_t subject,
                          const struct strip_noise *noise, double *row, double *heights)
{
    return subject + 1 < strip->subjects
               ? add_subject_heights(strip, subject, true, noise, row, heights)
               : add_subject_heights(strip, subject, false, noise, row, heights);
}

#endif
