#include "framework/tensor/element.h"

#include "framework/tensor/element_code.h"

#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "numparity needs a little-endian machine"
#endif

double element_load(const void *data, parity_dtype dtype, size_t index)
{
    const struct dtype_info *info = dtype_info(dtype);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)data + index * info->size, info->size);
    return element_value(bits, info);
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
