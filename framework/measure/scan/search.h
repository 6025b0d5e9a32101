/* Short stretches of values that are looked for in a tensor. */
#ifndef FRAMEWORK_MEASURE_SCAN_SEARCH_H
#define FRAMEWORK_MEASURE_SCAN_SEARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SNIPPET = 8, MOST_SNIPPETS = 12 };

struct snippet {
    double values[SNIPPET]; /* times the unit */
    uint64_t index;         /* the one place that does not count */
    double nearest;         /* the squared distance to beat, and then the best one */
    uint64_t source;        /* the first place that has it */
    bool found;
};

struct snippets {
    struct snippet items[MOST_SNIPPETS];
    size_t count;
    size_t needed;                /* at most `count`; if fewer are there, none may be found */
    const struct pair_scan *scan; /* of the same tensor and unit, to skip by its peaks; or NULL */
};

#endif
