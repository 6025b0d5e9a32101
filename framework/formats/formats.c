#include "framework/formats/folder/parts.h"
#include "framework/formats/format.h"
#include "framework/formats/torch/file.h"

#define FORMAT_ADDRESS(name) &(name),
static const struct format *const formats[] = {EACH_FORMAT(FORMAT_ADDRESS)};

const struct format *format_recognise(const struct source *source, size_t *place)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!formats[i]->recognises(source))
            continue;
        if (place)
            *place = i;
        return formats[i];
    }
    return NULL;
}

static const char *guess_content(const struct source *source)
{
    enum { SHORTEST_FILE = 10 };
    if (!source->file->size)
        return "the file is empty, as after a truncated download; write or download it again";
    if (source_starts_with(source, "<!", 2) || source_starts_with(source, "<html", 5))
        return "it is a web page, as a failed download leaves; download it again";
    if (source_starts_with(source, "\x1f\x8b", 2) || source_starts_with(source, "\x28\xb5\x2f", 3))
        return "it is compressed as a whole; unpack it first";
    if (source->head[0] == 0x80 && source->head[1] >= 2 && source->head[1] <= 5)
        return TORCH_PLAIN_PICKLE "; for raw binary, give --dtype and --shape";
    if (source_starts_with(source, "L119547037146038801333356L", 26))
        return TORCH_OLD_PROTOCOL;
    if (source_starts_with(source, "\xff\xfe", 2) || source_starts_with(source, "\xfe\xff", 2))
        return "it looks like text in UTF-16; save it as UTF-8";
    if (source->file->size < SHORTEST_FILE)
        return "it is too short for any format, so perhaps truncated; for raw binary, give --dtype "
               "and --shape";
    if (source_is_text(source))
        return "it is text, but not a table of numbers, whose rows have spaces, tabs, commas or "
               "semicolons between their cells; for raw binary, give --dtype and --shape";
    return "it is not safetensors, NumPy, torch.save or a distributed checkpoint, nor HDF5, NetCDF "
           "or a table of numbers; for raw binary, "
           "give --dtype and --shape, and describe Fortran records under `files` in the policy";
}

struct run *format_load(struct source *source, parity_error *error)
{
    const struct format *format = format_recognise(source, NULL);
    if (!format) {
        error_set(error, PARITY_BAD_FILE, "%s", guess_content(source));
        return NULL;
    }
    struct run *run = run_create(source->path, error);
    if (!run)
        return NULL;
    run->format = format->name;
    if (source_give_file(source, run, error) && format->load(run, source, error) &&
        run_finish(run, error))
        return run;
    run_free(run);
    return NULL;
}

struct run *run_open(const char *path, const struct open_options *options, parity_error *error)
{
    struct source source;
    struct run *run =
        source_open(&source, path, options, error) ? format_load(&source, error) : NULL;
    source_free(&source);
    if (run && !parts_warn_of_lone_shards(run, error)) {
        run_free(run);
        run = NULL;
    }
    if (!run)
        error_prefix(error, "%s: ", path);
    return run;
}
