/* Renaming, including and excluding, which treat all runs alike. */
#include "framework/align/context.h"
#include "framework/base/pattern.h"

#include <string.h>

static bool rename_tensors(struct align_context *context, struct run *run)
{
    struct listing renamed = {.most = 2};
    for (size_t i = 0; i < run->tensors.count; i++) {
        const char *old = run->tensors.items[i].name, *name = old;
        for (size_t s = 0; name && s < context->alignment->steps.count; s++) {
            const struct align_step *step = &context->alignment->steps.items[s];
            const char *before = name;
            if (step->kind == ALIGN_RENAME)
                name = name_replace(name, step->pattern, step->value, &run->arena);
            context->used[s] |= name != before;
        }
        if (name && name != old) {
            listing_add(&renamed, "%s to %s", old, name);
            run->tensors.items[i].name = name;
        }
    }
    return context_note(context, run, "renamed", &renamed) &&
           (!run->arena.failed || fail_no_memory(context->error));
}

/* Every step that matches counts as used, also where another would have been enough. */
static bool matches(struct align_context *context, enum align_kind kind, const char *name)
{
    bool any = false;
    for (size_t i = 0; i < context->alignment->steps.count; i++) {
        const struct align_step *step = &context->alignment->steps.items[i];
        if (step->kind == kind && pattern_matches(step->pattern, name))
            any = context->used[i] = true;
    }
    return any;
}

static bool select_tensors(struct align_context *context, struct run *run)
{
    struct listing left_out = {.most = ALIGN_MOST_LISTED_UNCHECKED};
    bool takes_all = !alignment_first_include(context->alignment);
    size_t kept = 0;
    for (size_t i = 0; i < run->tensors.count; i++) {
        struct tensor *tensor = &run->tensors.items[i];
        bool included = takes_all || matches(context, ALIGN_INCLUDE, tensor->name);
        if (!matches(context, ALIGN_EXCLUDE, tensor->name) && included)
            run->tensors.items[kept++] = *tensor;
        else
            listing_add(&left_out, "%s", tensor->name);
    }
    run->tensors.count = kept;
    return context_note(context, run, "left out", &left_out);
}

static bool apply_steps(struct align_context *context, struct run *run)
{
    if (!context->alignment->steps.count)
        return true;
    return rename_tensors(context, run) && select_tensors(context, run) &&
           (run_index_names(run, context->error) ||
            fail_within(context->error, "%s: after renaming, ", run->source));
}

static bool take_name(struct align_context *context, struct run *run, const char *name)
{
    struct tensor *tensor = run->tensors.items;
    if (strcmp(tensor->name, name) == 0)
        return true;
    const char *copy = arena_string(&run->arena, name);
    if (!copy)
        return fail_no_memory(context->error);
    tensor->name = copy;
    return run_note(run, context->error, "its one unnamed array is taken to be %s", name) &&
           run_index_names(run, context->error);
}

/* Numbers and settings do not count. NULL unless there is just one. */
static const char *name_of_only_tensor(const struct run *run)
{
    if (run->tensors.count > 1 && run_array_count(run) != 1)
        return NULL;
    for (size_t i = 0; i < run->tensors.count; i++)
        if (run->tensors.count == 1 || tensor_is_array(&run->tensors.items[i]))
            return run->tensors.items[i].name;
    return NULL;
}

/* An unnamed array takes the name of the only tensor that another run has left. */
bool align_names(struct align_context *context)
{
    const char *only = NULL;
    struct run *run;
    for (size_t i = 0; (run = context_run(context, i)); i++) {
        if (!run->unnamed && !apply_steps(context, run))
            return false;
        if (!run->unnamed && !only)
            only = name_of_only_tensor(run);
    }
    for (size_t i = 0; (run = context_run(context, i)); i++) {
        if (run->unnamed && !(only ? take_name(context, run, only) : apply_steps(context, run)))
            return false;
        if (run->unnamed && !only)
            only = name_of_only_tensor(run);
    }
    return true;
}
