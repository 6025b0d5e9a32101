/* A GPU's memory, read by the host in pieces. */
#ifndef RUNNER_API_GPU_STORAGE_H
#define RUNNER_API_GPU_STORAGE_H

#include "framework/tensor/storage.h"

/* Borrows the memory. `gpu` is as device_owner gives it. */
struct storage *storage_from_gpu(const void *bytes, uint64_t size, int gpu, parity_error *error);

#endif
