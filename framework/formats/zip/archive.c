#include "framework/formats/zip/archive.h"

#include "framework/base/number.h"
#include "framework/formats/pickle/spill.h"
#include "framework/formats/zip/input.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A read within a member's first PEEK_BYTES, such as of its header, needs no temporary file. */
enum { PEEK_BYTES = 16 << 10, BLOCK_BYTES = 256 << 10 };

/* Deflate cannot shrink anything more than 1032 times. Members that share their bytes can. */
enum { MOST_INFLATION = 2048 };

struct packed_member {
    struct storage storage;
    struct archive *archive;
    size_t index;
    uint64_t position; /* in the temporary file */
    bool spilled;
};

struct archive {
    struct storage closer; /* so that its run closes it */
    struct zip_input input;
    struct run *run;
    bool adopted;           /* by the run, which then closes it */
    uint64_t inflated_size; /* of the compressed members that were asked for */
    pthread_mutex_t lock;   /* over libzip, `spill` and `spilled` */
    int spill;
};

/* With `is_last`, also reads the end, where libzip checks the CRC. */
static bool inflate_next(struct archive *archive, zip_file_t *file, void *into, size_t size,
                         bool is_last, parity_error *error)
{
    char beyond;
    if (zip_fread(file, into, size) == (zip_int64_t)size &&
        (!is_last || zip_fread(file, &beyond, 1) == 0))
        return true;
    if (zip_error_code_zip(zip_file_get_error(file)) != ZIP_ER_OK)
        return zip_input_fail(&archive->input, zip_file_get_error(file), error);
    return fail(error, PARITY_BAD_FILE, "its size is not as stated: the file is damaged");
}

static bool spill_member(struct archive *archive, zip_file_t *file, struct packed_member *member,
                         parity_error *error)
{
    char *block = malloc(BLOCK_BYTES);
    bool ok = (block || fail_no_memory(error)) &&
              (archive->spill >= 0 || (archive->spill = spill_open(error)) >= 0);
    for (uint64_t done = 0; ok && done < member->storage.size; done += BLOCK_BYTES) {
        bool is_last = member->storage.size - done <= BLOCK_BYTES;
        size_t size = is_last ? (size_t)(member->storage.size - done) : BLOCK_BYTES;
        ok = inflate_next(archive, file, block, size, is_last, error) &&
             spill_write(archive->spill, block, size, member->position + done, error);
    }
    free(block);
    return member->spilled = ok;
}

/* Fills `peek` with the member's start, or spills the member if `peek` is NULL. */
static bool inflate_member(struct archive *archive, struct packed_member *member, void *peek,
                           parity_error *error)
{
    zip_t *zip = archive->input.zip;
    zip_file_t *file = zip_fopen_index(zip, member->index, 0);
    if (!file)
        return zip_input_fail(&archive->input, zip_get_error(zip), error);
    bool is_small = member->storage.size <= PEEK_BYTES;
    bool ok = peek ? inflate_next(archive, file, peek, is_small ? member->storage.size : PEEK_BYTES,
                                  is_small, error)
                   : spill_member(archive, file, member, error);
    zip_fclose(file);
    return ok || fail_within(error, "%s in %s: ", archive_name(archive, member->index),
                             archive->run->source);
}

static bool read_inflated(struct storage *storage, uint64_t offset, size_t size, void *into,
                          parity_error *error)
{
    struct packed_member *member = (struct packed_member *)storage;
    struct archive *archive = member->archive;
    unsigned char peek[PEEK_BYTES];
    bool peeks = offset + size <= PEEK_BYTES;
    pthread_mutex_lock(&archive->lock);
    peeks &= !member->spilled;
    bool ok = member->spilled || inflate_member(archive, member, peeks ? peek : NULL, error);
    pthread_mutex_unlock(&archive->lock);
    if (ok && peeks)
        memcpy(into, peek + offset, size);
    else if (ok &&
             pread(archive->spill, into, size, (off_t)(member->position + offset)) != (ssize_t)size)
        ok = spill_fail(error);
    return ok;
}

