/* Measures two buffers. */
#ifndef TESTS_MEASURE_BUFFERS_H
#define TESTS_MEASURE_BUFFERS_H

#include "framework/measure/measure.h"

struct buffers {
    const void *baseline, *candidate;
    parity_dtype baseline_dtype, candidate_dtype;
    size_t count;
    struct measure_request request; /* without its tensors */
};

/* A finished run with the tensors "b" and "c". */
struct run *buffers_run(const struct buffers *buffers);

struct metrics buffers_measure(const struct buffers *buffers);

/* The same figures from their definitions, in MPFR. Real dtypes only. */
struct metrics buffers_oracle(const struct buffers *buffers);

#endif
