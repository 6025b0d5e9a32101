/* Faulty kernels, to show that the emulator brings their faults out. */
#ifndef TESTS_DEVICE_CONTROLS_H
#define TESTS_DEVICE_CONTROLS_H

#include "tests/device/emulator/emulator.h"

PARITY_BEGIN_DECLS

float control_float_atomics(const float *x, size_t n);

/* Sums 1 to 64 through shared memory, with or without the barrier that this needs. */
unsigned control_shared_sum(bool with_barrier);

/* Whether a block finishes in which one thread skips a barrier, or a shuffle that names it. */
bool control_finishes_without_one_thread(bool shuffle);

PARITY_END_DECLS

#endif
