/* The same values, rounded to the nearest on one side and always one way on the other. */
#include "framework/base/number.h"
#include "framework/diagnose/detector_context.h"
#include "framework/measure/scan/directions.h"

/* With fewer, the shares below do not tell it from a factor. */
enum { FEWEST_PAIRS = 2048 };

static bool may_be_one_sided(const struct detector_context *context)
{
    const struct pair_scan *scan = context->scan;
    struct energy total = scan->profiles.total;
    return scan_present(scan) >= FEWEST_PAIRS && context->noise.epsilon > 0 && total.dd > 0 &&
           scan->spikes[0].value <= 2 * context->noise.epsilon &&
           (energy_fitted(total) > total.dd / 8 ||
            scan->d_sum * scan->d_sum > scan_present(scan) * total.dd / 32);
}

/* Truncating moves half of the values that another side rounds, or all that it keeps, wherever
 * they lie in their binade. A factor near 1 moves more of those that lie high. */
static bool has_shares_of_rounding(const struct detector_context *context,
                                   const struct directions *counts)
{
    double low = (double)counts->differing[0] / (double)counts->pairs[0];
    double high = (double)counts->differing[1] / (double)counts->pairs[1];
    bool is_cast = context->baseline->dtype != context->candidate->dtype;
    return counts->pairs[0] >= FEWEST_PAIRS / 4 && counts->pairs[1] >= FEWEST_PAIRS / 4 &&
           fabs(low - high) < 0.06 && (fabs(low + high - 1) < 0.12 || (is_cast && low > 0.8));
}

static const char *direction_of(const struct directions *counts, uint64_t differing)
{
    if (counts->nearer_zero == differing || counts->nearer_zero == 0)
        return counts->nearer_zero ? "nearer to zero" : "farther from zero";
    if (counts->lower == differing || counts->lower == 0)
        return counts->lower ? "lower" : "higher";
    return NULL;
}

bool detect_truncated(struct detector_context *context)
{
    struct directions counts;
    if (!may_be_one_sided(context) ||
        !succeeded(context, placed_statistics.directions(&context->pair, context->noise.dtype,
                                                         &counts, &context->error)))
        return false;
    uint64_t differing = counts.differing[0] + counts.differing[1];
    const char *direction = direction_of(&counts, differing);
    if (!direction || counts.beyond_a_step || !has_shares_of_rounding(context, &counts))
        return false;
    set_diagnosis(context, DIAGNOSIS_TRUNCATED,
                  "Likely: one side rounds to the nearest, and the other truncates or has another "
                  "rounding mode.",
                  "In all %s values that differ, the candidate is %s, by at most one step of %s.",
                  number_grouped(differing).text, direction,
                  parity_dtype_name(context->noise.dtype));
    add_evidence(context, "count", (double)differing);
    add_evidence_text(context, "direction", direction);
    return true;
}
