/* NumPy's files: one .npy array, a folder of them, and .npz, which is a ZIP archive of them. */
#include "framework/base/number.h"
#include "framework/formats/dense.h"
#include "framework/formats/folder/folder.h"
#include "framework/formats/numpy/header.h"
#include "framework/formats/torch/walk.h"
#include "framework/formats/zip/archive.h"
#include "framework/tensor/dtype.h"

#include <stdlib.h>
#include <string.h>

struct loading {
    struct run *run;
    const struct open_options *options;
    struct remarks remarks;
};

static parity_dtype find_dtype(const char *code, parity_dtype stated)
{
    uint64_t size;
    if (stated && code[0] == 'V' && number_parse_count(code + 1, &size) &&
        size == dtype_info(stated)->size)
        return stated;
    return npy_dtype(code);
}

static bool add_unreadable(struct loading *loading, const char *name, const char *code,
                           parity_error *error)
{
    if (strcmp(code, "V1") == 0)
        return fail(error, PARITY_BAD_FILE,
                    "its dtype is ambiguous: NumPy saves several 8-bit types as V1; say which with "
                    "--dtype, as in --dtype f8_e4m3");
    if (*code == 'S' || *code == 'U') {
        listing_add(&loading->remarks.passed_over, "%s (strings)", name);
        return true;
    }
    return add_unsupported(loading->run, name,
                           *code ? "numparity lacks its dtype; save it in another"
                                 : "it is a structured array; save each field as an array",
                           error);
}

/* The elements are one pickle, and may be arrays themselves. */
static bool add_objects(struct loading *loading, const char *name, struct extent extent,
                        parity_error *error)
{
    struct torch_file file;
    bool ok = torch_file_open_bare(&file, loading->run, extent, error) &&
              pickle_walk(&file, file.root, name, WALK_RESULTS, &loading->remarks, error);
    torch_file_close(&file);
    return ok;
}

/* `name` is "" for a file by itself. */
static bool add_array(struct loading *loading, const char *name, struct extent extent,
                      parity_error *error)
{
    struct extent_cursor cursor = {.extent = extent};
    struct npy_header header;
    if (!npy_header_read(&cursor, &header, error))
        return false;
    const char *code = header.descr + strspn(header.descr, "<>|=");
    struct dense_array array = {.dtype = find_dtype(code, loading->options->dtype),
                                .shape = header.shape,
                                .column_major = header.fortran_order,
                                .big_endian = header.descr[0] == '>'};
    extent.position += cursor.at;
    extent.size -= cursor.at;
    if (*code == 'O')
        return add_objects(loading, name, extent, error);
    name = *name ? name : UNNAMED;
    if (!array.dtype)
        return add_unreadable(loading, name, code, error);
    if (extent.size > shape_elements(&array.shape) * dtype_info(array.dtype)->size)
        return fail(error, PARITY_BAD_FILE,
                    "more data follows its array; save one array to a file, or use numpy.savez");
    return dense_add(loading->run, name, &array, extent, error);
}

static bool has_npy_suffix(const char *name, size_t length)
{
    return length > 4 && memcmp(name + length - 4, ".npy", 4) == 0;
}

static bool add_named_file(struct loading *loading, const char *file, struct extent extent,
                           parity_error *error)
{
    size_t length = strlen(file);
    char *name = strndup(file, has_npy_suffix(file, length) ? length - 4 : length);
    bool ok = name ? add_array(loading, name, extent, error) : fail_no_memory(error);
    free(name);
    return ok || fail_within(error, "%s: ", file);
}

static bool recognises_npy(const struct source *source)
{
    return source_starts_with(source, NPY_MAGIC, sizeof NPY_MAGIC - 1);
}

static bool load_npy(struct run *run, const struct source *source, parity_error *error)
{
    struct loading loading = {run, source->options, remarks_start()};
    bool ok = add_array(&loading, "", extent_of(source->file), error);
    run->unnamed = run->tensors.count == 1 && run_find(run, UNNAMED);
    return remarks_finish(&loading.remarks, ok ? run : NULL, error);
}

static bool load_npy_folder(struct run *run, struct folder *folder, parity_error *error)
{
    struct loading loading = {run, folder->source->options, remarks_start()};
    bool ok = true;
    for (size_t i = 0; ok && i < folder->chosen.count; i++) {
        struct source file;
        ok = folder_open_listed(folder, folder->chosen.items[i], &file, error) &&
             source_give_file(&file, run, error) &&
             add_named_file(&loading, folder->chosen.items[i], extent_of(file.file), error);
        source_free(&file);
    }
    return remarks_finish(&loading.remarks, ok ? run : NULL, error);
}

/* By the first member's name, which torch.save puts in a folder and never ends with ".npy". */
static bool recognises_npz(const struct source *source)
{
    enum { NAME_LENGTH_AT = 26, NAME_AT = 30 };
    size_t length = source->head[NAME_LENGTH_AT] | (size_t)source->head[NAME_LENGTH_AT + 1] << 8;
    return source_starts_with(source, "PK\5\6", 4) ||
           (source_starts_with(source, ARCHIVE_MAGIC, 4) &&
            (length > SOURCE_HEAD_BYTES - NAME_AT ||
             has_npy_suffix((const char *)source->head + NAME_AT, length)));
}

static bool add_member(struct loading *loading, struct archive *archive, size_t index,
                       parity_error *error)
{
    const char *name = archive_name(archive, index);
    if (!has_npy_suffix(name, strlen(name))) {
        listing_add(&loading->remarks.passed_over, "%s (no .npy file)", name);
        return true;
    }
    struct extent member;
    return archive_member(archive, index, &member, error) &&
           add_named_file(loading, name, member, error);
}

static bool load_npz(struct run *run, const struct source *source, parity_error *error)
{
    struct loading loading = {run, source->options, remarks_start()};
    struct archive *archive = archive_open(run, extent_of(source->file), error);
    bool ok = archive != NULL;
    for (size_t i = 0; ok && i < archive_count(archive); i++)
        ok = add_member(&loading, archive, i, error);
    archive_close(archive);
    /* What numpy.savez calls an array that it is given without a name. */
    run->unnamed = run->tensors.count == 1 && run_find(run, "arr_0");
    return remarks_finish(&loading.remarks, ok ? run : NULL, error);
}

const struct format npy_format = {"npy", recognises_npy, load_npy, load_npy_folder};
const struct format npz_format = {"npz", recognises_npz, load_npz, NULL};
