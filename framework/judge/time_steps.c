#include "framework/judge/time_steps.h"

#include "framework/align/rearrange.h"
#include "framework/diagnose/time_steps.h"
#include "framework/judge/digests.h"

#include <string.h>

/* Slices along the first dimension together cost one pass. Along another, each one may. */
enum { MANY_SLICES = 1024, FEW_SLICES = 2 };

struct search {
    const struct pair *pair;
    struct rule rule;
    int dim;
    bool failed;
};

static int time_dimension(const struct pair *pair)
{
    for (int d = 0; d < pair->baseline->shape.ndim; d++)
        if (tensor_annotations(pair->baseline)->is_time[d] ||
            tensor_annotations(pair->candidate)->is_time[d])
            return d;
    return -1;
}

static bool slice_fails(struct search *search, uint64_t first, uint64_t end)
{
    struct arena arena = {0};
    struct tensor baseline = *search->pair->baseline, candidate = *search->pair->candidate;
    struct comparison briefly = *search->pair->comparison;
    briefly.evidence = NULL;
    briefly.verdicts_only = true;
    struct pair slice = {&briefly, &baseline, &candidate, &arena,
                         .progress = progress_uncounted(search->pair->progress)};
    struct tensor_result result = {0};
    search->failed |= !tensor_slice(&arena, &baseline, search->dim, first, end) ||
                      !tensor_slice(&arena, &candidate, search->dim, first, end) ||
                      !pair_judge(&slice, &search->rule, &result, &(parity_error){0});
    arena_free(&arena);
    return result.status == VERDICT_FAIL;
}

/* Narrows [*first, end) down to one step. False if no part of it fails by itself. */
static bool narrow(struct search *search, uint64_t *first, uint64_t end)
{
    uint64_t slices = search->dim == 0 ? MANY_SLICES : FEW_SLICES;
    while (end - *first > 1) {
        uint64_t length = (end - *first + slices - 1) / slices, stop = *first + length;
        while (!slice_fails(search, *first, stop) && !search->failed) {
            if (stop == end)
                return false;
            *first = stop;
            stop = end - stop < length ? end : stop + length;
        }
        if (search->failed)
            return false;
        end = stop;
    }
    return true;
}

/* Evidence is about whole tensors, so each step is held to the relative norm that it allows. */
static bool choose_rule(struct rule *rule, const struct tensor_result *result)
{
    const struct figure *noise = figures_find(&result->details, "noise");
    if (!rule->kind->takes_evidence)
        return !rule->kind->judges_every_value;
    if (!noise || result->criterion != CRITERION_NOISE_RATIO)
        return false;
    rule->kind = &rule_norm;
    memset(rule->arguments, 0, sizeof rule->arguments);
    rule->arguments[0] = argument_of(result->limit * noise->number);
    return true;
}

void time_steps_find_first(const struct pair *pair, const struct rule *rule,
                           struct tensor_result *result)
{
    if (result->status != VERDICT_FAIL || !result->metrics || pair->comparison->verdicts_only)
        return;
    struct search search = {pair, *rule, .dim = time_dimension(pair)};
    uint64_t first = 0;
    if (search.dim < 0 || pair->baseline->shape.dims[search.dim] < 2 ||
        digests_stand_in(pair->comparison, result->name, rule->kind) ||
        !choose_rule(&search.rule, result) ||
        !narrow(&search, &first, pair->baseline->shape.dims[search.dim]))
        return;
    const char *name = tensor_annotations(pair->baseline)->dimensions[search.dim];
    figures_add(&result->details, pair->arena,
                (struct figure){FIRST_STEP_KEY, FIGURE_NUMBER, (double)first, NULL});
    figures_add(&result->details, pair->arena,
                (struct figure){TIME_DIMENSION_KEY, FIGURE_TEXT, 0,
                                name ? arena_string(pair->arena, name)
                                     : arena_format(pair->arena, "dimension %d", search.dim)});
}
