#include "framework/base/float_env.h"
#include "framework/reduce/api/checks.h"
#include "framework/reduce/products/products.h"

static bool check_range(const char *call, const parity_partials *sums, size_t first, size_t count,
                        parity_error *error)
{
    return check_handle(call, sums, error) &&
           ((first <= sums->count && count <= sums->count - first) ||
            fail(error, PARITY_BAD_ARGUMENT,
                 "%s needs %zu elements from element %zu on, but the array has %zu; create a "
                 "larger one",
                 call, count, first, sums->count));
}

static parity_status health_of(const parity_partials *sums, parity_error *error)
{
    return partials_are_whole(sums, error) ? PARITY_OK : PARITY_NO_MEMORY;
}

static parity_status add_groups(parity_partials *sums, size_t first, const struct groups *groups,
                                parity_error *error)
{
    struct float_env caller = float_env_enter();
    if (!sums->spoiled)
        partials_add_groups(sums, first, groups);
    float_env_leave(caller);
    return health_of(sums, error);
}

parity_status parity_partials_add(parity_partials *sums, size_t first, const void *x,
                                  parity_dtype dtype, size_t count, parity_error *error)
{
    if (!check_range(__func__, sums, first, count, error) ||
        !check_buffer(__func__, "x", x, dtype, count, 1, error))
        return PARITY_BAD_ARGUMENT;
    struct groups groups = groups_along_axis(x, dtype, 1, 1, count);
    return add_groups(sums, first, &groups, error);
}

parity_status parity_partials_add_axis(parity_partials *sums, size_t first, const void *x,
                                       parity_dtype dtype, size_t outer, size_t length,
                                       size_t inner, parity_error *error)
{
    if (!check_range(__func__, sums, first, saturated_product(outer, inner), error) ||
        !check_axis(__func__, x, dtype, outer, length, inner, error))
        return PARITY_BAD_ARGUMENT;
    struct groups groups = groups_along_axis(x, dtype, outer, length, inner);
    return add_groups(sums, first, &groups, error);
}

parity_status parity_partials_add_scatter(parity_partials *sums, size_t first, size_t out_rows,
                                          const void *x, parity_dtype dtype, const int64_t *index,
                                          size_t rows, size_t width, parity_error *error)
{
    if (!check_range(__func__, sums, first, saturated_product(out_rows, width), error) ||
        !check_buffer(__func__, "x", x, dtype, rows, width, error) ||
        !check_index(__func__, index, rows, out_rows, error))
        return PARITY_BAD_ARGUMENT;
    if (width == 0)
        return health_of(sums, error);
    struct groups groups;
    sums->spoiled |= !groups_by_index(&groups, out_rows, x, dtype, index, rows, width);
    parity_status status = add_groups(sums, first, &groups, error);
    groups_free(&groups);
    return status;
}

parity_status parity_partials_add_gemm(parity_partials *sums, size_t first, size_t ldc,
                                       parity_matrix a, parity_matrix b, size_t m, size_t n,
                                       size_t k, parity_error *error)
{
    size_t extent;
    if (!check_matrix(__func__, "a", &a, m, k, error) ||
        !check_matrix(__func__, "b", &b, k, n, error) ||
        !check_rows(__func__, "the product", &ldc, m, n, &extent, error) ||
        !check_range(__func__, sums, first, extent, error))
        return PARITY_BAD_ARGUMENT;
    struct float_env caller = float_env_enter();
    partials_add_product(sums, first, ldc, &(struct product){a, b, m, n, k});
    float_env_leave(caller);
    return health_of(sums, error);
}

parity_status parity_partials_merge(parity_partials *sums, size_t first,
                                    const parity_partials *other, parity_error *error)
{
    if (!check_handle(__func__, other, error) ||
        !check_range(__func__, sums, first, other->count, error))
        return PARITY_BAD_ARGUMENT;
    if (sums == other)
        return refuse(error, PARITY_BAD_ARGUMENT,
                      "%s cannot add an array to itself; pass two arrays", __func__);
    sums->spoiled |= other->spoiled;
    struct float_env caller = float_env_enter();
    partials_merge(sums, first, other);
    float_env_leave(caller);
    return health_of(sums, error);
}

parity_status parity_partials_round(const parity_partials *sums, size_t first, size_t count,
                                    void *out, parity_dtype out_dtype, parity_error *error)
{
    if (!check_range(__func__, sums, first, count, error) ||
        !check_buffer(__func__, "out", out, out_dtype, count, 1, error))
        return PARITY_BAD_ARGUMENT;
    struct float_env caller = float_env_enter();
    if (!sums->spoiled)
        partials_round(sums, (struct range){first, count}, out, out_dtype);
    float_env_leave(caller);
    return health_of(sums, error);
}
