#include "framework/rules/calibrated/noise.h"

#include "framework/tensor/dtype.h"

#include <float.h>
#include <math.h>

/* At the usual rate of false alarms. */
static const struct factors USUAL = {.run = 1.4, .tensor = 2.8, .place = 4.5, .single = 18};

/* Narrow dtypes are summed in a wider one and rounded once. f32 and f64 are summed in themselves,
 * where an honest order of a long sum can lose this many eps. */
static const double LOST_IN_A_SUM = 32;

/* The logarithm of a ratio of two noises is taken to be normal, so its bound grows with this. */
struct factors factors_for(double false_alarms, double margin)
{
    double power = sqrt(log(false_alarms) / log(USUAL_FALSE_ALARMS));
    return (struct factors){margin * pow(USUAL.run, power), margin * pow(USUAL.tensor, power),
                            margin * pow(USUAL.place, power), margin * pow(USUAL.single, power),
                            margin};
}

/* The greatest of n normal values is near sqrt(2 ln n), which is 3 for about 100 of them. */
double place_factor(const struct factors *factors, const struct sheet *sheet, uint64_t places)
{
    return sheet->is_matrix ? factors->place * fmax(sqrt(2 * log((double)places)) / 3, 1)
                            : factors->single;
}

double rounding_of_sums(parity_dtype dtype)
{
    double epsilon = dtype_epsilon(dtype);
    return epsilon <= FLT_EPSILON ? LOST_IN_A_SUM * epsilon : epsilon;
}

double noise_weight(const struct evidence *evidence, size_t run)
{
    return evidence_is_reference(evidence, run) ? sqrt(2) : 1;
}

double norm_factor(const struct factors *factors, double share)
{
    return hypot(factors->tensor * sqrt(fmax(1 - share * share, 0)), factors->single * share);
}
