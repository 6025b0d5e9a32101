/* Everything that any report shows. Any string may be NULL, and may hold any bytes. */
#ifndef FRAMEWORK_RESULTS_RESULTS_H
#define FRAMEWORK_RESULTS_RESULTS_H

#include "framework/base/arena.h"
#include "framework/base/array.h"
#include "framework/base/listing.h"
#include "framework/hardware/hardware.h"
#include "framework/measure/metrics.h"
#include "framework/results/kinds.h"
#include "framework/results/picture.h"
#include "framework/tensor/shape.h"

/* Zero is an error, so that a result which nobody filled in never passes. */
enum verdict { VERDICT_ERROR, VERDICT_PASS, VERDICT_FAIL, VERDICT_SKIP };

/* A named value in an open set: a rule's parameter, or a diagnosis's evidence. */
struct figure {
    const char *key;
    enum { FIGURE_NUMBER, FIGURE_TEXT, FIGURE_FLAG } kind;
    double number; /* 0 or 1 for a flag */
    const char *text;
};

struct figures {
    const struct figure *items;
    size_t count;
};

struct diagnosis {
    enum diagnosis_kind kind;
    const char *later_kind; /* the name behind DIAGNOSIS_LATER */
    const char *text;       /* what is seen */
    const char *hint;       /* the likely cause or the remedy, shown as it is: "Likely: ..." */
    struct figures evidence;
};

/* As it is stored; NULL for DIAGNOSIS_NONE. */
static inline const char *diagnosis_name(const struct diagnosis *diagnosis)
{
    return enum_name(&diagnosis_kind_names, diagnosis->kind, diagnosis->later_kind);
}

/* The rule as it was applied. Tensors may share one. */
struct applied_rule {
    const char *kind;
    const char *source; /* "policy.yaml:5", "default", "--rule" */
    struct figures parameters;
    const char *reason;   /* of an override or of `ignore` */
    const char *when;     /* an override's condition; NULL for any other rule */
    const char *expires;  /* YYYY-MM-DD */
    const char *replaces; /* what an override or a flag set aside: "norm (suite.c:21)" */
};

/* "" for a dimension without a name. */
struct dimension_names {
    const char *const *items;
    size_t count;
};

struct tensor_result {
    const char *name;
    enum verdict status;
    bool weak;                           /* an all-zero candidate would pass too */
    const char *weakness;                /* or else what would; see tensor_weakness */
    bool loosened;                       /* it passes only because of an override or a flag */
    const char *message;                 /* one line on why it did not pass */
    parity_dtype dtype, candidate_dtype; /* PARITY_NO_DTYPE on a side that lacks the tensor */
    struct shape shape;                  /* the baseline's, if it has the tensor */
    const struct shape *candidate_shape; /* NULL unless it differs */
    struct dimension_names dimensions;   /* of `shape`; none unless a file names some */
    bool one_based; /* texts count its indices from 1; the figures here never do */
    const struct applied_rule *rule;
    const struct metrics *metrics; /* NULL if no elements were compared */

    /* The figure that decided: rel_norm, 0.12 against 0.0829. */
    enum criterion criterion;
    const char *later_criterion; /* the name behind CRITERION_LATER */
    double measured, limit;
    double headroom;         /* limit / measured; 0 if it is not known */
    double detectable_scale; /* baseline * (1 + s) fails for any s above this; 0 if not known */
    struct figures details;  /* further figures, such as "shifted_norm" */

    struct diagnosis diagnosis;
    const struct picture *picture; /* NULL for all but a few failing tensors */
    const void *memo;              /* what the rule keeps for its last step; no report holds it */
    uint64_t position;             /* in a part of a comparison: its index in the whole one */
    uint64_t baseline_hash, candidate_hash; /* under --repeat: of each side's bits */
};

/* As it is stored; NULL for CRITERION_NONE. */
static inline const char *criterion_name(const struct tensor_result *tensor)
{
    return enum_name(&criterion_names, tensor->criterion, tensor->later_criterion);
}

/* Completes a sentence about a weak pass: "y would also pass if all zero". */
static inline const char *tensor_weakness(const struct tensor_result *tensor)
{
    return tensor->weakness ? tensor->weakness : "would also pass if all zero";
}

/* An attempt that ended in an infrastructure error and was repeated. */
struct attempt {
    const char *error_kind, *message, *output;
};

struct test_result {
    struct arena arena; /* owns all that the fields point to, but for the arrays' items */
    const char *name;   /* suite/test/layout[/params] */
    const char *suite, *test, *layout, *params;
    const char *file; /* the source file that declares the test */
    uint64_t line;
    const char *machine; /* tells hardware apart, in results merged from several machines */
    bool compares_files; /* JUnit then has one case per tensor */
    const char *baseline_source, *candidate_source; /* a suite has only a stored baseline's */

