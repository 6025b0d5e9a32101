#ifndef FRAMEWORK_ALIGN_GUESS_CASE_H
#define FRAMEWORK_ALIGN_GUESS_CASE_H

#include "framework/align/guess_names.h"

/* Advice, if a name that only one side has is on the other in another letter case; else NULL. */
const char *guess_case(const struct pairings *pairings, struct arena *arena);

#endif
