/* From a tensor's statistics to its noise, and from that to limits. docs/calibrated.md derives
 * them. */
#ifndef FRAMEWORK_RULES_CALIBRATED_NOISE_H
#define FRAMEWORK_RULES_CALIBRATED_NOISE_H

#include "framework/calibrate/evidence.h"
#include "framework/measure/bands.h"

_Static_assert(EVIDENCE_MOST_RUNS < (int)MOST_SUBJECTS, "the candidate is a subject too");

/* What the rule asks of a tensor. */
struct noise_settings {
    parity_dtype stored, compute;
    double chance; /* of a false alarm, for each criterion */
    double margin; /* multiplies every limit */
};

/* In the unit of the statistics. */
struct noise {
    double epsilon, least_step; /* one step at b is at most epsilon * abs(b) + least_step */
    double floor;               /* half a step of a typical value; never 0 */
    double seen;                /* the largest root mean square difference in the evidence */
    double level;               /* the root mean square difference to expect; at least the floor */
    double unseen;              /* multiplies what is assumed of an error that no run shows */
    double allowance;           /* multiplies the limits */
    double tested, known;       /* degrees of freedom of one difference, and of the level */
    double norm_limit;          /* for a difference's root mean square */
    double scale_limit;         /* for abs(<d, b> / <b, b>) */
};

/* Without the run `left_out` of the evidence. The candidate's index leaves out none. */
struct noise noise_estimate(const struct evidence *evidence, const struct difference_stats *stats,
                            const struct noise_settings *settings, size_t left_out);

/* For the highest of `places` heights, each over `values` values, where the evidence reached
 * `honest`. */
double noise_height_limit(const struct noise *noise, const struct noise_settings *settings,
                          double places, double values, double honest);

#endif
