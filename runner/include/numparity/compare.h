/* Compares tensors in memory, on a GPU or in files, and gives the verdict that `numparity compare`
 * would. Link with `pkg-config --libs numparity`; no test framework is needed.
 *
 * Any number of threads may call these functions at once, and share sets and results. Only adding
 * to a set and destroying a handle need it for themselves. No tensor is copied, and the memory used
 * does not grow with the tensors. Nothing is printed. The caller's locale and floating-point
 * environment change no result, and are left as they were. */
#ifndef NUMPARITY_COMPARE_H
#define NUMPARITY_COMPARE_H

#include <numparity/dtype.h>
#include <numparity/run.h>
#include <stdbool.h>

PARITY_BEGIN_DECLS

/* ---- Views ---- */

/* Where a tensor's elements lie. A view owns nothing. Make one with PARITY_VIEW.
 *
 * The memory may be the host's or a CUDA GPU's, and needs no alignment. A GPU's is judged there,
 * on `stream`, which must outlive the view. Without a stream, all work on that GPU ends first. */
typedef struct parity_view {
    size_t size_;
    const void *data; /* the element whose indices are all 0; may be NULL if there are none */
    parity_dtype dtype;
    int ndim;                         /* 0 for a scalar */
    size_t shape[PARITY_MAX_DIMS];    /* 0 from ndim on */
    int64_t strides[PARITY_MAX_DIMS]; /* in elements; may be negative. All 0: dense, row-major. */
    bool broadcast;                   /* strides that are all 0 repeat one element instead */
    bool packed;                      /* f4 only: two to a byte, the earlier in its low half */
    bool one_based; /* messages count indices and dimensions from 1, as Fortran does */
    void *stream;   /* a cudaStream_t; cudaStreamLegacy names the default one */
} parity_view;

/* PARITY_VIEW(.data = y, .dtype = PARITY_F32, .ndim = 2, .shape = {ROWS, COLUMNS}) */
#define PARITY_VIEW(...) PARITY_SIZED_(parity_view, __VA_ARGS__)

/* Fills in a view, which starts as PARITY_VIEW(), from a DLTensor or a DLManagedTensor. The caller
 * keeps the tensor, and calls its deleter after the view's last use. This needs no dlpack.h.
 * Refuses a dtype that numparity lacks, and a device other than the host or a CUDA GPU. */
PARITY_API parity_status parity_view_from_dlpack(parity_view *view, const void *tensor,
                                                 parity_error *error);

/* The same for a DLManagedTensorVersioned of major version 1. */
PARITY_API parity_status parity_view_from_dlpack_versioned(parity_view *view, const void *tensor,
                                                           parity_error *error);

/* ---- Sets ---- */

/* Named tensors, in the order in which they were added. No comparison changes a set.
 *
 * A set copies names and views, and borrows the elements: keep them unchanged while a comparison
 * runs. Once an addition has failed, so does every later use of the set, with the same error. It is
 * therefore enough to check parity_compare. */
typedef struct parity_set parity_set;

/* `label` stands for the set in reports, as a path does for a file. NULL without memory. */
PARITY_API parity_set *parity_set_create(const char *label);

/* Adds a whole tensor under a new name. A set's only tensor may have the name NULL, and is then
 * paired with the other side's only one, whatever that is called. */
PARITY_API parity_status parity_set_add(parity_set *set, const char *name, const parity_view *view,
                                        parity_error *error);

/* Adds what one rank holds of a tensor: `view` is the box that starts at `offset` in a tensor of
 * `shape`. Both have the view's ndim. NULL means the origin, and the view's own shape. Ranks that
 * hold the same box are replicas, and must agree. A gap, an overlap, or ranks that disagree on the
 * shape or the dtype make the tensor fail. */
PARITY_API parity_status parity_set_add_shard(parity_set *set, const char *name,
                                              const parity_view *view, const size_t *shape,
                                              const size_t *offset, int rank, parity_error *error);

/* Adds a number of a language such as Python, or a list of them, to be judged as those in a
 * checkpoint are. Its dtype may differ from the other side's, and an f64 that is exact in f32 has
 * only f32's precision. One that the other side lacks gets a warning, and does not fail. */
PARITY_API parity_status parity_set_add_number(parity_set *set, const char *name,
                                               const parity_view *view, parity_error *error);

/* Adds a text, which is copied. Settings that differ get a warning, and do not fail. */
PARITY_API parity_status parity_set_add_setting(parity_set *set, const char *name, const char *text,
                                                parity_error *error);

/* What a file may leave open. Raw binary needs a dtype and a shape. */
typedef struct parity_open_options {
    size_t size_;
    parity_dtype dtype; /* of raw binary, or of NumPy's 8-bit floats */
    int ndim;           /* 0 unless the file is raw binary */
    size_t shape[PARITY_MAX_DIMS];
    bool column_major, big_endian;
    bool follow_links;       /* --follow-links: from an HDF5 file to others */
    const char *policy_file; /* whose `files` describe Fortran's and raw files */
} parity_open_options;

