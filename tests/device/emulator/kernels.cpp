/* The library's kernels, from the very source that nvcc compiles. */
#include "tests/device/emulator/cuda_words.h"

/* A kernel, and how to call it with a job of the right type. */
struct emulated_kernel {
    void (*thread)(const void *self);
    void (*function)();
    const void *job;
};

template <class Job> static emulated_kernel kernel_entry(void (*kernel)(Job))
{
    const auto thread = [](const void *context) {
        const auto *self = static_cast<const emulated_kernel *>(context);
        reinterpret_cast<void (*)(Job)>(self->function)(*static_cast<const Job *>(self->job));
    };
    return {thread, reinterpret_cast<void (*)()>(kernel), nullptr};
}

#include "framework/reduce/cuda/kernels/table.cuh"

bool emulate_kernel(enum kernel kernel, parity_dtype dtype, const void *job, unsigned blocks,
                    unsigned threads)
{
    emulated_kernel found = find_kernel(kernel, dtype);
    found.job = job;
    return emulate(found.thread, &found, blocks, threads);
}
