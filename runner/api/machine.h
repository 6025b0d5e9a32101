/* The machine that a candidate in memory comes from. */
#ifndef RUNNER_API_MACHINE_H
#define RUNNER_API_MACHINE_H

#include "framework/hardware/hardware.h"

/* This process, and that GPU unless it is DEVICE_HOST. It takes longer than a small comparison. */
bool machine_describe(int gpu, struct hardware *hardware, parity_error *error);

#endif
