#include "framework/measure/digest/distance.h"

#include "framework/measure/engine.h"

#include <float.h>
#include <math.h>

/* Of the sketches of d and b, times a unit. */
struct products {
    double dd[2], bb[2]; /* by row */
    double db, largest_d;
};

double digest_accuracy(uint64_t buckets)
{
    return ceil(400 / sqrt((double)buckets)) / 100;
}

double digest_largest(const struct digest *digest)
{
    return fmax(-digest->least, digest->greatest);
}

double digest_extremes_apart(const struct digest *a, const struct digest *b)
{
    return fmax(fabs(a->least - b->least), fabs(a->greatest - b->greatest));
}

/* A bucket adds up m values with random signs. So its m rounding errors, each of at most eps / 2 of
 * a sum about as large as the last, add up at random too. This is seven of their standard
 * deviations, in any order of adding. */
static double rounding_of(const struct digest *digest)
{
    double per_bucket = 2 * (double)digest->finite / (double)digest->buckets;
    return 2 * DBL_EPSILON * sqrt(per_bucket + 4) * digest->norm;
}

static struct products products_of(const struct digest *baseline, const struct digest *candidate,
                                   const struct digest *origin, double unit)
{
    struct products sums = {0};
    size_t width = baseline->buckets / 2;
    for (size_t column = 0; column < width; column++) {
        double db = 0;
        for (size_t row = 0, i = column; row < 2; row++, i += width) {
            double d = (candidate->sketch[i] - baseline->sketch[i]) * unit;
            double b = (baseline->sketch[i] - (origin ? origin->sketch[i] : 0)) * unit;
            sums.dd[row] += d * d;
            sums.bb[row] += b * b;
            db += d * b;
            sums.largest_d = fabs(d) > sums.largest_d ? fabs(d) : sums.largest_d;
        }
        sums.db += db;
    }
    return sums;
}

/* A bound is wrong only if both rows are far off, and in the same direction. A sketch that has
 * overflowed bounds nothing. */
static struct bounded norm_from_rows(const double squares[2], double unit, double accuracy,
                                     double rounding)
{
    double estimate = sqrt((squares[0] + squares[1]) / 2) / unit;
    if (!isfinite(estimate + rounding))
        return (struct bounded){0, 0, INFINITY};
    return (struct bounded){
        estimate > rounding ? estimate : 0,
        fmax(sqrt(fmin(squares[0], squares[1])) / unit - rounding, 0) / (1 + accuracy),
        (sqrt(fmax(squares[0], squares[1])) / unit + rounding) / (1 - accuracy)};
}

static struct bounded at_least(struct bounded norm, double certain)
{
    return (struct bounded){fmax(norm.estimate, certain), fmax(norm.least, certain),
                            fmax(norm.most, certain)};
}

/* |c|^2 = |b|^2 + 2 <d, b> + |d|^2, in which only the last is an estimate. Where d is small, that
 * says far more than the sketches' product does. */
static void fit_by_norms(struct digest_distance *distance, double baseline, double candidate)
{
    double ratio = candidate / baseline, d = distance->norm.estimate / baseline;
    double least = distance->norm.least / baseline, most = distance->norm.most / baseline;
    double doubt = fmax(most * most - d * d, d * d - least * least) / 2 +
                   distance->rounding / baseline * (1 + ratio);
    if (doubt < distance->bias_doubt) {
        distance->bias = ((ratio - 1) * (ratio + 1) - d * d) / 2;
        distance->bias_doubt = doubt;
    }
}

static void fit_by_sketches(struct digest_distance *distance, struct products sums, double unit,
                            double accuracy)
{
    double bias = sums.db / (sums.bb[0] + sums.bb[1]);
    distance->bias = isfinite(bias) ? bias : 0;
    distance->residual = sqrt(fmax(sums.dd[0] + sums.dd[1] - bias * sums.db, 0) / 2) / unit;
    distance->bias_doubt = isfinite(bias) ? (accuracy * distance->residual + distance->rounding) /
                                                distance->size.estimate
                                          : INFINITY;
}

struct digest_distance digest_distance(const struct digest *baseline,
                                       const struct digest *candidate, const struct digest *origin)
{
    double unit = unit_for(fmax(fmax(baseline->norm, candidate->norm), origin ? origin->norm : 0));
    double accuracy = digest_accuracy(baseline->buckets);
    struct products sums = products_of(baseline, candidate, origin, unit);
    struct digest_distance distance = {.rounding = rounding_of(baseline) + rounding_of(candidate),
                                       .peak = sums.largest_d / unit};
    double certain = fmax(fabs(candidate->norm - baseline->norm) - distance.rounding,
                          digest_extremes_apart(baseline, candidate));
    distance.norm = at_least(norm_from_rows(sums.dd, unit, accuracy, distance.rounding), certain);
    distance.size = origin ? norm_from_rows(sums.bb, unit, accuracy,
                                            rounding_of(baseline) + rounding_of(origin))
                           : (struct bounded){baseline->norm, baseline->norm, baseline->norm};
    if (distance.size.estimate == 0)
        return distance;
    fit_by_sketches(&distance, sums, unit, accuracy);
    if (!origin)
        fit_by_norms(&distance, baseline->norm, candidate->norm);
    return distance;
}
