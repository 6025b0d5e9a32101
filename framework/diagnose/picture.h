/* The picture of a failing tensor, from the heat map that a scan fills in. */
#ifndef FRAMEWORK_DIAGNOSE_PICTURE_H
#define FRAMEWORK_DIAGNOSE_PICTURE_H

#include "framework/measure/scan/pair_scan.h"
#include "framework/results/results.h"

/* An empty one, which the caller frees. NULL for a complex tensor, or without memory. */
struct heat_map *heat_map_for(const struct tensor_result *result);

const struct picture *picture_of(const struct heat_map *map, const struct tensor *candidate,
                                 struct arena *arena);

#endif
