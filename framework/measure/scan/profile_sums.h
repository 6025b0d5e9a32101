/* What one part of a pair adds to its profiles. */
#ifndef FRAMEWORK_MEASURE_SCAN_PROFILE_SUMS_H
#define FRAMEWORK_MEASURE_SCAN_PROFILE_SUMS_H

#include "framework/measure/scan/block.h"
#include "framework/measure/scan/profile.h"

/* Where each profile's sums lie in a part's table: an array of `pitch` for each product. */
struct profile_table {
    const struct profiles *profiles;
    size_t start[MOST_PROFILES], pitch[MOST_PROFILES];
    bool wraps[MOST_PROFILES]; /* so that a part may reach any bin */
    size_t size;               /* in doubles */
};

/* Starts as zeros, as its table does. */
struct profile_sums {
    struct profile_place {
        size_t bin;
        uint64_t left;   /* values until it moves on; 0 before it is known */
        size_t low, end; /* the bins in use; the table begins with `low` */
    } places[MOST_PROFILES];
    struct energy total;
};

struct profile_table profile_table_for(const struct profiles *profiles, uint64_t part_values);

/* Observes an opened block, piece by piece. Returns its own sums. */
struct energy profile_sums_add(struct profile_sums *sums, double *table,
                               const struct profile_table *layout, struct block *block,
                               struct observations *noted);

/* Clears the sums and their table. */
void profile_sums_merge(struct profiles *profiles, struct profile_sums *sums, double *table,
                        const struct profile_table *layout);

#endif
