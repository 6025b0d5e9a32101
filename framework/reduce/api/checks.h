/* Checks of the public functions' arguments. `call` is the function's name, for the message, and
 * every failure is a PARITY_BAD_ARGUMENT. */
#ifndef FRAMEWORK_REDUCE_API_CHECKS_H
#define FRAMEWORK_REDUCE_API_CHECKS_H

#include "framework/base/error.h"

#include <numparity/reduce.h>

bool check_handle(const char *call, const void *handle, parity_error *error);

/* A dense buffer of rows x columns elements. */
bool check_buffer(const char *call, const char *name, const void *data, parity_dtype dtype,
                  size_t rows, size_t columns, parity_error *error);

/* Replaces an `ld` of 0, and gives the elements from the matrix's first to just past its last. */
bool check_rows(const char *call, const char *name, size_t *ld, size_t rows, size_t columns,
                size_t *extent, parity_error *error);

/* The shape is that after transposing. Replaces an `ld` of 0. */
bool check_matrix(const char *call, const char *name, parity_matrix *matrix, size_t rows,
                  size_t columns, parity_error *error);

bool check_axis(const char *call, const void *x, parity_dtype dtype, size_t outer, size_t length,
                size_t inner, parity_error *error);

bool check_index(const char *call, const int64_t *index, size_t rows, size_t out_rows,
                 parity_error *error);

/* a * b, or SIZE_MAX if that is less. */
size_t saturated_product(size_t a, size_t b);

#endif
