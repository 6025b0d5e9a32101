/* The double's GPU memory. As on a GPU, it is not zeroed, and the host or another GPU's kernel
 * crashes if it touches it. */
#ifndef TESTS_DEVICE_DOUBLE_MEMORY_H
#define TESTS_DEVICE_DOUBLE_MEMORY_H

#include "framework/device/device.h"

void *memory_allocate(size_t bytes, int gpu);
bool memory_release(void *pointer);
size_t memory_in_use(int gpu);

struct place {
    int gpu;     /* or DEVICE_HOST */
    size_t room; /* the bytes to the end of the allocation */
};

struct place memory_place(const void *pointer);

/* Between these two calls, that GPU's memory can be touched. */
void memory_open(int gpu);
void memory_close(int gpu);

#endif
