#include "framework/reduce/kernels/kernels.h"

static const struct kernels BY_ISA[] = {
    [ISA_SCALAR] = {&vector_kernels_scalar, &array_kernels_scalar, &matrix_kernels_scalar},
#ifdef SIMD_BYTES
    [ISA_SIMD] = {&SIMD(vector_kernels), &SIMD(array_kernels), &SIMD(matrix_kernels)},
#endif
#ifdef PARITY_HAVE_AVX2
    [ISA_AVX512] = {&vector_kernels_avx512, &array_kernels_avx2, &matrix_kernels_avx2},
#endif
};

const struct kernels *kernels(void)
{
    return &BY_ISA[isa_level()];
}
