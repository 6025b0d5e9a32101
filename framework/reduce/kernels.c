#include "framework/reduce/kernels.h"

#include "framework/base/isa.h"

static const struct kernels BY_ISA[] = {
    [ISA_SCALAR] = {&vector_kernels_scalar, &array_kernels_scalar, &matrix_kernels_scalar},
#ifdef PARITY_HAVE_AVX2
    [ISA_AVX2] = {&vector_kernels_avx2, &array_kernels_avx2, &matrix_kernels_avx2},
    [ISA_AVX512] = {&vector_kernels_avx512, &array_kernels_avx2, &matrix_kernels_avx2},
#endif
};

const struct kernels *kernels(void)
{
    return &BY_ISA[isa_level() < COUNT_OF(BY_ISA) ? isa_level() : ISA_SCALAR];
}
