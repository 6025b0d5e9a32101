/* A folder of a simulation's output. Its files are no ranks' parts: each keeps its own tensors,
 * under names such as "history.nc/temperature". */
#include "framework/formats/folder/folder.h"

#include "framework/formats/folder/parts.h"
#include "framework/formats/remarks.h"

/* What cannot be read stays as a name, which --exclude can leave out. */
static bool add_entry(struct run *run, const struct source *folder, const char *name,
                      struct listing *texts, parity_error *error)
{
    struct source entry;
    parity_error why;
    bool ok = true, opened = source_open_entry(&entry, folder, name, &why);
    struct run *part = NULL;
    if (opened && !entry.file)
        ok = !entry.names.count ||
             add_unsupported(run, name, "it is a folder; compare it by itself", error);
    else if (opened && source_is_text(&entry) && !format_recognise(&entry, NULL))
        listing_add(texts, "%s", name);
    else if (opened && (part = format_load(&entry, &why)))
        ok = parts_take_named(run, part, name, '/', error);
    else
        ok = add_unsupported(run, name, why.message, error);
    source_free(&entry);
    return ok;
}

bool folder_load_named_files(struct run *run, struct folder *folder, parity_error *error)
{
    const struct strings *names = &folder->source->names;
    struct listing texts = {.most = REMARKS_MOST_LISTED};
    bool ok = true;
    run->format = "folder of files";
    for (size_t i = 0; ok && i < names->count; i++) {
        folder->is_taken[i] = true;
        ok = names->items[i][0] == '.' ||
             add_entry(run, folder->source, names->items[i], &texts, error);
    }
    run->unnamed = false;
    return run_warn_listed(run, &texts, error,
                           "not compared, since they hold no table of numbers: ") &&
           ok;
}
