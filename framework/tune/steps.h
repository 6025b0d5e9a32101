/* What the steps of tuning share. Each marks the tuning's arena as failed if memory runs out. */
#ifndef FRAMEWORK_TUNE_STEPS_H
#define FRAMEWORK_TUNE_STEPS_H

#include "framework/policy/selection.h"
#include "framework/tune/patch.h"
#include "framework/tune/prediction.h"
#include "framework/tune/tune.h"

/* Fewer say too little of the spread to extrapolate far. */
enum { FEWEST_SEEDS = 5 };

/* How a case can be given other inputs. A stored baseline fixes them. */
enum inputs { INPUTS_BY_SEED, INPUTS_BY_CALLER, INPUTS_FIXED };

/* The hardware and the case that an override is for. */
struct scope {
    const char *values[HARDWARE_KEY_COUNT]; /* by key; NULL where it asks nothing */
    const struct hardware *of;              /* the failed run's, whose user's facts it asks for */
    const char *test;                       /* NULL for a comparison of files */
    enum inputs inputs;

    /* The keys that name the machine, or HARDWARE_KEY_COUNT. An override may list several values of
     * these, and several tests. `kind` is a hash of all else. */
    size_t device_key, cpu_key;
    uint64_t kind;
};

/* The limit that a tensor needs on one machine. */
struct needed_limit {
    const struct scope *scope;
    const struct tensor_result *tensor; /* where it was worst */
    struct rule old, rule;              /* the second has the limit that it asks for */
    double worst, margin;
    size_t runs;
    struct prediction prediction;
};

struct proposal {
    struct scope scope;
    struct strings tests, names;
    const struct needed_limit *needs; /* the first is the highest, and gives the rule */
    size_t need_count;
};

struct tuner {
    const struct tune_request *request;
    const struct policy *policy;
    struct tuning *tuning;
    ARRAY_OF(struct needed_limit) needs;   /* that get an override */
    ARRAY_OF(struct needed_limit) passing; /* that keep their limit, and differ on several seeds */
    ARRAY_OF(struct proposal) proposals;
    struct patch patch;
};

/* A test, with its tensors sorted by name. */
struct indexed_test {
    const struct test_result *test;
    const struct tensor_result **by_name;
    size_t count;
};

/* The runs of one case on one machine. */
struct case_runs {
    struct tuner *tuner;
    const struct scope *scope; /* in the tuning's arena */
    ARRAY_OF(struct indexed_test) tests;
    ARRAY_OF(struct sample) samples; /* room for one of each test */
    size_t most_differing;           /* tensors, in any one test */
    struct selection selection;
};

/* False if nothing is known of the test's hardware. */
bool scope_of(const struct tune_request *request, const struct test_result *test,
              struct scope *scope);
/* Whether the test is of the case, the machine and the build that the scope is for. */
bool scope_holds(const struct scope *scope, const struct test_result *test);
size_t scope_condition_count(const struct scope *scope);
bool scope_same_hardware(const struct scope *a, const struct scope *b);

/* Why none of the test's failures may be covered, or why this one may not; NULL if it may. */
const char *refusal_of_test(const struct tuner *tuner, const struct test_result *test);
const char *refusal_of_tensor(const struct tuner *tuner, const struct tensor_result *tensor);
const char *refusal_of_limit(const struct tuner *tuner, const struct needed_limit *need);

/* Rounded up to two digits, and for a count to a whole number. */
double limit_rounded(const struct rule *rule, double limit);

bool case_runs_add(struct case_runs *runs, const struct test_result *test, parity_error *error);
void case_runs_free(struct case_runs *runs);

struct needed_limit needed_limit_of(const struct case_runs *runs,
                                    const struct tensor_result *failed);

/* `run` is the index of the tensor's test. */
bool failed_in_earlier_run(const struct case_runs *runs, size_t run,
                           const struct tensor_result *tensor);

/* Whether the rule would miss one of audit's faults that the need's old rule catches. */
bool limit_hides(const struct needed_limit *need, const struct rule *rule, size_t fault);

/* The least that one of audit's faults would need, of those that need more than the limit. */
double least_fault_above(const struct needed_limit *need, double limit);

bool differ_only_in_limit(const struct rule *a, const struct rule *b);
bool group_overrides(struct tuner *tuner, parity_error *error);

/* Moves tensors that would often fail on fresh seeds from `passing` to `needs`. */
bool cover_near_misses(struct tuner *tuner, parity_error *error);
void foresee_false_alarms(struct tuner *tuner);

bool propose_overrides(struct tuner *tuner, parity_error *error);
void describe_proposal(struct tuner *tuner, const struct proposal *proposal);

/* `tuned` is the policy with the proposals as its last entries. */
bool warn_of_passing_runs(struct tuner *tuner, const struct policy *tuned, parity_error *error);
bool review_entries(struct tuner *tuner, parity_error *error);

/* As an item of a block list whose dashes have that indentation, or as JSON if it is negative. */
void write_proposal(const struct tuner *tuner, const struct proposal *proposal, int indent,
                    struct text *out);
bool insert_proposals(struct tuner *tuner, parity_error *error);

static inline double limit_of(const struct rule *rule)
{
    return rule->arguments[0].number;
}

#endif
