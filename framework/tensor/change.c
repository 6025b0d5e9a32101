#include "framework/tensor/change.h"

#include "framework/tensor/dtype.h"
#include "framework/tensor/element.h"

#include <math.h>

/* A change can be any fill value, such as 0, so its places without data get one of their own. */
static double fill_of_change(parity_dtype dtype)
{
    const struct dtype_info *info = dtype_info(dtype_info(dtype)->component);
    return -element_load(&(uint64_t){dtype_last_code(info)}, info->component, 0);
}

static void subtract(const struct computation *change, uint64_t first, size_t count, double *values,
                     const double *initial)
{
    (void)first;
    const struct fills *own = &tensor_annotations(change->source)->fills;
    const struct fills *start = &tensor_annotations(change->other)->fills;
    size_t parts = dtype_info(change->source->dtype)->kind == DTYPE_COMPLEX ? 2 : 1;
    for (size_t i = 0; i < count * parts; i++)
        if (fills_contain(own, values[i]))
            values[i] = fill_of_change(change->source->dtype);
        else if (isfinite(initial[i]) && !fills_contain(start, initial[i]))
            values[i] -= initial[i];
}

bool computation_is_plain_change(const struct computation *computation)
{
    return computation && computation->apply == subtract &&
           !tensor_annotations(computation->source)->fills.count &&
           !tensor_annotations(computation->other)->fills.count;
}

static bool annotate(struct run *run, struct tensor *change, parity_error *error)
{
    if (!tensor_annotations(change)->fills.count)
        return true;
    struct annotations own = *change->annotations;
    own.fills = (struct fills){1, {fill_of_change(change->dtype)}};
    change->annotations = arena_copy(&run->arena, &own, 1, sizeof own);
    return change->annotations || fail_no_memory(error);
}

bool run_compute_change(struct run *run, struct tensor *change, const struct tensor *tensor,
                        const struct tensor *initial, parity_error *error)
{
    return annotate(run, change, error) &&
           run_compute_tensor(run, change, (struct computation){tensor, initial, .apply = subtract},
                              error);
}
