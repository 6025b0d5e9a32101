/* Counts the bytes that emulated kernels fetch from a tensor. A block fetches 32 at a time. It
 * finds them in its cache for as long as it has fetched no more than 48 KiB since it last used
 * them. */
#ifndef TESTS_GPU_STATISTICS_READS_H
#define TESTS_GPU_STATISTICS_READS_H

#include "tests/gpu_statistics/scene.h"

/* Starts from nothing, for the scene's dense tensors of one dtype. Skips the test on a real GPU. */
void reads_begin(const struct scene *scene);

/* How many times tensor k has been read since. */
double reads_of(size_t k);

#endif
