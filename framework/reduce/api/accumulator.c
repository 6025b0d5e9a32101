#include "framework/reduce/accumulator/accumulator.h"
#include "framework/base/float_env.h"
#include "framework/reduce/api/checks.h"
#include "framework/reduce/sums/vectors.h"

#include <stdlib.h>

parity_accumulator *parity_accumulator_create(void)
{
    return calloc(1, sizeof(parity_accumulator));
}

void parity_accumulator_destroy(parity_accumulator *total)
{
    free(total);
}

void parity_accumulator_clear(parity_accumulator *total)
{
    accumulator_clear(total);
}

static parity_status add(const char *call, parity_accumulator *total, struct terms terms,
                         parity_error *error)
{
    if (!check_handle(call, total, error) ||
        !check_buffer(call, "x", terms.x, terms.dtype, terms.count, 1, error))
        return PARITY_BAD_ARGUMENT;
    struct float_env caller = float_env_enter();
    terms_add(total, terms, workers_for(terms.count));
    float_env_leave(caller);
    return PARITY_OK;
}

parity_status parity_accumulator_add(parity_accumulator *total, const void *x, parity_dtype dtype,
                                     size_t n, parity_error *error)
{
    return add(__func__, total, (struct terms){x, NULL, dtype, n}, error);
}

parity_status parity_accumulator_add_products(parity_accumulator *total, const void *x,
                                              const void *y, parity_dtype dtype, size_t n,
                                              parity_error *error)
{
    if (!check_buffer(__func__, "y", y, dtype, n, 1, error))
        return PARITY_BAD_ARGUMENT;
    return add(__func__, total, (struct terms){x, y, dtype, n}, error);
}

void parity_accumulator_merge(parity_accumulator *total, const parity_accumulator *other)
{
    accumulator_merge(total, other);
}

static parity_status write_rounded(const char *call, const parity_accumulator *total,
                                   struct finish finish, void *out, parity_error *error)
{
    if (!check_handle(call, total, error) ||
        !check_buffer(call, "out", out, finish.dtype, 1, 1, error))
        return PARITY_BAD_ARGUMENT;
    struct float_env caller = float_env_enter();
    accumulator_round(total, finish, out);
    float_env_leave(caller);
    return PARITY_OK;
}

parity_status parity_accumulator_round(const parity_accumulator *total, void *out,
                                       parity_dtype out_dtype, parity_error *error)
{
    return write_rounded(__func__, total, (struct finish){.dtype = out_dtype}, out, error);
}

parity_status parity_accumulator_round_quotient(const parity_accumulator *total, uint64_t divisor,
                                                void *out, parity_dtype out_dtype,
                                                parity_error *error)
{
    return write_rounded(__func__, total, (struct finish){out_dtype, FINISH_QUOTIENT, divisor}, out,
                         error);
}

parity_status parity_accumulator_round_sqrt(const parity_accumulator *total, void *out,
                                            parity_dtype out_dtype, parity_error *error)
{
    return write_rounded(__func__, total, (struct finish){out_dtype, FINISH_ROOT, 0}, out, error);
}

parity_status parity_accumulator_deserialize(parity_accumulator *total, const void *bytes,
                                             size_t size, parity_error *error)
{
    return check_handle(__func__, total, error) &&
                   accumulator_read(total, bytes, bytes ? size : 0, error)
               ? PARITY_OK
               : PARITY_BAD_ARGUMENT;
}
