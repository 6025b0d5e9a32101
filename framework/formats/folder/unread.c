/* What a folder holds beside the files that were read. */

#include "framework/formats/folder/folder.h"
#include "framework/formats/folder/parts.h"
#include "framework/formats/remarks.h"

#include <string.h>

/* A subfolder that is larger or deeper, as links in a circle make it, is taken to hold tensors. */
enum { MOST_ENTRIES = 10000, MOST_DEPTH = 16 };

enum content { NO_DATA, TABLE, VALUES, UNKNOWN_DATA, SIMULATION, TENSORS };

static enum content look_into(const struct source *folder, const char *name, int depth,
                              int *entries_left);

static enum content look_into_file(struct source *file)
{
    const struct format *format = format_recognise(file, NULL);
    size_t size = file->file->size < SOURCE_HEAD_BYTES ? file->file->size : SOURCE_HEAD_BYTES;
    if (format_yields_to_checkpoints(format))
        return format == &table_format ? TABLE : SIMULATION;
    if (!format || format == &misfit_raw_format)
        return memchr(file->head, 0, size) ? UNKNOWN_DATA : NO_DATA;
    if (format->load_folder && format != &torch_format)
        return TENSORS;
    /* A scheduler's state or a trainer's arguments are torch.save files too. */
    struct run *run = format_load(file, NULL);
    enum content content = !run || run_array_count(run) ? TENSORS
                           : run->tensors.count         ? VALUES
                                                        : NO_DATA;
    run_free(run);
    return content;
}

static enum content look_into_folder(const struct source *folder, int depth, int *entries_left)
{
    enum content most = depth < MOST_DEPTH ? NO_DATA : TENSORS;
    for (size_t i = 0; most != TENSORS && i < folder->names.count; i++) {
        enum content own = --*entries_left < 0
                               ? TENSORS
                               : look_into(folder, folder->names.items[i], depth + 1, entries_left);
        most = own > most ? own : most;
    }
    return most;
}

/* What cannot be opened, such as a Git LFS pointer, may hold anything. Hidden folders are those
 * of tools, as .git is. */
static enum content look_into(const struct source *folder, const char *name, int depth,
                              int *entries_left)
{
    struct source entry;
    bool opened = source_open_entry(&entry, folder, name, NULL), is_hidden = name[0] == '.';
    enum content content = is_hidden ? NO_DATA : TENSORS;
    if (opened && entry.file)
        content = look_into_file(&entry);
    else if (opened && !is_hidden && !entry.is_pattern)
        content = look_into_folder(&entry, depth, entries_left);
    source_free(&entry);
    return is_hidden && content != TENSORS ? NO_DATA : content;
}

static bool declare(struct run *run, const char *name, parity_error *error)
{
    /* An array's file may have no suffix but .npy, and so the name of a subfolder. */
    const char *label = arena_format(&run->arena, "%s%s", name, run_find(run, name) ? "/" : "");
    const char *why = arena_format(
        &run->arena, "the folder is read as %s, which leaves this out; compare it by itself",
        run->format);
    run->unnamed = false;
    return label && why ? add_unsupported(run, label, why, error) : fail_no_memory(error);
}

/* A file of numbers and settings gives them its name: "scheduler.pt.last_epoch". */
static bool take_values(struct run *run, struct source *file, const char *name, parity_error *error)
{
    struct run *part = format_load(file, error);
    return part ? parts_take_named(run, part, name, '.', error) : fail_within(error, "%s: ", name);
}

/* PyTorch's consolidation leaves the ranks' files in this subfolder. */
static bool holds_consolidated_parts(const struct run *run, struct source *entry, const char *name)
{
    if (strcmp(name, "sharded") != 0 || !entry->names.count)
        return false;
    for (size_t i = 0; i < entry->names.count; i++)
        if (entry->names.items[i][0] != '.' && !shard_rank_prefix(entry->names.items[i]))
            return false;
    struct run *parts = format_load(entry, NULL);
    bool same = parts != NULL;
    for (size_t i = 0; same && i < parts->tensors.count; i++) {
        const struct tensor *whole = run_find(run, parts->tensors.items[i].name);
        same = whole && shape_equal(&whole->shape, &parts->tensors.items[i].shape);
    }
    run_free(parts);
    return same;
}

/* As writers and downloaders name a file until it is whole; safetensors writes ".tmpA1b2C3". */
static bool is_unfinished(const char *name)
{
    static const char *const suffixes[] = {".temp", ".part", ".partial", ".incomplete"};
    const char *suffix = strrchr(name, '.');
    for (size_t i = 0; suffix && i < COUNT_OF(suffixes); i++)
        if (strcmp(suffix, suffixes[i]) == 0)
            return true;
    return strstr(name, ".tmp") != NULL;
}

struct leftovers {
    struct listing unknown, unfinished, simulation, tables;
};

static bool account_for(struct run *run, const struct source *folder, const char *name,
                        struct leftovers *leftovers, parity_error *error)
{
    enum content content = look_into(folder, name, 0, &(int){MOST_ENTRIES});
    if (content == NO_DATA)
        return true;
    struct source entry;
    bool ok = true, opened = source_open_entry(&entry, folder, name, NULL);
    if (content == VALUES && opened && entry.file)
        ok = take_values(run, &entry, name, error);
    else if (content == VALUES)
        ok = run_note(run, error,
                      "the subfolder %s is not read: it holds numbers and settings, but no tensors",
                      name);
    else if (content == SIMULATION || (content == TABLE && run->format == digests_format.name))
        listing_add(&leftovers->simulation, "%s", name);
    else if (content == TABLE)
        listing_add(&leftovers->tables, "%s", name);
    else if (content != TENSORS)
        listing_add(&leftovers->unknown, "%s", name);
    else if (opened && holds_consolidated_parts(run, &entry, name))
        ok =
            run_note(run, error, "%s is not read: it holds the parts that were consolidated", name);
    else
        ok = declare(run, name, error);
    source_free(&entry);
    return ok;
}

bool unread_declare(struct run *run, const struct folder *folder, parity_error *error)
{
    struct leftovers left = {
        .unknown.most = 8, .unfinished.most = 4, .simulation.most = 8, .tables.most = 8};
    bool ok = true;
    for (size_t i = 0; ok && i < folder->source->names.count; i++) {
        const char *name = folder->source->names.items[i];
        if (is_unfinished(name))
            listing_add(&left.unfinished, "%s", name);
        ok = folder->is_taken[i] || account_for(run, folder->source, name, &left, error);
    }
    ok &= run_note_listed(run, &left.unknown, error,
                          "in no format of tensors that is known, so not read: ");
    ok &= run_note_listed(run, &left.tables, error,
                          "the folder is read as %s, so its tables are not: ", run->format);
    ok &= run_warn_listed(
        run, &left.simulation, error,
        "the folder is read as %s, so these are not compared; give each by itself: ", run->format);
    ok &= run_warn_listed(run, &left.unfinished, error,
                          "its writer may not have finished, since the folder holds ");
    return ok;
}
