#ifndef FRAMEWORK_REDUCE_CUDA_GEMM_LAUNCH_H
#define FRAMEWORK_REDUCE_CUDA_GEMM_LAUNCH_H

#include "framework/reduce/cuda/call.h"

/* Narrow dtypes go through cuBLAS if that and the workspace allow, and otherwise by gemm_tiles. */
bool launch_gemm(struct call *call, struct gemm_job job);

#endif
