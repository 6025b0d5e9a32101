#include "framework/formats/folder/unread.h"

#include "framework/formats/remarks.h"

#include <string.h>

/* A subfolder that is larger or deeper, as links in a circle make it, is taken to hold tensors. */
enum { MOST_ENTRIES = 10000, MOST_DEPTH = 16 };

enum content { NO_DATA, UNKNOWN_DATA, TENSORS };

static enum content look_into(const struct source *folder, const char *name, int depth,
                              int *entries_left);

static enum content look_into_file(struct source *file)
{
    const struct format *format = format_recognise(file, NULL);
    size_t size = file->file->size < SOURCE_HEAD_BYTES ? file->file->size : SOURCE_HEAD_BYTES;
    if (!format || format == &misfit_raw_format)
        return memchr(file->head, 0, size) ? UNKNOWN_DATA : NO_DATA;
    if (format->load_folder)
        return TENSORS;
    /* A scheduler's state or a trainer's arguments are torch.save files too. */
    struct run *run = format_load(file, NULL);
    bool is_empty = run && !run->tensors.count;
    run_free(run);
    return is_empty ? NO_DATA : TENSORS;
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
    struct text label = {0}, why = {0};
    /* An array's file may have no suffix but .npy, and so the name of a subfolder. */
    text_format(&label, "%s%s", name, run_find(run, name) ? "/" : "");
    text_format(&why, "the folder is read as %s, which leaves this out; compare it by itself",
                run->format);
    bool ok = label.failed || why.failed
                  ? fail_no_memory(error)
                  : add_unsupported(run, text_string(&label), text_string(&why), error);
    run->unnamed = false;
    text_free(&label);
    text_free(&why);
    return ok;
}

bool unread_declare(struct run *run, const struct folder *folder, parity_error *error)
{
    struct listing unknown = {.most = 8};
    bool ok = true;
    for (size_t i = 0; ok && i < folder->source->names.count; i++) {
        const char *name = folder->source->names.items[i];
        enum content content = folder->is_taken[i]
                                   ? NO_DATA
                                   : look_into(folder->source, name, 0, &(int){MOST_ENTRIES});
        if (content == UNKNOWN_DATA)
            listing_add(&unknown, "%s", name);
        ok = content != TENSORS || declare(run, name, error);
    }
    ok = ok && (!unknown.count ||
                run_note(run, error, "in no format of tensors that is known, so not read: %s",
                         listing_finish(&unknown)));
    text_free(&unknown.text);
    return ok;
}
