#include "framework/reduce/api/checks.h"

#include <inttypes.h>
#include <string.h>

static const size_t MOST_ELEMENTS = PTRDIFF_MAX / sizeof(double);

size_t saturated_product(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

bool check_handle(const char *call, const void *handle, parity_error *error)
{
    return handle || fail(error, PARITY_BAD_ARGUMENT,
                          "%s got a NULL handle; check what the create function returned", call);
}

static bool check_size(const char *call, const char *name, size_t count, parity_error *error)
{
    return count <= MOST_ELEMENTS ||
           fail(error, PARITY_BAD_ARGUMENT,
                "%s: %s would be larger than any memory; check the sizes for a negative number",
                call, name);
}

bool check_buffer(const char *call, const char *name, const void *data, parity_dtype dtype,
                  size_t rows, size_t columns, parity_error *error)
{
    size_t count = saturated_product(rows, columns);
    if (dtype != PARITY_F64 && dtype != PARITY_F32 && dtype != PARITY_F16 && dtype != PARITY_BF16)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "%s: the dtype of %s is %s; use f64, f32, f16 or bf16", call, name,
                    parity_dtype_name(dtype));
    if (count && !data)
        return fail(error, PARITY_BAD_ARGUMENT, "%s: %s is NULL; pass a buffer of %zu elements",
                    call, name, count);
    return check_size(call, name, count, error);
}

bool check_rows(const char *call, const char *name, size_t *ld, size_t rows, size_t columns,
                size_t *extent, parity_error *error)
{
    if (*ld == 0)
        *ld = columns;
    if (*ld < columns)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "%s: the leading dimension of %s is %zu, but its stored rows have %zu "
                    "elements; pass at least that, or 0",
                    call, name, *ld, columns);
    *extent = rows && columns ? (rows - 1) * *ld + columns : 0;
    return check_size(call, name, saturated_product(rows, *ld), error);
}

bool check_matrix(const char *call, const char *name, parity_matrix *matrix, size_t rows,
                  size_t columns, parity_error *error)
{
    size_t extent;
    return check_rows(call, name, &matrix->ld, matrix->transposed ? columns : rows,
                      matrix->transposed ? rows : columns, &extent, error) &&
           check_buffer(call, name, matrix->data, matrix->dtype, extent, 1, error);
}

bool check_axis(const char *call, const void *x, parity_dtype dtype, size_t outer, size_t length,
                size_t inner, parity_error *error)
{
    return check_buffer(call, "x", x, dtype, saturated_product(outer, inner), length, error);
}

bool check_index(const char *call, const int64_t *index, size_t rows, size_t out_rows,
                 parity_error *error)
{
    if (rows && !index)
        return fail(error, PARITY_BAD_ARGUMENT, "%s: index is NULL; pass %zu row numbers", call,
                    rows);
    if (!check_size(call, "index", rows, error))
        return false;
    for (size_t i = 0; i < rows; i++) {
        int64_t row;
        memcpy(&row, (const char *)index + i * sizeof row, sizeof row);
        if (row < 0 || (uint64_t)row >= out_rows)
            return fail(error, PARITY_BAD_ARGUMENT,
                        "%s: index[%zu] is %" PRId64 "; it must be at least 0 and below the %zu "
                        "rows of the result",
                        call, i, row, out_rows);
    }
    return true;
}
