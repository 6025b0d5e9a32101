/* Bare elements, as fwrite or a Fortran WRITE leaves them. The user gives dtype and shape. */
#include "framework/base/number.h"
#include "framework/formats/dense.h"
#include "framework/formats/format.h"
#include "framework/formats/remarks.h"
#include "framework/formats/safetensors/header.h"
#include "framework/tensor/dtype.h"

/* Sequential Fortran output has its length in 4 bytes before and after each record. */
enum { MARKER_BYTES = 4, BOTH_MARKERS = 2 * MARKER_BYTES };

static bool is_described(const struct source *source)
{
    const struct open_options *options = source->options;
    return source->file && options->dtype && options->shape && shape_is_valid(options->shape);
}

static uint64_t stated_size(const struct open_options *options)
{
    return shape_elements(options->shape) * dtype_info(options->dtype)->size;
}

static bool has_marker(const struct source *source, uint64_t position)
{
    uint32_t marker;
    return storage_read(source->file, position, sizeof marker, &marker, NULL) &&
           (source->options->big_endian ? __builtin_bswap32(marker) : marker) ==
               stated_size(source->options);
}

static bool is_fortran_record(const struct source *source)
{
    uint64_t size = stated_size(source->options);
    return source->file->size == size + BOTH_MARKERS && has_marker(source, 0) &&
           has_marker(source, MARKER_BYTES + size);
}

/* A header may happen to bring a file to just the stated size. */
static bool has_header(const struct source *source)
{
    struct safetensors_header header = {0};
    bool found =
        npy_format.recognises(source) || torch_format.recognises(source) ||
        (safetensors_recognises(source) && safetensors_header_read(source->file, 0, &header, NULL));
    safetensors_header_free(&header);
    return found;
}

static bool fits(const struct source *source)
{
    return is_described(source) &&
           (source->file->size == stated_size(source->options) || is_fortran_record(source)) &&
           !has_header(source);
}

static bool load(struct run *run, const struct source *source, parity_error *error)
{
    const struct open_options *options = source->options;
    struct dense_array array = {options->dtype, *options->shape, options->column_major,
                                options->big_endian};
    struct extent extent = extent_of(source->file);
    if (is_fortran_record(source)) {
        extent = (struct extent){source->file, MARKER_BYTES, stated_size(options)};
        if (!run_note(run, error, "read as one Fortran record, without its markers"))
            return false;
    }
    run->unnamed = true;
    return dense_add(run, UNNAMED, &array, extent, error);
}

static bool refuse_misfit(struct run *run, const struct source *source, parity_error *error)
{
    (void)run;
    const struct open_options *options = source->options;
    return fail(error, PARITY_BAD_FILE,
                "it has %s bytes, but raw %s %s needs %s; check --dtype and --shape, and that the "
                "file is not truncated",
                number_grouped(source->file->size).text, parity_dtype_name(options->dtype),
                shape_text(options->shape).text, number_grouped(stated_size(options)).text);
}

const struct format raw_format = {"raw binary", fits, load, NULL};
const struct format misfit_raw_format = {"raw binary", is_described, refuse_misfit, NULL};
