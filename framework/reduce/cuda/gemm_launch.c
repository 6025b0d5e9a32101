/* As on the CPU: multiplies in f64, bounds each element's error, and redoes the few in doubt. The
 * result is made panel by panel, so that the workspace stays bounded. */
#include "framework/reduce/cuda/gemm_launch.h"

#include "framework/reduce/cuda/cublas.h"

enum {
    LONGEST_SIDE = 4096, /* a panel has up to side^2 outputs */
    SHORTEST_SIDE = 256, /* below this, launches would cost more than cuBLAS saves */
    LEAST_VECTORS = 64,
    USUAL_DEPTH = 1024, /* the bound grows with a piece's depth, and with it the doubts */
    LEAST_DEPTH = 128,
    MOST_PIECES = 256,
    BUSY_ESTIMATES = 1 << 21, /* enough tiles of a DGEMM for every multiprocessor */
    PITCH_UNIT = 16,
    DOUBT_RATIO = 16, /* about what redoing one output costs, in outputs of gemm_tiles */
    LEAST_DOUBTS = 1024,
    LEAST_SCRATCH = 64 << 10,
    MOST_SCRATCH = 32 << 20, /* what cuBLAS recommends for Hopper */
};

/* The largest panel, and where its arrays lie in the workspace. */
struct plan {
    struct certify_job panel;
    void *scratch;
    size_t scratch_bytes, bytes;
};

static struct pieces split_depth(size_t k, size_t outputs, size_t side)
{
    size_t wanted = greatest(parts_of(k, USUAL_DEPTH), BUSY_ESTIMATES / outputs);
    size_t most = least(least(parts_of(k, LEAST_DEPTH), MOST_PIECES), 4 * side * side / outputs);
    size_t depth = parts_of(k, greatest(least(wanted, most), 1));
    return (struct pieces){parts_of(k, depth), depth,
                           parts_of(depth + GUARD_TERMS, PITCH_UNIT) * PITCH_UNIT};
}

/* NULL without a workspace, when only the sizes are wanted. */
static void *reserve(struct plan *plan, char *workspace, size_t bytes)
{
    char *start = workspace ? workspace + plan->bytes : NULL;
    plan->bytes += parts_of(bytes, CUBLAS_ALIGNMENT) * CUBLAS_ALIGNMENT;
    return start;
}

static void lay_out(struct plan *plan, char *workspace)
{
    struct certify_job *job = &plan->panel;
    size_t each = job->pieces.count * sizeof(double), outputs = job->a.vectors * job->b.vectors;
    job->doubts.room = (unsigned)greatest(outputs / DOUBT_RATIO, LEAST_DOUBTS);
    plan->scratch_bytes = least(greatest(outputs * each, LEAST_SCRATCH), MOST_SCRATCH);
    plan->bytes = -(uintptr_t)workspace % CUBLAS_ALIGNMENT;
    job->doubts.count = reserve(plan, workspace, sizeof(unsigned));
    job->doubts.outputs = reserve(plan, workspace, job->doubts.room * sizeof(unsigned));
    job->a.norms = reserve(plan, workspace, job->a.vectors * each);
    job->b.norms = reserve(plan, workspace, job->b.vectors * each);
    plan->scratch = reserve(plan, workspace, plan->scratch_bytes);
    job->a.values = reserve(plan, workspace, job->a.vectors * each * job->pieces.pitch);
    job->b.values = reserve(plan, workspace, job->b.vectors * each * job->pieces.pitch);
    job->estimates = reserve(plan, workspace, outputs * each);
}

/* Where one side of the result is short, the other may be longer than `side`. */
static struct plan plan_for(size_t m, size_t n, size_t k, size_t side, void *workspace)
{
    size_t most_vectors = greatest(2 * side * side / (k + PITCH_UNIT), LEAST_VECTORS);
    size_t columns = least(least(n, most_vectors), greatest(side, side * side / m));
    size_t rows = least(least(m, most_vectors), side * side / columns);
    struct plan plan = {.panel = {.a.vectors = rows, .b.vectors = columns}};
    plan.panel.pieces = split_depth(k, rows * columns, side);
    lay_out(&plan, workspace);
    return plan;
}

