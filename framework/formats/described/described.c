/* Raw files and sequential Fortran output, as the policy describes them. Every byte must be
 * accounted for. A record has its length before and after it. One beyond 2 GiB comes in
 * subrecords, whose first marker is negative if another follows. */
#include "framework/base/number.h"
#include "framework/formats/folder/folder.h"
#include "framework/formats/pieces.h"
#include "framework/tensor/dtype.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_PIECES = 1 << 22 };

struct reading {
    const struct file_description *description;
    struct extent_cursor cursor;
    struct storage **arrays;
    uint64_t records, pieces;

    uint64_t length, left; /* of the subrecord at hand */
    bool continues;
    parity_error *error;
};

static bool read_marker(struct reading *reading, uint64_t *length, bool *is_negative)
{
    size_t size = reading->description->marker_bytes;
    unsigned char bytes[sizeof(uint64_t)];
    if (!extent_read(&reading->cursor, bytes, size, reading->error))
        return false;
    bool is_big = reading->description->big_endian;
    *is_negative = bytes[is_big ? 0 : size - 1] >> 7;
    uint64_t marker = *is_negative ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        marker = marker << 8 | bytes[is_big ? i : size - 1 - i];
    *length = *is_negative ? -marker : marker;
    return true;
}

/* Checks its last marker too, and leaves the cursor at its first byte. */
static bool start_subrecord(struct reading *reading)
{
    if (reading->cursor.at == reading->cursor.extent.size)
        return fail(reading->error, PARITY_BAD_FILE,
                    "the file ends before it; check that it is not truncated");
    if (!read_marker(reading, &reading->length, &reading->continues))
        return false;
    uint64_t start = reading->cursor.at, again;
    if (!extent_skip(&reading->cursor, reading->length, reading->error) ||
        !read_marker(reading, &again, &(bool){0}) || again != reading->length)
        return fail(reading->error, PARITY_BAD_FILE,
                    "its length, %s bytes, is not repeated at its end; check `endian` and "
                    "`marker`, and that the file is not truncated",
                    number_grouped(reading->length).text);
    reading->cursor.at = start;
    reading->left = reading->length;
    return true;
}

static bool take(struct reading *reading, struct storage *array, uint64_t size)
{
    if (++reading->pieces > MOST_PIECES)
        return fail(reading->error, PARITY_BAD_FILE,
                    "a file holds at most 4,194,304 arrays, over all steps; divide it");
    return pieces_append(array, (struct extent){array->source, reading->cursor.at, size},
                         reading->error) &&
           extent_skip(&reading->cursor, size, reading->error);
}

static uint64_t size_of(const struct described_array *array)
{
    return shape_elements(&array->shape) * dtype_info(array->dtype)->size;
}

static bool take_from_record(struct reading *reading, size_t index)
{
    const struct described_array *array = &reading->description->arrays[index];
    for (uint64_t wanted = size_of(array); wanted;) {
        if (!reading->left && !reading->continues)
            return fail(reading->error, PARITY_BAD_FILE,
                        "it ends %s bytes before the end of %s; check the dtypes and shapes",
                        number_grouped(wanted).text, array->name);
        if (!reading->left) {
            reading->cursor.at += reading->description->marker_bytes;
            if (!start_subrecord(reading))
                return false;
        }
        uint64_t size = wanted < reading->left ? wanted : reading->left;
        if (!take(reading, reading->arrays[index], size))
            return false;
        wanted -= size;
        reading->left -= size;
    }
    return true;
}

static bool end_record(struct reading *reading, const char *last)
{
    reading->cursor.at += reading->description->marker_bytes;
    return (!reading->left && !reading->continues) ||
           fail(reading->error, PARITY_BAD_FILE,
                "it has %s%s bytes after %s; check the dtypes and shapes",
                reading->continues ? "more than " : "", number_grouped(reading->left).text, last);
}

static bool read_arrays(struct reading *reading, size_t first, size_t end)
{
    const struct described_array *arrays = reading->description->arrays;
    for (size_t i = first; i < end; i++) {
        if (!reading->description->marker_bytes) {
            if (!take(reading, reading->arrays[i], size_of(&arrays[i])))
                return fail_within(reading->error, "%s: ", arrays[i].name);
            continue;
        }
        bool starts = i == first || arrays[i - 1].ends_record;
        reading->records += starts;
        if ((starts && !start_subrecord(reading)) || !take_from_record(reading, i) ||
            (arrays[i].ends_record && !end_record(reading, arrays[i].name)))
            return fail_within(reading->error, "record %" PRIu64 ": ", reading->records);
    }
    return true;
}

static bool read_file(struct reading *reading, uint64_t *steps)
{
    const struct file_description *description = reading->description;
    const struct extent_cursor *cursor = &reading->cursor;
    bool ok = read_arrays(reading, 0, description->first_repeated);
    for (;
         ok && description->first_repeated < description->count && cursor->at < cursor->extent.size;
         ++*steps)
        ok = read_arrays(reading, description->first_repeated, description->count);
    return ok &&
           (cursor->at == cursor->extent.size ||
            fail(reading->error, PARITY_BAD_FILE, "%s bytes are left at its end; describe them too",
                 number_grouped(cursor->extent.size - cursor->at).text));
}

/* An array that repeats gets a first dimension, `step`. */
static bool add_array(struct run *run, const struct reading *reading, size_t index, uint64_t steps)
{
    static const struct annotations BY_STEP = {.dimensions = {"step"}, .is_time = {true}};
    const struct file_description *description = reading->description;
    const struct described_array *array = &description->arrays[index];
    int repeats = index >= description->first_repeated;
    struct shape shape = {array->shape.ndim + repeats, {steps}};
    uint64_t stride[PARITY_MAX_DIMS] = {shape_elements(&array->shape)}, elements = 1;
    for (int d = 0; d < array->shape.ndim; d++) {
        stride[d + repeats] = elements;
        elements *= shape.dims[d + repeats] = array->shape.dims[d];
    }
    struct tensor *tensor = run_add_tensor(run, array->name, array->dtype, &shape, reading->error);
    if (!tensor)
        return false;
    tensor->annotations = repeats ? &BY_STEP : NULL;
    struct extent extent = pieces_extent(reading->arrays[index]);
    return run_add_shard(run, tensor,
                         &(struct shard){extent.storage, extent.position,
                                         .stride = description->column_major ? stride : NULL,
                                         .rank = -1, .big_endian = description->big_endian},
                         reading->error);
}

static const struct file_description *description_of(const struct source *source)
{
    return source->file ? file_description_for(source->options->descriptions, source->path) : NULL;
}

static bool recognises(const struct source *source)
{
    return description_of(source) != NULL;
}

static bool load(struct run *run, const struct source *source, parity_error *error)
{
    const struct file_description *description = description_of(source);
    struct reading reading = {description, .cursor.extent = extent_of(source->file),
                              .arrays = calloc(description->count, sizeof(struct storage *)),
                              .error = error};
    uint64_t steps = 0;
    bool ok = reading.arrays || fail_no_memory(error);
    for (size_t i = 0; ok && i < description->count; i++)
        ok = (reading.arrays[i] = pieces_create(run, source->file, error)) != NULL;
    ok = ok && read_file(&reading, &steps);
    for (size_t i = 0; ok && i < description->count; i++)
        ok = add_array(run, &reading, i, steps);
    free(reading.arrays);
    run->format = description->marker_bytes ? "Fortran records" : "raw binary";
    return ok || fail_within(error, "as %s describes it: ", description->source);
}

const struct format described_format = {"described", recognises, load, folder_load_named_files};
