/* What the stages of align_runs share. */
#ifndef FRAMEWORK_ALIGN_CONTEXT_H
#define FRAMEWORK_ALIGN_CONTEXT_H

#include "framework/align/align.h"
#include "framework/base/listing.h"

enum { ALIGN_MOST_LISTED = 5, ALIGN_MOST_LISTED_UNCHECKED = 20 };

struct align_context {
    const struct alignment *alignment;
    const struct compared_runs *runs;
    bool *used;               /* by step */
    struct test_result *test; /* may be NULL */
    parity_error *error;
};

/* The baseline, its companions, the candidate; then NULL. */
struct run *context_run(const struct align_context *context, size_t index);

/* The last step of that kind whose pattern matches, or NULL. */
const struct align_step *context_match(const struct align_context *context, enum align_kind kind,
                                       const char *name);

/* The same, but NULL unless both sides hold that tensor without a defect. */
const struct align_step *context_step_for_pair(const struct align_context *context,
                                               enum align_kind kind, const char *name);

/* Lists the tensor's change of shape, and counts the step as used. */
void context_list_change(struct align_context *context, const struct align_step *step,
                         const struct shape *before, const struct tensor *tensor,
                         struct listing *changed);

void context_use(struct align_context *context, const struct align_step *step);

/* Notes "<verb> 3 tensors: a, b, c" unless the listing is empty, and frees the listing. */
bool context_note(const struct align_context *context, struct run *run, const char *verb,
                  struct listing *tensors);

/* Tells the test which steps applied to no tensor. */
void context_report_use(const struct align_context *context);

bool align_names(struct align_context *context);
bool align_joins(struct align_context *context, struct run *run);
bool align_trim(struct align_context *context);
bool align_shapes(struct align_context *context);

/* False, with the error set, for a digest, whose elements no step can move. Takes NULL. */
bool context_may_move(const struct align_context *context, const struct align_step *step,
                      const struct tensor *tensor);

#endif
