/* The public reductions whose result is an array. */
#include "framework/base/float_env.h"
#include "framework/reduce/api/checks.h"
#include "framework/reduce/products/products.h"
#include "framework/reduce/sums/groups.h"

static void round_groups(void *out, parity_dtype out_dtype, const struct groups *groups)
{
    struct float_env caller = float_env_enter();
    groups_round(out, out_dtype, groups);
    float_env_leave(caller);
}

static parity_status status_of(bool had_memory, parity_error *error)
{
    return had_memory || fail_no_memory(error) ? PARITY_OK : PARITY_NO_MEMORY;
}

parity_status parity_sum_axis(void *out, parity_dtype out_dtype, const void *x, parity_dtype dtype,
                              size_t outer, size_t length, size_t inner, parity_error *error)
{
    if (!check_axis(__func__, x, dtype, outer, length, inner, error) ||
        !check_buffer(__func__, "out", out, out_dtype, outer, inner, error))
        return PARITY_BAD_ARGUMENT;
    struct groups groups = groups_along_axis(x, dtype, outer, length, inner);
    round_groups(out, out_dtype, &groups);
    return PARITY_OK;
}

parity_status parity_scatter_add(void *out, parity_dtype out_dtype, size_t out_rows, const void *x,
                                 parity_dtype dtype, const int64_t *index, size_t rows,
                                 size_t width, parity_error *error)
{
    if (!check_buffer(__func__, "x", x, dtype, rows, width, error) ||
        !check_buffer(__func__, "out", out, out_dtype, out_rows, width, error) ||
        !check_index(__func__, index, rows, out_rows, error))
        return PARITY_BAD_ARGUMENT;
    if (width == 0)
        return PARITY_OK;
    struct groups groups;
    bool sorted = groups_by_index(&groups, out_rows, x, dtype, index, rows, width);
    if (sorted)
        round_groups(out, out_dtype, &groups);
    groups_free(&groups);
    return status_of(sorted, error);
}

static parity_status multiply(void *c, parity_dtype c_dtype, size_t ldc,
                              const struct product *product, parity_error *error)
{
    if (product->m == 0 || product->n == 0)
        return PARITY_OK;
    struct float_env caller = float_env_enter();
    bool done = gemm_round(c, c_dtype, ldc, product);
    float_env_leave(caller);
    return status_of(done, error);
}

parity_status parity_gemm(void *c, parity_dtype c_dtype, size_t ldc, parity_matrix a,
                          parity_matrix b, size_t m, size_t n, size_t k, parity_error *error)
{
    parity_matrix result = {c, c_dtype, ldc, false};
    if (!check_matrix(__func__, "a", &a, m, k, error) ||
        !check_matrix(__func__, "b", &b, k, n, error) ||
        !check_matrix(__func__, "c", &result, m, n, error))
        return PARITY_BAD_ARGUMENT;
    return multiply(c, c_dtype, result.ld, &(struct product){a, b, m, n, k}, error);
}

parity_status parity_gemv(void *y, parity_dtype y_dtype, parity_matrix a, const void *x, size_t m,
                          size_t k, parity_error *error)
{
    if (!check_matrix(__func__, "a", &a, m, k, error) ||
        !check_buffer(__func__, "x", x, a.dtype, k, 1, error) ||
        !check_buffer(__func__, "y", y, y_dtype, m, 1, error))
        return PARITY_BAD_ARGUMENT;
    parity_matrix vector = {x, a.dtype, 1, false};
    /* As a row, the result is rounded many elements at a time. */
    parity_matrix flipped = {a.data, a.dtype, a.ld, false};
    if (a.transposed)
        return multiply(y, y_dtype, m, &(struct product){{x, a.dtype, k, false}, flipped, 1, m, k},
                        error);
    return multiply(y, y_dtype, 1, &(struct product){a, vector, m, 1, k}, error);
}
