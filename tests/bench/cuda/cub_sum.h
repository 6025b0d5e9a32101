#ifndef TESTS_BENCH_CUDA_CUB_SUM_H
#define TESTS_BENCH_CUDA_CUB_SUM_H

#include <numparity/dtype.h>

PARITY_BEGIN_DECLS

/* CUB's default DeviceReduce::Sum, of f32 or f64. Returns a cudaError_t. */
int cub_sum(void *out, const void *x, parity_dtype dtype, int n, void *workspace, size_t bytes);

PARITY_END_DECLS

#endif
