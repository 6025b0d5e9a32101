#include "framework/diagnose/tally.h"

double difference_size(const struct tensor_result *result)
{
    const struct metrics *metrics = result->metrics;
    return metrics && !metrics->non_finite_mismatched && !metrics->mask_mismatched
               ? metrics->rel_norm
               : INFINITY;
}

struct tensor_result *larger_difference(struct tensor_result *a, struct tensor_result *b)
{
    return a && difference_size(a) >= difference_size(b) ? a : b;
}

static void count_diverging(struct tally *tally, struct tensor_result *result)
{
    size_t k = 0;
    while (k < tally->kind_count &&
           tally->kinds[k].largest->diagnosis.kind != result->diagnosis.kind)
        k++;
    tally->kind_count += k == tally->kind_count;
    tally->kinds[k].count++;
    tally->kinds[k].largest = larger_difference(tally->kinds[k].largest, result);
    tally->first = tally->diverging++ ? tally->first : result;
    tally->largest = larger_difference(tally->largest, result);
}

struct tally count_kinds(const struct run_diagnosis *run)
{
    struct tally tally = {0};
    for (size_t i = 0; i < run->count; i++) {
        tally.failing += run->tensors[i].status == VERDICT_FAIL;
        tally.rounding += has_kind(&run->tensors[i], DIAGNOSIS_ROUNDING);
        tally.matching += run->roles[i] == ROLE_MATCHING;
        tally.borderline += run->roles[i] == ROLE_DIVERGING && is_borderline(run, &run->tensors[i]);
        if (run->roles[i] == ROLE_DIVERGING)
            count_diverging(&tally, &run->tensors[i]);
    }
    return tally;
}

/* These are facts that need no majority. */
static bool is_certain(const struct tensor_result *result)
{
    return !result->metrics || has_kind(result, DIAGNOSIS_MASK) ||
           has_kind(result, DIAGNOSIS_NON_FINITE) || has_kind(result, DIAGNOSIS_UNREDUCED);
}

static bool dwarfs_the_others(const struct tally *tally)
{
    for (const struct kind_count *kind = tally->kinds; kind < tally->kinds + tally->kind_count;
         kind++)
        if (kind->largest != tally->largest &&
            difference_size(kind->largest) > difference_size(tally->largest) / 10)
            return false;
    return true;
}

/* Without an execution order, a defect is the cause if half of the diverging tensors show it, or if
 * it dwarfs all other differences. */
struct tensor_result *choose_leader(const struct tally *tally, bool ordered)
{
    if (ordered)
        return tally->first;
    struct tensor_result *leader = NULL, *patternless = NULL;
    for (const struct kind_count *kind = tally->kinds; kind < tally->kinds + tally->kind_count;
         kind++) {
        if (is_certain(kind->largest))
            return kind->largest;
        if (!diagnosis_is_bug(kind->largest->diagnosis.kind))
            patternless = kind->largest;
        else if (2 * kind->count >= tally->diverging)
            leader = larger_difference(leader, kind->largest);
    }
    if (leader)
        return leader;
    return patternless && !dwarfs_the_others(tally) ? patternless : tally->largest;
}
