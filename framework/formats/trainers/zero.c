#include "framework/formats/trainers/zero.h"

#include "framework/formats/torch/values.h"
#include "framework/formats/torch/walk.h"
#include "framework/tensor/dtype.h"

#include <stdio.h>

/* Elements [first, first + count) of a parameter lie in a buffer from `at` on. */
struct slice {
    uint64_t first, count, at;
};

static bool refuse_buffers(const struct zero *zero)
{
    return fail(zero->error, PARITY_BAD_FILE,
                "its buffers do not fit the parameters that the model's file lists; check that the "
                "files are of one save, or read them as they are with a pattern such as '*.pt'");
}

static bool is_flat(const struct torch_tensor *tensor)
{
    return tensor->kind == TORCH_DENSE && tensor->shape.ndim == 1 &&
           (tensor->stride.dims[0] == 1 || tensor->shape.dims[0] < 2);
}

static bool describe_flat(const struct zero *zero, const struct zero_rank *rank,
                          const struct pickle *value, struct torch_tensor *flat)
{
    return torch_tensor_describe(rank->file, value, flat, zero->error) &&
           (is_flat(flat) || refuse_buffers(zero));
}

static bool add_slice(struct zero *zero, const struct zero_rank *rank, const char *name,
                      const struct shape *shape, const struct torch_tensor *flat,
                      struct slice slice)
{
    struct tensor *tensor = run_find(zero->run, name);
    if ((!tensor || !tensor_is_array(tensor)) &&
        !(tensor = run_add_tensor(zero->run, name, flat->dtype, shape, zero->error)))
        return false;
    if (tensor->unsupported)
        return true;
    if (tensor->dtype != flat->dtype || !shape_equal(&tensor->shape, shape) ||
        slice.at + slice.count > flat->shape.dims[0])
        return refuse_buffers(zero);
    tensor->assembled = true;
    struct shard shard = torch_tensor_shard(rank->file, flat, rank->rank);
    shard.position += slice.at * dtype_info(flat->dtype)->size;
    return !slice.count ||
           run_add_flat_range(zero->run, tensor, &shard, slice.first, slice.count, zero->error);
}

/* State that is no buffer, such as the step, is the same for all parameters in one. */
static bool add_state(struct zero *zero, const struct zero_rank *rank,
                      const struct zero_parameter *parameter, const struct pickle *state,
                      uint64_t length, struct slice slice)
{
    bool ok = true;
    for (size_t i = 0; ok && pickle_is(state, PICKLE_DICT) && i < state->count; i += 2) {
        char name[LONGEST_NAME];
        (void)snprintf(name, sizeof name, "optimizer.state.%s.%s", parameter->name,
                       pickle_text(state->items[i]));
        struct torch_tensor flat;
        if (!torch_tensor_describe(rank->file, state->items[i + 1], &flat, zero->error))
            return false;
        if (is_flat(&flat) && flat.shape.dims[0] >= length)
            ok = add_slice(zero, rank, name, &parameter->shape, &flat, slice);
        else if (flat.kind != TORCH_NO_TENSOR &&
                 (flat.kind != TORCH_DENSE || shape_elements(&flat.shape) != 1))
            ok = run_find(zero->run, name) ||
                 add_unsupported(zero->run, name,
                                 "this state does not follow ZeRO's buffer, so nothing places it; "
                                 "read the files with a pattern such as '*.pt'",
                                 zero->error);
        else if (slice.first == 0)
            ok = pickle_walk(rank->file, state->items[i + 1], name, WALK_RESULTS, rank->remarks,
                             zero->error);
    }
    return ok;
}

/* The wrapped optimizer knows each buffer as one parameter. An elastic checkpoint has a list. */
static const struct pickle *state_of_buffer(const struct pickle *optimizer, size_t buffer)
{
    const struct pickle *states = pickle_field(optimizer, "state");
    for (size_t i = 0; pickle_is(states, PICKLE_DICT) && i < states->count; i += 2)
        if (pickle_is(states->items[i], PICKLE_INTEGER) &&
            states->items[i]->integer == (int64_t)buffer)
            return states->items[i + 1];
    return pickle_item(optimizer, buffer);
}

static bool add_parameter(struct zero *zero, const struct zero_rank *rank,
                          const struct zero_parameter *parameter,
                          const struct torch_tensor *weights, const struct pickle *state,
                          struct slice slice)
{
    char name[LONGEST_NAME];
    (void)snprintf(name, sizeof name, "fp32.%s", parameter->name);
    return add_slice(zero, rank, name, &parameter->shape, weights, slice) &&
           (!slice.count || add_state(zero, rank, parameter, state, weights->shape.dims[0], slice));
}

