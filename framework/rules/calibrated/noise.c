#include "framework/rules/calibrated/noise.h"

#include "framework/tensor/dtype.h"

#include <float.h>
#include <math.h>

/* At the usual rate of false alarms. None is below sqrt(2), since a candidate that is nearer to the
 * reference than the baseline is can differ from the baseline by twice as much as the reference. */
static const struct factors USUAL = {.run = 1.5, .tensor = 2.8, .place = 5, .single = 19};

/* Narrow dtypes are summed in a wider one and rounded once. f32 and f64 are summed in themselves,
 * where an honest order of a long sum can lose this many eps. */
static const double LOST_IN_A_SUM = 32;

/* No place is taken to be quieter than this share of its tensor. */
static const double QUIETEST = 0.25;

/* How far above the level of the whole the loudest line and element of ordinary noise lie. */
static const double ORDINARY_LINE = 2, ORDINARY_ELEMENT = 6;

/* The logarithm of a ratio of two noises is taken to be normal, so its bound grows with this. */
struct factors factors_for(double false_alarms, double margin)
{
    double power = sqrt(log(false_alarms) / log(USUAL_FALSE_ALARMS));
    return (struct factors){margin * pow(USUAL.run, power), margin * pow(USUAL.tensor, power),
                            margin * pow(USUAL.place, power), margin * pow(USUAL.single, power),
                            margin};
}

/* The greatest of n normal values is near sqrt(2 ln n), which is 3 in the smallest matrix. */
double place_factor(const struct factors *factors, const struct sheet *sheet)
{
    return sheet->is_matrix ? factors->place * sqrt(2 * log((double)sheet->values)) / 3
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

/* A vector that is zero in theory, such as the gradient of a key's bias, is as erratic as one
 * number: all of it follows the error of one shared sum. */
double noise_norm_limit(const struct difference_stats *stats, size_t run,
                        const struct factors *factors)
{
    const struct sheet *sheet = &stats->sheet;
    double level = stats->level[run], limit = factors->tensor * level;
    if (!sheet->is_matrix && level > MOSTLY_NOISE * stats->magnitude)
        return factors->single * level;
    if (is_short_vector(sheet))
        return fmax(limit, factors->single * stats->peak[run] / sqrt((double)sheet->values));
    return limit;
}

/* What is louder than ordinary noise is a jump, such as Adam's step for a gradient near zero. The
 * next run may jump in any other place. */
static double quiet_noise(double level, double jump)
{
    return fmax(QUIETEST * level, jump / 2);
}

double noise_of_quiet_lines(double level, double loudest)
{
    return quiet_noise(level, loudest - ORDINARY_LINE * level);
}

double noise_of_quiet_elements(double level, double loudest)
{
    return quiet_noise(level, loudest - ORDINARY_ELEMENT * level);
}
