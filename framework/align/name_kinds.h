/* What a tensor's name says about it. */
#ifndef FRAMEWORK_ALIGN_NAME_KINDS_H
#define FRAMEWORK_ALIGN_NAME_KINDS_H

#include "framework/base/arena.h"

/* As in rng_state/shard_0_2, where they say which rank of how many saved it. */
bool name_has_layout_numbers(const char *name);

/* State of one of PyTorch's optimizers: state.fc.weight.exp_avg, or by index, state.3.exp_avg. */
bool name_is_state(const char *name);
bool name_is_indexed_state(const char *name);

/* With a star for each dotted part that is a number. NULL without memory. */
const char *name_with_any_numbers(const char *name, struct arena *arena);

#endif
