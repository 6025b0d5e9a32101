#include "framework/rules/calibrated/by_step.h"

#include "framework/base/number.h"
#include "framework/base/text.h"
#include "framework/rules/calibrated/shared_noise.h"

#include <math.h>
#include <stdlib.h>

/* A bug lasts, and chance does not: one rounding can make all the gradients of a step noisy. What
 * shows in so many steps has lasted, and so many steps without it make up for one. */
enum { LASTING_STEPS = 8 };

/* Steps weigh by their tensors, as some may hold only a loss. */
struct streaks {
    size_t tensors;                        /* so far */
    size_t scores[EVIDENCE_MOST_RUNS + 1]; /* for each bit of shared_noise_find */
};

struct unproven {
    size_t steps, noisy_steps; /* that prove nothing, and that have any noise */
    uint64_t first;
    uint64_t all_from; /* NO_STEP if the latest step proves something */
};

double by_step_noise(const struct trial *trial, const struct noise_test *test, size_t run)
{
    double nearby =
        trial->rule->among_steps.nearby_noise[run] * unit_for(trial->metrics->baseline_max);
    return noise_weight(test->evidence, run) * fmax(test->stats.level[run], nearby);
}

void by_step_widen(const struct trial *trial, struct noise_test *test)
{
    for (size_t k = 0; k < test->evidence->count; k++) {
        double own = noise_weight(test->evidence, k) * test->stats.level[k];
        double noise = by_step_noise(trial, test, k);
        test->widening[k] = (struct widening){own > 0 ? noise / own : 1, 1};
        test->nearby_only = fmax(test->nearby_only, own > 0 ? 0 : noise);
    }
}

static bool has_noise(const struct evidence *evidence, const struct tensor_result *tensor)
{
    const struct tensor_noise_summary *memo = tensor->memo;
    for (size_t k = 0; memo && k < evidence->count; k++)
        if (memo->runs[k].level > 0)
            return true;
    return false;
}

/* The share of the noisy values that lie in tensors where zeros would pass. -1 if none is noisy. */
static double blind_share(const struct evidence *evidence, const struct test_result *test,
                          struct step_range range)
{
    double noisy = 0, blind = 0;
    for (size_t i = range.first; i < range.first + range.count; i++) {
        const struct tensor_result *tensor = &test->tensors.items[i];
        double values = has_noise(evidence, tensor) ? (double)shape_elements(&tensor->shape) : 0;
        noisy += values;
        blind += tensor->detectable_scale >= 1 ? values : 0;
    }
    return noisy > 0 ? blind / noisy : -1;
}

struct step_range by_step_first_noisy(const struct evidence *evidence,
                                      const struct test_result *test)
{
    for (struct step_range range = {0}; step_range_next(test, &range);)
        if (range.step != NO_STEP && blind_share(evidence, test, range) >= 0)
            return range;
    return (struct step_range){NO_STEP, 0, test->tensors.count};
}

/* Runs that have parted for good differ by any amount, so failing proves as little as passing. */
static void skip_noisy(const struct evidence *evidence, struct test_result *test)
{
    for (size_t i = 0; i < test->tensors.count; i++) {
        struct tensor_result *tensor = &test->tensors.items[i];
        if (!has_noise(evidence, tensor) || tensor->criterion == CRITERION_REPLICAS_DIFFERING)
            continue;
        tensor->status = VERDICT_SKIP;
        tensor->message = "the noise has grown so large that its step proves nothing";
        tensor->weak = tensor->loosened = false;
        tensor->memo = NULL;
        figures_add(&tensor->details, &test->arena,
                    (struct figure){STEP_UNPROVEN_KEY, FIGURE_FLAG, 1, NULL});
    }
}

static void count_step(struct unproven *unproven, uint64_t step, bool is_unproven)
{
    unproven->noisy_steps++;
    if (is_unproven && !unproven->steps++)
        unproven->first = step;
    if (!is_unproven || unproven->all_from == NO_STEP)
        unproven->all_from = is_unproven ? step : NO_STEP;
}

