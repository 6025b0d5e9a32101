/* How several runs differ from a baseline, in all and by row and column. A subject is any operand
 * but the baseline. The last is the candidate, and the others show the baseline's noise. */
#ifndef FRAMEWORK_MEASURE_BANDS_H
#define FRAMEWORK_MEASURE_BANDS_H

#include "framework/tensor/run.h"

enum { MOST_SUBJECTS = 17 };

/* The values as a matrix. Rows and columns are kept in a bounded number of bands, which hold one
 * each unless there are very many. */
struct sheet {
    uint64_t values, width;
    uint64_t rows_per_band, columns_per_band;
    size_t row_bands, column_bands;
    bool is_matrix; /* otherwise the rows are mere stretches, and the columns mean nothing */
};

struct sheet sheet_of(const struct tensor *tensor);

/* How many values a band holds. */
double row_band_size(const struct sheet *sheet, size_t band);
double column_band_size(const struct sheet *sheet, size_t band);

/* A number for each subject in each band. */
struct bands {
    double *rows;    /* [band * subjects + subject] */
    double *columns; /* [subject * column_bands + band] */
};

/* Of the values times `unit`, with d for a subject less the baseline b. */
struct difference_stats {
    struct sheet sheet;
    size_t subjects;
    double unit;
    double magnitude;            /* root mean square of b */
    double level[MOST_SUBJECTS]; /* and of each d */
    double scale[MOST_SUBJECTS]; /* <d, b> / <b, b>; 0 if b is */
    size_t noisy_runs;           /* subjects before the last that differ from the baseline */
    double breadth;              /* over how many values their noise is spread, in effect */
    struct bands squares;        /* sums of d * d */
};

void bands_free(struct bands *bands);

/* A value's variance is `variance` times the shares of its row and its column in the other runs'
 * noise, or what those show in that very place if that is more, and at least `least_variance`.
 * The square of one step of the value is added. */
struct expected_noise {
    double variance, least_variance;
    double relative_step, least_step;
};

enum place { PLACE_ELEMENT, PLACE_ROW, PLACE_COLUMN, PLACE_COUNT };

struct peak {
    double height;  /* the root mean square of difference / expected noise */
    uint64_t index; /* of the value, or of the band */
};

/* The element, row and column that stand out most in each subject. */
struct peaks {
    struct peak of[MOST_SUBJECTS][PLACE_COUNT];
};

#endif