size_t parity_cuda_gemm_workspace(parity_dtype dtype, size_t m, size_t n, size_t k)
{
    if (dtype == PARITY_F64 || m == 0 || n == 0 || k == 0 || k > MOST_TERMS)
        return 0;
    return plan_for(m, n, k, LONGEST_SIDE, NULL).bytes + CUBLAS_ALIGNMENT;
}

static bool fit_plan(const struct call *call, const struct gemm_job *job, struct plan *plan)
{
    if (!call->options.workspace || job->m == 0 || job->n == 0 || job->k == 0)
        return false;
    for (size_t side = LONGEST_SIDE; side >= SHORTEST_SIDE; side /= 2) {
        *plan = plan_for(job->m, job->n, job->k, side, call->options.workspace);
        if (plan->bytes <= call->options.workspace_bytes)
            return true;
    }
    return false;
}

static bool launch_tiles(struct call *call, struct gemm_job *job)
{
    size_t slots = parts_of(job->m, GEMM_TILE) * parts_of(job->n, GEMM_TILE) * GEMM_THREADS;
    return call_launch(call, (struct work){KERNEL_GEMM_TILES, job, .items = slots});
}

static bool launch_widen(struct call *call, const struct gemm_job *part,
                         const struct certify_job *panel, bool is_left)
{
    struct operand b = part->b, columns = {b.data, b.dtype, b.column_step, b.row_step};
    struct widen_job job = {is_left ? part->a : columns, is_left ? panel->a : panel->b,
                            panel->pieces, part->k, .is_left = is_left};
    job.members = job.from.column_step == 1 ? team_for(job.pieces.pitch) : 4;
    size_t items = job.to.vectors * job.pieces.count * job.members;
    return call_launch(call,
                       (struct work){KERNEL_GEMM_WIDEN, &job, items, .dtype = job.from.dtype});
}

static struct gemm_job part_at(struct gemm_job job, const struct certify_job *largest, size_t top,
                               size_t left)
{
    job.a.data = (const char *)job.a.data + top * job.a.row_step * size_of(job.a.dtype);
    job.b.data = (const char *)job.b.data + left * job.b.column_step * size_of(job.b.dtype);
    job.c.data = (char *)job.c.data + (top * job.ldc + left) * size_of(job.c.dtype);
    job.m = least(job.m - top, largest->a.vectors);
    job.n = least(job.n - left, largest->b.vectors);
    job.doubts = largest->doubts;
    return job;
}

/* The host cannot know the doubts without waiting, so it launches both ways to resolve them. */
static bool launch_panel(struct call *call, struct cublas_handle *handle, const struct plan *plan,
                         struct gemm_job part, bool has_new_columns)
{
    struct certify_job job = plan->panel;
    job.c = part.c, job.ldc = part.ldc, job.a.vectors = part.m, job.b.vectors = part.n;
    size_t outputs = part.m * part.n, most_redone = least(outputs, job.doubts.room);
    return call_clear_workspace(call, CUBLAS_ALIGNMENT + sizeof *job.doubts.count) &&
           launch_widen(call, &part, &job, true) &&
           (!has_new_columns || launch_widen(call, &part, &job, false)) &&
           cublas_estimate(call, handle, &job, plan->scratch, plan->scratch_bytes) &&
           call_launch(call, (struct work){KERNEL_GEMM_CERTIFY, &job, .items = outputs}) &&
           call_launch(
               call, (struct work){KERNEL_GEMM_REDO, &job, .items = most_redone * TEAM_THREADS}) &&
           launch_tiles(call, &part);
}

bool launch_gemm(struct call *call, struct gemm_job job)
{
    /* Bounds in f64 are too far apart to settle an f64, and f64 products may overflow. */
    if (job.a.dtype == PARITY_F64 || job.b.dtype == PARITY_F64 || job.c.dtype == PARITY_F64)
        return call_launch(call, (struct work){KERNEL_GEMM_ELEMENTS, &job, .items = job.m * job.n});
    struct plan plan;
    struct cublas_handle *handle = fit_plan(call, &job, &plan) ? cublas_handle() : NULL;
    if (!handle)
        return launch_tiles(call, &job);
    for (size_t left = 0; left < job.n; left += plan.panel.b.vectors)
        for (size_t top = 0; top < job.m; top += plan.panel.a.vectors)
            if (!launch_panel(call, handle, &plan, part_at(job, &plan.panel, top, left), top == 0))
                return false;
    return true;
}