#define PARITY_OPEN_OPTIONS(...) PARITY_SIZED_(parity_open_options, __VA_ARGS__)

/* Opens whatever the command takes: a file, a folder, or a pattern over the files of several ranks.
 * Nothing can be added to such a set. `options` may be NULL. Returns NULL on failure. */
PARITY_API parity_set *parity_set_open(const char *path, const parity_open_options *options,
                                       parity_error *error);

/* Adds all that an opened set holds, as "NAME.TENSOR", or as NAME if that is one unnamed array.
 * Keep `opened` until the last use of `set`. */
PARITY_API parity_status parity_set_add_opened(parity_set *set, const char *name,
                                               const parity_set *opened, parity_error *error);

/* Takes NULL. Results outlive the sets that they came from. */
PARITY_API void parity_set_destroy(parity_set *set);

/* ---- Saving ---- */

/* Every field is optional, and lists end with NULL. */
typedef struct parity_save_options {
    size_t size_;
    const char *const *hardware; /* what made the tensors: "gpu=A100" */
    bool ordered;                /* the set's order is the order of execution */

    /* Writes at most 10 KB for each tensor. From that, numparity can later tell whether another run
     * has the same bits, and estimate how far it differs. The fields below need it. */
    bool digests;
    int rank, ranks;          /* who writes this file, so that a missing one is noticed */
    size_t buckets;           /* --buckets: a power of two from 128 to 65536; 0 for 1024 */
    const char *const *masks; /* --mask: these elements are left out, as in comparing */
} parity_save_options;

#define PARITY_SAVE_OPTIONS(...) PARITY_SIZED_(parity_save_options, __VA_ARGS__)

/* Writes a set atomically as one file, which parity_set_open and the command read. `options` may be
 * NULL. Whole tensors make a safetensors file: shards are joined, and replicas must agree.
 *
 * Digests replace only an empty file or one of digests. The set may then hold just one rank's
 * shards. Each rank writes one or more files of its own into one folder, and that folder opens as
 * the whole run. Nothing is gathered, and any two layouts compare. */
PARITY_API parity_status parity_set_save(const parity_set *set, const char *path,
                                         const parity_save_options *options, parity_error *error);

/* A folder of stored baselines, as a suite keeps for each case, has a default and a file for each
 * other kind of machine that has recorded. `hardware` wins over what numparity finds about this
 * machine, and may be NULL. Both calls return a string to release with free(), or NULL on failure.
 *
 * This gives the path of this machine's own file, or else of the default, which may be missing. */
PARITY_API char *parity_golden_path(const char *folder, const char *const *hardware,
                                    parity_error *error);

/* Stores a whole run as this machine's baseline, and gives a sentence on what that changed. */
PARITY_API char *parity_golden_update(const char *folder, const parity_set *set,
                                      const parity_save_options *options, parity_error *error);

/* ---- Comparing ---- */

/* Every field is optional, and lists end with NULL. Values are written as on the command line, and
 * messages name an option by its flag. Without a rule, `fixed` judges with the dtype's default
 * tolerance. docs/policies.md says which rule wins. */
typedef struct parity_compare_options {
    size_t size_;
    const char *policy;          /* YAML, as a test's .policy: "norm: {bound: 1e-5}" */
    const char *policy_file;     /* --policy: read by each call; its overrides win over .policy */
    const char *const *rules;    /* --rule: these win over both */
    const char *atol, *rtol;     /* as text, so that "0" differs from not given */
    const char *const *masks;    /* --mask: "nan", "-9999" */
    const char *const *align;    /* the flags that line up: "rename=module.=", "exclude=*.bias" */
    const char *const *hardware; /* "gpu=A100"; these win over what numparity finds itself */

    /* Evidence, which chooses `calibrated`. */
    const parity_set *reference;    /* the baseline in higher precision */
    const parity_set *const *noise; /* perturbed or known-good runs */
    parity_dtype compute;           /* of the arithmetic, if the results are kept wider */

    /* --perturbed: the noise runs are the baseline's own code on perturbed inputs. None can
     * then share a candidate's bug, so a pass that rests on an outlier only warns. */
    bool perturbed;

    const parity_set *initial; /* --initial: judge what has changed since it, such as an update */

    bool cast;    /* the dtypes may differ */
    bool strict;  /* a pass that zeros would get too fails */
    bool ordered; /* the baseline's order is the order of execution */
    int threads;  /* at most this many; 0 for NUMPARITY_THREADS, or else one for each CPU */

    /* Names the comparison in reports, and for `test:` in a policy. The policy file is then taken
     * to serve other tests too, so an entry that matches nothing here gets no warning. */
    const char *test;
    const char *name; /* of the tensor, in parity_compare_views */

    /* Called on the caller's thread when the work starts, and then at most every 50 ms. `done` and
     * `total` count elements. Return false to cancel: the result then has no verdict. It runs in
     * the C locale and the default floating-point environment. */
    bool (*progress)(void *context, uint64_t done, uint64_t total);
    void *context;
} parity_compare_options;

