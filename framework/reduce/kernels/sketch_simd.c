#include "framework/reduce/kernels/kernels.h"
#include "framework/tensor/simd/simd.h"

/* `count` elements from i on; +0 in the other lanes. */
SPECIALISED floats load(const void *x, parity_dtype dtype, size_t i, size_t count)
{
    if (count == FLOAT_LANES)
        return load_floats(element_at(x, dtype, i), dtype);
    float padded[FLOAT_LANES] = {0};
    memcpy(padded, element_at(x, dtype, i), count * size_of(dtype));
    return load_floats(padded, dtype);
}

static inline bool any_float_bit(float_bits x, uint32_t mask)
{
    return any_bit((double_bits)x, (uint64_t)mask << 32 | mask);
}

#include "framework/reduce/kernels/sketch.h"

struct estimate SIMD(sketch_dot)(const void *x, const void *y, parity_dtype dtype, size_t n)
{
    return sketch_dot(x, y, dtype, n);
}
