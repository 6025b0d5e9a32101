/* The elements with the greatest values; of equal ones, the earliest. While they are gathered they
 * form a heap, which starts as zeros and has the lowest of them first. */
#ifndef FRAMEWORK_MEASURE_SCAN_RANKING_H
#define FRAMEWORK_MEASURE_SCAN_RANKING_H

#include "framework/base/float_bits.h"
#include "framework/measure/metrics.h"

#include <stdbool.h>
#include <stddef.h>

/* No value is negative, so their bits order as they do. */
static inline bool ranks_below(const struct extreme *a, const struct extreme *b)
{
    return bits_of(a->value) < bits_of(b->value) + (a->index > b->index);
}

/* Returns the one that is left out: the entry, or the one that made room. */
static inline struct extreme ranking_offer(struct extreme *heap, size_t count, struct extreme entry)
{
    struct extreme lowest = heap[0];
    if (!ranks_below(&lowest, &entry))
        return entry;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && ranks_below(&heap[child + 1], &heap[child]);
        if (!ranks_below(&heap[child], &entry))
            break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
    return lowest;
}

/* Puts the greatest first. */
static inline void ranking_finish(struct extreme *heap, size_t count)
{
    while (--count)
        heap[count] = ranking_offer(heap, count, heap[count]);
}

/* For qsort, without NaNs. */
static inline int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

#endif
