#include "framework/results/kinds.h"

#include <string.h>

/* Results are stored with these spellings, so they never change. */
static const char *const kinds[DIAGNOSIS_KIND_COUNT] = {
    [DIAGNOSIS_ROUNDING] = "rounding",
    [DIAGNOSIS_UNEXPLAINED] = "unexplained",
    [DIAGNOSIS_MISSING] = "missing",
    [DIAGNOSIS_SHAPE] = "shape",
    [DIAGNOSIS_MASK] = "mask",
    [DIAGNOSIS_NON_FINITE] = "non-finite",
    [DIAGNOSIS_UNREDUCED] = "unreduced",
    [DIAGNOSIS_NONDETERMINISTIC] = "nondeterministic",
    [DIAGNOSIS_FLUSHED] = "flushed",
    [DIAGNOSIS_ZEROED] = "zeroed",
    [DIAGNOSIS_SCALE] = "scale",
    [DIAGNOSIS_SHARD_SCALE] = "shard-scale",
    [DIAGNOSIS_SHARD_EDGE] = "shard-edge",
    [DIAGNOSIS_PRECISION] = "precision",
    [DIAGNOSIS_TRANSPOSED] = "transposed",
    [DIAGNOSIS_PERMUTED] = "permuted",
    [DIAGNOSIS_OUTLIER] = "outlier",
    [DIAGNOSIS_OFFSET] = "offset",
    [DIAGNOSIS_NEGATED] = "negated",
    [DIAGNOSIS_TRUNCATED] = "truncated",
    [DIAGNOSIS_OTHER_TENSOR] = "other-tensor",
    [DIAGNOSIS_SHIFTED] = "shifted",
    [DIAGNOSIS_TEMPERATURE] = "temperature",
    [DIAGNOSIS_JUMP] = "jump",
    [DIAGNOSIS_GROWTH] = "growth",
};

static const char *const criteria[CRITERION_COUNT] = {
    [CRITERION_REPLICAS_DIFFERING] = "replicas_differing",
    [CRITERION_MASKS_DIFFERING] = "masks_differing",
    [CRITERION_NON_FINITE] = "non_finite",
    [CRITERION_UNEQUAL_INTEGERS] = "unequal_integers",
    [CRITERION_DIFFERING] = "differing",
    [CRITERION_MAX_ULP] = "max_ulp",
    [CRITERION_ABS_DIFF] = "abs_diff",
    [CRITERION_OUTLIERS] = "outliers",
    [CRITERION_REL_NORM] = "rel_norm",
    [CRITERION_RMS_DIFF] = "rms_diff",
    [CRITERION_KL] = "kl",
    [CRITERION_MEAN_KL] = "mean_kl",
    [CRITERION_NOISE_RATIO] = "noise_ratio",
    [CRITERION_SCALE_ERROR] = "scale_error",
    [CRITERION_ELEMENT_NOISE] = "element_noise",
    [CRITERION_ROW_NOISE] = "row_noise",
    [CRITERION_COLUMN_NOISE] = "column_noise",
    [CRITERION_SHARED_SCALE] = "shared_scale",
    [CRITERION_SHARED_NOISE] = "shared_noise",
};

static const char *const errors[ERROR_KIND_COUNT] = {
    [ERROR_KILLED] = "killed",
    [ERROR_SYSTEM] = "system",
    [ERROR_CRASH] = "crash",
    [ERROR_EXIT] = "exit",
    [ERROR_TIMEOUT] = "timeout",
    [ERROR_DEVICE] = "device",
    [ERROR_MEMORY] = "memory",
    [ERROR_COLLECTIVE] = "collective",
    [ERROR_WORKLOAD] = "workload",
    [ERROR_LAYOUT] = "layout",
    [ERROR_LAUNCHER] = "launcher",
    [ERROR_EMPTY] = "empty",
    [ERROR_INPUT] = "input",
    [ERROR_NOT_RUN] = "not-run",
    [ERROR_INTERRUPTED] = "interrupted",
    [ERROR_INCOMPLETE] = "incomplete",
    [ERROR_UNDECIDED] = "undecided",
    [ERROR_CUDA] = "cuda",
    [ERROR_MPI] = "mpi",
};

const struct enum_names diagnosis_kind_names = {kinds, DIAGNOSIS_KIND_COUNT};
const struct enum_names criterion_names = {criteria, CRITERION_COUNT};
const struct enum_names error_kind_names = {errors, ERROR_KIND_COUNT};

unsigned enum_value(const struct enum_names *names, const char *name)
{
    for (unsigned value = ENUM_LATER + 1; value < names->count; value++)
        if (strcmp(names->items[value], name) == 0)
            return value;
    return ENUM_LATER;
}

const char *enum_name(const struct enum_names *names, unsigned value, const char *later)
{
    return value == ENUM_LATER ? later : names->items[value];
}
