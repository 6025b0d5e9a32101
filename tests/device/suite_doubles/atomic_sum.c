/* Stands in for suites/gpu/atomic_sum.cu: the same kernel, in the emulator. */
#include "suites/gpu/atomic_sum.h"

#include "tests/device/controls.h"

#include <numparity/cuda.h>
#include <stdlib.h>

const char *atomic_sum(float *sum, const float *x, size_t n)
{
    float *terms = malloc(n * sizeof *x);
    bool copied = terms && parity_cuda_copy(terms, x, n * sizeof *x, NULL) == PARITY_OK;
    float result = copied ? control_float_atomics(terms, n) : 0;
    free(terms);
    return copied && parity_cuda_copy(sum, &result, sizeof result, NULL) == PARITY_OK
               ? NULL
               : "a copy failed";
}
