#include "framework/measure/gpu/deferred.h"
#include "framework/measure/gpu/pass.h"
#include "framework/measure/gpu/statistics.h"

#include <stdlib.h>

/* With the usual buckets, so many sketches fit the least scratch memory. */
enum { MOST_SKETCHES = 1000, MOST_SKETCH_BYTES = 30 << 20, LEAST_TILE = 8192 };

struct digest_found {
    struct digest_counts counts;
    double sums[]; /* as a partial */
};

void gpu_digest_collect(const void *bytes, struct digest *digest)
{
    const struct digest_found *found = bytes;
    const struct digest_counts *counts = &found->counts;
    *digest = (struct digest){.buckets = digest->buckets,
                              .finite = counts->finite,
                              .nan = counts->nan,
                              .infinite = counts->infinite,
                              .masked = counts->masked,
                              .hash = counts->hash,
                              .non_finite_places = counts->non_finite_places,
                              .mask_places = counts->mask_places,
                              .norm = norm_of_ranges(found->sums + digest->buckets),
                              .least = counts->finite ? double_of_ordered(~counts->least) : 0,
                              .greatest = counts->finite ? double_of_ordered(counts->greatest) : 0};
    memcpy(digest->seen, counts->seen, sizeof digest->seen);
    memcpy(digest->sampled, counts->sampled, sizeof digest->sampled);
    memcpy(digest->sketch, found->sums, digest->buckets * sizeof(double));
}

static size_t partial_bytes(uint64_t buckets)
{
    return (buckets + RANGES) * sizeof(double);
}

size_t gpu_digest_bytes(uint64_t buckets)
{
    return sizeof(struct digest_found) + partial_bytes(buckets);
}

static unsigned most_tiles(uint64_t buckets)
{
    size_t fitting = MOST_SKETCH_BYTES / partial_bytes(buckets);
    return fitting < MOST_SKETCHES ? (unsigned)fitting : MOST_SKETCHES;
}

static void launch_digest(struct gpu_pass *pass, struct digest_job *job)
{
    enum { VALUES_PER_THREAD = 4 };
    struct digest_found *scratch = pass->workspace.scratch;
    unsigned threads = job->buckets / 2 / VALUES_PER_THREAD;
    job->stretch = pass->stretch;
    job->tiles = tiles_of((uint64_t)pass->stretch.count * pass->stretch.of[0].parts, LEAST_TILE,
                          most_tiles(job->buckets));
    job->counts = &scratch->counts;
    job->total = scratch->sums;
    job->partials = scratch->sums + job->buckets + RANGES;
    gpu_launch(pass, (struct gpu_work){KERNEL_DIGEST, job, job->tiles.count,
                                       .threads = threads < WIDE_THREADS ? threads : WIDE_THREADS});
    gpu_launch_for(pass, KERNEL_SKETCH_TOTAL, job, job->buckets + RANGES);
}

/* As gpu_pass_begin. The stretches add up on the GPU, at the start of the scratch memory. */
static bool start_digest(struct gpu_pass *pass, const struct operands *box,
                         const struct shape *whole, const uint64_t *offset, uint64_t buckets)
{
    size_t scratch = gpu_digest_bytes(buckets) + most_tiles(buckets) * partial_bytes(buckets);
    if (!gpu_pass_begin(pass, box, (struct pass_needs){.scratch = scratch}))
        return false;
    struct digest_job job = {.box = digested_box_of(&box->items[0].tensor->shape, whole, offset),
                             .buckets = (unsigned)buckets};
    gpu_clear(pass, pass->workspace.scratch, gpu_digest_bytes(buckets));
    while (gpu_pass_next(pass))
        launch_digest(pass, &job);
    return true;
}

bool gpu_digest(const struct operands *box, const struct shape *whole, const uint64_t *offset,
                struct digest *digest, parity_error *error)
{
    struct gpu_pass pass;
    if (!start_digest(&pass, box, whole, offset, digest->buckets))
        return cpu_digest(box, whole, offset, digest, error);
    size_t bytes = gpu_digest_bytes(digest->buckets);
    void *found = gpu_pass_allocate(&pass, bytes);
    if (found && gpu_fetch(&pass, found, pass.workspace.scratch, bytes))
        gpu_digest_collect(found, digest);
    free(found);
    return gpu_pass_end(&pass, error);
}

bool gpu_defer_digest(const struct operands *box, const struct shape *whole, const uint64_t *offset,
                      uint32_t buckets, void *pinned, struct device_mark **mark,
                      parity_error *error)
{
    struct gpu_pass pass;
    if (!start_digest(&pass, box, whole, offset, buckets))
        return true;
    gpu_send(&pass, pinned, pass.workspace.scratch, gpu_digest_bytes(buckets));
    return gpu_pass_leave(&pass, mark, error);
}
