/* How several runs differ from a baseline: in all, by row and column, and in the elements that
 * stand out. The subjects are the runs that show the baseline's noise, then the candidate, and last
 * a made-up run that is one step of rounding away in every value. */
#ifndef FRAMEWORK_MEASURE_BANDS_H
#define FRAMEWORK_MEASURE_BANDS_H

#include "framework/measure/sheet.h"

enum { MOST_SUBJECTS = 18 };

/* The operands are the baseline, the noise runs and the candidate. With `of_initial`, their values
 * are changes, and the tensor that they have changed from comes last. */
struct difference_request {
    size_t noise_runs;
    double unit; /* multiplies every value */

    /* A step is relative * abs(baseline) + of_initial * abs(initial) + least. */
    double relative, of_initial, least;

    /* An element stands out if it is this many times its step and the noise runs' differences. */
    double standing_out;
};

/* The candidate stands out from all of the noise runs, or together with one from the others. */
enum outlier_kind { OUTLIER_ALONE, OUTLIER_WITH_ONE, OUTLIER_KINDS };

/* What is kept of a band of rows. */
struct row_band {
    double *squares; /* for each subject, the sum of d * d */

    /* Of each kind, the element where the candidate's abs(d) is greatest: abs(d) for each subject,
     * and then its index. All are 0 if there is none. */
    double *outliers[OUTLIER_KINDS];
};

/* Of the values times `unit`, with d for a subject less the baseline b. */
struct difference_stats {
    struct sheet sheet;
    size_t subjects;
    double magnitude;            /* root mean square of b */
    double level[MOST_SUBJECTS]; /* and of each d */
    double scale[MOST_SUBJECTS]; /* <d, b> / <b, b>; 0 if b is, and for the steps */
    double peak[MOST_SUBJECTS];  /* the greatest abs(d); 0 for the steps */
    double *columns;             /* sums of d * d, at [subject * column_bands + band]. Free it. */
    double *rows;                /* for row_band_at */
};

static inline size_t row_band_doubles(size_t subjects)
{
    return subjects + OUTLIER_KINDS * (subjects + 1);
}

static inline struct row_band row_band_at(double *rows, size_t subjects, size_t band)
{
    double *squares = rows + band * row_band_doubles(subjects);
    return (struct row_band){squares, {squares + subjects, squares + 2 * subjects + 1}};
}

#endif
