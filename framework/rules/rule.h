/* A rule says when two tensors agree. To add one, define a rule_kind in a file of its own and list
 * it in EACH_RULE. */
#ifndef FRAMEWORK_RULES_RULE_H
#define FRAMEWORK_RULES_RULE_H

#include "framework/measure/expected.h"
#include "framework/measure/signs.h"
#include "framework/results/results.h"
#include "framework/rules/evidence.h"
#include "framework/tensor/run.h"

enum { RULE_MOST_PARAMETERS = 8, RULE_MOST_KINDS = 20 };

/* No number is negative or infinite. A ratio may be written as a percentage. */
enum parameter_type { PARAMETER_NUMBER, PARAMETER_RATIO, PARAMETER_COUNT, PARAMETER_DTYPE };

/* Which change of an argument lets more candidates pass. A dtype goes up as it gets coarser. The
 * last two also say what holds where the argument is left out. */
enum loosening { LOOSENS_ANY_WAY, LOOSENS_UP, LOOSENS_DOWN, LOOSENS_UP_FROM_0, LOOSENS_UP_FROM_1 };

struct parameter {
    const char *name;
    enum parameter_type type;
    enum loosening loosens;
};

struct argument {
    bool given;
    double number;
    parity_dtype dtype; /* always a real floating-point one */
};

/* What the evidence shows of a tensor in a run of steps. All zero in any other run. */
struct among_steps {
    size_t steps;

    /* Of each run, the largest root mean square in the steps around the tensor's own. */
    double nearby_noise[EVIDENCE_MOST_RUNS];
};

struct rule {
    const struct rule_kind *kind;
    struct argument arguments[RULE_MOST_PARAMETERS]; /* in the order of the kind's parameters */
    bool cast, equal_nan, each_replica, integers;
    enum vectors up_to_sign;
    struct masks masks;
    struct among_steps among_steps; /* set by the judge */
};

/* Two tensors of one shape, with at least one element, whose masked and non-finite elements have
 * been found acceptable. They are floating-point ones, unless the rule has `integers`. A rule reads
 * no element: it has the metrics, and asks `statistics` for whatever else it needs of the operands.
 */
struct trial {
    const struct rule *rule; /* resolved */
    const struct tensor *baseline, *candidate;
    parity_dtype dtype; /* the narrower of the two; none if both hold integers */
    const struct metrics *metrics;
    struct allowance allowance; /* by which they count mismatches */
    const void *prepared;       /* what the rule's `prepare` left; else NULL */

    struct operands operands; /* the two, with masked and non-finite elements left out */
    const struct statistics *statistics;

    const struct evidence *evidence; /* may be NULL */
    struct arena *arena;             /* the result's */
};

/* Only the name and the example are required. */
struct rule_kind {
    const char *name;
    const char *example; /* of its arguments, for messages */
    struct parameter parameters[RULE_MOST_PARAMETERS];
    bool compares_nan_bits; /* so that equal NaNs need no `equal_nan` */
    bool limits_rounding;   /* it has measured or derived what rounding can do */
    bool weighs_by_size; /* its limits follow the whole tensor, so large elements can hide others */
    bool takes_estimates;    /* it needs no more of the elements than digest_statistics gives */
    bool takes_evidence;     /* so that flags which bring some need not choose `calibrated` */
    bool judges_every_value; /* it has its own say on infinities, NaN and fill values */
    bool takes_integers;     /* its tolerance has a meaning for what is never rounded */
    bool is_promise;         /* rather than a tolerance, so tuning leaves it alone */
    bool ignores_initial;    /* it has a meaning only for the values as they are stored */

    /* Refuses arguments that make no sense together. */
    bool (*check)(const struct rule *rule, parity_error *error);

    /* Fills in what depends on the tensor. Reports show every argument that is then given. */
    void (*resolve)(struct rule *rule, const struct tensor *baseline,
                    const struct tensor *candidate);

    /* For the pass that makes the trial's metrics. Without it, the default rule's. */
    struct allowance (*tolerance)(const struct rule *rule);