static bool report(const struct unproven *unproven, struct test_result *test, parity_error *error)
{
    if (!unproven->steps)
        return true;
    if (unproven->steps == unproven->noisy_steps)
        return fail(error, PARITY_BAD_FILE,
                    "the noise is so large that no step proves anything; make the evidence from "
                    "the baseline's weights, data and seed");
    struct text text = {0};
    if (unproven->all_from != NO_STEP)
        text_format(&text, "from step %" PRIu64 " on, ", unproven->all_from);
    text_format(&text, "the noise is so large that zeros would pass: %s of %s steps prove nothing",
                number_grouped(unproven->steps).text, number_grouped(unproven->noisy_steps).text);
    if (unproven->first != unproven->all_from)
        text_format(&text, ", and the first is step %" PRIu64, unproven->first);
    test_warn(test, "%s", text_string(&text));
    test->unchecked = text_move_to_arena(&text, &test->arena);
    return true;
}

static unsigned excusers_of_tensors(const struct evidence *evidence, const struct test_result *test)
{
    unsigned excusers = 0;
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_noise_summary *memo = test->tensors.items[i].memo;
        for (size_t k = 0; memo && k < evidence->count; k++)
            excusers |= (unsigned)(memo->runs[k].excuse != NULL) << k;
    }
    return excusers;
}

/* Returns those of the next step's bits that have lasted, or fill half of the run so far. */
static unsigned keep_lasting(struct streaks *streaks, unsigned found, size_t tensors)
{
    streaks->tensors += tensors;
    for (size_t k = 0; k < COUNT_OF(streaks->scores); k++) {
        size_t *score = &streaks->scores[k];
        *score = found >> k & 1 ? *score + LASTING_STEPS * tensors
                                : *score - (*score < tensors ? *score : tensors);
        size_t shown = *score / LASTING_STEPS;
        if (shown < LASTING_STEPS * tensors && 2 * shown < streaks->tensors)
            found &= ~(1U << k);
    }
    return found;
}

/* From the step after `range` up to `last`. */
static void fail_steps(const struct shared_tally *tally, struct step_range range,
                       struct step_range last)
{
    while (step_range_next(tally->test, &range) && range.first <= last.first) {
        size_t count = test_narrow(tally->test, range);
        shared_noise_fail(tally);
        test_widen(tally->test, range, count);
    }
}

static void warn_of_brief_excess(struct test_result *test, uint64_t step)
{
    test->unchecked = arena_format(&test->arena,
                                   "many tensors reach the limit of their noise in step %" PRIu64
                                   ", but in too few steps to tell a bug from rounding",
                                   step);
    test_warn(test, "%s; --strict fails that", test->unchecked);
}

bool by_step_judge(const struct evidence *evidence, struct test_result *test, unsigned *suspects,
                   unsigned *excusers, parity_error *error)
{
    struct shared_tally tally = {evidence, test, calloc(test->tensors.count + 1, sizeof(double))};
    if (!tally.votes)
        return fail_no_memory(error);
    struct unproven unproven = {.all_from = NO_STEP};
    struct streaks streaks = {0};
    struct step_range settled = {0};
    uint64_t first_excess = NO_STEP;
    unsigned candidate = 1U << evidence->count, ever_lasting = 0;
    *excusers = 0;
    for (struct step_range range = {0}; step_range_next(test, &range);) {
        double share = range.step == NO_STEP ? -1 : blind_share(evidence, test, range);
        bool is_unproven = share > 0.5;
        if (share >= 0)
            count_step(&unproven, range.step, is_unproven);
        size_t count = test_narrow(test, range);
        if (is_unproven)
            skip_noisy(evidence, test);
        unsigned shared = shared_noise_find(&tally);
        unsigned found = shared | excusers_of_tensors(evidence, test);
        test_widen(test, range, count);
        bool is_noisy = share >= 0 && !is_unproven;
        unsigned lasting = is_noisy ? keep_lasting(&streaks, found, range.count) : found;
        if (lasting & candidate)
            fail_steps(&tally, settled, range);
        if (lasting & candidate || !streaks.scores[evidence->count])
            settled = range;
        if (found & candidate && first_excess == NO_STEP)
            first_excess = range.step;
        ever_lasting |= lasting;
        *excusers |= shared;
    }
    free(tally.votes);
    *suspects &= ever_lasting;
    if (first_excess != NO_STEP && !test_has_failing_tensor(test))
        warn_of_brief_excess(test, first_excess);
    return report(&unproven, test, error);
}
