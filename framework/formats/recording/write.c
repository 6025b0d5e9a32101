/* Elements go to the file at once, behind room for a header that is known only at the end. */
#include "framework/base/files.h"
#include "framework/base/json_values.h"
#include "framework/base/number.h"
#include "framework/base/text.h"
#include "framework/formats/recording/steps.h"
#include "framework/formats/safetensors/header.h"
#include "framework/formats/summation.h"
#include "framework/hardware/json.h"
#include "framework/tensor/dtype.h"
#include "framework/tensor/gather.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HEADER_ROOM = 32 << 10, LENGTH_BYTES = 8, PIECE_BYTES = 4 << 20 };

_Static_assert(sizeof(size_t) == 8, "sample indices are stored as they lie in memory");

struct recorder {
    char folder[PATH_MAX];
    char path[PATH_MAX]; /* of the file while it is written */
    int rank, file;
    uint64_t header_room, data_bytes;
    size_t earlier_parts; /* in the steps that have ended */
    json_t *header;       /* of the safetensors file */
    json_t *about;        /* our own metadata */
    json_t *parts;
    json_t *boxes; /* a set: the name and box of each part */
};

static bool cannot_write(const struct recorder *recorder, parity_error *error)
{
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    error_set_errno(error, PARITY_SYSTEM_ERROR, "cannot write %s", recorder->path);
    if (full && error)
        error_set(error, PARITY_SYSTEM_ERROR, "%s; make room there, or record on another disk",
                  error->message);
    return false;
}

static void free_lists(struct recorder *recorder)
{
    json_decref(recorder->header);
    json_decref(recorder->parts);
    json_decref(recorder->boxes);
}

