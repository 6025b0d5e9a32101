#include "framework/formats/folder/named_files.h"

#include "framework/formats/folder/parts.h"
#include "framework/formats/remarks.h"

static bool take_part(struct run *run, struct run *part, const char *name, parity_error *error)
{
    if (!parts_keep(run, part, error))
        return false;
    for (size_t i = 0; i < part->tensors.count; i++) {
        struct tensor *tensor = &part->tensors.items[i];
        tensor->name = part->unnamed && tensor_is_array(tensor)
                           ? name
                           : arena_format(&part->arena, "%s/%s", name, tensor->name);
        if (!tensor->name)
            return fail_no_memory(error);
    }
    return parts_take(run, part, name, -1, error);
}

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
        ok = take_part(run, part, name, error);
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
