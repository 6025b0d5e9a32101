/* Runs CUDA kernels on the CPU. Blocks run one after another, in a new random order each launch.
 * A block's threads are coroutines, each of which runs until its next barrier or shuffle, again in
 * random order. Shared memory starts as garbage. The order follows SELFTEST_SEED.
 *
 * It models neither the memory ordering of a GPU, nor races between two such points, nor time. */
#ifndef TESTS_DEVICE_EMULATOR_EMULATOR_H
#define TESTS_DEVICE_EMULATOR_EMULATOR_H

#include <numparity/dtype.h>
#include <stdbool.h>

PARITY_BEGIN_DECLS

struct emulated_index {
    unsigned x;
};

/* Of the thread that is running. */
struct emulated_position {
    struct emulated_index thread, block, threads, blocks;
};

extern struct emulated_position emulated_position;

/* How many results have been rounded from an exact total, which is the kernels' slow path. */
PARITY_API extern size_t emulated_slow_results;

/* If it is set, it gets each address that a kernel loads values from, and NULL before each block.
 */
PARITY_API extern void (*emulated_load_watcher)(const void *address);

/* False if a block can never finish: some of its threads wait for others that do not come. */
bool emulate(void (*thread)(const void *context), const void *context, unsigned blocks,
             unsigned threads);

/* The same for one of the library's kernels. */
bool emulate_kernel(int kernel, parity_dtype dtype, const void *job, unsigned blocks,
                    unsigned threads);
bool emulate_statistics_kernel(int kernel, parity_dtype dtype, const void *job, unsigned blocks,
                               unsigned threads);

/* For the threads of a kernel. */
void emulated_barrier(void);
double emulated_shuffle_down(unsigned mask, double value, unsigned distance);

PARITY_END_DECLS

#endif
