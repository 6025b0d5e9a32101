/* The zeros of one side of a pair, and the bits that its values use. */
#ifndef FRAMEWORK_MEASURE_SCAN_SIDE_H
#define FRAMEWORK_MEASURE_SCAN_SIDE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FRACTION_BITS = 52 };

/* The elements that are zero on one side alone. */
struct losses {
    uint64_t count;
    double energy;
    double greatest; /* of their magnitudes on the other side, without the unit */

    /* Those of them that come many in a row. */
    uint64_t in_runs, first, last;
    double run_energy;
};

struct side_scan {
    struct losses lost;
    double least; /* magnitude other than zero, without the unit; infinite if there is none */
    uint64_t by_bits[FRACTION_BITS + 1]; /* a sample, by the fraction bits that they use */
    uint64_t sampled, sampled_zeros;
    int finest_place;         /* the exponent of the least bit that any of the sample has */
    uint64_t in_finest_place; /* how many have it */
};

static inline double side_nonzero_share(const struct side_scan *side)
{
    return 1 - (double)side->sampled_zeros / (double)side->sampled;
}

/* The fewest fraction bits that hold this share of the sample; -1 if the sample is small. */
int side_bits(const struct side_scan *side, double share);

/* The fraction bits that a value uses. */
int bits_used_by(double value);

/* Losses with no other value than zero between them. */
struct zero_run {
    uint64_t count, first, last;
    double energy;
};

/* Of consecutive values; it starts as zeros. The runs at both ends may go on beyond them. */
struct side_sums {
    struct side_scan side;
    bool has_value; /* other than zero */
    struct zero_run leading, trailing;
};

struct block;

/* `side` is 0 for the baseline. `least` is the block's least magnitude, or 0 if that is not known.
 * Every `step`th value is sampled. */
void side_sums_add(struct side_sums *sums, struct block *block, size_t side, double unit,
                   double least, uint64_t step);
void side_sums_append(struct side_sums *sums, const struct side_sums *next);
struct side_scan side_sums_finish(struct side_sums *sums);

#endif
