/* The noise of a tensor in the steps around its own. A few runs show a rare event, such as a
 * weight that rounds the other way, in some steps and not in others. And where differences grow, a
 * correct candidate may be some steps ahead of the evidence. */
#ifndef FRAMEWORK_JUDGE_STEP_NOISE_H
#define FRAMEWORK_JUDGE_STEP_NOISE_H

#include "framework/judge/share.h"
#include "framework/rules/rule.h"

/* Starts as {0}, and stays so without evidence or steps. */
struct step_noise {
    const struct comparison *comparison;
    const struct assignments *names;
    struct noise_link *links; /* one for each name */
    double *levels;           /* for each name and each run of the evidence */
    size_t steps;
};

bool step_noise_start(struct step_noise *noise, const struct comparison *comparison,
                      const struct assignments *names, parity_error *error);

/* For the name with that index. Each tensor is read once, when it is first needed. */
struct among_steps step_noise_at(struct step_noise *noise, size_t index);

void step_noise_free(struct step_noise *noise);

#endif
