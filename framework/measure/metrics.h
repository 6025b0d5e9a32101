/* How far a candidate c is from a baseline b. */
#ifndef FRAMEWORK_MEASURE_METRICS_H
#define FRAMEWORK_MEASURE_METRICS_H

#include <stdbool.h>
#include <stdint.h>

/* Where a difference is greatest; the first such element if several are. All zero if no
 * finite pair differs in value. */
struct extreme {
    double value;
    uint64_t index;
    double baseline, candidate; /* moduli, for complex elements */
};

struct non_finite_counts {
    uint64_t nan, infinite;
};

/* Where digests stand in for a pair. Of its metrics, the norms and the scale are then estimates,
 * and `differing`, `max_abs` and the counts of mismatched places are only the least that they can
 * be. So is `baseline_max` of a change. Nothing else is known of single elements. */
struct estimate {
    bool is_made;
    double accuracy;    /* relative, of the norm of the difference; 0 if the bits are the same */
    double scale_doubt; /* the scale is right to within this */
    double residual;    /* |c - scale * b| / |b| */
    double norm_ratio;  /* |c| / |b|, which is no estimate; NaN for a change */
};

/* Pairs with a masked or non-finite element are counted, and left out of every extreme and norm. */
struct metrics {
    uint64_t elements;
    uint64_t differing;  /* in any bit; if the dtypes differ, in value or in the sign of a zero */
    uint64_t mismatched; /* finite pairs outside the tolerance that was asked for */
    uint64_t first_mismatch;         /* its index, if there is one */
    double first_mismatch_values[2]; /* b and c there, or their real parts */
    struct extreme max_abs;          /* abs(c - b) */
    struct extreme max_rel;          /* abs(c - b) / abs(b); infinite where only b is 0 */
    struct extreme max_excess; /* abs(c - b) / (atol + rtol * abs(b)); above 1 for a mismatch */
    uint64_t max_ulp; /* steps in the narrower dtype, UINT64_MAX beyond its range; +0 is -0 */
    double rel_norm;  /* |c - b| / |b|: 0 if both are 0, infinite if only |b| is */
    double scale;     /* <c, b> / <b, b>; NaN if b is 0 */
    double baseline_norm, difference_norm;
    double baseline_max; /* greatest abs(b) */

    struct non_finite_counts baseline_non_finite, candidate_non_finite;
    uint64_t nan_pairs;             /* both are NaN */
    uint64_t non_finite_mismatched; /* neither both NaN nor the same infinity */
    uint64_t first_non_finite;      /* index of the first such pair, else of the first NaN pair */

    uint64_t masked;          /* on both sides */
    uint64_t mask_mismatched; /* masked on one side alone */
    uint64_t first_mask_mismatch;
    double masked_beyond; /* finite magnitudes from this one up were masked too; 0 if none were */

    struct estimate estimate;
};

static inline bool has_non_finite(const struct metrics *metrics)
{
    return metrics->non_finite_mismatched || metrics->baseline_non_finite.nan ||
           metrics->baseline_non_finite.infinite;
}

#endif
