/* Answers a rule's questions from digests. Operands that hold elements are digested, once each. */
#ifndef FRAMEWORK_MEASURE_DIGEST_ESTIMATOR_H
#define FRAMEWORK_MEASURE_DIGEST_ESTIMATOR_H

#include "framework/measure/digest/distance.h"
#include "framework/measure/digest/take.h"
#include "framework/measure/statistics.h"

/* Which end of its bounds stands for the candidate's difference. A verdict holds if the end that is
 * least in its favour gives it too. */
enum lean { LEAN_NONE, LEAN_NEAR, LEAN_FAR };

/* Starts as {0}, but for the request's masks and progress. */
struct estimator {
    struct digest_request request; /* gains the masks of the stored digests */
    uint32_t buckets;
    const struct tensor *initial; /* if set, the figures are of the change since it */

    enum lean lean;
    double baseline_norm; /* above 0, it takes the place of the baseline's own */

    struct {
        struct operand operand;
        struct digest *digest;
    } known[MOST_SUBJECTS + 1];
    size_t known_count;
};

/* Call it first for every tensor, so that elements are digested as the stored digests were. */
bool estimator_admit(struct estimator *estimator, const struct tensor *tensor, parity_error *error);

/* The estimator owns it. A stored one has its own number of buckets. NULL on failure. */
const struct digest *estimator_digest(struct estimator *estimator, struct operand operand,
                                      parity_error *error);

/* Whether both operands have one dtype and the same bits. */
bool estimator_finds_same_bits(const struct estimator *estimator, struct operand a,
                               struct operand b);

/* From the baseline to another operand. Digests with different buckets are an error, unless they
 * are of the same bits. */
bool estimator_distance(struct estimator *estimator, struct operand baseline, struct operand other,
                        struct digest_distance *distance, parity_error *error);

void estimator_free(struct estimator *estimator);

/* It has `pair` and `differences`, for operands whose `estimator` is set. Of single
 * elements it knows nothing, so its places and peaks are bounds. */
extern const struct statistics digest_statistics;

/* What cpu_pair gives for a pair in which there is a digest. */
bool estimate_pair(const struct operands *pair, struct metrics *metrics, parity_error *error);

#endif
