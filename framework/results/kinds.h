/* The kinds of diagnosis and of error, and the criteria of rules. Results are stored with these
 * spellings, so they never change. */
#ifndef FRAMEWORK_RESULTS_KINDS_H
#define FRAMEWORK_RESULTS_KINDS_H

#include <stdbool.h>
#include <stddef.h>

#define KIND_VALUE(value, name) value,

#define EACH_DIAGNOSIS_KIND(X)                                                                     \
    X(DIAGNOSIS_ROUNDING, "rounding")                                                              \
    X(DIAGNOSIS_UNEXPLAINED, "unexplained")                                                        \
    X(DIAGNOSIS_MISSING, "missing")                                                                \
    X(DIAGNOSIS_SHAPE, "shape")                                                                    \
    X(DIAGNOSIS_MASK, "mask")                                                                      \
    X(DIAGNOSIS_NON_FINITE, "non-finite")                                                          \
    X(DIAGNOSIS_UNREDUCED, "unreduced")                                                            \
    X(DIAGNOSIS_NONDETERMINISTIC, "nondeterministic")                                              \
    X(DIAGNOSIS_FLUSHED, "flushed")                                                                \
    X(DIAGNOSIS_ZEROED, "zeroed")                                                                  \
    X(DIAGNOSIS_SCALE, "scale")                                                                    \
    X(DIAGNOSIS_SHARD_SCALE, "shard-scale")                                                        \
    X(DIAGNOSIS_SHARD_EDGE, "shard-edge")                                                          \
    X(DIAGNOSIS_PRECISION, "precision")                                                            \
    X(DIAGNOSIS_TRANSPOSED, "transposed")                                                          \
    X(DIAGNOSIS_PERMUTED, "permuted")                                                              \
    X(DIAGNOSIS_OUTLIER, "outlier")                                                                \
    X(DIAGNOSIS_OFFSET, "offset")                                                                  \
    X(DIAGNOSIS_NEGATED, "negated")                                                                \
    X(DIAGNOSIS_TRUNCATED, "truncated")                                                            \
    X(DIAGNOSIS_OTHER_TENSOR, "other-tensor")                                                      \
    X(DIAGNOSIS_SHIFTED, "shifted")                                                                \
    X(DIAGNOSIS_TEMPERATURE, "temperature")                                                        \
    X(DIAGNOSIS_JUMP, "jump")                                                                      \
    X(DIAGNOSIS_GROWTH, "growth")

enum diagnosis_kind {
    DIAGNOSIS_NONE,
    DIAGNOSIS_LATER, /* read from the results of a later version */
    EACH_DIAGNOSIS_KIND(KIND_VALUE) DIAGNOSIS_KIND_COUNT
};

#define EACH_CRITERION(X)                                                                          \
    X(CRITERION_REPLICAS_DIFFERING, "replicas_differing")                                          \
    X(CRITERION_MASKS_DIFFERING, "masks_differing")                                                \
    X(CRITERION_NON_FINITE, "non_finite")                                                          \
    X(CRITERION_UNEQUAL_INTEGERS, "unequal_integers")                                              \
    X(CRITERION_DIFFERING, "differing")                                                            \
    X(CRITERION_MAX_ULP, "max_ulp")                                                                \
    X(CRITERION_ABS_DIFF, "abs_diff")                                                              \
    X(CRITERION_OUTLIERS, "outliers")                                                              \
    X(CRITERION_REL_NORM, "rel_norm")                                                              \
    X(CRITERION_RMS_DIFF, "rms_diff")                                                              \
    X(CRITERION_KL, "kl")                                                                          \
    X(CRITERION_MEAN_KL, "mean_kl")                                                                \
    X(CRITERION_NOISE_RATIO, "noise_ratio")                                                        \
    X(CRITERION_SCALE_ERROR, "scale_error")                                                        \
    X(CRITERION_ELEMENT_NOISE, "element_noise")                                                    \
    X(CRITERION_ROW_NOISE, "row_noise")                                                            \
    X(CRITERION_COLUMN_NOISE, "column_noise")                                                      \
    X(CRITERION_SHARED_SCALE, "shared_scale")                                                      \
    X(CRITERION_SHARED_NOISE, "shared_noise")

/* The figure that decides a tensor's verdict. */
enum criterion {
    CRITERION_NONE,
    CRITERION_LATER, /* read from the results of a later version */
    EACH_CRITERION(KIND_VALUE) CRITERION_COUNT
};

#define EACH_ERROR_KIND(X)                                                                         \
    X(ERROR_KILLED, "killed")                                                                      \
    X(ERROR_SYSTEM, "system")                                                                      \
    X(ERROR_CRASH, "crash")                                                                        \
    X(ERROR_EXIT, "exit")                                                                          \
    X(ERROR_TIMEOUT, "timeout")                                                                    \
    X(ERROR_DEVICE, "device")                                                                      \
    X(ERROR_MEMORY, "memory")                                                                      \
    X(ERROR_COLLECTIVE, "collective")                                                              \
    X(ERROR_WORKLOAD, "workload")                                                                  \
    X(ERROR_LAYOUT, "layout")                                                                      \
    X(ERROR_LAUNCHER, "launcher")                                                                  \
    X(ERROR_EMPTY, "empty")                                                                        \
    X(ERROR_INPUT, "input")                                                                        \
    X(ERROR_NOT_RUN, "not-run")                                                                    \
    X(ERROR_INTERRUPTED, "interrupted")                                                            \
    X(ERROR_INCOMPLETE, "incomplete") /* this and the next stand in for a pass: */                 \
    X(ERROR_UNDECIDED, "undecided")   /* a failing tensor outweighs them */                        \
    X(ERROR_CUDA, "cuda")                                                                          \
    X(ERROR_MPI, "mpi")

/* Why a test has no verdict, or what a skipped one lacks. docs/faults.md explains them. */
enum error_kind {
    ERROR_NONE,
    ERROR_OTHER, /* a transport that is missing, or a kind of a later version */
    EACH_ERROR_KIND(KIND_VALUE) ERROR_KIND_COUNT
};

/* The stored names of such an enum. Its first two values have none. */
struct enum_names {
    const char *const *items;
    size_t count;
};

enum { ENUM_NONE, ENUM_LATER };

extern const struct enum_names diagnosis_kind_names, criterion_names, error_kind_names;

/* ENUM_LATER for a name that is not listed. */
unsigned enum_value(const struct enum_names *names, const char *name);

/* `later` for ENUM_LATER, and NULL for ENUM_NONE. */
const char *enum_name(const struct enum_names *names, unsigned value, const char *later);

/* Whether a kind names a defect. One of a later version is taken to. */
static inline bool diagnosis_is_bug(enum diagnosis_kind kind)
{
    return kind != DIAGNOSIS_NONE && kind != DIAGNOSIS_ROUNDING && kind != DIAGNOSIS_UNEXPLAINED &&
           kind != DIAGNOSIS_GROWTH;
}

#endif
