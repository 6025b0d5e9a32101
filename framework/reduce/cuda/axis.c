#include "framework/reduce/cuda/whole.h"

enum {
    BUSY_THREADS = 1 << 17, /* about what a large GPU runs at once */
    LEAST_PER_SLICE = 32,   /* terms, to pay for a slice's atomics */
    LEAST_SLICES = 8,       /* and the least `inner` whose reads fill a 32-byte sector */
    LEAST_ROW = 16,
    MOST_IN_COLUMN = 8, /* members, so that a warp still reads 64 adjacent bytes */
    MOST_PARTS = 8192,
    MOST_BOUNDS = 1 << 18,
};

/* Few, long sums are shared between teams, and have totals in case their bounds leave a doubt. */
static bool has_parts(parity_dtype dtype, size_t outputs, size_t length)
{
    return dtype != PARITY_F64 && outputs <= MOST_BOUNDS / LEAST_SLICES &&
           length / LEAST_PER_SLICE >= LEAST_SLICES;
}

static size_t most_parts(size_t outputs, size_t length)
{
    return least(least(length / LEAST_PER_SLICE, MOST_PARTS), MOST_BOUNDS / outputs);
}

/* 1 where a thread for each output keeps the GPU busy and reads well. */
static size_t count_slices(size_t outputs, size_t length, size_t inner)
{
    size_t most = length / LEAST_PER_SLICE;
    size_t wanted = BUSY_THREADS / outputs;
    if (inner < LEAST_SLICES && wanted < 32)
        wanted = 32;
    size_t slices = least(wanted, most);
    return slices < LEAST_SLICES ? 1 : slices;
}

/* Whole rows of the output, unless a single one is too long. */
static size_t outputs_per_pass(struct totals totals, size_t outputs, size_t inner)
{
    size_t most = totals_that_fit(totals);
    if (inner <= most)
        most -= most % inner;
    return least(outputs, most);
}

size_t parity_cuda_sum_axis_workspace(parity_dtype dtype, size_t outer, size_t length, size_t inner)
{
    size_t outputs = outer * inner;
    struct totals totals = totals_for(dtype, false, NULL);
    if (outputs <= 1)
        return outputs * parity_cuda_sum_workspace(dtype, length);
    if (has_parts(dtype, outputs, length))
        return totals_bytes(totals, outputs) +
               outputs * most_parts(outputs, length) * sizeof(struct interval);
    if (count_slices(outputs, length, inner) == 1)
        return 0;
    return totals_bytes(totals, outputs_per_pass(totals, outputs, inner));
}

/* Makes the results whose totals are clear. */
static bool launch_exact(struct call *call, struct axis_job job)
{
    char *out = (char *)job.out.data + job.first * parity_dtype_size(job.out.dtype);
    struct round_job rounding = {{out, job.out.dtype}, job.totals, .count = job.count};
    struct work adding = {KERNEL_AXIS_SLICES, &job, .items = job.count * job.slices};
    return call_launch(call, adding) &&
           call_launch(call, (struct work){KERNEL_ROUND, &rounding, .items = job.count});
}

static bool launch_slices(struct call *call, struct axis_job job)
{
    size_t outputs = job.count;
    size_t per_pass = outputs_per_pass(job.totals, outputs, job.inner);
    for (; job.first < outputs; job.first += per_pass) {
        job.count = least(outputs - job.first, per_pass);
        if (!call_clear_workspace(call, totals_bytes(job.totals, job.count)) ||
            !launch_exact(call, job))
            return false;
    }
    return true;
}

/* `work` covers each axis once, and a member then has `loads` to make. */
static bool launch_parts(struct call *call, struct axis_job job, struct work work, size_t loads)
{
    size_t wanted = least(2 * (size_t)BUSY_THREADS / work.items, loads / PACKS_AT_ONCE / 4);
    job.parts = greatest(least(wanted, most_parts(job.count, job.length)), 1);
    job.bounds =
        (struct interval *)((char *)job.totals.words + totals_bytes(job.totals, job.count));
    job.slices =
        least(greatest(BUSY_THREADS / job.count, WARP_LANES), job.length / LEAST_PER_SLICE);
    struct settle_job settling = {job.out,   job.totals, job.bounds,
                                  job.count, job.parts,  .members = team_for(job.parts)};
    return call_launch(call, (struct work){work.kernel, &job, .items = work.items * job.parts}) &&
           call_launch(call, (struct work){KERNEL_SETTLE, &settling,
                                           .items = job.count * settling.members}) &&
           launch_exact(call, job);
}

static bool launch_teams(struct call *call, struct axis_job job)
{
    size_t pack_length = PACK_BYTES / size_of(call->dtype);
    bool by_rows = job.inner == 1;
    size_t units = by_rows ? job.count : job.count / pack_length;
    size_t loads = by_rows ? job.length / pack_length : job.length;
    job.parts = 1;
    job.members = team_for(loads);
    while (!by_rows && job.members > 1 &&
           (job.members > MOST_IN_COLUMN || units * job.members / 2 >= BUSY_THREADS))
        job.members /= 2;
    struct work work = {by_rows ? KERNEL_AXIS_ROWS : KERNEL_AXIS_PACKS, &job,
                        .items = units * job.members};
    return has_parts(call->dtype, job.count, job.length)
               ? launch_parts(call, job, work, loads / job.members)
               : call_launch(call, work);
}

static bool suits_teams(parity_dtype dtype, const struct axis_job *job)
{
    if (!are_narrow(dtype, job->out.dtype) || job->length == 0)
        return false;
    return job->inner == 1 ? job->length >= LEAST_ROW : rows_are_packs(job->x, dtype, job->inner);
}

static bool launch_axis(struct call *call, struct axis_job job)
{
    if (job.count == 0)
        return true;
    if (job.count == 1)
        return launch_whole(call, KERNEL_SUM, job.out, job.x, job.x, job.length);
    job.totals = totals_for(call->dtype, false, call->options.workspace);
    if (suits_teams(call->dtype, &job))
        return launch_teams(call, job);
    job.slices = count_slices(job.count, job.length, job.inner);
    if (job.slices > 1)
        return launch_slices(call, job);
    return call_launch(call, (struct work){KERNEL_AXIS_COLUMNS, &job, .items = job.count});
}

parity_status parity_cuda_sum_axis(void *out, parity_dtype out_dtype, const void *x,
                                   parity_dtype dtype, size_t outer, size_t length, size_t inner,
                                   const parity_cuda_options *options, parity_error *error)
{
    struct call call;
    struct axis_job job = {{out, out_dtype}, x, length, inner, .count = outer * inner};
    bool launched =
        call_begin(&call, __func__, dtype, options) &&
        call_check_buffer(&call, "out", out, out_dtype, outer, inner) &&
        call_check_buffer(&call, "x", x, dtype, outer * inner, length) &&
        call_check_terms(&call, "length", length) &&
        call_check_workspace(&call, parity_cuda_sum_axis_workspace(dtype, outer, length, inner),
                             "parity_cuda_sum_axis_workspace") &&
        launch_axis(&call, job);
    return call_end(&call, launched, error, "outer=%zu, length=%zu, inner=%zu", outer, length,
                    inner);
}
