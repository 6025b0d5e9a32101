#define WITH_SIMD
#define WITH_AVX512
#define KERNELS digest_kernels_avx512
#include "framework/measure/digest/loops.h"
