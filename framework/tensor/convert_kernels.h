/* From any real dtype to a floating-point one, in the standard floating-point environment. */
#ifndef FRAMEWORK_TENSOR_CONVERT_KERNELS_H
#define FRAMEWORK_TENSOR_CONVERT_KERNELS_H

#include "framework/base/isa.h"
#include "framework/tensor/dtype.h"

void convert_scalar(void *to, parity_dtype to_dtype, const void *from, parity_dtype from_dtype,
                    size_t count);

/* Returns how many leading elements it converted; none, for a pair of dtypes that it lacks. */
size_t SIMD(convert)(void *to, parity_dtype to_dtype, const void *from, parity_dtype from_dtype,
                     size_t count);

#endif
