/* Whether the indices that differ along a dimension lie at the edges of a likely split. */
#ifndef FRAMEWORK_DIAGNOSE_EDGES_H
#define FRAMEWORK_DIAGNOSE_EDGES_H

#include "framework/diagnose/places.h"

enum { MOST_HOT = 2048 };

struct hot_indices {
    uint64_t items[MOST_HOT];
    size_t count;
};

struct edges {
    struct split split;
    uint64_t before, after; /* how far the indices reach from an edge */
};

/* False if no split fits, or if one fits no better than chance would have it. */
bool edges_find(const struct detector_context *context, const struct profile *profile,
                const struct hot_indices *hot, struct edges *edges);

/* "first and last 2 rows". */
const char *edges_text(const struct detector_context *context, const struct profile *profile,
                       const struct edges *edges);

const char *edges_hint(const struct detector_context *context);

#endif
