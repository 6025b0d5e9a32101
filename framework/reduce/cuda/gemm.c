#include "framework/reduce/cuda/gemm_launch.h"

/* Checks a stored matrix, and makes its `ld` explicit. */
static bool check_matrix(struct call *call, const char *name, parity_matrix *matrix, size_t rows,
                         size_t columns)
{
    if (matrix->ld == 0)
        matrix->ld = columns;
    if (matrix->ld < columns)
        return fail(&call->error, PARITY_BAD_ARGUMENT,
                    "%s has stored rows of %zu elements, %zu apart; raise its leading dimension",
                    name, columns, matrix->ld);
    return call_check_buffer(call, name, matrix->data, matrix->dtype, rows,
                             columns ? matrix->ld : 0);
}

static bool take_operand(struct call *call, const char *name, parity_matrix matrix, size_t rows,
                         size_t columns, struct operand *operand)
{
    bool flipped = matrix.transposed;
    if (!check_matrix(call, name, &matrix, flipped ? columns : rows, flipped ? rows : columns))
        return false;
    *operand = (struct operand){matrix.data, matrix.dtype, flipped ? 1 : matrix.ld,
                                flipped ? matrix.ld : 1};
    return true;
}

parity_status parity_cuda_gemm(void *c, parity_dtype c_dtype, size_t ldc, parity_matrix a,
                               parity_matrix b, size_t m, size_t n, size_t k,
                               const parity_cuda_options *options, parity_error *error)
{
    struct call call;
    struct gemm_job job = {{c, c_dtype}, .ldc = ldc ? ldc : n, .m = m, .n = n, .k = k};
    parity_matrix result = {.data = c, .dtype = c_dtype, .ld = ldc};
    bool launched =
        call_begin(&call, __func__, a.dtype, options) && check_matrix(&call, "c", &result, m, n) &&
        take_operand(&call, "a", a, m, k, &job.a) && take_operand(&call, "b", b, k, n, &job.b) &&
        call_check_terms(&call, "k", k) && launch_gemm(&call, job);
    return call_end(&call, launched, error, "m=%zu, n=%zu, k=%zu", m, n, k);
}
