/* What a file format implements. A new one is a file beside this and a row in EACH_FORMAT. */
#ifndef FRAMEWORK_FORMATS_FORMAT_H
#define FRAMEWORK_FORMATS_FORMAT_H

#include "framework/formats/source.h"

struct folder;

struct format {
    const char *name;

    /* Whether the source is meant to be in this format, even if it turns out damaged. */
    bool (*recognises)(const struct source *source);

    /* Adds tensors to an empty run, which the caller finishes. The run owns source->file.
     * The caller also puts the source's path before any error. */
    bool (*load)(struct run *run, const struct source *source, parity_error *error);

    /* The same for a folder, whose files in this format are folder->chosen. If NULL, each of them
     * is loaded by itself, as one rank's part. */
    bool (*load_folder)(struct run *run, struct folder *folder, parity_error *error);
};

/* The first format that recognises the source, and its place in the table; NULL if none does. */
const struct format *format_recognise(const struct source *source, size_t *place);

/* A finished run. The error names no path. */
struct run *format_load(struct source *source, parity_error *error);

/* The first that recognises a source reads it, and a folder is read in the first format that any
 * of its files has. Raw binary of just the stated size comes before safetensors, since its first
 * bytes may look like a damaged header. */
#define EACH_FORMAT(ROW)                                                                           \
    ROW(recording_format)                                                                          \
    ROW(pattern_format)                                                                            \
    ROW(folder_format)                                                                             \
    ROW(dcp_format)                                                                                \
    ROW(index_format)                                                                              \
    ROW(distributed_safetensors_format)                                                            \
    ROW(saved_format)                                                                              \
    ROW(described_format)                                                                          \
    ROW(raw_format)                                                                                \
    ROW(safetensors_format)                                                                        \
    ROW(npz_format)                                                                                \
    ROW(torch_format)                                                                              \
    ROW(npy_format)                                                                                \
    ROW(digests_format)                                                                            \
    ROW(netcdf_format)                                                                             \
    ROW(hdf5_format)                                                                               \
    ROW(table_format)                                                                              \
    ROW(misfit_raw_format)

#define DECLARE_FORMAT(name) extern const struct format name;
EACH_FORMAT(DECLARE_FORMAT)

#endif
