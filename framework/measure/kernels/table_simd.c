#include "framework/base/isa.h"

#define LANE_BYTES SIMD_BYTES
#define KERNELS SIMD(statistics_kernels)
#include "framework/measure/kernels/table.h"
