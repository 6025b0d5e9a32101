/* What has been seen so far. Counts and extremes merge in any order; sums do not, so they are
 * kept apart and added in an order that depends on the number of elements alone. */
#ifndef FRAMEWORK_MEASURE_PAIR_TALLY_H
#define FRAMEWORK_MEASURE_PAIR_TALLY_H

#include "framework/measure/metrics.h"
#include "framework/measure/pair/wide.h"

/* <b, b>, <c, b> and <c - b, c - b>. */
struct sums {
    struct wide baseline, cross, difference;
};

/* Starts as {0}, and takes pairs in rising order of index. */
struct tally {
    struct metrics metrics; /* without the norms */
    uint64_t first_nan_pair;
};

enum finiteness { IS_FINITE, IS_INFINITE, IS_NAN };

void tally_mismatches(struct tally *tally, uint64_t count, uint64_t first);
void tally_mask_mismatches(struct tally *tally, uint64_t count, uint64_t first);

/* A pair that is not finite on both sides. Returns whether it is mismatched. */
bool tally_non_finite(struct tally *tally, uint64_t index, enum finiteness baseline,
                      enum finiteness candidate, bool equal);

void tally_merge(struct tally *tally, const struct tally *other);
void sums_add(struct sums *sums, const struct sums *other);

struct metrics tally_finish(const struct tally *tally, const struct sums *sums);

#endif
