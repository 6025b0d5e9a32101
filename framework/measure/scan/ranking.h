/* The elements with the greatest values, greatest first; of equal ones, the earliest. */
#ifndef FRAMEWORK_MEASURE_SCAN_RANKING_H
#define FRAMEWORK_MEASURE_SCAN_RANKING_H

#include "framework/measure/metrics.h"

#include <string.h>

/* `items` starts as zeros, and the entry exceeds the last of them. Returns that last one. */
static inline struct extreme ranking_insert(struct extreme *items, size_t count,
                                            struct extreme entry)
{
    struct extreme dropped = items[count - 1];
    size_t at = 0;
    for (size_t high = count - 1; at < high;) {
        size_t middle = (at + high) / 2;
        if (items[middle].value >= entry.value)
            at = middle + 1;
        else
            high = middle;
    }
    memmove(items + at + 1, items + at, (count - 1 - at) * sizeof *items);
    items[at] = entry;
    return dropped;
}

/* For qsort, without NaNs. */
static inline int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

#endif
