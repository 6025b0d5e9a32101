/* The causes that only show when scores are taken as distributions. */
#ifndef FRAMEWORK_RULES_LOGITS_CAUSE_H
#define FRAMEWORK_RULES_LOGITS_CAUSE_H

#include "framework/rules/rule.h"

/* No kind, if the diagnosis of the plain values is to say. `message` is the failure's. */
struct diagnosis logits_cause(const struct trial *trial, const struct divergences *seen,
                              const struct divergence *own, const char *message);

#endif
