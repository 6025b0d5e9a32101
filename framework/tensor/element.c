#include "framework/tensor/element.h"

#include "framework/tensor/element_code.h"

#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "numparity needs a little-endian machine"
#endif

/* A copy of unknown size is a call, after which the next read waits for this one. */
static uint64_t load_code(const char *from, size_t size)
{
    uint64_t bits = 0;
    if (size == 1)
        memcpy(&bits, from, 1);
    else if (size == 2)
        memcpy(&bits, from, 2);
    else if (size == 4)
        memcpy(&bits, from, 4);
    else
        memcpy(&bits, from, 8);
    return bits;
}

double element_load(const void *data, parity_dtype dtype, size_t index)
{
    const struct dtype_info *info = dtype_info(dtype);
    return element_value(load_code((const char *)data + index * info->size, info->size), info);
}

void element_store(void *data, parity_dtype dtype, size_t index, double value)
{
    const struct dtype_info *info = dtype_info(dtype);
    uint64_t bits = element_code(value, info);
    memcpy((char *)data + index * info->size, &bits, info->size);
}

double element_round(double value, parity_dtype dtype)
{
    uint64_t stored = 0;
    element_store(&stored, dtype, 0, value);
    return element_load(&stored, dtype, 0);
}
