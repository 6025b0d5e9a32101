/* A candidate that holds another of the baseline's tensors. That one has the candidate's norm. */
#include "framework/diagnose/detector_context.h"

#include <float.h>

enum { FEWEST_ELEMENTS = 16, MOST_TRIED = 32, MOST_MEASURED = 4, PROBE_STEP = 8 };

static double norm_at(const struct diagnosis_input *input, size_t i)
{
    return input->by_norm[i]->metrics->baseline_norm;
}

static size_t first_from(const struct diagnosis_input *input, double norm)
{
    size_t low = 0;
    for (size_t high = input->by_norm_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (norm_at(input, middle) < norm)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool agrees_at_probes(struct detector_context *context, const struct operands *pair)
{
    const struct pair_scan *scan = context->scan;
    struct value_reader other = value_reader_open(pair, 0, &context->error);
    size_t misses = 0;
    for (const struct extreme *probe = scan->probes; probe < scan->probes + PROBES && misses < 2;
         probe += PROBE_STEP)
        misses += probe->value > 0 &&
                  !(fabs(read_value(&other, probe->index) - probe->candidate) * scan->unit <=
                    probe->value / 2);
    succeeded(context, value_reader_close(&other));
    return misses < 2;
}

/* `most` is the greatest norm of the difference that counts as equal. */
static bool equals_whole(struct detector_context *context, struct operands *pair, double most)
{
    struct metrics metrics;
    pair->finite_only = false;
    if (!succeeded(context, placed_statistics.pair(pair, (struct allowance){0}, &metrics, NULL,
                                                   &context->error)) ||
        metrics.non_finite_mismatched || metrics.mask_mismatched || metrics.difference_norm > most)
        return false;
    const char *name = pair->items[0].tensor->name;
    set_diagnosis(context, DIAGNOSIS_OTHER_TENSOR,
                  "Likely: a wrong layer number or name when it was saved or loaded, or a weight "
                  "that is tied on one side.",
                  "The candidate equals the baseline's %s%s.", name,
                  metrics.difference_norm > 0 ? ", up to rounding" : "");
    add_evidence_text(context, "equals", name);
    return true;
}

static bool search_by_norm(struct detector_context *context, double norm, double most)
{
    const struct diagnosis_input *input = context->input;
    size_t above = first_from(input, norm), below = above, measured = 0;
    for (size_t tried = 0; tried < MOST_TRIED && measured < MOST_MEASURED; tried++) {
        double up = above < input->by_norm_count ? norm_at(input, above) - norm : INFINITY;
        double down = below > 0 ? norm - norm_at(input, below - 1) : INFINITY;
        if (!(fmin(up, down) <= most + 1e-9 * norm))
            break;
        const struct tensor_result *other = input->by_norm[up <= down ? above++ : --below];
        if (other == context->result || other->dtype != context->result->dtype ||
            !shape_equal(&other->shape, &context->result->shape))
            continue;
        const struct operand items[] = {{run_find(input->baseline, other->name), 0},
                                        context->pair.items[1]};
        struct operands pair = context->pair;
        pair.items = items;
        if (!agrees_at_probes(context, &pair))
            continue;
        if (equals_whole(context, &pair, most))
            return true;
        measured++;
    }
    return false;
}

bool detect_other_tensor(struct detector_context *context)
{
    const struct pair_scan *scan = context->scan;
    struct energy total = scan->profiles.total;
    double c_sum = scan->b_sum + scan->d_sum,
           variation = total.cc - c_sum * c_sum / scan_present(scan);
    /* Constant tensors equal each other for no reason. */
    if (scan_present(scan) < FEWEST_ELEMENTS || variation <= 1e-9 * total.cc ||
        context->metrics->rel_norm <= noise_least_effect(context->noise))
        return false;
    double most =
        fmin(context->noise.scatter * sqrt(total.cc), sqrt(fmin(total.dd, variation)) / 16);
    double norm = sqrt(total.cc) / scan->unit;
    return norm < DBL_MAX / 2 && search_by_norm(context, norm, most / scan->unit);
}
