/* The public reductions of a vector to one number. */
#include "framework/reduce/sums/vectors.h"
#include "framework/base/float_env.h"
#include "framework/reduce/api/checks.h"

static void reduce(void *out, struct finish finish, struct terms terms)
{
    struct float_env caller = float_env_enter();
    terms_round(out, finish, terms, workers_for(terms.count));
    float_env_leave(caller);
}

static parity_status check_and_reduce(const char *call, void *out, struct finish finish,
                                      struct terms terms, parity_error *error)
{
    if (!check_buffer(call, "x", terms.x, terms.dtype, terms.count, 1, error) ||
        !check_buffer(call, "out", out, finish.dtype, 1, 1, error))
        return PARITY_BAD_ARGUMENT;
    reduce(out, finish, terms);
    return PARITY_OK;
}

double parity_sum_f64(const double *x, size_t n)
{
    double sum;
    reduce(&sum, (struct finish){.dtype = PARITY_F64}, (struct terms){x, NULL, PARITY_F64, n});
    return sum;
}

float parity_sum_f32(const float *x, size_t n)
{
    float sum;
    reduce(&sum, (struct finish){.dtype = PARITY_F32}, (struct terms){x, NULL, PARITY_F32, n});
    return sum;
}

double parity_dot_f64(const double *x, const double *y, size_t n)
{
    double dot;
    reduce(&dot, (struct finish){.dtype = PARITY_F64}, (struct terms){x, y, PARITY_F64, n});
    return dot;
}

float parity_dot_f32(const float *x, const float *y, size_t n)
{
    float dot;
    reduce(&dot, (struct finish){.dtype = PARITY_F32}, (struct terms){x, y, PARITY_F32, n});
    return dot;
}

parity_status parity_sum(void *out, parity_dtype out_dtype, const void *x, parity_dtype dtype,
                         size_t n, parity_error *error)
{
    return check_and_reduce(__func__, out, (struct finish){.dtype = out_dtype},
                            (struct terms){x, NULL, dtype, n}, error);
}

parity_status parity_mean(void *out, parity_dtype out_dtype, const void *x, parity_dtype dtype,
                          size_t n, parity_error *error)
{
    return check_and_reduce(__func__, out, (struct finish){out_dtype, FINISH_QUOTIENT, n},
                            (struct terms){x, NULL, dtype, n}, error);
}

parity_status parity_dot(void *out, parity_dtype out_dtype, const void *x, const void *y,
                         parity_dtype dtype, size_t n, parity_error *error)
{
    if (!check_buffer(__func__, "y", y, dtype, n, 1, error))
        return PARITY_BAD_ARGUMENT;
    return check_and_reduce(__func__, out, (struct finish){.dtype = out_dtype},
                            (struct terms){x, y, dtype, n}, error);
}

parity_status parity_sum_squares(void *out, parity_dtype out_dtype, const void *x,
                                 parity_dtype dtype, size_t n, parity_error *error)
{
    return check_and_reduce(__func__, out, (struct finish){.dtype = out_dtype},
                            (struct terms){x, x, dtype, n}, error);
}

parity_status parity_norm2(void *out, parity_dtype out_dtype, const void *x, parity_dtype dtype,
                           size_t n, parity_error *error)
{
    return check_and_reduce(__func__, out, (struct finish){out_dtype, FINISH_ROOT, 0},
                            (struct terms){x, x, dtype, n}, error);
}
