#define EIGHT_LANES
#define KERNELS statistics_kernels_avx512
#include "framework/measure/kernels/table.h"
