#include "framework/measure/gpu/staging.h"

#include "framework/tensor/gather.h"
#include "framework/tensor/tiling.h"

enum { SLOT_ALIGNMENT = 256 };

/* Slot k is for source k, and the one after the last for each element's presence. */
static size_t slot_element_size(const struct gpu_pass *pass, size_t k)
{
    if (k == pass->sources.count)
        return pass->masks;
    bool is_copied = k < pass->operands->count && (pass->masks || pass->sources.changes);
    return is_copied || pass->routes[k] != ROUTE_IN_PLACE
               ? dtype_info(pass->sources.items[k].tensor->dtype)->size
               : 0;
}

static size_t slot_offset(const struct gpu_pass *pass, size_t slot)
{
    size_t offset = 0;
    for (size_t k = 0; k < slot; k++)
        offset += divide_up(pass->longest * slot_element_size(pass, k), SLOT_ALIGNMENT);
    return offset * SLOT_ALIGNMENT;
}

static unsigned char *slot_of(const struct gpu_pass *pass, size_t k)
{
    return (unsigned char *)pass->workspace.staging + slot_offset(pass, k);
}

uint64_t staging_capacity(const struct gpu_pass *pass)
{
    size_t each = 0;
    for (size_t k = 0; k <= pass->sources.count; k++)
        each += slot_element_size(pass, k);
    return each ? (STAGING_BYTES - (MOST_OPERANDS + 2) * SLOT_ALIGNMENT) / each : LONGEST_STRETCH;
}

size_t staging_bytes(const struct gpu_pass *pass)
{
    return slot_offset(pass, pass->sources.count + 1);
}

/* The first axis is of the bytes that are contiguous on both sides, in the widest aligned words. */
static bool gather_box(void *context, const struct strided_copy *box, uint64_t position, void *into,
                       parity_error *error)
{
    (void)error; /* the pass keeps it */
    struct gather_job job = {.from = storage_gpu_memory(box->storage)->bytes + position,
                             .to = into,
                             .words = 1,
                             .axis_count = 1};
    uint64_t run = box->element_size, offsets = (uintptr_t)job.from | (uintptr_t)into | WIDE_LOAD;
    for (int d = box->axis_count - 1; d >= 0; d--) {
        struct strided_axis axis = box->axes[d];
        if (axis.count == 1 || (axis.from == run && axis.to == (int64_t)run)) {
            run *= axis.count;
            continue;
        }
        job.axes[job.axis_count++] =
            (struct gather_axis){(unsigned)axis.count, (int64_t)axis.from, axis.to};
        job.words *= (unsigned)axis.count;
        offsets |= axis.from | (uint64_t)axis.to;
    }
    job.word_size = 1U << __builtin_ctzll(offsets | run);
    job.axes[0] = (struct gather_axis){(unsigned)run / job.word_size, job.word_size, job.word_size};
    job.words *= job.axes[0].count;
    gpu_launch_for(context, KERNEL_GATHER, &job, job.words);
    return true;
}

/* The host fills one half while the other is on its way. The wait frees that one in turn. */
static bool upload(struct gpu_pass *pass, const struct operand *operand, unsigned char *to)
{
    size_t size = dtype_info(operand->tensor->dtype)->size;
    for (size_t done = 0, count; done < pass->stretch.count; done += count) {
        count = pass->stretch.count - done;
        count = count < PINNED_HALF / size ? count : PINNED_HALF / size;
        char *half = (char *)pass->workspace.pinned + (size_t)(pass->uploads++ % 2) * PINNED_HALF;
        if (!tensor_gather(operand->tensor, operand->replica, pass->stretch.first + done, count,
                           half, &pass->error) ||
            !device_wait_for(pass->stream, &pass->error) ||
            !device_copy_on(pass->stream, to + done * size, half, count * size, &pass->error))
            return false;
    }
    return true;
}

static const void *stage(struct gpu_pass *pass, size_t k)
{
    const struct operand *operand = &pass->sources.items[k];
    const struct tensor *tensor = operand->tensor;
    if (pass->routes[k] == ROUTE_IN_PLACE) {
        const struct shard *shard = tile_shard(tensor, tensor->tiles, operand->replica);
        return storage_gpu_memory(shard->storage)->bytes + shard->position +
               pass->stretch.first * dtype_info(tensor->dtype)->size;
    }
    bool ok = pass->routes[k] == ROUTE_UPLOADED
                  ? upload(pass, operand, slot_of(pass, k))
                  : tensor_gather_by(&(struct box_copier){gather_box, pass}, tensor,
                                     operand->replica, pass->stretch.first, pass->stretch.count,
                                     slot_of(pass, k), &pass->error);
    pass->failed |= !ok;
    return slot_of(pass, k);
}

static void zero_masked(struct gpu_pass *pass)
{
    const struct operands *operands = pass->operands;
    struct mask_job job = {.stretch = pass->stretch,
                           .masks = {pass->stored_masks[0], pass->stored_masks[1]},
                           .candidate = (unsigned)pass->candidate,
                           .finite_only = operands->finite_only,
                           .presence = slot_of(pass, pass->sources.count)};
    for (size_t k = 0; k < operands->count; k++)
        pass->stretch.of[k].data = job.copies[k] = slot_of(pass, k);
    pass->stretch.presence = job.presence;
    gpu_launch_for(pass, KERNEL_MASK, &job, pass->stretch.count);
}

static struct gpu_values staged_values(struct gpu_pass *pass, size_t k)
{
    const struct tensor *tensor = pass->sources.items[k].tensor;
    return (struct gpu_values){pass->failed ? NULL : stage(pass, k),
                               *dtype_info(dtype_info(tensor->dtype)->component),
                               (unsigned)values_per_element(tensor)};
}

/* The initial tensor may be an operand too, and is still read once. */
static void subtract_initial(struct gpu_pass *pass)
{
    size_t count = pass->operands->count;
    struct subtract_job job = {pass->stretch, staged_values(pass, count),
                               .changes = pass->sources.changes};
    for (size_t k = 0; k < count; k++) {
        bool is_initial = pass->operands->items[k].tensor == pass->sources.items[count].tensor &&
                          pass->operands->items[k].replica == 0;
        pass->stretch.of[k] = job.stretch.of[k] = is_initial ? job.initial : staged_values(pass, k);
        pass->stretch.of[k].data = job.copies[k] = slot_of(pass, k);
    }
    gpu_launch_for(pass, KERNEL_SUBTRACT, &job, pass->stretch.count);
}

void staging_prepare(struct gpu_pass *pass)
{
    if (pass->sources.changes)
        subtract_initial(pass);
    else
        for (size_t k = 0; k < pass->operands->count; k++)
            pass->stretch.of[k] = staged_values(pass, k);
    if (pass->masks)
        zero_masked(pass);
}
