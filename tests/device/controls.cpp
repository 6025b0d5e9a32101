#include "tests/device/controls.h"

#include "tests/device/emulator/cuda_words.h"

static float atomicAdd(float *address, float amount)
{
    return atomicExch(address, *address + amount);
}

#include "suites/gpu/atomic_sum.cuh"

template <class Kernel> static bool launch(unsigned blocks, unsigned threads, Kernel kernel)
{
    return emulate([](const void *context) { (*static_cast<const Kernel *>(context))(); }, &kernel,
                   blocks, threads);
}

float control_float_atomics(const float *x, size_t n)
{
    float sum = 0;
    launch(8, 64, [&] { atomic_sum_kernel(&sum, x, n); });
    return sum;
}

static __shared__ unsigned numbers[64];

unsigned control_shared_sum(bool with_barrier)
{
    unsigned sum = 0;
    launch(1, 64, [&] {
        numbers[threadIdx.x] = threadIdx.x + 1;
        if (with_barrier)
            __syncthreads();
        for (unsigned i = 0; threadIdx.x == 0 && i < 64; i++)
            sum += numbers[i];
    });
    return sum;
}

bool control_finishes_without_one_thread(bool shuffle)
{
    return launch(1, 32, [&] {
        if (threadIdx.x == 5)
            return;
        if (shuffle)
            __shfl_down_sync(0xffffffff, 1.0, 1);
        else
            __syncthreads();
    });
}
