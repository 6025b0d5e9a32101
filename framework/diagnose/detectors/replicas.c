/* Ranks that should hold the same values, and do not. */
#include "framework/diagnose/detector_context.h"
#include "framework/measure/scan/replica_sums.h"

#include <stdlib.h>

/* False unless the replicas were found to differ. */
static bool sum_replicas(struct detector_context *context, const struct tensor *tensor,
                         struct replica_sums *sums)
{
    struct operands runs = context->pair;
    runs.count = 1 + tensor->replicas;
    struct operand *items =
        tensor->replicas < 2 ? NULL : context_calloc(context, runs.count, sizeof *items);
    if (!items)
        return false;
    items[0] = context->pair.items[0];
    for (size_t r = 0; r < tensor->replicas; r++)
        items[1 + r] = (struct operand){tensor, r};
    runs.items = items;
    bool ok = placed_statistics.replicas(&runs, context->scan->unit, sums, &context->error);
    free(items);
    return succeeded(context, ok) && sums->spread > 0;
}

/* How many replicas add up to the baseline: 1 if it is their mean, 0 if no whole number fits. With
 * a second mesh axis, each part may be held several times. */
static size_t parts_in(struct energy mean, size_t replicas, double doubt)
{
    double parts = 1 / (1 + energy_bias(mean)), whole = round(parts);
    bool fits = whole >= 1 && whole <= (double)replicas && fabs(parts - whole) <= doubt * whole;
    return fits && replicas % (size_t)whole == 0 ? (size_t)whole : 0;
}

bool detect_unreduced(struct detector_context *context)
{
    size_t replicas = context->candidate->replicas;
    struct replica_sums sums;
    if (!sum_replicas(context, context->candidate, &sums) || sums.mean.cc == 0)
        return false;
    double scatter = relative(energy_residual(sums.mean), sums.mean.cc);
    double spread = relative(sums.spread, sums.mean.cc);
    size_t parts = parts_in(sums.mean, replicas, context->noise.scatter + scatter + 1e-9);
    /* The mean of honest replicas is the baseline too, but not much nearer to it than they are. */
    if (parts == 0 || scatter > 0.15 ||
        (parts == 1 &&
         spread < fmax(3 * context->noise.scatter, 4 * sqrt((double)replicas) * scatter)))
        return false;
    set_diagnosis(
        context, DIAGNOSIS_UNREDUCED,
        "Likely: a missing all-reduce over the ranks that hold this tensor.",
        "The %zu replicas differ, and %s%s.", replicas,
        parts == 1 ? "their mean is the baseline"
        : parts == replicas
            ? "add up to the baseline"
            : arena_format(context->arena, "add up to the baseline in groups of %zu", parts),
        scatter > fmax(context->noise.scatter, 1e-7)
            ? arena_format(context->arena, ", give or take %.2g of its norm", scatter)
            : "");
    add_evidence(context, "replicas", (double)replicas);
    add_evidence_text(context, "reduction", parts == 1 ? "mean" : "sum");
    add_evidence(context, "residual", scatter);
    return true;
}

static bool conclude_unequal(struct detector_context *context, const char *side,
                             const struct replica_sums *sums)
{
    double spread = relative(sums->spread, sums->mean.cc);
    set_diagnosis(
        context, DIAGNOSIS_NONDETERMINISTIC,
        "Likely: each rank computes or sums its own copy, in its own order. Reduce once and "
        "broadcast, or say `replicas: each` in the rule.",
        "The %s's replicas differ from each other by %.2g of their norm, as rounding would.", side,
        spread);
    add_evidence(context, "spread", spread);
    return true;
}

bool detect_unequal_replicas(struct detector_context *context)
{
    struct energy total = context->scan->profiles.total;
    if (context->result->criterion != CRITERION_REPLICAS_DIFFERING ||
        relative(total.dd, total.bb) > context->noise.scatter || count_spikes(context))
        return false;
    struct replica_sums sums;
    if (sum_replicas(context, context->candidate, &sums))
        return conclude_unequal(context, "candidate", &sums);
    return sum_replicas(context, context->baseline, &sums) &&
           relative(sums.spread, sums.mean.cc) <= context->noise.scatter &&
           conclude_unequal(context, "baseline", &sums);
}