#define PARITY_COMPARE_OPTIONS(...) PARITY_SIZED_(parity_compare_options, __VA_ARGS__)

typedef struct parity_result parity_result;

/* Judges each tensor of the candidate against the one of that name in the baseline. `options` may
 * be NULL. Returns NULL if judging could not start, as after a mistake in the policy. What goes
 * wrong later gives a result without a verdict.
 *
 * A candidate in memory is taken to come from this machine, and from the GPU that it lies on. */
PARITY_API parity_result *parity_compare(const parity_set *baseline, const parity_set *candidate,
                                         const parity_compare_options *options,
                                         parity_error *error);

/* The same for one tensor on each side. */
PARITY_API parity_result *parity_compare_views(const parity_view *baseline,
                                               const parity_view *candidate,
                                               const parity_compare_options *options,
                                               parity_error *error);

/* ---- Results ---- */

/* A result owns the strings that these functions return. A result of NULL has no verdict. */

/* 0: parity holds. 1: it does not. 2: no verdict. */
PARITY_API int parity_result_exit_status(const parity_result *result);

/* What the command would print, without colour or a last newline. Never NULL. */
PARITY_API const char *parity_result_text(const parity_result *result);

/* The kind of diagnosis, such as "rounding" or "scale". NULL if there is none. */
PARITY_API const char *parity_result_kind(const parity_result *result);

/* The first tensor to diverge. Where the order of execution is not known, it is the one that the
 * diagnosis is about. NULL if no tensor failed. */
PARITY_API const char *parity_result_first(const parity_result *result);

/* The warnings that the reports show, weak passes among them. NULL after the last. */
PARITY_API const char *parity_result_warning(const parity_result *result, size_t index);

/* Tensors are numbered from 0, in the order of the reports. */
PARITY_API size_t parity_result_tensor_count(const parity_result *result);

/* The number of the tensor with that name, or SIZE_MAX. */
PARITY_API size_t parity_result_find(const parity_result *result, const char *name);

/* A tensor's text under its key in the JSON, with dots between levels: "name", "status" ("pass",
 * "fail", "error" or "skip"), "message", "dtype", "rule.kind", "diagnosis.kind". NULL if there is
 * no such tensor or text. */
PARITY_API const char *parity_result_string(const parity_result *result, size_t tensor,
                                            const char *key);

/* Likewise a number, or a flag as 0 or 1: "measured", "limit", "weak", "metrics.rel_norm",
 * "metrics.max_abs_at.index". NaN if there is none. */
PARITY_API double parity_result_number(const parity_result *result, size_t tensor, const char *key);

/* Takes NULL. */
PARITY_API void parity_result_destroy(parity_result *result);

/* ---- Reports ---- */

typedef enum parity_format {
    PARITY_FORMAT_TEXT = 0,
    PARITY_FORMAT_VERBOSE = 1, /* text that lists every tensor */
    PARITY_FORMAT_JSON = 2,    /* `numparity report` and `numparity tune` read it */
    PARITY_FORMAT_JUNIT = 3,
    PARITY_FORMAT_HTML = 4,
    PARITY_FORMAT_MARKDOWN = 5
} parity_format;

/* One report of `count` results, which stay as they are. Release it with free(). NULL on failure.
 */
PARITY_API char *parity_report_render(parity_result *const *results, size_t count,
                                      parity_format format, parity_error *error);

/* Writes that report atomically, in any format but the two of plain text. It replaces only an empty
 * file or a report of the same format. If writing fails, the older report is removed, so that it
 * cannot pass for this one. */
PARITY_API parity_status parity_report_write(parity_result *const *results, size_t count,
                                             parity_format format, const char *path,
                                             parity_error *error);

PARITY_END_DECLS

/* In C++, give the fields in their order, and use the macros within a function. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type name cannot stand in parentheses */
#ifdef __cplusplus
#define PARITY_SIZED_(type, ...)                                                                   \
    (__extension__({                                                                               \
        PARITY_BEGIN_OPTIONS_                                                                      \
        const type parity_sized_ = {.size_ = sizeof(type), __VA_ARGS__};                           \
        PARITY_END_OPTIONS_                                                                        \
        parity_sized_;                                                                             \
    }))
#else
#define PARITY_SIZED_(type, ...) ((type){.size_ = sizeof(type), __VA_ARGS__})
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