    enum verdict status;
    const char *message; /* why there is no verdict, or an ordinary test's failed assertions */
    enum error_kind error_kind;
    const char *other_error;      /* the name behind ERROR_OTHER */
    const char *output;           /* the end of what was printed */
    const char *repeat;           /* the command that runs it again */
    const char *expected_failure; /* why the test is meant to fail; it passes if it does */
    double seconds;
    uint64_t seed;
    bool has_seed;
    bool nondeterministic; /* its repeats of one seed differ */
    uint64_t runs;         /* under --seeds or --repeat: how many this is the worst of */

    struct hardware hardware; /* that produced the candidate */
    bool ordered;             /* the tensors are in execution order */
    ARRAY_OF(struct tensor_result) tensors;
    struct diagnosis diagnosis;
    struct strings warnings;
    const char *unchecked; /* a warning that data went unchecked; --strict fails the test for it */
    struct strings notes;  /* worth knowing, and nothing to mend */
    struct strings matched_rules;   /* sources of the policy's entries that matched a tensor */
    ARRAY_OF(uint64_t) peak_memory; /* bytes, by rank */
    ARRAY_OF(struct attempt) attempts;
};

/* As it is stored; NULL for ERROR_NONE. */
static inline const char *error_kind_name(const struct test_result *test)
{
    return enum_name(&error_kind_names, test->error_kind, test->other_error);
}

/* Hashes of what the parts of one piece of work have in common. None covers a path or a time.
 * All zero in a part that an older release wrote. */
struct fingerprint {
    uint64_t inputs, rules, seed, selection;
    uint64_t share, next_share; /* of a comparison: all bytes of this part, and of the next */
};

/* Never 0, and exact in tools that hold JSON's numbers as doubles. */
static inline uint64_t fingerprint_number(uint64_t hash)
{
    return hash >> 12 | UINT64_C(1) << 52;
}

/* Which part of the work a job did under --shard K/N. All zero for the whole. */
struct results_part {
    uint64_t index, count; /* K, from 1, and N */
    uint64_t total;        /* tests, or tensors of the comparison, in all parts together */
    struct fingerprint fingerprint;
};

/* Starts as {0}. */
struct results {
    struct arena arena;
    const char *name;    /* of the suite's program, or of the subcommand */
    const char *started; /* ISO 8601, UTC */
    const char *host;
    double seconds;
    struct results_part part;
    bool merged; /* by `numparity report`, and not written by the job that judged */
    ARRAY_OF(struct test_result *) tests;
    ARRAY_OF(struct test_result *)
    other_runs; /* of those tests, for `tune`; no report shows them */
    struct strings warnings;
};

/* Starts as an error without a message. */
struct test_result *test_result_create(const char *name, parity_error *error);
void test_result_free(struct test_result *test);

/* Marks the test as having no verdict. */
void test_result_set_error(struct test_result *test, enum error_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

bool test_has_failing_tensor(const struct test_result *test);

/* Appends to warnings or notes, unless the line is there already. `arena` is the owner's. */
void lines_add(struct strings *lines, struct arena *arena, const char *format, ...)
    PRINTF_LIKE(3, 4);

void lines_add_all(struct strings *lines, struct arena *arena, const struct strings *more);
/* Adds "WHAT: a, b and 7 more" unless the listing is empty, and frees its text. */
void lines_add_listing(struct strings *lines, struct arena *arena, const char *what,
                       struct listing *listing);

#define test_note(test, ...) lines_add(&(test)->notes, &(test)->arena, __VA_ARGS__)
#define test_warn(test, ...) lines_add(&(test)->warnings, &(test)->arena, __VA_ARGS__)
#define test_note_listed(test, ...) lines_add_listing(&(test)->notes, &(test)->arena, __VA_ARGS__)
#define test_warn_listed(test, ...)                                                                \
    lines_add_listing(&(test)->warnings, &(test)->arena, __VA_ARGS__)

/* Appends a copy of the figure; its strings must outlive the arena. */
void figures_add(struct figures *figures, struct arena *arena, struct figure figure);

/* NULL if there is none. */
const struct figure *figures_find(const struct figures *figures, const char *key);

/* Takes over the test, even if this fails. */
bool results_add(struct results *results, struct test_result *test, parity_error *error);

/* Whether it is among the matched_rules of some test. */
bool results_have_matched(const struct results *results, const char *source);

enum exit_status { EXIT_PARITY = 0, EXIT_MISMATCH = 1, EXIT_NO_VERDICT = 2 };

/* No verdict wins over a mismatch, and is also the answer when nothing passed or failed. */
enum exit_status results_exit_status(const struct results *results);

void results_free(struct results *results);

/* "pass", "fail", "error" or "skip". */
const char *verdict_name(enum verdict verdict);

#endif
