/* Finds the parameters in the buckets of Megatron's distributed optimizer. No order is saved. But
 * a bucket holds the model's chunks end to end, as main parameters that round to the saved weights,
 * so a range belongs to the chunk that it rounds to, if there is just one. Each element gets at
 * most one place, and the buckets are spare only if all have one. */
#include "framework/base/number.h"
#include "framework/formats/pieces.h"
#include "framework/formats/trainers/megatron.h"
#include "framework/tensor/element.h"
#include "framework/tensor/gather.h"
#include "framework/tensor/tiling.h"

#include <stdlib.h>
#include <string.h>

/* A long chunk is known by samples, so that opening a checkpoint does not read all of it. */
enum { SAMPLES = 8, SAMPLE_LENGTH = 1024 };

struct weight {
    const struct tensor *tensor;
    const struct shard *chunk;
    uint64_t count;
    double first;
};

/* One kind of state for the parameters of one bucket. */
struct state {
    const struct tensor *bucket;
    struct storage *storage;
};

struct search {
    struct run *run;
    struct run *found; /* by parameter, and perhaps with gaps */
    ARRAY_OF(struct weight) weights;
    ARRAY_OF(struct state) states; /* of the bucket in hand */
    parity_error *error;
};

static bool holds_floats(const struct tensor *tensor)
{
    const struct dtype_info *info = dtype_info(tensor->dtype);
    return !tensor->defect && info->fraction_bits && info->component == tensor->dtype;
}

static bool read_weight(const struct weight *weight, uint64_t first, size_t count, void *into)
{
    struct lone_shard lone;
    lone_shard_init(&lone, weight->tensor, weight->chunk);
    return tensor_gather(&lone.tensor, 0, first, count, into, NULL);
}

static bool list_weights(struct search *search, const struct tensor *tensor)
{
    for (size_t i = 0; i < tensor->tile_count; i++) {
        const struct shard *chunk = tile_shard(tensor, &tensor->tiles[i], 0);
        struct weight weight = {tensor, chunk, .count = shard_elements(tensor, chunk)};
        double stored;
        if (!read_weight(&weight, 0, 1, &stored))
            continue;
        weight.first = element_load(&stored, tensor->dtype, 0);
        if (!ARRAY_APPEND(&search->weights, weight))
            return fail_no_memory(search->error);
    }
    return true;
}

static bool rounds_to(const struct tensor *bucket, uint64_t start, const struct weight *weight)
{
    double main[SAMPLE_LENGTH], saved[SAMPLE_LENGTH];
    parity_dtype dtype = weight->tensor->dtype;
    size_t length = least_of(weight->count, SAMPLE_LENGTH);
    for (uint64_t k = 0; k < SAMPLES && k * length < weight->count; k++) {
        uint64_t last = least_of((weight->count - 1) / length, SAMPLES - 1);
        uint64_t at = last ? (weight->count - length) * k / last : 0;
        if (!tensor_gather(bucket, 0, start + at, length, main, NULL) ||
            !read_weight(weight, at, length, saved))
            return false;
        for (size_t i = 0; i < length; i++)
            if (element_round(element_load(main, bucket->dtype, i), dtype) !=
                element_load(saved, dtype, i))
                return false;
    }
    return true;
}

/* A parameter goes on into the next chunk only where another rank's share begins. */
static uint64_t latest_end(const struct tensor *bucket, size_t chunk)
{
    const struct shard *shards = bucket->shards.items;
    while (chunk + 1 < bucket->tile_count && shards[chunk + 1].rank != shards[chunk].rank)
        chunk++;
    return bucket->tiles[chunk].reach;
}

static const struct weight *only_weight_at(const struct search *search, const struct tensor *bucket,
                                           uint64_t start, uint64_t end)
{
    double stored, first = 0;
    parity_dtype dtype = PARITY_NO_DTYPE;
    const struct weight *only = NULL;
    if (!tensor_gather(bucket, 0, start, 1, &stored, NULL))
        return NULL;
    for (size_t i = 0; i < search->weights.count; i++) {
        const struct weight *weight = &search->weights.items[i];
        if (weight->tensor->dtype != dtype) {
            dtype = weight->tensor->dtype;
            first = element_round(element_load(&stored, bucket->dtype, 0), dtype);
        }
        if (weight->first != first || weight->count > end - start ||
            !rounds_to(bucket, start, weight))
            continue;
        if (only)
            return NULL;
        only = weight;
    }
    return only;
}

static const char *state_name(const struct tensor *bucket)
{
    return strrchr(bucket->name, '.') + 1;
}

static bool add_state(struct search *search, const struct tensor *bucket)
{
    struct state state = {bucket, pieces_create(search->run, NULL, search->error)};
    uint64_t size = dtype_info(bucket->dtype)->size;
    for (size_t i = 0; state.storage && i < bucket->tile_count; i++) {
        const struct shard *chunk = &bucket->shards.items[i];
        struct extent extent = {
            .storage = chunk->storage, .position = chunk->position, .size = chunk->count[0] * size};
        if (chunk->stride || chunk->big_endian)
            return true;
        if (!pieces_append(state.storage, extent, search->error))
            return false;
    }
    return state.storage && (ARRAY_APPEND(&search->states, state) || fail_no_memory(search->error));
}

