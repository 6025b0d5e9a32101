/* Reads one rank's file of a recording. */
#include "framework/base/json_values.h"
#include "framework/base/number.h"
#include "framework/formats/recording/parts.h"
#include "framework/formats/safetensors/header.h"
#include "framework/formats/summation.h"
#include "framework/hardware/json.h"
#include "framework/tensor/dtype.h"

#include <string.h>

struct rank_file {
    const struct recording *recording;
    int rank;
    struct storage *file;
    struct safetensors_header header; /* with its entries by name */
    json_t *about;
};

static bool read_box(const json_t *described, struct part *part)
{
    int ndim, offsets, counts;
    if (!json_counts(json_object_get(described, "shape"), part->shape.dims, PARITY_MAX_DIMS,
                     &ndim) ||
        !json_counts(json_object_get(described, "offset"), part->offset, ndim, &offsets) ||
        !json_counts(json_object_get(described, "count"), part->count, ndim, &counts))
        return false;
    part->shape.ndim = ndim;
    if (offsets != ndim || counts != ndim || !shape_is_valid(&part->shape))
        return false;
    /* Repeated samples can make more rows than the tensor has. */
    for (int i = part->by_samples; i < ndim; i++)
        if (part->offset[i] + part->count[i] > part->shape.dims[i])
            return false;
    struct shape box = {.ndim = ndim};
    memcpy(box.dims, part->count, sizeof box.dims);
    return shape_is_valid(&box) && (ndim > 0 || !part->by_samples);
}

static bool find_entry(const struct rank_file *rank, const char *key, uint64_t size,
                       uint64_t *position)
{
    const struct safetensors_entry *entry = safetensors_find(&rank->header, key);
    *position = entry ? entry->position : 0;
    return entry && entry->size == size;
}

static bool read_buckets(const json_t *described, struct part *part)
{
    const json_t *buckets = json_object_get(described, "buckets");
    part->buckets = (uint32_t)json_integer_value(buckets);
    return !buckets || (digest_check_buckets((uint64_t)json_integer_value(buckets), NULL) &&
                        !part->by_samples && !part->is_averaged);
}

static bool read_part(const struct rank_file *rank, json_t *described, struct stored_part *stored)
{
    struct part *part = &stored->part;
    const char *dtype, *key, *samples = NULL;
    json_int_t clock;
    if (json_unpack(described, "{s:s, s:s, s:s, s:I, s:i, s?s, s?i}", "name", &part->name, "dtype",
                    &dtype, "key", &key, "clock", &clock, "next_replica", &part->next_replica,
                    "samples", &samples, "pool", &part->pool) != 0)
        return false;
    part->clock = (uint64_t)clock;
    part->by_samples = samples != NULL;
    part->is_averaged = json_is_true(json_object_get(described, "averaged"));
    part->one_based = json_is_true(json_object_get(described, "one_based"));
    return part->next_replica >= 0 && part->next_replica < rank->recording->ranks &&
           dtype_parse(dtype, &part->dtype, NULL) && read_box(described, part) &&
           read_buckets(described, part) && summation_read(described, &part->summation) &&
           find_entry(rank, key, part_bytes(part), &stored->position) &&
           (!samples || find_entry(rank, samples, part->count[0] * sizeof(uint64_t),
                                   &stored->samples_position));
}

static bool read_parts(const struct rank_file *rank, struct stored_parts *parts,
                       parity_error *error)
{
    const json_t *list = json_object_get(rank->about, "parts");
    if (!json_is_array(list))
        return fail(error, PARITY_BAD_FILE, "it lists no parts; record the run again");
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct stored_part stored = {.rank = rank->rank, .file = rank->file};
        if (!read_part(rank, json_array_get(list, i), &stored))
            return fail(error, PARITY_BAD_FILE, "part %zu is damaged; record the run again", i);
        stored.part.name = arena_string(&parts->arena, stored.part.name);
        if (!stored.part.name || !ARRAY_APPEND(parts, stored))
            return fail_no_memory(error);
    }
    return true;
}

static bool read_about(struct rank_file *rank, parity_error *error)
{
    const char *text = safetensors_metadata(&rank->header, RECORDING_METADATA_KEY);
    rank->about = json_loads(text ? text : "", JSON_REJECT_DUPLICATES, NULL);
    int version, stated_rank;
    const char *layout, *seed_text;
    uint64_t seed;
    if (json_unpack(rank->about, "{s:i, s:i, s:s, s:s}", "version", &version, "rank", &stated_rank,
                    "layout", &layout, "seed", &seed_text) != 0 ||
        version != RECORDING_VERSION || stated_rank != rank->rank ||
        strcmp(layout, rank->recording->layout) != 0 || !number_parse_count(seed_text, &seed) ||
        seed != rank->recording->seed)
        return fail(error, PARITY_BAD_FILE, "it does not belong to this run; record the run again");
    return true;
}

bool recording_read_rank(const struct recording *recording, int rank, struct run *run,
                         struct stored_parts *parts, parity_error *error)
{
    char path[PATH_MAX];
    struct rank_file own = {.recording = recording, .rank = rank};
    bool ok = recording_rank_path(recording->folder, rank, path, error) &&
              (own.file = storage_from_file(path, error)) &&
              run_adopt_storage(run, own.file, error) &&
              (ARRAY_APPEND(&run->files, own.file) || fail_no_memory(error)) &&
              safetensors_header_read(own.file, 0, &own.header, error) && read_about(&own, error);
    safetensors_sort_by_name(&own.header);
    ok = ok && read_parts(&own, parts, error) &&
         hardware_merge_json(&run->hardware, json_object_get(own.about, "hardware"), error);
    safetensors_header_free(&own.header);
    json_decref(own.about);
    return ok || fail_within(error, "the file of rank %d: ", rank);
}
