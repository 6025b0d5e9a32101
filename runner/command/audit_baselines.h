/* The baselines that the operands of `audit` stand for. */
#ifndef RUNNER_COMMAND_AUDIT_BASELINES_H
#define RUNNER_COMMAND_AUDIT_BASELINES_H

#include "framework/base/arena.h"
#include "framework/base/array.h"

struct audit_baseline {
    const char *path;
    const char *test; /* "suite/test", if its place among stored baselines says so; else NULL */
    bool is_stored;
};

/* Starts as {0}. */
struct audit_baselines {
    ARRAY_OF(struct audit_baseline) list;
    struct arena arena;
};

/* A folder that --update-golden has written to stands for all that is stored in it. Anything else
 * is one run. */
bool audit_baselines_add(struct audit_baselines *baselines, const char *operand,
                         parity_error *error);

void audit_baselines_free(struct audit_baselines *baselines);

#endif
