#include "framework/tensor/convert.h"

#include "framework/base/float_env.h"
#include "framework/base/isa.h"
#include "framework/tensor/convert_kernels.h"

static void convert(void *to, parity_dtype to_dtype, const void *from, parity_dtype from_dtype,
                    size_t count)
{
    struct float_env caller = float_env_enter();
    size_t done = ISA_CHOOSE(SIMD(convert)(to, to_dtype, from, from_dtype, count), 0);
    if (done < count)
        convert_scalar((char *)to + done * dtype_info(to_dtype)->size, to_dtype,
                       (const char *)from + done * dtype_info(from_dtype)->size, from_dtype,
                       count - done);
    float_env_leave(caller);
}

void elements_load(double *to, const void *from, parity_dtype dtype, size_t count)
{
    const struct dtype_info *info = dtype_info(dtype);
    convert(to, PARITY_F64, from, info->component, info->kind == DTYPE_COMPLEX ? 2 * count : count);
}

void elements_store(void *to, parity_dtype dtype, const double *from, size_t count)
{
    convert(to, dtype, from, PARITY_F64, count);
}

parity_status parity_convert(void *to, parity_dtype to_dtype, const void *from,
                             parity_dtype from_dtype, size_t count, parity_error *error)
{
    if (dtype_info(to_dtype)->kind != DTYPE_FLOAT || dtype_info(from_dtype)->kind != DTYPE_FLOAT)
        return refuse(error, PARITY_BAD_ARGUMENT,
                      "parity_convert cannot turn %s into %s; both must be real floating-point",
                      parity_dtype_name(from_dtype), parity_dtype_name(to_dtype));
    if (count && (!to || !from))
        return refuse(error, PARITY_BAD_ARGUMENT,
                      "parity_convert got a NULL buffer; pass two buffers of %zu elements", count);
    convert(to, to_dtype, from, from_dtype, count);
    return PARITY_OK;
}
