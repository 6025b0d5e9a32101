/* Which of the tensors that only one side has could be left out without hiding a difference. */
#ifndef FRAMEWORK_ALIGN_GUESS_EXCLUSIONS_H
#define FRAMEWORK_ALIGN_GUESS_EXCLUSIONS_H

#include "framework/align/guess_names.h"

/* Sets excludable[i] for each such pairing. Returns advice on those that must stay, or NULL. A lack
 * of memory shows in the arena. */
const char *guess_exclusions(const struct pairings *pairings, bool *excludable,
                             struct arena *arena);

#endif
