#include "tests/bench/cuda/cub_sum.h"

#include <cub/device/device_reduce.cuh>

template <class T> static int sum(void *out, const void *x, int n, void *workspace, size_t bytes)
{
    return cub::DeviceReduce::Sum(workspace, bytes, static_cast<const T *>(x),
                                  static_cast<T *>(out), n);
}

int cub_sum(void *out, const void *x, parity_dtype dtype, int n, void *workspace, size_t bytes)
{
    return (dtype == PARITY_F64 ? sum<double> : sum<float>)(out, x, n, workspace, bytes);
}
