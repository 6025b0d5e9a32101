/* A small excess of noise, or a small bias, that many tensors share. */
#ifndef FRAMEWORK_RULES_CALIBRATED_SHARED_NOISE_H
#define FRAMEWORK_RULES_CALIBRATED_SHARED_NOISE_H

#include "framework/results/results.h"
#include "framework/rules/evidence.h"

struct shared_tally {
    const struct evidence *evidence;
    struct test_result *test;
    double *votes; /* room for one for each tensor */
};

/* The bit after the evidence's is set if the candidate may have such an excess. Bit k is set if it
 * would have one without run k, which the others would fail likewise. */
unsigned shared_noise_find(const struct shared_tally *tally);

/* Fails the tensors that carry the excess. */
void shared_noise_fail(const struct shared_tally *tally);

#endif
