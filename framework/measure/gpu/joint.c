#include "framework/measure/gpu/joint.h"

#include <stdlib.h>

/* In the order of their bits. */
static const struct joint_statistic *const statistics[] = {&joint_pair,        &joint_sizes,
                                                           &joint_moments,     &joint_extremes,
                                                           &joint_divergences, &joint_differences};

static bool wants(const struct joint_pass *joint, size_t statistic)
{
    return joint->wanted->statistics >> statistic & 1;
}

/* The pair alone has a kernel with no other code. */
static bool is_pair_alone(const struct joint_pass *joint)
{
    return joint->wanted->statistics == EXPECTS_PAIR;
}

bool joint_begin(struct joint_pass *joint, const struct operands *runs)
{
    size_t offsets[COUNT_OF(statistics)];
    if (!gpu_holds_any(runs))
        return false;
    joint->most_tiles = is_pair_alone(joint) ? MOST_TILES : MOST_JOINT_TILES;
    for (size_t i = 0; i < COUNT_OF(statistics); i++) {
        offsets[i] = joint->needs.scratch;
        if (wants(joint, i))
            joint->needs.scratch +=
                divide_up(statistics[i]->plan(joint, runs), WIDE_LOAD) * WIDE_LOAD;
    }
    if (!gpu_pass_begin(&joint->pass, runs, joint->needs))
        return false;
    for (size_t i = 0; i < COUNT_OF(statistics); i++)
        if (wants(joint, i))
            statistics[i]->begin(joint, (char *)joint->pass.workspace.scratch + offsets[i]);
    return true;
}

static void cut_into_tiles(struct joint_pass *joint)
{
    struct joint_job *job = &joint->job;
    job->pair.tiles = tiles_of(job->stretch.count, BLOCK, joint->most_tiles);
    if (!job->interleaves)
        return;
    unsigned blocks = (unsigned)divide_up(job->stretch.count, BLOCK);
    job->pair.tiles.each = BLOCK;
    job->pair.tiles.count = blocks < joint->most_tiles ? blocks : joint->most_tiles;
}

static void launch(struct joint_pass *joint)
{
    struct joint_job *job = &joint->job;
    const struct operand *items = joint->pass.operands->items;
    size_t candidate = joint->pass.candidate;
    job->pair.stretch = job->stretch = joint->pass.stretch;
    job->pair.stretch.of[1] = job->stretch.of[candidate];
    cut_into_tiles(joint);
    parity_dtype dtype = items[0].tensor->dtype;
    job->dtype = dtype == items[candidate].tensor->dtype ? dtype : PARITY_NO_DTYPE;
    struct gpu_work work = {KERNEL_JOINT, job, job->pair.tiles.count, WARP_THREADS, job->dtype};
    if (is_pair_alone(joint))
        work.kernel = KERNEL_PAIR, work.job = &job->pair;
    gpu_launch(&joint->pass, work);
}

bool joint_end(struct joint_pass *joint, parity_error *error)
{
    while (gpu_pass_next(&joint->pass)) {
        launch(joint);
        for (size_t i = 0; i < COUNT_OF(statistics); i++)
            if (wants(joint, i) && statistics[i]->add_stretch)
                statistics[i]->add_stretch(joint);
    }
    for (size_t i = 0; i < COUNT_OF(statistics) && !joint->pass.failed; i++)
        if (wants(joint, i) && statistics[i]->finish)
            statistics[i]->finish(joint);
    return gpu_pass_end(&joint->pass, error);
}

/* ---- The pass that a rule has announced ---- */

static bool begin_with(const struct operands *operands, const struct operand *items, size_t count)
{
    bool same = operands->count <= count;
    for (size_t k = 0; same && k < operands->count; k++)
        same = operands->items[k].tensor == items[k].tensor &&
               operands->items[k].replica == items[k].replica;
    return same;
}

/* What is left out of the tensors is known only after the pass, and then needs another. */
static bool is_expected(const struct operands *operands, unsigned statistic)
{
    const struct expected *expected = operands->expected;
    if (!expected || !(expected->statistics & statistic) || expected->statistics == EXPECTS_PAIR ||
        operands->finite_only || operands->masks.beyond != expected->pair.masks.beyond ||
        operands->limit != (statistic == EXPECTS_SIZES ? expected->limit : 0))
        return false;
    return statistic & (EXPECTS_DIVERGENCES | EXPECTS_DIFFERENCES)
               ? operands->count == expected->runs.count &&
                     begin_with(operands, expected->runs.items, expected->runs.count)
               : begin_with(operands, expected->pair.items, 2);
}

static bool make(struct expected *expected, parity_error *error)
{
    struct joint_pass *joint = expected->made = calloc(1, sizeof *joint);
    if (!joint)
        return fail_no_memory(error);
    joint->wanted = expected;
    joint->unit = 1;
    struct operands runs =
        expected->runs.count ? operands_with(&expected->pair, &expected->runs) : expected->pair;
    bool begins = joint_begin(joint, &runs);
    bool ok = !begins || joint_end(joint, error);
    if (!begins || !ok)
        expected->statistics = 0;
    return ok;
}

bool joint_expected(const struct operands *operands, unsigned statistic, struct joint_pass **made,
                    parity_error *error)
{
    struct expected *expected = operands->expected;
    *made = NULL;
    if (!is_expected(operands, statistic))
        return true;
    if (!expected->made && !make(expected, error))
        return false;
    if (expected->statistics &&
        (statistic == EXPECTS_PAIR || !expected->made->metrics.mask_mismatched))
        *made = expected->made;
    return true;
}

bool expected_matters(const struct expected *expected)
{
    return gpu_holds_any(&expected->pair);
}

void expected_free(struct expected *expected)
{
    if (!expected->made)
        return;
    free(expected->made->extremes);
    free(expected->made->differences.columns);
    free(expected->made);
}
