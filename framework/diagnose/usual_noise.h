/* What honest rounding in a dtype is taken to do, relative to a tensor's norm. */
#ifndef FRAMEWORK_DIAGNOSE_USUAL_NOISE_H
#define FRAMEWORK_DIAGNOSE_USUAL_NOISE_H

#include "framework/tensor/dtype.h"

#include <math.h>

/* All zero for integers. */
struct usual_noise {
    parity_dtype dtype;
    double epsilon;

    /* Up to a third of the bits are lost: 5 epsilons of bf16, 10 of f16, 200 of f32. Wider dtypes
     * get more because long sums run in them, while narrow ones accumulate in f32. */
    double scatter;

    /* In a factor that all elements share, such as a rounded 1/3 or a long sum in a divisor. */
    double bias;
};

static inline struct usual_noise usual_noise_of(parity_dtype dtype)
{
    double epsilon = dtype_epsilon(dtype);
    return (struct usual_noise){dtype, epsilon, cbrt(epsilon * epsilon),
                                fmax(1.25 * epsilon, fmin(sqrt(epsilon), 0.004))};
}

/* A pattern that is smaller than this share of the norm may be rounding's own. */
static inline double noise_least_effect(struct usual_noise noise)
{
    return fmin(noise.scatter, 2 * noise.bias);
}

/* Values that went through other sums on the way still match this closely. */
static inline double noise_match_limit(struct usual_noise noise)
{
    return 3 * noise.scatter + 1e-3;
}

#endif
