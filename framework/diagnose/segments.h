/* Cuts a profile into stretches within which the candidate is one multiple of the baseline. */
#ifndef FRAMEWORK_DIAGNOSE_SEGMENTS_H
#define FRAMEWORK_DIAGNOSE_SEGMENTS_H

#include "framework/diagnose/usual_noise.h"
#include "framework/measure/scan/profile.h"

enum { MOST_SEGMENTS = 96 };

struct segment {
    size_t first, end; /* bins */
    struct energy energy;
    size_t cut;  /* where two factors would fit best, */
    double gain; /* and how much more of dd they would account for */
};

struct segments {
    struct segment items[MOST_SEGMENTS];
    size_t count;
};

void segments_find(const struct profile *profile, struct usual_noise noise,
                   struct segments *segments);

#endif
