/* What the statistics of bands.h share: they add a number for each value and subject to the bands
 * of its row and its column. */
#ifndef FRAMEWORK_MEASURE_BAND_PASS_H
#define FRAMEWORK_MEASURE_BAND_PASS_H

#include "framework/measure/kernels/kernels.h"

/* What a part or the whole has gathered beside the bands. Starts as {0}. */
struct band_totals {
    double baseline, pooled;            /* sums of b * b, and of strip_sums.pooled */
    double along[MOST_SUBJECTS];        /* sums of d * b */
    struct peak highest[MOST_SUBJECTS]; /* the greatest single number */
};

struct band_pass {
    struct sheet sheet;
    size_t subjects;
    double unit;

    /* Adds the strip's numbers to strip->columns, and gives their sum for each subject. */
    void (*add_strip)(const struct band_pass *pass, struct strip *strip, double *row,
                      struct band_totals *totals);
    const void *context;

    struct bands sums; /* the results; free them in any case */
    struct band_totals totals;
};

/* Zeros. False without memory. */
bool bands_create(struct bands *bands, const struct sheet *sheet, size_t subjects);

bool band_pass_run(const struct operands *runs, struct band_pass *pass, parity_error *error);

#endif
