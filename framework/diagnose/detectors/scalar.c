/* One number that is off by a whole factor, as a loss is that was summed over ranks. */
#include "framework/diagnose/detector_context.h"
#include "framework/diagnose/factor.h"

/* Counts, and what cancellation leaves, have few bits and are often twice each other. */
enum { MANY_BITS = 12, FEW_BITS = 4 };

bool detect_scaled_scalar(struct detector_context *context)
{
    const struct extreme *pair = &context->scan->spikes[0];
    double factor = pair->candidate / pair->baseline, size = fmax(factor, 1 / factor),
           n = round(size);
    double doubt = noise_least_effect(context->noise) + 1e-12, miss = fabs(size - n);
    if (context->scan->elements != 1 || !(factor > 0 && n >= 2 && miss <= fmin(doubt * n, 0.2)))
        return false;
    int bits = bits_used_by(pair->baseline);
    bool is_telling = ranks_group_of(&context->input->ranks, n)
                          ? bits > FEW_BITS || fabs(pair->baseline) >= 0x1p-6
                          : bits >= MANY_BITS && miss <= 1e-3 && n <= 1 << 16;
    if (!is_telling)
        return false;
    struct factor_meaning meaning =
        factor_meaning(factor > 1 ? n : 1 / n, 1e-9, &context->input->ranks, context->arena);
    set_diagnosis(context, DIAGNOSIS_SCALE, meaning.hint, "The candidate is %#.4g × the baseline.",
                  factor);
    add_evidence(context, "factor", factor);
    add_evidence_text(context, "equals", meaning.equals);
    return true;
}
