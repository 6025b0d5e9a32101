/* The ranks that a candidate is known to come from. A hint speaks of no others. */
#ifndef FRAMEWORK_DIAGNOSE_RANKS_H
#define FRAMEWORK_DIAGNOSE_RANKS_H

#include "framework/hardware/hardware.h"
#include "framework/tensor/run.h"

struct known_ranks {
    const struct hardware *hardware;
    double count; /* 0 if nothing tells */
};

/* By the facts, or else by the ranks that hold the candidate's shards. `candidate` may be NULL. */
struct known_ranks ranks_of(const struct hardware *hardware, const struct run *candidate);

/* The mesh axis of that size; else "ranks" if there are so many; else NULL. */
const char *ranks_group_of(const struct known_ranks *ranks, double size);

#endif
