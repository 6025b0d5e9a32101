/* In place of kernels.cu, in a build without CUDA. */
#include "framework/reduce/cuda/jobs.h"

const void *kernel_address(enum kernel kernel, parity_dtype dtype)
{
    (void)kernel, (void)dtype;
    return NULL;
}
