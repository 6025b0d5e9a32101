/* What two digests say of the difference d = c - b between their tensors. */
#ifndef FRAMEWORK_MEASURE_DIGEST_DISTANCE_H
#define FRAMEWORK_MEASURE_DIGEST_DISTANCE_H

#include "framework/tensor/digest.h"

/* The true figure lies within the bounds, but for a chance of about 1e-7 where many values differ.
 * Where only a few do, a bound is off with a chance of up to 1e-3, and by half with one of 1e-5. */
struct bounded {
    double estimate, least, most;
};

struct digest_distance {
    struct bounded norm; /* of d; the estimate is 0 if it is within `rounding` */
    double rounding;     /* the most that the sketches' own rounding is taken to add to it */
    double peak;         /* about the most that one value of d can be: the largest bucket */

    /* With b as the baseline less its origin. All 0 if b is. */
    struct bounded size;     /* the norm of b */
    double bias, bias_doubt; /* <d, b> / <b, b>, give or take */
    double residual;         /* the norm of d - bias * b */
};

/* The relative error of an estimated norm: four standard deviations of one row's, in whole percent.
 */
double digest_accuracy(uint64_t buckets);

/* Between digests of as many buckets, which are not known to be of the same bits. `origin` may be
 * NULL; it is what both tensors have changed from. */
struct digest_distance digest_distance(const struct digest *baseline,
                                       const struct digest *candidate, const struct digest *origin);

/* The greatest magnitude of a finite value. */
double digest_largest(const struct digest *digest);

/* The least by which some value must differ, since the extremes do. */
double digest_extremes_apart(const struct digest *a, const struct digest *b);

#endif
