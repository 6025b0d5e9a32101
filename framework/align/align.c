#include "framework/align/context.h"

#include <stdlib.h>

static bool check_supported(const struct run *run, parity_error *error)
{
    enum { LONGEST_FLAGS = 400 };
    const struct tensor *first = NULL;
    struct text flags = {0};
    for (size_t i = 0; i < run->tensors.count && flags.length < LONGEST_FLAGS; i++) {
        const struct tensor *tensor = &run->tensors.items[i];
        if (!tensor->unsupported)
            continue;
        first = first ? first : tensor;
        text_append_shell_word(&flags, " --exclude ", tensor->name);
    }
    if (first)
        error_set(error, PARITY_BAD_FILE, "%s: cannot read '%s': %s, or go on with%s", run->source,
                  first->name, first->defect, text_string(&flags));
    text_free(&flags);
    return !first;
}

static bool note_replicas(const struct align_context *context, struct run *run)
{
    struct listing repeated = {.most = ALIGN_MOST_LISTED};
    for (size_t i = 0; i < run->tensors.count; i++)
        if (run->tensors.items[i].in_parts && !run->tensors.items[i].defect)
            listing_add(&repeated, "%s", run->tensors.items[i].name);
    return context_note(context, run, "without --join, several files hold replicas of", &repeated);
}

static bool check_left(const struct compared_runs *runs, size_t had, parity_error *error)
{
    if (!had || runs->baseline->tensors.count ||
        (runs->candidate && runs->candidate->tensors.count))
        return true;
    return fail(error, PARITY_BAD_ARGUMENT,
                "nothing to compare: include and exclude leave no tensor; their patterns must "
                "cover a whole name, as it is after renaming");
}

bool align_runs(const struct alignment *alignment, const struct compared_runs *runs,
                struct test_result *test, parity_error *error)
{
    struct align_context context = {alignment, runs,
                                    calloc(alignment->steps.count + 1, sizeof(bool)), test, error};
    size_t had = runs->baseline->tensors.count;
    bool ok = (context.used || fail_no_memory(error)) && align_names(&context) &&
              check_left(runs, had, error);
    struct run *run;
    for (size_t i = 0; ok && (run = context_run(&context, i)); i++)
        ok = align_joins(&context, run);
    ok = ok && align_shapes(&context);
    for (size_t i = 0; ok && (run = context_run(&context, i)); i++)
        ok = check_supported(run, error) && note_replicas(&context, run);
    if (ok && test)
        context_report_use(&context);
    free(context.used);
    return ok;
}