/* What a killed run has left under this name is of no use. */
static bool start_file(struct recorder *recorder, parity_error *error)
{
    recorder->earlier_parts += json_array_size(recorder->parts);
    recorder->data_bytes = 0;
    free_lists(recorder);
    recorder->header = json_pack("{s:{}}", "__metadata__");
    recorder->parts = json_array();
    recorder->boxes = json_object();
    if (!recorder->header || !recorder->about || !recorder->parts || !recorder->boxes)
        return fail_no_memory(error);
    (void)unlink(recorder->path);
    recorder->file = open(recorder->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return recorder->file >= 0 || cannot_write(recorder, error);
}

struct recorder *recorder_create(const struct recording *recording, int rank, parity_error *error)
{
    struct recorder *recorder = or_no_memory(calloc(1, sizeof *recorder), error);
    if (!recorder)
        return NULL;
    recorder->file = -1;
    recorder->rank = rank;
    recorder->header_room = HEADER_ROOM;
    recorder->about =
        json_pack("{s:i, s:i, s:s, s:o}", "version", RECORDING_VERSION, "rank", rank, "layout",
                  recording->layout, "seed", json_sprintf("%" PRIu64, recording->seed));
    if (recording_path(recorder->folder, error, "%s", recording->folder) &&
        recording_path(recorder->path, error, "%s/open-rank-%d.safetensors", recording->folder,
                       rank) &&
        start_file(recorder, error))
        return recorder;
    recorder_free(recorder);
    return NULL;
}

static bool write_at(struct recorder *recorder, uint64_t position, const char *bytes, uint64_t size,
                     parity_error *error)
{
    for (uint64_t done = 0; done < size;) {
        ssize_t wrote = pwrite(recorder->file, bytes + done, size - done, (off_t)(position + done));
        if (wrote < 0 && errno == EFAULT)
            return fail(error, PARITY_BAD_ARGUMENT,
                        "the buffer does not hold %" PRIu64 " bytes; check its .shape and .split",
                        size);
        if (wrote < 0 && errno != EINTR)
            return cannot_write(recorder, error);
        done += wrote < 0 ? 0 : (uint64_t)wrote;
    }
    return true;
}

/* A strided box is gathered at once, since each piece of it could reach across all its memory. */
static bool write_data(struct recorder *recorder, const char *data, uint64_t size,
                       const struct tensor *box, parity_error *error)
{
    uint64_t position = recorder->header_room + recorder->data_bytes;
    recorder->data_bytes += size;
    if (!size || data)
        return write_at(recorder, position, data, size, error);
    size_t most = box->shards.items->stride ? size : least_of(size, PIECE_BYTES);
    size_t element = parity_dtype_size(box->dtype);
    char *piece = malloc(most);
    bool ok = piece || fail_no_memory(error);
    for (uint64_t done = 0; ok && done < size; done += most) {
        size_t now = least_of(size - done, most);
        ok = tensor_gather(box, 0, done / element, now / element, piece, error) &&
             write_at(recorder, position + done, piece, now, error);
    }
    free(piece);
    return ok;
}

/* A buffer as the safetensors header describes it. */
struct entry {
    const char *name, *suffix;
    parity_dtype dtype;
    uint64_t dims[PARITY_MAX_DIMS + 1];
    int ndim;
    const void *data;
    const struct tensor *box;
};

/* Stores the entry under a key that is new, and notes the key as `field` of the part. */
static bool add_entry(struct recorder *recorder, const struct entry *entry, json_t *part,
                      const char *field, parity_error *error)
{
    char key[RECORDING_MOST_NAME_BYTES + 48];
    int length = snprintf(key, sizeof key, "%s%s", entry->name, entry->suffix);
    for (size_t n = json_array_size(recorder->parts); json_object_get(recorder->header, key); n++)
        (void)snprintf(key + length, sizeof key - (size_t)length, "#%zu", n);
    uint64_t size = parity_dtype_size(entry->dtype);
    for (int i = 0; i < entry->ndim; i++)
        size *= entry->dims[i];
    json_t *described = safetensors_describe(entry->dtype, entry->dims, entry->ndim,
                                             recorder->data_bytes, recorder->data_bytes + size);
    if (json_object_set_new(recorder->header, key, described) != 0 ||
        json_object_set_new(part, field, json_string(key)) != 0)
        return fail_no_memory(error);
    return write_data(recorder, entry->data, size, entry->box, error);
}

/* Most readers of safetensors know no complex dtype, so those become pairs. */
static bool add_elements(struct recorder *recorder, const struct part *part, const void *data,
                         const struct tensor *box, json_t *described, parity_error *error)
{
    const struct dtype_info *info = dtype_info(part->dtype);
    struct entry entry = {part->name,   "",        part->dtype, .ndim = part->shape.ndim,
                          .data = data, .box = box};
    memcpy(entry.dims, part->count, sizeof part->count);
    if (info->kind == DTYPE_COMPLEX && entry.ndim < PARITY_MAX_DIMS) {
        entry.dtype = info->component;
        entry.dims[entry.ndim++] = 2;
    }
    if (part->buckets) {
        entry = (struct entry){part->name, "#digest", PARITY_U8, {part_bytes(part)}, 1, data, box};
        if (json_object_set_new(described, "buckets", json_integer(part->buckets)) != 0)
            return fail_no_memory(error);
    }
    return add_entry(recorder, &entry, described, "key", error);
}

static bool add_samples(struct recorder *recorder, const struct part *part, json_t *described,
                        parity_error *error)
{
    struct entry entry = {part->name, "#samples",    PARITY_I64, {part->count[0]},
                          1,          part->samples, NULL};
    if (json_object_set_new(described, "pool", json_integer(part->pool)) != 0)
        return fail_no_memory(error);
    return add_entry(recorder, &entry, described, "samples", error);
}

static bool check_name(const char *name, parity_error *error)
{
    json_t *string = json_string(name);
    bool valid = string && *name && strlen(name) <= RECORDING_MOST_NAME_BYTES;
    json_decref(string);
    return valid || fail(error, PARITY_BAD_ARGUMENT, "give it a name of 1 to %d bytes of UTF-8",
                         RECORDING_MOST_NAME_BYTES);
}

/* Empty parts of a tensor that is not empty may repeat, as empty micro-batches do. */
static bool check_new(struct recorder *recorder, const struct part *part, parity_error *error)
{
    if (part->by_samples || (!part_elements(part) && shape_elements(&part->shape)))
        return true;
    struct text box = {0};
    for (int i = 0; i < part->shape.ndim; i++)
        text_format(&box, "%" PRIu64 "+%" PRIu64 ",", part->offset[i], part->count[i]);
    text_format(&box, " %s", part->name);
    bool seen = !box.failed && json_object_get(recorder->boxes, box.bytes);
    bool stored = !box.failed && json_object_set_new(recorder->boxes, box.bytes, json_true()) == 0;
    text_free(&box);
    if (seen)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "this rank has recorded it already; give each tensor a name of its own");
    return stored || fail_no_memory(error);
}