static void free_archive(struct storage *storage)
{
    struct archive *archive = (struct archive *)storage;
    zip_input_close(&archive->input);
    if (archive->spill >= 0)
        close(archive->spill);
    pthread_mutex_destroy(&archive->lock);
    free(archive);
}

struct archive *archive_open(struct run *run, struct extent extent, parity_error *error)
{
    static const struct storage_ops ops = {.close = free_archive};
    struct archive *archive = or_no_memory(malloc(sizeof *archive), error);
    if (!archive)
        return NULL;
    *archive = (struct archive){
        .closer.ops = &ops, .run = run, .lock = PTHREAD_MUTEX_INITIALIZER, .spill = -1};
    if (zip_input_open(&archive->input, extent, error))
        return archive;
    free_archive(&archive->closer);
    return NULL;
}

size_t archive_count(const struct archive *archive)
{
    return (size_t)zip_get_num_entries(archive->input.zip, 0);
}

const char *archive_name(const struct archive *archive, size_t index)
{
    const char *name = zip_get_name(archive->input.zip, index, 0);
    return name ? name : "";
}

bool archive_find(const struct archive *archive, const char *name, size_t *index)
{
    zip_int64_t found = zip_name_locate(archive->input.zip, name, 0);
    *index = (size_t)found;
    return found >= 0;
}

/* libzip has no call for where a member starts, so watch it read the first byte. */
static bool locate_stored(struct archive *archive, size_t index, struct extent *member)
{
    struct zip_input *input = &archive->input;
    zip_file_t *file = zip_fopen_index(input->zip, index, ZIP_FL_COMPRESSED);
    if (!file)
        return false;
    char first;
    input->last_read = 0;
    bool seen = zip_fread(file, &first, 1) == 1 && input->last_read == 1;
    uint64_t start = input->cursor.at - 1;
    zip_fclose(file);
    member->position += start;
    return seen && member->size <= input->cursor.extent.size - start;
}

static bool add_packed(struct archive *archive, size_t index, struct extent *member,
                       parity_error *error)
{
    static const struct storage_ops ops = {.read = read_inflated};
    uint64_t most = MOST_INFLATION * archive->input.cursor.extent.size;
    if (member->size > most - archive->inflated_size)
        return fail(error, PARITY_BAD_FILE,
                    "its ZIP archive would inflate to more than %s, which is the limit of %d times "
                    "its size; save it without compression",
                    number_bytes(most).text, MOST_INFLATION);
    if (!archive->adopted &&
        !(archive->adopted = ARRAY_APPEND(&archive->run->storages, &archive->closer)))
        return fail_no_memory(error);
    struct packed_member packed = {{&ops, member->size, .source = member->storage},
                                   archive,
                                   index,
                                   archive->inflated_size,
                                   false};
    archive->inflated_size += member->size;
    member->position = 0;
    return (member->storage = run_keep_storage(archive->run, &packed, sizeof packed, error)) !=
           NULL;
}

bool archive_member(struct archive *archive, size_t index, struct extent *member,
                    parity_error *error)
{
    zip_stat_t status;
    if (zip_stat_index(archive->input.zip, index, 0, &status) != 0)
        return zip_input_fail(&archive->input, zip_get_error(archive->input.zip), error);
    *member = archive->input.cursor.extent;
    member->size = status.size;
    bool is_plain = status.comp_method == ZIP_CM_STORE && status.encryption_method == ZIP_EM_NONE &&
                    status.comp_size == status.size;
    return !status.size || (is_plain && locate_stored(archive, index, member)) ||
           add_packed(archive, index, member, error);
}

void archive_close(struct archive *archive)
{
    if (archive && !archive->adopted)
        free_archive(&archive->closer);
}
