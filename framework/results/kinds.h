/* The kinds of diagnosis and of error, and the criteria of rules. Each has its stored name in
 * kinds.c. */
#ifndef FRAMEWORK_RESULTS_KINDS_H
#define FRAMEWORK_RESULTS_KINDS_H

#include <stdbool.h>
#include <stddef.h>

enum diagnosis_kind {
    DIAGNOSIS_NONE,
    DIAGNOSIS_LATER, /* read from the results of a later version */
    DIAGNOSIS_ROUNDING,
    DIAGNOSIS_UNEXPLAINED,
    DIAGNOSIS_MISSING,
    DIAGNOSIS_SHAPE,
    DIAGNOSIS_MASK,
    DIAGNOSIS_NON_FINITE,
    DIAGNOSIS_UNREDUCED,
    DIAGNOSIS_NONDETERMINISTIC,
    DIAGNOSIS_FLUSHED,
    DIAGNOSIS_ZEROED,
    DIAGNOSIS_SCALE,
    DIAGNOSIS_SHARD_SCALE,
    DIAGNOSIS_SHARD_EDGE,
    DIAGNOSIS_PRECISION,
    DIAGNOSIS_TRANSPOSED,
    DIAGNOSIS_PERMUTED,
    DIAGNOSIS_OUTLIER,
    DIAGNOSIS_OFFSET,
    DIAGNOSIS_NEGATED,
    DIAGNOSIS_TRUNCATED,
    DIAGNOSIS_OTHER_TENSOR,
    DIAGNOSIS_SHIFTED,
    DIAGNOSIS_TEMPERATURE,
    DIAGNOSIS_JUMP,
    DIAGNOSIS_GROWTH,
    DIAGNOSIS_KIND_COUNT
};

/* The figure that decides a tensor's verdict. */
enum criterion {
    CRITERION_NONE,
    CRITERION_LATER, /* read from the results of a later version */
    CRITERION_REPLICAS_DIFFERING,
    CRITERION_MASKS_DIFFERING,
    CRITERION_NON_FINITE,
    CRITERION_UNEQUAL_INTEGERS,
    CRITERION_DIFFERING,
    CRITERION_MAX_ULP,
    CRITERION_ABS_DIFF,
    CRITERION_OUTLIERS,
    CRITERION_REL_NORM,
    CRITERION_RMS_DIFF,
    CRITERION_KL,
    CRITERION_MEAN_KL,
    CRITERION_NOISE_RATIO,
    CRITERION_SCALE_ERROR,
    CRITERION_ELEMENT_NOISE,
    CRITERION_ROW_NOISE,
    CRITERION_COLUMN_NOISE,
    CRITERION_SHARED_SCALE,
    CRITERION_SHARED_NOISE,
    CRITERION_COUNT
};

/* Why a test has no verdict, or what a skipped one lacks. docs/faults.md explains them. */
enum error_kind {
    ERROR_NONE,
    ERROR_OTHER, /* a transport that is missing, or a kind of a later version */
    ERROR_KILLED,
    ERROR_SYSTEM,
    ERROR_CRASH,
    ERROR_EXIT,
    ERROR_TIMEOUT,
    ERROR_DEVICE,
    ERROR_MEMORY,
    ERROR_COLLECTIVE,
    ERROR_WORKLOAD,
    ERROR_LAYOUT,
    ERROR_LAUNCHER,
    ERROR_EMPTY,
    ERROR_INPUT,
    ERROR_NOT_RUN,
    ERROR_INTERRUPTED,
    ERROR_INCOMPLETE, /* this and the next stand in for a pass: a failing tensor outweighs them */
    ERROR_UNDECIDED,
    ERROR_CUDA,
    ERROR_MPI,
    ERROR_KIND_COUNT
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
