#include "framework/rules/calibrated/noise.h"

#include "framework/rules/calibrated/tails.h"
#include "framework/tensor/dtype.h"

#include <float.h>
#include <math.h>

/* Rounding errors are correlated. However many values a tensor or one of its lines has, they count
 * as so many independent ones; and the noise in one place is never known better than from so many.
 */
enum { MOST_FREEDOM = 32, MOST_LINE_FREEDOM = 8, MOST_KNOWN_IN_A_PLACE = 128 };

/* One draw bounds nothing, so the floor under the level counts as two more. */
enum { FEWEST_KNOWN = 3 };

/* Narrow dtypes are summed in a wider one and rounded once. f32 and f64 are summed in themselves,
 * where an honest order can be several times less accurate than the baseline's. */
static const double ORDER_ALLOWANCE = 4;

/* Without a reference, an error that all the runs share is not seen. The floors then rise. */
static const double UNSEEN_ERROR = 6;

/* A scale error may be this share of the limit on the norm, this many times the largest in the
 * evidence, or this many eps. */
static const double SCALE_SHARE = 0.5, SCALE_REACH = 4, SCALE_EPS = 1.5;

/* A place may stand out this much further than any did in the evidence; and further still, as far
 * as those stood out beyond normal noise, since a heavy tail is poorly known from a few runs. */
static const double HONEST_REACH = 1.5, MOST_HEAVINESS = 3;

struct measured_noise {
    double level, scale; /* the largest */
    double noisy_runs;
};

/* A reference shows one run's error. Two runs that err independently differ by sqrt(2) of it. */
static struct measured_noise measure_noise(const struct evidence *evidence,
                                           const struct difference_stats *stats, size_t left_out)
{
    struct measured_noise seen = {0};
    for (size_t k = 0; k < evidence->count; k++) {
        if (k == left_out || stats->level[k] == 0)
            continue;
        double sides = evidence_is_reference(evidence, k) ? sqrt(2) : 1;
        seen.level = fmax(seen.level, sides * stats->level[k]);
        seen.scale = fmax(seen.scale, sides * fabs(stats->scale[k]));
        seen.noisy_runs++;
    }
    return seen;
}

struct noise noise_estimate(const struct evidence *evidence, const struct difference_stats *stats,
                            const struct noise_settings *settings, size_t left_out)
{
    struct measured_noise seen = measure_noise(evidence, stats, left_out);
    struct noise noise = {
        .epsilon = fmax(dtype_epsilon(settings->stored), dtype_epsilon(settings->compute)),
        .least_step = dtype_least_step(settings->stored) * stats->unit,
        .tested = fmin(fmax(stats->breadth, 1), MOST_FREEDOM)};
    noise.known = fmax(seen.noisy_runs * noise.tested, FEWEST_KNOWN);
    noise.allowance = settings->margin * (noise.epsilon <= FLT_EPSILON ? ORDER_ALLOWANCE : 1);
    noise.floor = fmax(noise.epsilon * stats->magnitude + noise.least_step, 0x1p-500) / 2;
    noise.seen = seen.level;
    noise.level = fmax(seen.level, noise.floor);

    noise.unseen = evidence->has_reference ? 1 : UNSEEN_ERROR;
    double measured = seen.level * tail_ratio(noise.tested, noise.known, settings->chance);
    double assumed =
        noise.unseen * noise.floor * tail_ratio(noise.tested, TAIL_EXACT, settings->chance);
    double scale = fmax(SCALE_REACH * seen.scale, noise.unseen * SCALE_EPS * noise.epsilon);
    noise.norm_limit = noise.allowance * fmax(measured, assumed);
    noise.scale_limit =
        fmax(SCALE_SHARE * noise.norm_limit / stats->magnitude, noise.allowance * scale);
    return noise;
}

double noise_height_limit(const struct noise *noise, const struct noise_settings *settings,
                          double places, double values, double honest)
{
    double tested = fmin(values, MOST_LINE_FREEDOM);
    double known = fmin(noise->known, MOST_KNOWN_IN_A_PLACE);
    /* Few noisy_runs leave only the measured part of the level in doubt, and not the floor. */
    double chance = settings->chance / places;
    double by_chance = fmax(tail_ratio(tested, known, chance) * noise->seen / noise->level,
                            tail_ratio(tested, MOST_KNOWN_IN_A_PLACE, chance));
    double normal_peak = tail_ratio(tested, TAIL_EXACT, 1 / places);
    double heaviness = fmin(fmax(honest / normal_peak, 1), MOST_HEAVINESS);
    return noise->allowance * fmax(by_chance, HONEST_REACH * heaviness * honest);
}