static bool list_states(struct search *search, const struct tensor *main)
{
    size_t prefix = (size_t)(state_name(main) - main->name);
    search->states.count = 0;
    for (size_t i = 0; i < search->run->tensors.count; i++) {
        const struct tensor *bucket = &search->run->tensors.items[i];
        if (bucket->kind == TENSOR_BUCKET && !bucket->defect && bucket->replicas == 1 &&
            strncmp(bucket->name, main->name, prefix) == 0 &&
            shape_equal(&bucket->shape, &main->shape) && !add_state(search, bucket))
            return false;
    }
    return true;
}

/* The names are those of fully_reshardable. A chunk that two groups hold has replicas, and one that
 * a group claims twice overlaps itself. */
static bool place(struct search *search, const struct state *state, uint64_t start,
                  const struct weight *weight)
{
    const struct tensor *bucket = state->bucket;
    const char *name = arena_format(&search->found->arena, "optimizer.state.%s.%s",
                                    state_name(bucket), weight->tensor->name);
    if (!name)
        return fail_no_memory(search->error);
    struct tensor *tensor = run_find(search->found, name);
    if (!tensor && !(tensor = run_add_tensor(search->found, name, bucket->dtype,
                                             &weight->tensor->shape, search->error)))
        return false;
    struct shard shard = {state->storage, start * dtype_info(bucket->dtype)->size,
                          weight->chunk->offset, weight->chunk->count,
                          .rank = megatron_group_of_bucket(bucket)};
    return tensor->dtype != bucket->dtype ||
           run_add_shard(search->found, tensor, &shard, search->error);
}

static bool search_bucket(struct search *search, const struct tensor *main,
                          const struct storage *padding)
{
    bool ok = list_states(search, main);
    for (uint64_t start = 0; ok && start < main->shape.dims[0];) {
        size_t chunk = tensor_first_tile(main, start);
        const struct weight *weight =
            main->shards.items[chunk].storage == padding
                ? NULL
                : only_weight_at(search, main, start, latest_end(main, chunk));
        for (size_t i = 0; ok && weight && i < search->states.count; i++)
            ok = place(search, &search->states.items[i], start, weight);
        start = weight ? start + weight->count : main->tiles[chunk].reach;
    }
    return ok;
}

static bool search_run(struct search *search, const struct storage *padding)
{
    struct run *run = search->run;
    bool ok = run_finish(run, search->error);
    for (size_t i = 0; ok && i < run->tensors.count; i++)
        if (run->tensors.items[i].kind == TENSOR_PLAIN && holds_floats(&run->tensors.items[i]))
            ok = list_weights(search, &run->tensors.items[i]);
    for (size_t i = 0; ok && i < run->tensors.count; i++) {
        const struct tensor *main = &run->tensors.items[i];
        if (main->kind == TENSOR_BUCKET && holds_floats(main) && main->replicas == 1 &&
            strcmp(state_name(main), "param") == 0)
            ok = search_bucket(search, main, padding);
    }
    return ok && run_finish(search->found, search->error);
}

static uint64_t elements_held(const struct tensor *tensor, const struct storage *padding)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < tensor->shards.count; i++)
        if (tensor->shards.items[i].storage != padding)
            sum += shard_elements(tensor, &tensor->shards.items[i]);
    return sum;
}

static bool keep_whole_states(struct run *run, const struct run *found, uint64_t *placed,
                              parity_error *error)
{
    for (size_t i = 0; i < found->tensors.count; i++) {
        const struct tensor *state = &found->tensors.items[i];
        if (state->defect || run_find(run, state->name))
            continue;
        struct tensor *kept = run_add_tensor(run, state->name, state->dtype, &state->shape, error);
        if (!kept)
            return false;
        kept->kind = TENSOR_FROM_BUCKETS;
        for (size_t k = 0; k < state->shards.count; k++)
            if (!run_add_shard(run, kept, &state->shards.items[k], error))
                return false;
        *placed += elements_held(state, NULL);
    }
    return true;
}

bool megatron_find_states(struct run *run, const struct storage *padding, parity_error *error)
{
    struct search search = {.run = run, .found = run_create(NULL, error), .error = error};
    uint64_t placed = 0, all = 0;
    bool ok = search.found && search_run(&search, padding) &&
              keep_whole_states(run, search.found, &placed, error);
    run_free(search.found);
    free(search.weights.items);
    free(search.states.items);
    bool is_sound = true;
    for (size_t i = 0; i < run->tensors.count; i++)
        if (run->tensors.items[i].kind == TENSOR_BUCKET) {
            all += elements_held(&run->tensors.items[i], padding);
            is_sound &= !run->tensors.items[i].defect;
        }
    for (size_t i = 0; is_sound && placed == all && i < run->tensors.count; i++)
        if (run->tensors.items[i].kind == TENSOR_BUCKET)
            run->tensors.items[i].kind = TENSOR_SPARE_BUCKET;
    return ok && (placed == all ||
                  run_note(run, error,
                           "%s of the %s elements in its optimizer's buckets have no name, since "
                           "their main parameters round to no saved weight, or to several",
                           number_grouped(all - placed).text, number_grouped(all).text));
}
