#include "framework/formats/folder/folder.h"

#include "framework/base/text.h"
#include "framework/formats/folder/parts.h"

#include <stdlib.h>
#include <string.h>

struct folder_scan {
    struct folder folder;
    const struct format **formats; /* by name; NULL for what has none */
    const struct format *best;
    size_t best_place;
    parity_error first_failure;
};

void folder_take(struct folder *folder, const char *name)
{
    const char **listed = source_find(folder->source, name);
    if (listed && folder->is_taken)
        folder->is_taken[listed - folder->source->names.items] = true;
}

/* A subfolder is the index's or the metadata's own if they name a file in it. */
static bool count_as_read(struct folder *folder, const char *name, const struct source *file,
                          parity_error *error)
{
    struct text top = {0};
    text_append_bytes(&top, name, strcspn(name, "/"));
    folder_take(folder, text_string(&top));
    text_free(&top);
    return file->file || fail(error, PARITY_BAD_FILE, "%s: a file is needed here", name);
}

bool folder_open_listed(struct folder *folder, const char *name, struct source *file,
                        parity_error *error)
{
    if (!source_open_entry(file, folder->source, name, error))
        return false;
    if (!folder->source->is_pattern)
        return count_as_read(folder, name, file, error);
    return !file->is_pattern || fail(error, PARITY_BAD_FILE, "%s: it is a broken link", name);
}

bool folder_open_named(struct folder *folder, const char *name, struct source *file,
                       parity_error *error)
{
    return source_open_within(file, folder->source->path, name, folder->source->options, error) &&
           count_as_read(folder, name, file, error);
}

bool folder_load_around(const struct format *format, struct run *run, const struct source *file,
                        parity_error *error)
{
    const char *slash = strrchr(file->path, '/'), *name = slash ? slash + 1 : file->path;
    struct source around = {.options = file->options, .path = "."};
    if (slash)
        around.path = arena_substring(&run->arena, file->path, (size_t)(name - file->path));
    struct folder folder = {.source = &around, .chosen = {&name, 1, 1}};
    return around.path ? format->load_folder(run, &folder, error) : fail_no_memory(error);
}

static void recognise_entry(struct folder_scan *scan, size_t index)
{
    const char *name = scan->folder.source->names.items[index];
    struct source entry;
    size_t place = 0;
    bool opened = source_open_entry(&entry, scan->folder.source, name,
                                    scan->first_failure.status ? NULL : &scan->first_failure);
    const struct format *format = opened && entry.file ? format_recognise(&entry, &place) : NULL;
    if (format == &misfit_raw_format)
        format = NULL;
    scan->formats[index] = format_yields_to_checkpoints(format) ? NULL : format;
    if (format && (!scan->best || place < scan->best_place)) {
        scan->best = format;
        scan->best_place = place;
    }
    source_free(&entry);
}

static bool choose_files(struct folder_scan *scan, parity_error *error)
{
    const struct strings *names = &scan->folder.source->names;
    for (size_t i = 0; i < names->count; i++)
        recognise_entry(scan, i);
    if (!scan->best && scan->first_failure.status)
        return fail(error, scan->first_failure.status, "%s", scan->first_failure.message);
    if (!scan->best)
        return fail(error, PARITY_BAD_FILE,
                    "the folder holds no file of tensors; if its subfolders do, name one of them, "
                    "or match each rank's file with a quoted pattern such as 'rank*/model.pt'");
    for (size_t i = 0; i < names->count; i++)
        if (scan->formats[i] == scan->best && !ARRAY_APPEND(&scan->folder.chosen, names->items[i]))
            return fail_no_memory(error);
    return true;
}

/* A file that is named like the chosen ones but has no format is one of them, damaged. */
static bool check_siblings(const struct folder_scan *scan, parity_error *error)
{
    const struct source *source = scan->folder.source;
    if (scan->best->load_folder == folder_load_named_files)
        return true;
    const char *suffix = strrchr(scan->folder.chosen.items[0], '.');
    for (size_t i = 0; suffix && scan->best != &index_format && i < source->names.count; i++) {
        const char *name = source->names.items[i], *own = strrchr(name, '.');
        if (scan->formats[i] || name[0] == '.' || !own || strcmp(own, suffix) != 0)
            continue;
        struct source entry;
        bool opened = source_open_entry(&entry, source, name, error),
             is_folder = opened && !entry.file;
        if (opened && !is_folder) {
            error_set(error, PARITY_BAD_FILE, "it is not %s, as the others are", scan->best->name);
            run_free(format_load(&entry, error));
            error_prefix(error, "%s: ", name);
        }
        source_free(&entry);
        if (!is_folder)
            return false;
    }
    return true;
}

bool folder_load_parts(struct run *run, struct folder *folder, parity_error *error)
{
    bool ok = shard_numbers_check(&folder->chosen, error) &&
              rank_numbers_check(run, &folder->chosen, error);
    for (size_t i = 0; ok && i < folder->chosen.count; i++) {
        const char *name = folder->chosen.items[i];
        struct source file = {0};
        ok = folder_open_listed(folder, name, &file, error) &&
             parts_add(run, &file, name, (int)i, error);
        source_free(&file);
    }
    parts_finish(run);
    return ok;
}

static bool recognises(const struct source *source)
{
    return !source->file && !source->is_pattern;
}

static bool load(struct run *run, const struct source *source, parity_error *error)
{
    struct folder_scan scan = {
        .folder = {.source = source, .is_taken = calloc(source->names.count + 1, sizeof(bool))},
        .formats = calloc(source->names.count + 1, sizeof(struct format *))};
    bool ok = ((scan.folder.is_taken && scan.formats) || fail_no_memory(error)) &&
              choose_files(&scan, error) && check_siblings(&scan, error);
    if (ok) {
        run->format = scan.best->name;
        ok = (scan.best->load_folder ? scan.best->load_folder
                                     : folder_load_parts)(run, &scan.folder, error) &&
             unread_declare(run, &scan.folder, error);
    }
    free(scan.folder.chosen.items);
    free(scan.folder.is_taken);
    free(scan.formats);
    return ok;
}

const struct format folder_format = {"folder", recognises, load, NULL};

static bool recognises_pattern(const struct source *source)
{
    return source->is_pattern;
}

/* As a folder in which all are chosen. A match may be a folder itself. */
static bool load_pattern(struct run *run, const struct source *source, parity_error *error)
{
    struct folder matches = {source, source->names, NULL};
    struct source first;
    bool are_digests = source_open_entry(&first, source, *source->names.items, NULL) &&
                       digests_format.recognises(&first);
    source_free(&first);
    if (are_digests)
        run->format = digests_format.name;
    return (are_digests ? digests_format.load_folder : folder_load_parts)(run, &matches, error);
}

const struct format pattern_format = {"per-rank files", recognises_pattern, load_pattern, NULL};
