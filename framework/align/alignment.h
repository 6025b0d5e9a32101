/* How the user asked for two runs to be lined up, by flag or in the policy. */
#ifndef FRAMEWORK_ALIGN_ALIGNMENT_H
#define FRAMEWORK_ALIGN_ALIGNMENT_H

#include "framework/base/array.h"
#include "framework/base/text.h"

#include <numparity/dtype.h>

/* In the order in which they are applied. Patterns see the new names. */
enum align_kind {
    ALIGN_RENAME,
    ALIGN_INCLUDE,
    ALIGN_EXCLUDE,
    ALIGN_JOIN,
    ALIGN_TRANSPOSE,
    ALIGN_PERMUTE,
    ALIGN_TRIM,
    ALIGN_RESHAPE,
    ALIGN_KINDS
};

struct align_kind_info {
    const char *name;  /* the flag without its dashes, which is also the policy's key */
    const char *value; /* what follows the pattern and "=", for messages; NULL if nothing does */
    const char *risk;  /* what could pass after such a step was added to a policy */
};

extern const struct align_kind_info align_kinds[ALIGN_KINDS];

/* Dimension i of the result is dimension from[i] of the original. */
struct permutation {
    int ndim;
    int from[PARITY_MAX_DIMS];
};

struct align_step {
    enum align_kind kind;
    const char *source;  /* "--trim", "policy.yaml:7" */
    const char *text;    /* as it was typed */
    const char *pattern; /* for a renaming, what is replaced */
    const char *value;   /* after the "="; NULL for kinds that take none */
    int dim;             /* of a joining; -1 is the last */
    struct permutation permutation;
    bool of_test; /* from a test's own policy, which no other case sees */
};

/* Starts as {0}. */
struct alignment {
    struct arena arena;
    ARRAY_OF(struct align_step) steps;
};

/* `text` is a pattern, or FROM=TO, PATTERN=DIM or PATTERN=0,3,1,2 as the kind takes it. */
bool alignment_add(struct alignment *alignment, enum align_kind kind, const char *text,
                   const char *source, parity_error *error);

/* `values` has a list for each kind: what its flag was given. */
bool alignment_add_flags(struct alignment *alignment, const struct strings values[ALIGN_KINDS],
                         parity_error *error);

/* NULL if there is none. */
const struct align_step *alignment_first_include(const struct alignment *alignment);

/* Leaves it empty, and ready for other steps. */
void alignment_free(struct alignment *alignment);

/* Replaces `from` wherever it stands as whole dotted parts of the name; a leading ^ allows only
 * the start. Returns `name` itself if nothing is replaced, and NULL without memory. */
const char *name_replace(const char *name, const char *from, const char *to, struct arena *arena);

#endif
