/* Reads the index of one file of digests. */
#include "framework/base/hash.h"
#include "framework/base/number.h"
#include "framework/formats/digests/part.h"
#include "framework/hardware/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_BYTES = sizeof DIGESTS_MAGIC - 1, HEAD_BYTES = MAGIC_BYTES + 8, END_BYTES = 16 };

/* Room for RUN_MOST_TENSORS parts with long names. */
static const uint64_t MOST_INDEX_BYTES = UINT64_C(1) << 30;

static bool check_version(struct storage *file, parity_error *error)
{
    char head[HEAD_BYTES];
    uint64_t version;
    if (file->size < HEAD_BYTES + END_BYTES)
        return digests_refuse_damage("it is too short", error);
    if (!storage_read(file, 0, sizeof head, head, error))
        return false;
    if (memcmp(head, DIGESTS_MAGIC, MAGIC_BYTES) != 0)
        return fail(error, PARITY_BAD_FILE, "it holds no digests, unlike the other files");
    memcpy(&version, head + MAGIC_BYTES, sizeof version);
    return version == DIGESTS_VERSION ||
           fail(error, PARITY_BAD_FILE,
                "its digests have version %" PRIu64 ", and numparity %s reads %d; update numparity",
                version, parity_version(), DIGESTS_VERSION);
}

/* Sets where the parts end. Free `index` in any case. */
static bool read_index(struct digests_reading *reading, char **index, size_t *length,
                       parity_error *error)
{
    struct storage *file = reading->file;
    uint64_t end[2];
    if (!check_version(file, error) ||
        !storage_read(file, file->size - END_BYTES, sizeof end, end, error))
        return false;
    *length = end[0];
    if (!*length || *length > file->size - HEAD_BYTES - END_BYTES || *length > MOST_INDEX_BYTES)
        return digests_refuse_damage("it does not end with an index", error);
    reading->end = file->size - END_BYTES - *length;
    return ((*index = malloc(*length)) || fail_no_memory(error)) &&
           storage_read(file, reading->end, *length, *index, error) &&
           ((hash_bytes(0, *index, *length) == end[1] && (*index)[*length - 1] == '\n') ||
            digests_refuse_damage("its index has the wrong checksum", error));
}

static bool read_remarks(struct run *run, struct strings *lines, const json_t *list,
                         parity_error *error)
{
    enum { MOST_SEARCHED = 64 }; /* the files of one run repeat the same few */
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        const char *line = json_string_value(json_array_get(list, i));
        struct strings first = {lines->items, .count = least_of(lines->count, MOST_SEARCHED)};
        if (line && !strings_contain(&first, line))
            ok = run_remark(run, lines, NULL, error, "%s", line);
    }
    return ok;
}

static void keep_first(struct run *run, const char **kept, const char *text)
{
    *kept = *kept ? *kept : arena_string(&run->arena, text);
}

static bool read_about(struct digests_reading *reading, json_t *about,
                       struct digests_origin *origin, parity_error *error)
{
    struct run *run = reading->run;
    struct digests_author *author = &origin->author;
    json_int_t buckets, first_step = 0;
    int ordered, unnamed;
    const char *masks = NULL, *seed = NULL, *layout = NULL, *bucket_layout = NULL;
    if (json_unpack(about, "{s:I, s?s, s:i, s:i, s:b, s:b, s?I, s?s, s?s, s?s}", "buckets",
                    &buckets, "mask", &masks, "rank", &author->rank, "ranks", &author->ranks,
                    "ordered", &ordered, "unnamed", &unnamed, "first_step", &first_step, "seed",
                    &seed, "layout", &layout, "bucket_layout", &bucket_layout) != 0 ||
        !digest_check_buckets((uint64_t)buckets, NULL) || !digests_author_is_valid(*author) ||
        first_step < 0)
        return digests_refuse_damage("its index begins wrongly", error);
    origin->ordered = ordered;
    origin->first_step = (uint64_t)first_step;
    run->unnamed = unnamed;
    run->has_seed = run->has_seed || (seed && number_parse_count(seed, &run->seed));
    keep_first(run, &run->layout, layout);
    keep_first(run, &run->bucket_layout, bucket_layout);
    reading->rank = author->ranks ? author->rank : reading->rank;
    struct digest_form form = {(uint32_t)buckets, arena_string(&run->arena, masks)};
    return ((reading->form = arena_copy(&run->arena, &form, 1, sizeof form)) ||
            fail_no_memory(error)) &&
           hardware_merge_json(&run->hardware, json_object_get(about, "hardware"), error) &&
           read_remarks(run, &run->notes, json_object_get(about, "notes"), error) &&
           read_remarks(run, &run->warnings, json_object_get(about, "warnings"), error);
}

bool digests_load(struct run *run, struct storage *file, int rank, struct digests_origin *origin,
                  parity_error *error)
{
    struct digests_reading reading = {run, file, .rank = rank, .position = HEAD_BYTES};
    char *index = NULL;
    size_t length = 0;
    bool ok = read_index(&reading, &index, &length, error);
    for (size_t at = 0, size; ok && index && at < length; at += size + 1) {
        size = (size_t)((char *)memchr(index + at, '\n', length - at) - (index + at));
        json_t *line = json_loadb(index + at, size, JSON_REJECT_DUPLICATES, NULL);
        ok = at ? digests_read_part(&reading, line, error)
                : read_about(&reading, line, origin, error);
        json_decref(line);
    }
    free(index);
    run->unnamed &= run->tensors.count == 1;
    return ok &&
           (reading.position == reading.end ||
            digests_refuse_damage("it holds more than its index lists", error)) &&
           (!run->arena.failed || fail_no_memory(error));
}
