#include "framework/measure/pair/tally.h"

#include <float.h>
#include <math.h>
#include <string.h>

static void add_counted(uint64_t *count, uint64_t *first, uint64_t more, uint64_t first_of_more)
{
    if (more && (*count == 0 || first_of_more < *first))
        *first = first_of_more;
    *count += more;
}

void tally_mismatches(struct tally *tally, uint64_t count, uint64_t first)
{
    add_counted(&tally->metrics.mismatched, &tally->metrics.first_mismatch, count, first);
}

void tally_mask_mismatches(struct tally *tally, uint64_t count, uint64_t first)
{
    add_counted(&tally->metrics.mask_mismatched, &tally->metrics.first_mask_mismatch, count, first);
}

bool tally_non_finite(struct tally *tally, uint64_t index, enum finiteness baseline,
                      enum finiteness candidate, bool equal)
{
    struct metrics *metrics = &tally->metrics;
    metrics->baseline_non_finite.nan += baseline == IS_NAN;
    metrics->baseline_non_finite.infinite += baseline == IS_INFINITE;
    metrics->candidate_non_finite.nan += candidate == IS_NAN;
    metrics->candidate_non_finite.infinite += candidate == IS_INFINITE;
    bool both_nan = baseline == IS_NAN && candidate == IS_NAN, mismatched = !both_nan && !equal;
    add_counted(&metrics->nan_pairs, &tally->first_nan_pair, both_nan, index);
    add_counted(&metrics->non_finite_mismatched, &metrics->first_non_finite, mismatched, index);
    return mismatched;
}

static void merge_extreme(struct extreme *extreme, const struct extreme *other)
{
    if (other->value > extreme->value ||
        (other->value == extreme->value && other->index < extreme->index))
        *extreme = *other;
}

static void merge_counts(struct non_finite_counts *counts, const struct non_finite_counts *other)
{
    counts->nan += other->nan;
    counts->infinite += other->infinite;
}

void tally_merge(struct tally *tally, const struct tally *other)
{
    struct metrics *to = &tally->metrics;
    const struct metrics *from = &other->metrics;
    to->elements += from->elements;
    to->differing += from->differing;
    tally_mismatches(tally, from->mismatched, from->first_mismatch);
    if (from->mismatched && to->first_mismatch == from->first_mismatch)
        memcpy(to->first_mismatch_values, from->first_mismatch_values,
               sizeof to->first_mismatch_values);
    to->masked += from->masked;
    tally_mask_mismatches(tally, from->mask_mismatched, from->first_mask_mismatch);
    merge_extreme(&to->max_abs, &from->max_abs);
    merge_extreme(&to->max_rel, &from->max_rel);
    merge_extreme(&to->max_excess, &from->max_excess);
    to->max_ulp = from->max_ulp > to->max_ulp ? from->max_ulp : to->max_ulp;
    to->baseline_max = fmax(to->baseline_max, from->baseline_max);
    merge_counts(&to->baseline_non_finite, &from->baseline_non_finite);
    merge_counts(&to->candidate_non_finite, &from->candidate_non_finite);
    add_counted(&to->nan_pairs, &tally->first_nan_pair, from->nan_pairs, other->first_nan_pair);
    add_counted(&to->non_finite_mismatched, &to->first_non_finite, from->non_finite_mismatched,
                from->first_non_finite);
}

void sums_add(struct sums *sums, const struct sums *other)
{
    wide_add(&sums->baseline, other->baseline);
    wide_add(&sums->cross, other->cross);
    wide_add(&sums->difference, other->difference);
}

static double relative_norm(const struct sums *sums)
{
    if (sums->difference.fraction == 0)
        return 0;
    if (sums->baseline.fraction == 0)
        return INFINITY;
    /* A difference too small for a double must still fail a bound of 0. */
    return fmax(wide_root(wide_quotient(sums->difference, sums->baseline)), DBL_TRUE_MIN);
}

struct metrics tally_finish(const struct tally *tally, const struct sums *sums)
{
    struct metrics metrics = tally->metrics;
    if (metrics.non_finite_mismatched == 0)
        metrics.first_non_finite = tally->first_nan_pair;
    metrics.baseline_norm = wide_root(sums->baseline);
    metrics.difference_norm = wide_root(sums->difference);
    metrics.rel_norm = relative_norm(sums);
    metrics.scale =
        sums->baseline.fraction == 0 ? NAN : wide_value(wide_quotient(sums->cross, sums->baseline));
    return metrics;
}
