#define LANE_BYTES 8
#define KERNELS statistics_kernels_scalar
#include "framework/measure/kernels/table.h"
