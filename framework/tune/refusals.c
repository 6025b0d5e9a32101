/* The failures that a looser limit cannot cover, or should not. */
#include "framework/audit/faults.h"
#include "framework/base/text.h"
#include "framework/diagnose/proposal.h"
#include "framework/diagnose/usual_noise.h"
#include "framework/tune/steps.h"

#include <string.h>

static const char *bug_in(const struct diagnosis *diagnosis)
{
    return diagnosis_is_bug(diagnosis->kind) ? diagnosis_name(diagnosis) : NULL;
}

static bool is_beyond_any_limit(const struct tensor_result *tensor)
{
    return !tensor->metrics || tensor->criterion == CRITERION_NON_FINITE ||
           tensor->criterion == CRITERION_MASKS_DIFFERING ||
           tensor->criterion == CRITERION_REPLICAS_DIFFERING ||
           tensor->criterion == CRITERION_UNEQUAL_INTEGERS;
}

/* These rules' limits are what rounding can do, so far beyond them lies something else. */
static bool is_beyond_rounding(const struct tensor_result *tensor)
{
    return rule_limits_rounding(tensor->rule) && tensor->measured > 2 * tensor->limit;
}

/* One bug spoils whatever is computed after it, so it speaks against the test's other failures. */
const char *refusal_of_test(const struct tuner *tuner, const struct test_result *test)
{
    struct arena *arena = &tuner->tuning->arena;
    if (tuner->request->force)
        return NULL;
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_result *tensor = &test->tensors.items[i];
        const char *bug = bug_in(&tensor->diagnosis), *name = tensor->name ? tensor->name : "";
        if (tensor->status != VERDICT_FAIL)
            continue;
        const struct figure *proposal = figures_find(&tensor->diagnosis.evidence, PROPOSAL_KEY);
        if (proposal && proposal->text && tensor->diagnosis.hint)
            return arena_format(
                arena, "%s may need `%s` on every machine, not a higher limit on this one. %s",
                name, proposal->text, tensor->diagnosis.hint);
        if (is_beyond_any_limit(tensor))
            return arena_format(arena, "no limit covers %s (%s); mend that first", name,
                                tensor->message ? tensor->message : "its values were not compared");
        if (bug)
            return arena_format(arena, "%s is diagnosed as a bug (%s); mend it, or use --force",
                                name, bug);
        if (is_beyond_rounding(tensor))
            return arena_format(
                arena,
                "%s is over twice what `%s` allows for rounding; find the cause, or use --force",
                name, tensor->rule->kind);
    }
    const char *bug = bug_in(&test->diagnosis);
    return bug ? arena_format(arena, "diagnosed as a bug (%s); mend it, or use --force", bug)
               : NULL;
}

const char *refusal_of_tensor(const struct tuner *tuner, const struct tensor_result *tensor)
{
    struct rule rule;
    if (!tensor->name || !rule_from_applied(tensor->rule, &rule) || !tensor->rule->source)
        return "its rule is not one that this numparity knows";
    if (is_beyond_any_limit(tensor))
        return "no limit covers a failure of that kind";
    if (tensor->criterion == CRITERION_KL || tensor->criterion == CRITERION_MEAN_KL)
        return "it fails `logits`; give that rule evidence, or state its kl";
    if (tensor->metrics->estimate.is_made && tensor->criterion != CRITERION_REL_NORM)
        return "digests do not show what limit it needs; judge by `norm`, or compare in full";
    if (tensor->weak)
        return "it failed as a weak pass, so its limit is too loose already";
    if (string_starts_with(tensor->rule->source, "--"))
        return "its rule came from a flag, which wins over any override; move it into the policy";
    if (rule.kind->is_promise && !tuner->request->force)
        return arena_format(
            &tuner->tuning->arena,
            "%s is a promise, not a tolerance; find out why it broke, or use --force",
            rule.kind->name);
    return NULL;
}

/* How many times its limit an unexplained failure may be. A lost rank leaves no pattern either, but
 * it is far above the dtype's noise, where honest runs that are left unexplained lie just above. */
static double unexplained_factor(const struct tensor_result *tensor)
{
    struct usual_noise noise =
        usual_noise_of(rule_narrower_dtype(tensor->dtype, tensor->candidate_dtype));
    return tensor->metrics->rel_norm <= 2 * noise.scatter ? 10 : 2;
}

const char *refusal_of_limit(const struct tuner *tuner, const struct needed_limit *need)
{
    if (!(limit_of(&need->rule) <= 0x1p53))
        return "no finite limit covers it";
    if (tuner->request->force)
        return NULL;
    if (limit_hides(need, &need->rule, FAULT_ZEROS))
        return "a limit that high would pass zeros too; ignore a tensor that holds only noise, or "
               "use --force";
    bool far_off =
        need->tensor->measured > unexplained_factor(need->tensor) * need->tensor->limit ||
        limit_hides(need, &need->rule, FAULT_HALF_AGAIN);
    if (far_off && need->tensor->diagnosis.kind != DIAGNOSIS_ROUNDING)
        return "it is far beyond its limit, and not shown to be rounding; find the cause, or use "
               "--force";
    return NULL;
}
