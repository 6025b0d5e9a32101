#include "framework/measure/gpu/joint.h"
#include "framework/measure/gpu/statistics.h"

/* The total, and then the partials. */
static size_t plan(struct joint_pass *joint, const struct operands *runs)
{
    (void)runs;
    return (1 + joint->most_tiles + FOLD_ROOM) * sizeof joint->moments;
}

static void begin(struct joint_pass *joint, void *scratch)
{
    joint->job.moments = (struct moments_job){joint->unit, (struct moments *)scratch + 1};
}

static void add_stretch(struct joint_pass *joint)
{
    struct moments *partials = joint->job.moments.partials, found;
    gpu_fold(&joint->pass, KERNEL_FOLD_MOMENTS, partials, joint->job.pair.tiles.count, sizeof found,
             partials - 1);
    if (gpu_fetch(&joint->pass, &found, partials - 1, sizeof found))
        moments_add(&joint->moments, found);
}

const struct joint_statistic joint_moments = {plan, begin, add_stretch, NULL};

static struct moments scaled(struct moments from, double unit)
{
    double square = unit * unit;
    return (struct moments){from.sum * unit, from.absolute * unit, from.square * square,
                            from.fourth * square * square, from.largest * unit};
}

bool gpu_moments(const struct operands *baseline, double unit, struct moments *moments,
                 parity_error *error)
{
    struct joint_pass *made;
    if (!joint_expected(baseline, EXPECTS_MOMENTS, &made, error))
        return false;
    if (made && is_ordinary_unit(unit)) {
        *moments = scaled(made->moments, unit);
        return true;
    }
    struct joint_pass joint = {&(struct expected){.statistics = EXPECTS_MOMENTS}, .unit = unit};
    if (!joint_begin(&joint, baseline))
        return cpu_moments(baseline, unit, moments, error);
    bool ok = joint_end(&joint, error);
    *moments = joint.moments;
    return ok;
}