    /* The difference that passes against zeros, for a rule with no `tolerance` to say it. */
    double (*floor)(const struct rule *rule);

    /* Adds the statistics that the next two will ask for if the pair passes. There are no metrics
     * yet. */
    void (*expect)(const struct trial *trial, struct expected *expected);

    /* Runs before that pass, for a rule whose allowance follows from the baseline. It may set the
     * trial's `allowance` and `prepared`. The baseline may not be finite yet. */
    bool (*prepare)(struct trial *trial, parity_error *error);

    /* Calls rule_decide, and sets `weak`, `detectable_scale` and a failure's message. False is an
     * error, not a failure. A rule without this skips its tensors. */
    bool (*judge)(const struct trial *trial, struct tensor_result *result, parity_error *error);

    /* For tuning: a value of the first parameter, the rule's limit, with which a tensor that was
     * measured under this rule passes. Without it, an override takes `norm` instead. */
    double (*least_limit)(const struct rule *rule, const struct metrics *metrics);

    /* Runs once after the last tensor, if the rule judged any. It may fail tensors that passed. */
    bool (*conclude)(const struct evidence *evidence, bool is_part, struct test_result *test,
                     parity_error *error);
};

/* Each name stands for the `rule_NAME` that NAME.c defines. */
/* clang-format off */
#define EACH_RULE(X) \
    X(fixed)         \
    X(bitwise)       \
    X(ulp)           \
    X(norm)          \
    X(reduction)     \
    X(calibrated)    \
    X(logits)        \
    X(ignore)
/* clang-format on */

#define DECLARE_RULE(name) extern const struct rule_kind rule_##name;
EACH_RULE(DECLARE_RULE)

/* Ends with NULL. */
extern const struct rule_kind *const rule_kinds[];

/* Of a rule in results. NULL for none, and for one that this version lacks. */
const struct rule_kind *rule_kind_of(const struct applied_rule *applied);

size_t rule_parameter_count(const struct rule_kind *kind);

/* The rule as it applies to one tensor. */
struct rule rule_resolve(const struct rule *rule, const struct tensor *baseline,
                         const struct tensor *candidate);
bool rule_equal(const struct rule *a, const struct rule *b);
struct figures rule_figures(const struct rule *rule, struct arena *arena);

/* Whether a failure under this rule is more than rounding. Takes NULL. */
bool rule_limits_rounding(const struct applied_rule *applied);

/* The inverse of rule_figures. False for a kind that this version lacks. */
bool rule_from_applied(const struct applied_rule *applied, struct rule *rule);

/* With another first argument, and without those that cannot stand beside it. */
struct rule rule_with_limit(const struct rule *rule, double limit);

/* For the rules themselves. */

/* Passes only if measured <= limit, so never with a NaN. Sets the headroom too. */
bool rule_decide(struct tensor_result *result, enum criterion criterion, double measured,
                 double limit);

/* The trial's operands without the candidate. */
static inline struct operands trial_baseline(const struct trial *trial)
{
    struct operands baseline = trial->operands;
    baseline.count = 1;
    return baseline;
}

/* The `expect` of a rule whose `judge` first asks for divergences or differences, and stops if that
 * fails. Of the metrics, only the unit may go into that request. */
void rule_expect_first_request(const struct trial *trial, struct expected *expected);

/* The baseline, its tensor in each run of the evidence if there is any, and the candidate. */
bool trial_runs(const struct trial *trial, struct operand_list *runs, parity_error *error);

/* The pairs that are neither masked nor non-finite. */
double rule_judged_pairs(const struct metrics *metrics);

/* Whether zeros differ from the baseline, and do so in finite elements only. */
bool rule_zeros_may_pass(const struct metrics *metrics);

/* PyTorch's, and of two dtypes the looser. */
struct allowance rule_default_tolerance(parity_dtype baseline, parity_dtype candidate);

/* The real floating-point dtype with fewer fraction bits; PARITY_NO_DTYPE if neither has any. */
parity_dtype rule_narrower_dtype(parity_dtype a, parity_dtype b);

static inline struct argument argument_of(double number)
{
    return (struct argument){.given = true, .number = number};
}

#endif
