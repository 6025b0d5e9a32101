#include "framework/measure/gpu/pass.h"
#include "framework/measure/gpu/statistics.h"

#include <stdlib.h>

static void add_binades(struct gpu_pass *pass, struct range_counts *found, struct binades *binades)
{
    struct binades_job job = {pass->stretch, pass->workspace.scratch};
    gpu_clear(pass, job.ranges, BINADES * sizeof *found);
    gpu_launch_for(pass, KERNEL_BINADES, &job, pass->stretch.count);
    if (!gpu_fetch(pass, found, job.ranges, BINADES * sizeof *found))
        return;
    for (size_t i = 0; i < BINADES; i++) {
        struct range_counts own = found[i];
        magnitude_range_merge(&binades->items[i],
                              &(struct magnitude_range){own.count, own.nonzero, own.negative,
                                                        own.differing, double_of(~own.least),
                                                        double_of(own.greatest),
                                                        double_of(own.difference)});
    }
}

bool gpu_binades(const struct operands *pair, struct binades *binades, parity_error *error)
{
    struct gpu_pass pass;
    size_t bytes = BINADES * sizeof(struct range_counts);
    if (!gpu_pass_begin(&pass, pair, (struct pass_needs){.scratch = bytes}))
        return cpu_binades(pair, binades, error);
    struct range_counts *found = gpu_pass_allocate(&pass, bytes);
    memset(binades, 0, sizeof *binades);
    while (found && gpu_pass_next(&pass))
        add_binades(&pass, found, binades);
    free(found);
    return gpu_pass_end(&pass, error);
}
