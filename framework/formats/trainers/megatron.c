#include "framework/formats/trainers/megatron.h"

#include "framework/base/number.h"
#include "framework/base/text.h"
#include "framework/formats/torch/walk.h"
#include "framework/tensor/tiling.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Each parameter starts at a multiple of this within its bucket. */
enum { ALIGNMENT = 64 };

static const char RNG_STATE[] = "rng_state/shard_", GROUP[] = "optimizer.distributed.dp_group_idx_";

bool megatron_unflatten(struct tensor *tensor, const struct shape *whole, struct shape *fragment)
{
    const struct shape *saved = &tensor->shape;
    bool ok = saved->ndim == whole->ndim + 1 && shape_is_valid(whole) && !tensor->shards.count;
    *fragment = *whole;
    for (int d = 0; ok && d < whole->ndim; d++) {
        ok = saved->dims[d] && whole->dims[d] % saved->dims[d] == 0;
        fragment->dims[d] /= ok ? saved->dims[d] : 1;
    }
    if (!ok || shape_elements(fragment) != saved->dims[whole->ndim])
        return false;
    tensor->shape = *whole;
    return true;
}

bool megatron_add_flattened(struct run *run, struct tensor *tensor, const struct shape *fragment,
                            const struct shard *chunk, parity_error *error)
{
    int last = fragment->ndim;
    uint64_t corner[PARITY_MAX_DIMS];
    bool ok = !chunk->stride || chunk->stride[last] == 1 || chunk->count[last] == 1;
    for (int d = 0; d < last; d++)
        ok &= chunk->count[d] == 1 &&
              !__builtin_mul_overflow(chunk->offset[d], fragment->dims[d], &corner[d]);
    if (!ok)
        return fail(error, PARITY_BAD_FILE, "it is no flattened range of one fragment");
    struct shard box = *chunk;
    box.offset = corner;
    box.count = fragment->dims;
    return run_add_flat_range(run, tensor, &box, chunk->offset[last], chunk->count[last], error);
}

/* Megatron names an object "KEY/shard_OFFSET_SHAPE", and saves it as a list of one. Older versions
 * keep the common state in a file of its own, after which it is named here too. */
bool megatron_walk_entry(struct torch_file *file, const char *name, struct remarks *remarks,
                         parity_error *error)
{
    if (strcmp(name, "common_state/shard_0_1") == 0 && pickle_item(file->root, 0) &&
        file->root->count == 1)
        return pickle_walk(file, file->root->items[0], "common.pt", WALK_RESULTS, remarks, error);
    struct run *run = file->run;
    size_t first = run->tensors.count;
    bool describes_layout = strstr(name, GROUP) && strstr(name, ".per_bucket_numel");
    if (!pickle_walk(file, file->root, name, describes_layout ? WALK_SETTINGS : WALK_RESULTS,
                     remarks, error))
        return false;
    if (!strstr(name, RNG_STATE) && !strstr(name, "rerun_state_machine_state/shard_"))
        return true;
    for (size_t i = first; i < run->tensors.count; i++)
        if (run->tensors.items[i].kind == TENSOR_PLAIN)
            run->tensors.items[i].kind = TENSOR_RANK_STATE;
    return true;
}

bool megatron_is_bucket(const struct tensor *tensor)
{
    return tensor->shape.ndim == 1 && strstr(tensor->name, GROUP) &&
           strstr(tensor->name, ".bucket_idx_");
}

static int rank_at(const char *digits)
{
    long rank = strtol(digits, NULL, 10);
    return rank >= 0 && rank < INT_MAX ? (int)rank : -1;
}

int megatron_group_of_bucket(const struct tensor *bucket)
{
    return rank_at(strstr(bucket->name, GROUP) + strlen(GROUP));
}

int megatron_rank_of_file(const char *name)
{
    return string_starts_with(name, "__") ? rank_at(name + 2) : -1;
}

/* Each parameter and each gap is a chunk, cut again where another rank's share begins. So a chunk
 * that starts between two multiples within one rank's share is a gap. Where that is no short gap
 * the alignment is not as known, and this returns false. */
static bool find_gaps(const struct tensor *bucket, bool *is_gap)
{
    const struct shard *shards = bucket->shards.items;
    for (size_t i = 1; i < bucket->tile_count; i++) {
        uint64_t past = shards[i].offset[0] % ALIGNMENT, end = past + shards[i].count[0];
        is_gap[i] = past && (is_gap[i - 1] || shards[i].rank == shards[i - 1].rank);
        bool is_cut = i + 1 < bucket->tile_count && shards[i + 1].rank != shards[i].rank;
        if (is_gap[i] && (shards[i].rank < 0 || end > ALIGNMENT || (end < ALIGNMENT && !is_cut)))
            return false;
    }
    return true;
}

static bool clear_gaps(struct run *run, struct tensor *bucket, struct storage *zeros,
                       uint64_t *cleared)
{
    if (!tensor_tile(bucket, &run->arena))
        return false;
    bool *is_gap = calloc(bucket->tile_count + 1, sizeof *is_gap);
    if (!is_gap)
        return false;
    bool is_known = !bucket->defect && bucket->replicas == 1 && find_gaps(bucket, is_gap);
    for (size_t i = 0; is_known && i < bucket->tile_count; i++) {
        struct shard *shard = &bucket->shards.items[i];
        if (!is_gap[i])
            continue;
        *shard = (struct shard){zeros, 0, shard->offset, shard->count, NULL, shard->rank, false};
        *cleared += shard->count[0];
    }
    free(is_gap);
    return true;
}

/* Each model-parallel rank has its own group of buckets. The RNG state's shape starts with the
 * sizes of the pipeline and of tensor parallelism. */
static const char *layout_of_buckets(struct run *run)
{
    int last_group = 0;
    const char *sizes = "";
    for (size_t i = 0; i < run->tensors.count; i++) {
        const struct tensor *tensor = &run->tensors.items[i];
        const char *rng = strstr(tensor->name, RNG_STATE);
        int group = tensor->kind == TENSOR_BUCKET ? megatron_group_of_bucket(tensor) : 0;
        last_group = group > last_group ? group : last_group;
        if (rng && (rng = strchr(rng + strlen(RNG_STATE), '_')))
            sizes = rng + 1;
    }
    return arena_format(&run->arena, "last group %d, %ld stages", last_group,
                        last_group ? strtol(sizes, NULL, 10) : 1);
}

bool megatron_settle_buckets(struct run *run, parity_error *error)
{
    static const double zero_bytes[2 * ALIGNMENT];
    struct storage *zeros = NULL;
    uint64_t cleared = 0;
    for (size_t i = 0; i < run->tensors.count; i++) {
        if (run->tensors.items[i].kind != TENSOR_BUCKET)
            continue;
        if (!zeros && (!(zeros = storage_from_memory(zero_bytes, sizeof zero_bytes, error)) ||
                       !run_adopt_storage(run, zeros, error)))
            return false;
        if (!clear_gaps(run, &run->tensors.items[i], zeros, &cleared))
            return fail_no_memory(error);
    }
    if (zeros && !(run->bucket_layout = layout_of_buckets(run)))
        return fail_no_memory(error);
    if (zeros && !megatron_find_states(run, zeros, error))
        return false;
    return !cleared || run_note(run, error,
                                "%s elements of uninitialised padding between the parameters in "
                                "its optimizer's buckets are read as zeros",
                                number_grouped(cleared).text);
}
