/* After a joint pass, only one region of the pair is searched, unless that leaves a doubt. */
#include "framework/measure/gpu/joint.h"
#include "framework/measure/gpu/statistics.h"

static size_t plan(struct joint_pass *joint, const struct operands *runs)
{
    uint64_t elements = shape_elements(&runs->items[0].tensor->shape);
    joint->job.extremes.region = divide_up(elements, (uint64_t)BLOCK << REGION_BITS) * BLOCK;
    return sizeof *joint->extremes;
}

static void begin(struct joint_pass *joint, void *scratch)
{
    joint->job.extremes.found = scratch;
    gpu_clear(&joint->pass, scratch, sizeof *joint->extremes);
}

/* They serve only for finite real values. */
static void finish(struct joint_pass *joint)
{
    const struct gpu_values *sides = joint->job.pair.stretch.of;
    if (sides[0].parts + sides[1].parts == 2 && !has_non_finite(&joint->metrics) &&
        (joint->extremes = gpu_pass_allocate(&joint->pass, sizeof *joint->extremes)))
        gpu_fetch(&joint->pass, joint->extremes, joint->job.extremes.found,
                  sizeof *joint->extremes);
}

const struct joint_statistic joint_extremes = {plan, begin, NULL, finish};

/* Where the greatest excess is likely to be, and the most that any value elsewhere can have. The
 * leader's own magnitude may recur elsewhere, but only later. */
struct prospect {
    unsigned region;
    double excess, elsewhere;
};

static double excess_at_most(struct tolerance tolerance, unsigned difference, uint64_t magnitude)
{
    return difference_at_most(difference) / allowed_for(tolerance, magnitude_at_least(magnitude));
}

static struct prospect prospect_of(const struct size_extremes *found, struct tolerance tolerance)
{
    struct prospect best = {0};
    for (uint64_t i = 0; i < EXTREME_CLASSES; i++) {
        uint64_t leader = found->leaders[i], magnitude = i << PLACE_BITS | leader_place(leader);
        if (!leader)
            continue;
        double own = excess_at_most(tolerance, leader_difference(leader), magnitude);
        double larger = excess_at_most(tolerance, leader_difference(leader), magnitude + 2);
        double others = excess_at_most(tolerance, found->others[i], i << PLACE_BITS);
        best.elsewhere = fmax(fmax(best.elsewhere, fmin(own, best.excess)), fmax(larger, others));
        if (own > best.excess)
            best.region = leader_region(leader), best.excess = own;
    }
    return best;
}

/* From the element `first` to the operands' limit. The CPU searches from the start. */
static bool search(const struct operands *pair, uint64_t first, struct allowance allowance,
                   struct extreme *worst, parity_error *error)
{
    enum { SLOTS = 1 + MOST_TILES + FOLD_ROOM }; /* the total, and then the partials */
    struct gpu_pass pass;
    if (!gpu_pass_begin(&pass, pair, (struct pass_needs){SLOTS * sizeof *worst, .first = first}))
        return cpu_excess(pair, allowance, worst, error);
    struct extreme *slots = pass.workspace.scratch, found;
    *worst = (struct extreme){0};
    while (gpu_pass_next(&pass)) {
        uint64_t values = (uint64_t)pass.stretch.count * pass.stretch.of[0].parts;
        struct excess_job job = {pass.stretch,
                                 tiles_of(values, BLOCK, MOST_TILES),
                                 {allowance.atol, allowance.rtol},
                                 slots + 1};
        gpu_launch(&pass, (struct gpu_work){KERNEL_EXCESS, &job, job.tiles.count,
                                            .threads = threads_for(job.tiles.each)});
        gpu_fold(&pass, KERNEL_FOLD_EXCESS, job.partials, job.tiles.count, sizeof found, slots);
        if (gpu_fetch(&pass, &found, slots, sizeof found))
            extreme_merge(worst, &found);
    }
    worst->index /= values_per_element(pair->items[0].tensor);
    return gpu_pass_end(&pass, error);
}

bool gpu_excess(const struct operands *pair, struct allowance allowance, struct extreme *worst,
                parity_error *error)
{
    struct joint_pass *made;
    if (!joint_expected(pair, EXPECTS_EXCESS, &made, error))
        return false;
    if (!made || !made->extremes)
        return search(pair, 0, allowance, worst, error);
    struct prospect prospect =
        prospect_of(made->extremes, (struct tolerance){allowance.atol, allowance.rtol});
    uint64_t first = prospect.region * made->job.extremes.region;
    struct operands region = *pair;
    region.limit = first + made->job.extremes.region;
    region.progress = (struct progress){0};
    return search(&region, first, allowance, worst, error) &&
           (prospect.excess == 0 || prospect.elsewhere < worst->value ||
            search(pair, 0, allowance, worst, error));
}
