/* The dtype whose rounding a tensor is taken to have been through. */
#include "framework/diagnose/tensor.h"

static parity_dtype narrower(parity_dtype a, parity_dtype b)
{
    return dtype_info(dtype_epsilon(b) > dtype_epsilon(a) ? b : a)->component;
}

static parity_dtype dtype_of_rule(const struct applied_rule *rule, const char *key)
{
    const struct figure *figure = rule ? figures_find(&rule->parameters, key) : NULL;
    parity_dtype dtype;
    return figure && figure->kind == FIGURE_TEXT && dtype_parse(figure->text, &dtype, NULL)
               ? dtype
               : PARITY_NO_DTYPE;
}

struct usual_noise tensor_noise(const struct diagnosis_input *input,
                                const struct tensor_result *result)
{
    parity_dtype dtype = narrower(result->dtype, result->candidate_dtype);
    if (dtype_epsilon(dtype) > 0) {
        dtype = narrower(dtype, input->working_dtype);
        dtype = narrower(dtype, dtype_of_rule(result->rule, "dtype"));
        dtype = narrower(dtype, dtype_of_rule(result->rule, "compute"));
    }
    return usual_noise_of(dtype);
}

/* Both sides may have been widened for storage, as under autocast. The candidate may have added up
 * a few such values after that, which lengthens most of them by a few bits. */
struct usual_noise noise_of_values(const struct pair_scan *scan, struct usual_noise stored)
{
    static const parity_dtype usual[] = {PARITY_F32, PARITY_F16, PARITY_BF16};
    for (size_t i = 0; i < COUNT_OF(usual) && stored.epsilon > 0; i++) {
        int bits = dtype_info(usual[i])->fraction_bits;
        if (side_bits(&scan->baseline, 1) == bits && side_bits(&scan->baseline, 0.75) == bits &&
            side_bits(&scan->candidate, 0.5) <= bits + 6)
            return usual_noise_of(narrower(stored.dtype, usual[i]));
    }
    return stored;
}
