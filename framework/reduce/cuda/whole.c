#include "framework/reduce/cuda/whole.h"

/* Keeps a block's share, an f64 product counting twice, well below MOST_TERMS. */
enum { MOST_PER_BLOCK = MOST_TERMS / 4 };

enum { MOST_BOUNDING_BLOCKS = 2048, LEAST_PER_BLOCK = 4096 };

static size_t most_bounding_blocks(size_t n)
{
    return least(parts_of(n, LEAST_PER_BLOCK), MOST_BOUNDING_BLOCKS);
}

/* A total, then the bounds of each block. */
size_t parity_cuda_sum_workspace(parity_dtype dtype, size_t n)
{
    return totals_bytes(totals_for(dtype, true, NULL), 1) +
           (dtype == PARITY_F64 ? 0 : most_bounding_blocks(n) * sizeof(struct interval));
}

/* Buffers that are never aligned at the same element have no packs. */
static void find_packs(struct whole_job *job, size_t element_size)
{
    size_t head = -(uintptr_t)job->x % PACK_BYTES / element_size;
    if (head < job->n && ((uintptr_t)job->x - (uintptr_t)job->y) % PACK_BYTES == 0) {
        job->head = head;
        job->packs = (job->n - head) / (PACK_BYTES / element_size);
    }
}

/* Leaves the total either settled or clear. */
static bool try_bounds(struct call *call, struct work exact, struct round_job rounding)
{
    static const enum kernel kernels[] = {[KERNEL_SUM] = KERNEL_BOUND_SUM,
                                          [KERNEL_DOT] = KERNEL_BOUND_DOT,
                                          [KERNEL_SQUARES] = KERNEL_BOUND_SQUARES};
    struct whole_job *job = exact.job;
    if (job->n == 0 || !are_narrow(call->dtype, rounding.out.dtype))
        return call_clear_workspace(call, totals_bytes(job->total, 1));
    job->bounds = (struct interval *)(job->total.words + job->total.words_each);
    if (!call_launch(call, (struct work){kernels[exact.kernel], job, exact.items,
                                         .most_blocks = most_bounding_blocks(job->n)}))
        return false;
    struct settle_job settling = {rounding.out,
                                  job->total,
                                  job->bounds,
                                  .count = 1,
                                  .parts = call->blocks,
                                  .members = WARP_LANES,
                                  .square_root = rounding.square_root};
    return call_launch(call, (struct work){KERNEL_SETTLE, &settling, .items = WARP_LANES});
}

bool launch_whole(struct call *call, enum kernel kernel, struct output out, const void *x,
                  const void *y, size_t n)
{
    struct totals total = totals_for(call->dtype, kernel != KERNEL_SUM, call->options.workspace);
    struct whole_job job = {.x = x, .y = y, .n = n, .total = total};
    size_t element_size = parity_dtype_size(call->dtype);
    find_packs(&job, element_size);
    size_t at_once = (size_t)PACKS_AT_ONCE * PACK_BYTES / element_size;
    struct work adding = {kernel, &job, parts_of(n, at_once),
                          .least_blocks = n / MOST_PER_BLOCK + 1};
    struct round_job rounding = {out, total, .count = 1, .square_root = kernel == KERNEL_SQUARES};
    return try_bounds(call, adding, rounding) && call_launch(call, adding) &&
           call_launch(call, (struct work){KERNEL_ROUND, &rounding, .items = 1});
}

static parity_status reduce(const char *name, enum kernel kernel, struct output out, const void *x,
                            const void *y, parity_dtype dtype, size_t n,
                            const parity_cuda_options *options, parity_error *error)
{
    struct call call;
    bool launched = call_begin(&call, name, dtype, options) &&
                    call_check_buffer(&call, "out", out.data, out.dtype, 1, 1) &&
                    call_check_buffer(&call, "x", x, dtype, 1, n) &&
                    call_check_buffer(&call, "y", y, dtype, 1, n) &&
                    call_check_workspace(&call, parity_cuda_sum_workspace(dtype, n),
                                         "parity_cuda_sum_workspace") &&
                    launch_whole(&call, kernel, out, x, y, n);
    return call_end(&call, launched, error, "n=%zu", n);
}

parity_status parity_cuda_sum(void *out, parity_dtype out_dtype, const void *x, parity_dtype dtype,
                              size_t n, const parity_cuda_options *options, parity_error *error)
{
    return reduce(__func__, KERNEL_SUM, (struct output){out, out_dtype}, x, x, dtype, n, options,
                  error);
}

parity_status parity_cuda_dot(void *out, parity_dtype out_dtype, const void *x, const void *y,
                              parity_dtype dtype, size_t n, const parity_cuda_options *options,
                              parity_error *error)
{
    return reduce(__func__, KERNEL_DOT, (struct output){out, out_dtype}, x, y, dtype, n, options,
                  error);
}

parity_status parity_cuda_norm2(void *out, parity_dtype out_dtype, const void *x,
                                parity_dtype dtype, size_t n, const parity_cuda_options *options,
                                parity_error *error)
{
    return reduce(__func__, KERNEL_SQUARES, (struct output){out, out_dtype}, x, x, dtype, n,
                  options, error);
}
