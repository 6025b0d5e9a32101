/* A tensor's values as a matrix. Rows and columns are kept in a bounded number of bands, which hold
 * one each unless there are very many. */
#ifndef FRAMEWORK_MEASURE_SHEET_H
#define FRAMEWORK_MEASURE_SHEET_H

#include "framework/tensor/run.h"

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

#endif
