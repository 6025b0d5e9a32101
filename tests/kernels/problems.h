/* Reductions of realistic values, on the GPU and on the CPU: for tests and for the benchmark. */
#ifndef TESTS_KERNELS_PROBLEMS_H
#define TESTS_KERNELS_PROBLEMS_H

#include <numparity/cuda.h>

enum reduction { OF_SUM, OF_DOT, OF_NORM2, OF_AXIS, OF_BUFFERS, OF_SCATTER, OF_GEMM };

/* The sizes are n; outer, length, inner; count, n; out_rows, rows, width; or m, n, k. */
struct problem_shape {
    enum reduction reduction;
    size_t sizes[3];
};

/* On the host, and on the GPU. */
struct array {
    void *host, *gpu;
    size_t bytes;
};

/* Gradient-like values are normal ones times 1e-4 e^(3z), for another normal z. A product's right
 * operand is always normal. Indices follow Zipf's law, as words do. */
struct problem {
    struct problem_shape shape;
    parity_dtype dtype;
    bool like_gradients;
    struct array x, y, out;
    parity_cuda_options options;
    parity_error error;
};

/* Takes the first three fields. Close the problem whatever this returns. */
bool problem_open(struct problem *problem);
void problem_close(struct problem *problem);

bool problem_launch(struct problem *problem);

/* Launches it once, and fails unless the result has the CPU's bits. */
bool problem_check(struct problem *problem);

void problem_name(const struct problem *problem, char *text, size_t size);

/* How many results the last panel of a product through cuBLAS had to redo. UINT_MAX on failure. */
unsigned doubts_in(const void *workspace);

/* Only the emulator counts results that took the slow path. NULL on a GPU. */
size_t *slow_results(void);

#endif
