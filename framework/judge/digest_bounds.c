/* What digests prove under a rule that needs elements: that the bits are the same, or that some
 * element must be outside the tolerance. */
#include "framework/judge/digest_trial.h"

#include <string.h>

/* `fixed`, unless it lets a share of the elements be outside. */
static bool limits_every_difference(const struct rule *rule)
{
    for (size_t i = 0; i < rule_parameter_count(rule->kind); i++)
        if (strcmp(rule->kind->parameters[i].name, "outliers") == 0)
            return rule->arguments[i].number == 0;
    return false;
}

static bool has_one_dtype(const struct trial *trial)
{
    return trial->baseline->dtype == trial->candidate->dtype;
}

/* Across dtypes the hashes say nothing, but two integers are equal or at least 1 apart. */
static bool judge_equality(struct digest_trial *digests, enum criterion criterion, const char *what)
{
    const struct trial *trial = &digests->trial;
    struct bounded norm = digests->distance.norm;
    bool differ = has_one_dtype(trial) ? trial->metrics->differing : norm.least > 0;
    if (!differ && !has_one_dtype(trial) && (trial->dtype != PARITY_NO_DTYPE || norm.most >= 1))
        return leave_undecided(digests, "digests cannot show that values of different dtypes are "
                                        "equal; judge by `norm`, or compare in full");
    if (!rule_decide(digests->result, criterion, differ, 0))
        digests->result->message =
            arena_format(trial->arena, "%s: the digests differ, by about %.2g of the norm", what,
                         trial->metrics->rel_norm);
    return true;
}

/* If every element were within atol + rtol * abs(b), the root mean square would be too. */
static bool must_exceed_tolerance(struct digest_trial *digests)
{
    const struct trial *trial = &digests->trial;
    const struct digest_distance *distance = &digests->distance;
    struct allowance allowed = trial->rule->kind->tolerance(trial->rule);
    double root = sqrt((double)trial->metrics->elements);
    double limit = allowed.atol + allowed.rtol * distance->size.most / root;
    if (distance->norm.least / root > limit) {
        rule_decide(digests->result, CRITERION_RMS_DIFF, distance->norm.estimate / root, limit);
        digests->result->message =
            arena_format(trial->arena,
                         "some elements are outside the tolerance, since the root mean square "
                         "difference is %.3g "
                         "(estimated to within %.0f%%)",
                         digests->result->measured, 100 * trial->metrics->estimate.accuracy);
        return true;
    }
    double apart = digest_extremes_apart(digests->baseline, digests->candidate);
    limit = allowed.atol + allowed.rtol * digest_largest(digests->baseline) *
                               sqrt((double)values_per_element(trial->baseline));
    if (digests->estimator.initial || apart <= limit)
        return false;
    rule_decide(digests->result, CRITERION_ABS_DIFF, apart, limit);
    digests->result->message = arena_format(
        trial->arena, "an element is outside the tolerance, since the extremes differ by %.4g",
        apart);
    return true;
}

/* For the same bits, these rules can still say how much their pass proves. */
static bool reads_only_metrics(const struct rule *rule)
{
    return limits_every_difference(rule) || rule->kind == &rule_ulp;
}

bool judge_by_bounds(struct digest_trial *digests, parity_error *error)
{
    const struct trial *trial = &digests->trial;
    const struct rule *rule = trial->rule;
    if (must_be_equal(trial))
        return judge_equality(digests, CRITERION_UNEQUAL_INTEGERS, "integers must be equal");
    if (!trial->metrics->differing && reads_only_metrics(rule))
        return rule->kind->judge(trial, digests->result, error);
    if (!trial->metrics->differing || rule->kind->compares_nan_bits)
        return judge_equality(digests, CRITERION_DIFFERING, "not bitwise equal");
    return (limits_every_difference(rule) && must_exceed_tolerance(digests)) ||
           leave_undecided(digests,
                           "it differs by about %.2g of the norm, and `%s` needs elements, which "
                           "digests lack; judge by `norm` or `calibrated`, as with --rule 'norm: "
                           "{bound: %g}', or compare in full",
                           trial->metrics->rel_norm, rule->kind->name,
                           fmax(rule_default_tolerance(trial->dtype, trial->dtype).rtol, 1e-7));
}
