/* Ordinary sums as fast as we can make them: eight 256-bit accumulators where the CPU has AVX2.
 * The data must be aligned to 32 bytes, and n a multiple of 64. */
#ifndef TESTS_BENCH_SUPPORT_PLAIN_H
#define TESTS_BENCH_SUPPORT_PLAIN_H

#include <stddef.h>

double plain_sum_f64(const double *x, size_t n);
float plain_sum_f32(const float *x, size_t n);

#endif
