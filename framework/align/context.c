#include "framework/align/context.h"

#include "framework/base/number.h"
#include "framework/base/pattern.h"

struct run *context_run(const struct align_context *context, size_t index)
{
    const struct compared_runs *runs = context->runs;
    if (index == 0)
        return runs->baseline;
    if (index <= runs->companion_count)
        return runs->companions[index - 1];
    return index == runs->companion_count + 1 ? runs->candidate : NULL;
}

const struct align_step *context_match(const struct align_context *context, enum align_kind kind,
                                       const char *name)
{
    for (size_t i = context->alignment->steps.count; i-- > 0;) {
        const struct align_step *step = &context->alignment->steps.items[i];
        if (step->kind == kind && pattern_matches(step->pattern, name))
            return step;
    }
    return NULL;
}

const struct align_step *context_step_for_pair(const struct align_context *context,
                                               enum align_kind kind, const char *name)
{
    const struct align_step *step = context_match(context, kind, name);
    const struct tensor *a = step ? run_find(context->runs->baseline, name) : NULL;
    const struct tensor *b = a ? run_find(context->runs->candidate, name) : NULL;
    return b && !a->defect && !b->defect ? step : NULL;
}

void context_list_change(struct align_context *context, const struct align_step *step,
                         const struct shape *before, const struct tensor *tensor,
                         struct listing *changed)
{
    context_use(context, step);
    listing_add(changed, "%s (%s to %s)", tensor->name, shape_text(before).text,
                shape_text(&tensor->shape).text);
}

void context_use(struct align_context *context, const struct align_step *step)
{
    context->used[step - context->alignment->steps.items] = true;
}

bool context_note(const struct align_context *context, struct run *run, const char *verb,
                  struct listing *tensors)
{
    return run_note_listed(run, tensors, context->error, "%s %s tensor%s: ", verb,
                           number_grouped(tensors->count).text, tensors->count == 1 ? "" : "s");
}

bool context_may_move(const struct align_context *context, const struct align_step *step,
                      const struct tensor *tensor)
{
    return !tensor || !tensor->digest ||
           fail(context->error, PARITY_BAD_ARGUMENT,
                "%s: '%s' is a digest, which has no elements to %s; give that run in full",
                step->source, tensor->name, align_kinds[step->kind].name);
}