/* What lies in both [start, start + size) and [share, share + length). */
static struct slice overlap(uint64_t start, uint64_t size, uint64_t share, uint64_t length)
{
    uint64_t low = start > share ? start : share;
    uint64_t high = start + size < share + length ? start + size : share + length;
    return low < high ? (struct slice){low - start, high - low, low - share} : (struct slice){0};
}

/* Stages 1 and 2 lay a group's parameters end to end, and give each rank a part of that. */
static bool add_partitions(struct zero *zero, const struct zero_rank *rank,
                           const struct pickle *saved, const struct pickle *buffers)
{
    const struct pickle *paddings = pickle_field(saved, "param_alignment_paddings");
    const struct pickle *optimizer = pickle_field(saved, "base_optimizer_state");
    size_t next = 0;
    bool ok =
        (pickle_item(buffers, 0) && buffers->count == zero->group_count) || refuse_buffers(zero);
    for (size_t group = 0; ok && group < zero->group_count; group++) {
        struct torch_tensor flat;
        if (!describe_flat(zero, rank, buffers->items[group], &flat))
            return false;
        const struct pickle *state = state_of_buffer(optimizer, group);
        uint64_t start = 0;
        for (; ok && next < zero->parameters.count && zero->parameters.items[next].group == group;
             next++) {
            const struct zero_parameter *parameter = &zero->parameters.items[next];
            uint64_t size = shape_elements(&parameter->shape), padding = 0;
            ok = add_parameter(zero, rank, parameter, &flat, state,
                               overlap(start, size, zero->group_starts[group], flat.shape.dims[0]));
            (void)pickle_count(pickle_item(pickle_item(paddings, group), parameter->place),
                               &padding);
            start += size + padding;
        }
        zero->group_starts[group] += flat.shape.dims[0];
        /* The whole is padded to a multiple of twice the ranks. */
        if (ok && zero->group_starts[group] >= start + 2 * zero->ranks)
            return refuse_buffers(zero);
    }
    return ok;
}

static uint64_t share_size(const struct zero *zero, const struct shape *shape)
{
    return (shape_elements(shape) + zero->ranks - 1) / zero->ranks;
}

static struct slice share_of(const struct zero *zero, int rank, const struct shape *shape,
                             uint64_t at)
{
    uint64_t size = share_size(zero, shape);
    struct slice slice = overlap(0, shape_elements(shape), size * (uint64_t)rank, size);
    slice.at = at;
    return slice;
}

/* Stage 3 cuts each parameter by itself, and lays a rank's shares end to end in several buffers. */
static bool add_shares(struct zero *zero, const struct zero_rank *rank, const struct pickle *saved,
                       const struct pickle *buffers)
{
    const struct pickle *optimizer = pickle_field(saved, "optimizer_state_dict");
    size_t next = 0;
    for (size_t buffer = 0; pickle_item(buffers, buffer); buffer++) {
        struct torch_tensor flat;
        if (!describe_flat(zero, rank, buffers->items[buffer], &flat))
            return false;
        const struct pickle *state = state_of_buffer(optimizer, buffer);
        uint64_t at = 0;
        for (; next < zero->parameters.count; next++) {
            const struct zero_parameter *parameter = &zero->parameters.items[next];
            uint64_t size = share_size(zero, &parameter->shape);
            if (at + size > flat.shape.dims[0])
                break;
            if (!add_parameter(zero, rank, parameter, &flat, state,
                               share_of(zero, rank->rank, &parameter->shape, at)))
                return false;
            at += size;
        }
        if (at != flat.shape.dims[0])
            return refuse_buffers(zero);
    }
    return next == zero->parameters.count || refuse_buffers(zero);
}

bool zero_add_rank(struct zero *zero, const struct zero_rank *rank, const struct pickle *saved)
{
    const struct pickle *shares = pickle_field(saved, "fp32_flat_groups");
    return shares ? add_shares(zero, rank, saved, shares)
                  : add_partitions(zero, rank, saved,
                                   pickle_field(saved, "single_partition_of_fp32_groups"));
}

bool zero_add_share(struct zero *zero, const struct zero_rank *rank, const char *name,
                    const struct shape *shape, const struct pickle *share)
{
    struct torch_tensor flat;
    return describe_flat(zero, rank, share, &flat) &&
           add_slice(zero, rank, name, shape, &flat, share_of(zero, rank->rank, shape, 0));
}
