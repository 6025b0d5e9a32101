/* How far chance carries a ratio of two noise levels. */
#ifndef FRAMEWORK_RULES_CALIBRATED_TAILS_H
#define FRAMEWORK_RULES_CALIBRATED_TAILS_H

/* The root mean square of `tested` independent normal values, over that of `known` others of the
 * same distribution, exceeds this with a probability of at most `chance`. The counts are at least
 * 1, and need not be whole. */
double tail_ratio(double tested, double known, double chance);

/* For `known`, where the level is not an estimate. */
#define TAIL_EXACT 1e6

#endif
