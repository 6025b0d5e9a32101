/* Puts rows that were recorded by sample index back in order. A lane is the parts of one pool
 * that have the same columns. It must hold each sample once, and becomes one shard. */
#include "framework/base/text.h"
#include "framework/formats/pieces.h"
#include "framework/formats/recording/parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct row {
    uint64_t sample, position;
    struct storage *file;
    int rank;
};

struct lane {
    uint64_t samples, row_bytes;
    ARRAY_OF(struct row) rows;
};

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return a->sample != b->sample ? order_of(a->sample, b->sample) : a->rank - b->rank;
}

static bool add_rows(struct lane *lane, const struct stored_part *stored, parity_error *error)
{
    enum { AT_ONCE = 1024 };
    uint64_t samples[AT_ONCE], count = stored->part.count[0];
    for (uint64_t i = 0; i < count; i++) {
        size_t now = count - i < AT_ONCE ? count - i : AT_ONCE;
        if (i % AT_ONCE == 0 &&
            !storage_read(stored->file, stored->samples_position + i * sizeof *samples,
                          now * sizeof *samples, samples, error))
            return false;
        if (samples[i % AT_ONCE] >= stored->part.shape.dims[0])
            return fail(error, PARITY_BAD_FILE,
                        "a sample index of \"%s\" is beyond its shape; record the run again",
                        stored->part.name);
        if (!ARRAY_APPEND(&lane->rows,
                          (struct row){samples[i % AT_ONCE], stored->position + i * lane->row_bytes,
                                       stored->file, stored->rank}))
            return fail_no_memory(error);
    }
    return true;
}

static void describe_repeats(const struct lane *lane, struct text *text)
{
    const struct row *rows = lane->rows.items;
    size_t repeated = 0;
    for (size_t i = 0, copies; i < lane->rows.count; i += copies) {
        for (copies = 1;
             i + copies < lane->rows.count && rows[i + copies].sample == rows[i].sample;)
            copies++;
        if (copies == 1 || repeated++)
            continue;
        text_format(text, "sample %" PRIu64 " was recorded ", rows[i].sample);
        if (copies == 2)
            text_append(text, "twice");
        else
            text_format(text, "%zu times", copies);
        text_format(text, ", by rank %d", rows[i].rank);
        if (rows[i + copies - 1].rank != rows[i].rank)
            text_format(text, " and rank %d", rows[i + copies - 1].rank);
    }
    if (repeated > 1)
        text_format(text, " (%zu samples are repeated)", repeated);
    if (repeated > 1 && repeated == lane->samples)
        text_append(text,
                    "; if these are replicas, name the axes that share out the samples in .split");
}

static void describe_gaps(const struct lane *lane, struct text *text)
{
    uint64_t samples = lane->samples, first = 0, distinct = 0;
    for (size_t i = 0; i < lane->rows.count; i++) {
        uint64_t sample = lane->rows.items[i].sample;
        distinct += !i || sample != lane->rows.items[i - 1].sample;
        first += sample == first;
    }
    if (distinct == samples)
        return;
    text_format(text, "%ssample %" PRIu64 " was never recorded", text->length ? "; " : "", first);
    if (samples - distinct > 1)
        text_format(text, " (%" PRIu64 " samples are missing)", samples - distinct);
}

static bool add_sorted(struct run *run, struct tensor *tensor, const struct lane *lane,
                       struct shard shard, parity_error *error)
{
    struct text defect = {0};
    describe_repeats(lane, &defect);
    describe_gaps(lane, &defect);
    if (defect.length || defect.failed)
        return (tensor->defect = text_move_to_arena(&defect, &run->arena)) || fail_no_memory(error);
    bool ok = (shard.storage = pieces_create(run, NULL, error)) != NULL;
    for (size_t i = 0; ok && i < lane->rows.count; i++) {
        const struct row *row = &lane->rows.items[i];
        ok = pieces_append(shard.storage,
                           (struct extent){row->file, row->position, lane->row_bytes}, error);
    }
    return ok && run_add_shard(run, tensor, &shard, error);
}

static bool add_lane(struct run *run, struct tensor *tensor, const struct stored_part *parts,
                     size_t count, parity_error *error)
{
    struct part box = parts->part;
    box.offset[0] = 0;
    box.count[0] = tensor->shape.dims[0];
    uint64_t bytes = part_elements(&box) * parity_dtype_size(box.dtype);
    if (!bytes)
        return true;
    struct lane lane = {box.count[0], .row_bytes = bytes / box.count[0]};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_rows(&lane, &parts[i], error);
    ARRAY_SORT(&lane.rows, compare_rows);
    struct shard shard = {.offset = box.offset, .count = box.count, .rank = parts->rank};
    ok = ok && add_sorted(run, tensor, &lane, shard, error);
    free(lane.rows.items);
    return ok;
}

static int compare_lanes(const struct part *a, const struct part *b)
{
    if (a->by_samples != b->by_samples)
        return a->by_samples - b->by_samples;
    if (a->pool != b->pool)
        return a->pool < b->pool ? -1 : 1;
    size_t columns = sizeof a->offset - sizeof *a->offset;
    int by_offset = memcmp(a->offset + 1, b->offset + 1, columns);
    return by_offset ? by_offset : memcmp(a->count + 1, b->count + 1, columns);
}

static int compare_parts(const void *left, const void *right)
{
    const struct stored_part *a = left, *b = right;
    int by_lane = compare_lanes(&a->part, &b->part);
    return by_lane ? by_lane : a->rank - b->rank;
}

bool recording_place_samples(struct run *run, struct tensor *tensor, struct stored_part *parts,
                             size_t count, parity_error *error)
{
    qsort(parts, count, sizeof *parts, compare_parts);
    for (size_t first = 0, end; first < count && !tensor->defect; first = end) {
        for (end = first + 1; end < count && !compare_lanes(&parts[first].part, &parts[end].part);)
            end++;
        if (parts[first].part.by_samples &&
            !add_lane(run, tensor, &parts[first], end - first, error))
            return false;
    }
    return true;
}
