#include "framework/formats/zip/input.h"

#include <errno.h>
#include <string.h>

static zip_int64_t serve_read(struct zip_input *input, void *into, uint64_t size)
{
    uint64_t left = input->cursor.extent.size - input->cursor.at;
    input->last_read = size < left ? size : left;
    if (extent_read(&input->cursor, into, input->last_read, &input->failure))
        return (zip_int64_t)input->last_read;
    zip_error_set(&input->problem, ZIP_ER_READ, EIO);
    return -1;
}

static zip_int64_t serve_seek(struct zip_input *input, void *request, uint64_t size)
{
    zip_int64_t at = zip_source_seek_compute_offset(input->cursor.at, input->cursor.extent.size,
                                                    request, size, &input->problem);
    if (at < 0)
        return -1;
    input->cursor.at = (uint64_t)at;
    return 0;
}

static zip_int64_t serve(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command)
{
    struct zip_input *input = context;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_OPEN:
        input->cursor.at = 0;
        return 0;
    case ZIP_SOURCE_READ:
        return serve_read(input, data, size);
    case ZIP_SOURCE_SEEK:
        return serve_seek(input, data, size);
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)input->cursor.at;
    case ZIP_SOURCE_STAT:
        zip_stat_init(data);
        ((zip_stat_t *)data)->valid = ZIP_STAT_SIZE;
        ((zip_stat_t *)data)->size = input->cursor.extent.size;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&input->problem, data, size);
    default:
        return 0;
    }
}

bool zip_input_fail(const struct zip_input *input, zip_error_t *problem, parity_error *error)
{
    if (input->failure.status != PARITY_OK)
        return fail(error, input->failure.status, "%s", input->failure.message);
    if (zip_error_code_zip(problem) == ZIP_ER_NOZIP)
        return fail(error, PARITY_BAD_FILE,
                    "it is truncated: the ZIP archive lacks its end; copy or download it again");
    /* Newer versions of libzip call an archive inconsistent if its end record is cut short. */
    return fail(error, PARITY_BAD_FILE,
                "its ZIP archive cannot be read (%s)%s; copy or download it again",
                zip_error_strerror(problem),
                zip_error_code_zip(problem) == ZIP_ER_INCONS ? ", and may be truncated" : "");
}

/* Of archives that lie end to end, libzip would read one and say nothing. The last one's end record
 * then places its directory too early. In ZIP64, a locator before that record does. */
static bool check_single(struct extent extent, parity_error *error)
{
    enum { END = 22, LOCATOR = 20, END64 = 56, SIZE_AT = 12, OFFSET_AT = 16, LOCATED_AT = 8 };
    unsigned char tail[LOCATOR + END];
    const unsigned char *end = tail + LOCATOR;
    if (extent.size < sizeof tail + END64)
        return true;
    if (!storage_read(extent.storage, extent.position + extent.size - sizeof tail, sizeof tail,
                      tail, error))
        return false;
    uint32_t size, offset;
    memcpy(&size, end + SIZE_AT, sizeof size);
    memcpy(&offset, end + OFFSET_AT, sizeof offset);
    uint64_t stated = (uint64_t)offset + size, actual = extent.size - END;
    if (memcmp(tail, "PK\6\7", 4) == 0) {
        memcpy(&stated, tail + LOCATED_AT, sizeof stated);
        actual -= LOCATOR + END64;
    }
    return memcmp(end, "PK\5\6", 4) != 0 || stated >= actual ||
           fail(error, PARITY_BAD_FILE,
                "it holds several ZIP archives, end to end; save once to each file");
}

bool zip_input_open(struct zip_input *input, struct extent extent, parity_error *error)
{
    if (!check_single(extent, error))
        return false;
    input->cursor.extent = extent;
    zip_error_t problem;
    zip_error_init(&problem);
    zip_source_t *source = zip_source_function_create(serve, input, &problem);
    input->zip = source ? zip_open_from_source(source, ZIP_RDONLY, &problem) : NULL;
    if (!input->zip) {
        zip_input_fail(input, &problem, error);
        zip_source_free(source);
    }
    zip_error_fini(&problem);
    return input->zip != NULL;
}

void zip_input_close(struct zip_input *input)
{
    zip_discard(input->zip);
}
