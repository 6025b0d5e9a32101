/* Sets one tensor of a run against the limits that the evidence gives. */
#ifndef FRAMEWORK_RULES_CALIBRATED_NOISE_TEST_H
#define FRAMEWORK_RULES_CALIBRATED_NOISE_TEST_H

#include "framework/rules/calibrated/noise.h"
#include "framework/rules/rule.h"

enum { MARGIN, FALSE_ALARMS, COMPUTE }; /* the arguments of the rule */

/* One figure of a run's difference, and its limit. */
struct finding {
    enum criterion criterion;
    double size, limit;
    double noise;   /* what reports divide both by */
    uint64_t index; /* of the first value of the place */
};

struct widening {
    double whole; /* for every limit */
    double local; /* further, for places, and for the norm of a difference that few rows carry */
};

struct noise_test {
    const struct evidence *evidence;
    struct factors factors;

    struct difference_stats stats; /* what noise_test_measure finds */

    /* What nearby steps and the outer limits multiply each run's limits by, and rounding's. */
    struct widening widening[EVIDENCE_MOST_RUNS];
    double steps;

    double share_along; /* of a run's level, that may lie along the baseline */

    double nearby_only; /* the noise of runs that show some in nearby steps, but none here */

    bool is_nearer; /* to the reference than the baseline is; false also where it cannot matter */
    const char *weakness; /* what a pass rests on, if not on the inner limits */

    double noise;         /* the level */
    double scale_limit;   /* the relative scale error that no candidate passes beyond */
    struct finding worst; /* of the candidate: nearest to its limit, or furthest beyond */

    /* Where a run is beyond the others' limit, and so is the candidate. Else without a criterion.
     */
    struct finding excuses[EVIDENCE_MOST_RUNS];
};

/* Never finer than the tensor's own. */
parity_dtype calibrated_compute_dtype(const struct trial *trial);

/* The caller fills in the evidence and the factors, and zeros the rest. The statistics come back
 * without their rows and columns. */
bool noise_test_judge(const struct trial *trial, struct noise_test *test, parity_error *error);

/* For the parts of the test. */

static inline bool noise_test_is_within_limits(const struct noise_test *test)
{
    return test->worst.size <= test->worst.limit;
}

/* By which the norm of the candidate's difference may exceed a run's. */
double noise_test_norm_factor(const struct noise_test *test, size_t run);

/* Free the statistics' columns in any case. */
bool noise_test_measure(const struct trial *trial, struct noise_test *test, parity_error *error);

/* The norm and the scale. `is_local` says that few rows carry the candidate's difference. */
void noise_test_whole(struct noise_test *test, bool is_local);

/* Rows, columns and elements, after the whole. */
void noise_test_places(struct noise_test *test);

/* Whether few of the rows in which the candidate differs are louder than a tensor may be. */
bool noise_test_has_few_loud_rows(const struct noise_test *test);

/* One figure: its size in each subject, and what each run and rounding alone allow. */
struct figures_of_runs {
    const double *sizes;
    double limits[EVIDENCE_MOST_RUNS], least_limit;
};

/* Keeps the finding if it is the worst or an excuse, and returns its limit. That is the largest
 * that any run gives, so more evidence never lowers it. */
double noise_test_weigh(struct noise_test *test, const struct figures_of_runs *figures,
                        struct finding finding);

#endif
