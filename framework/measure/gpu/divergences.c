#include "framework/measure/gpu/joint.h"
#include "framework/measure/gpu/statistics.h"

/* Each subject's tiles, and then each one's total. */
static size_t plan(struct joint_pass *joint, const struct operands *runs)
{
    (void)joint;
    return (runs->count - 1) * (sizeof(struct subject_tiles) + sizeof(struct divergence_part));
}

static void begin(struct joint_pass *joint, void *scratch)
{
    const struct shape *shape = &joint->pass.operands->items[0].tensor->shape;
    joint->job.divergences =
        (struct divergences_job){.width = (unsigned)shape->dims[shape->ndim - 1],
                                 .spacing = score_spacing_of(joint->wanted->dtype),
                                 .subjects = scratch};
}

static void add_stretch(struct joint_pass *joint)
{
    struct gpu_pass *pass = &joint->pass;
    struct divergences_job *job = &joint->job.divergences;
    size_t subjects = pass->stretch.operands - 1;
    unsigned tiles = joint->job.pair.tiles.count;
    struct divergence_part found[MOST_DIVERGENCES], *folded = (void *)(job->subjects + subjects);
    gpu_launch(pass, (struct gpu_work){KERNEL_JOIN_POSITIONS, &joint->job, tiles + 1,
                                       .threads = WARP_THREADS});
    job->turn = 1 - job->turn;
    for (size_t k = 0; k < subjects; k++)
        gpu_fold(pass, KERNEL_FOLD_DIVERGENCES, job->subjects[k].parts, tiles, sizeof *found,
                 &folded[k]);
    if (gpu_fetch(pass, found, folded, subjects * sizeof *found))
        for (size_t k = 0; k < subjects; k++)
            divergence_part_merge(&joint->positions[k], &found[k]);
}

const struct joint_statistic joint_divergences = {plan, begin, add_stretch, NULL};

/* The CPU holds whole rows, so it leaves none unsettled. */
static bool take_found(const struct joint_pass *joint, const struct operands *runs,
                       struct divergences *divergences, parity_error *error)
{
    for (size_t k = 0; k + 1 < runs->count; k++)
        if (joint->positions[k].unsettled)
            return cpu_divergences(runs, joint->wanted->dtype, divergences, error);
    divergences_finish(divergences, joint->positions, runs->count - 1);
    return true;
}

bool gpu_divergences(const struct operands *runs, parity_dtype dtype,
                     struct divergences *divergences, parity_error *error)
{
    struct joint_pass *made;
    if (!joint_expected(runs, EXPECTS_DIVERGENCES, &made, error))
        return false;
    if (made && dtype == made->wanted->dtype)
        return take_found(made, runs, divergences, error);
    struct expected alone = {.statistics = EXPECTS_DIVERGENCES, .dtype = dtype};
    struct joint_pass joint = {.wanted = &alone};
    if (!joint_begin(&joint, runs))
        return cpu_divergences(runs, dtype, divergences, error);
    return joint_end(&joint, error) && take_found(&joint, runs, divergences, error);
}