bool recorder_add(struct recorder *recorder, const struct part *part, const void *data,
                  const struct tensor *box, parity_error *error)
{
    if (!check_name(part->name, error) || !check_new(recorder, part, error))
        return false;
    int ndim = part->shape.ndim;
    json_t *described = json_pack(
        "{s:s, s:s, s:o, s:o, s:o, s:I, s:i, s:o*, s:o*}", "name", part->name, "dtype",
        parity_dtype_name(part->dtype), "shape", json_of_counts(part->shape.dims, ndim), "offset",
        json_of_counts(part->offset, ndim), "count", json_of_counts(part->count, ndim), "clock",
        (json_int_t)part->clock, "next_replica", part->next_replica, "averaged",
        part->is_averaged ? json_true() : NULL, "one_based", part->one_based ? json_true() : NULL);
    if (json_array_append_new(recorder->parts, described) != 0 ||
        !summation_write(&part->summation, described))
        return fail_no_memory(error);
    return add_elements(recorder, part, data, box, described, error) &&
           (!part->by_samples || add_samples(recorder, part, described, error));
}

size_t recorder_part_count(const struct recorder *recorder)
{
    return recorder->earlier_parts + json_array_size(recorder->parts);
}

/* For a header that outgrew its room. The last piece moves first, so that none is overwritten. */
static bool move_data(struct recorder *recorder, uint64_t to, parity_error *error)
{
    char *piece = malloc(PIECE_BYTES);
    bool ok = piece || fail_no_memory(error);
    for (uint64_t left = recorder->data_bytes; ok && left;) {
        size_t now = left < PIECE_BYTES ? left : PIECE_BYTES;
        left -= now;
        errno = EIO;
        ok =
            pread(recorder->file, piece, now, (off_t)(recorder->header_room + left)) == (ssize_t)now
                ? write_at(recorder, to + left, piece, now, error)
                : cannot_write(recorder, error);
    }
    free(piece);
    return ok;
}

static bool write_header(struct recorder *recorder, const char *json, parity_error *error)
{
    size_t length = strlen(json);
    size_t room = (LENGTH_BYTES + length + HEADER_ROOM - 1) / HEADER_ROOM * HEADER_ROOM;
    room = room > recorder->header_room ? room : recorder->header_room;
    if (room - LENGTH_BYTES > SAFETENSORS_MOST_HEADER_BYTES)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "%s parts are too many for one rank's file; record fewer and larger ones",
                    number_grouped(json_array_size(recorder->parts)).text);
    char *bytes = malloc(room);
    if (!bytes)
        return fail_no_memory(error);
    memcpy(bytes, &(uint64_t){room - LENGTH_BYTES}, LENGTH_BYTES);
    memset(mempcpy(bytes + LENGTH_BYTES, json, length), ' ', room - LENGTH_BYTES - length);
    bool ok = (room == recorder->header_room || move_data(recorder, room, error)) &&
              write_at(recorder, 0, bytes, room, error);
    recorder->header_room = room; /* the next step is likely to need as much */
    free(bytes);
    return ok;
}

static bool fill_metadata(struct recorder *recorder, const struct hardware *hardware)
{
    return json_object_set_new(recorder->about, "hardware", hardware_to_json(hardware)) == 0 &&
           json_object_set(recorder->about, "parts", recorder->parts) == 0 &&
           json_object_set_new(json_object_get(recorder->header, "__metadata__"),
                               RECORDING_METADATA_KEY,
                               json_as_string(json_incref(recorder->about))) == 0;
}

static bool finish_file(struct recorder *recorder, const char *folder,
                        const struct hardware *hardware, parity_error *error)
{
    char path[PATH_MAX];
    char *json =
        fill_metadata(recorder, hardware) ? json_dumps(recorder->header, JSON_COMPACT) : NULL;
    bool ok = json ? write_header(recorder, json, error) : fail_no_memory(error);
    free(json);
    /* A network file system reports a full disk only now. */
    if (close(recorder->file) != 0 && ok)
        ok = cannot_write(recorder, error);
    recorder->file = -1;
    return ok && recording_rank_path(folder, recorder->rank, path, error) &&
           (rename(recorder->path, path) == 0 || cannot_write(recorder, error));
}

bool recorder_end_step(struct recorder *recorder, uint64_t step, const struct hardware *hardware,
                       parity_error *error)
{
    char folder[PATH_MAX];
    return recording_step_folder(recorder->folder, step, folder, error) &&
           folder_create(folder, error) && finish_file(recorder, folder, hardware, error) &&
           start_file(recorder, error);
}

bool recorder_finish(struct recorder *recorder, const struct hardware *hardware,
                     parity_error *error)
{
    return finish_file(recorder, recorder->folder, hardware, error);
}

void recorder_free(struct recorder *recorder)
{
    if (!recorder)
        return;
    if (recorder->file >= 0)
        close(recorder->file);
    free_lists(recorder);
    json_decref(recorder->about);
    free(recorder);
}
