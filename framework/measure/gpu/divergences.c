#include "framework/measure/gpu/joint.h"
#include "framework/measure/gpu/statistics.h"

/* Each subject's partials, and then each one's total. */
static size_t scratch_bytes(const struct operands *runs)
{
    return (runs->count - 1) * (MOST_JOINT_TILES + FOLD_ROOM + 1) * sizeof(struct divergence_part);
}

static unsigned width_of(const struct tensor *tensor)
{
    return (unsigned)tensor->shape.dims[tensor->shape.ndim - 1];
}

/* A softmax goes over its row several times, which is one read only while the row is cached. */
bool joint_takes_rows(const struct operands *runs)
{
    enum { CACHED_BYTES = 32 << 10 };
    size_t bytes = 0;
    for (size_t k = 0; k < runs->count; k++)
        bytes += dtype_info(runs->items[k].tensor->dtype)->size;
    return bytes * width_of(runs->items[0].tensor) <= CACHED_BYTES;
}

static struct divergences_job job_for(unsigned width, parity_dtype dtype, void *scratch)
{
    return (struct divergences_job){width, dtype_epsilon(dtype), dtype_least_step(dtype), scratch};
}

static void add_partials(struct gpu_pass *pass, const struct joint_job *job,
                         struct divergence_part *totals)
{
    size_t subjects = pass->stretch.operands - 1;
    struct divergence_part found[MOST_DIVERGENCES], *folded = job->divergences.partials[subjects];
    for (size_t k = 0; k < subjects; k++)
        gpu_fold(pass, KERNEL_FOLD_DIVERGENCES, job->divergences.partials[k], job->pair.tiles.count,
                 sizeof *found, &folded[k]);
    if (gpu_fetch(pass, found, folded, subjects * sizeof *found))
        for (size_t k = 0; k < subjects; k++)
            divergence_part_merge(&totals[k], &found[k]);
}

/* A row belongs to the tile in which it ends. */
static size_t plan(struct joint_pass *joint, const struct operands *runs)
{
    unsigned width = width_of(runs->items[0].tensor);
    joint->tile_unit = (unsigned)divide_up(width, BLOCK) * BLOCK;
    joint->needs.unit = blocks_in_whole_rows(width) * BLOCK;
    return scratch_bytes(runs);
}

static void begin(struct joint_pass *joint, void *scratch)
{
    joint->job.divergences =
        job_for(width_of(joint->pass.operands->items[0].tensor), joint->wanted->dtype, scratch);
}

static void add_stretch(struct joint_pass *joint)
{
    add_partials(&joint->pass, &joint->job, joint->positions);
}

static void finish(struct joint_pass *joint)
{
    divergences_finish(&joint->divergences, joint->positions, joint->pass.operands->count - 1);
}

const struct joint_statistic joint_divergences = {plan, begin, add_stretch, finish};

/* In a pass of their own, many threads share each row. */
static bool measure_alone(const struct operands *runs, parity_dtype dtype,
                          struct divergences *divergences, parity_error *error)
{
    unsigned width = width_of(runs->items[0].tensor);
    struct gpu_pass pass;
    if (!gpu_pass_begin(&pass, runs, (struct pass_needs){scratch_bytes(runs), .unit = width}))
        return cpu_divergences(runs, dtype, divergences, error);
    struct joint_job job = {.divergences = job_for(width, dtype, pass.workspace.scratch)};
    struct divergence_part totals[MOST_DIVERGENCES] = {0};
    while (gpu_pass_next(&pass)) {
        job.stretch = pass.stretch;
        job.pair.tiles = tiles_of(pass.stretch.count, width, MOST_JOINT_TILES);
        gpu_launch(&pass, (struct gpu_work){KERNEL_DIVERGENCES, &job, job.pair.tiles.count,
                                            .threads = threads_for(width)});
        add_partials(&pass, &job, totals);
    }
    divergences_finish(divergences, totals, runs->count - 1);
    return gpu_pass_end(&pass, error);
}

bool gpu_divergences(const struct operands *runs, parity_dtype dtype,
                     struct divergences *divergences, parity_error *error)
{
    struct joint_pass *made;
    if (!joint_expected(runs, EXPECTS_DIVERGENCES, &made, error))
        return false;
    if (!made || dtype != made->wanted->dtype)
        return measure_alone(runs, dtype, divergences, error);
    *divergences = made->divergences;
    return true;
}
