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

void context_use(struct align_context *context, const struct align_step *step)
{
    context->used[step - context->alignment->steps.items] = true;
}

bool context_note(const struct align_context *context, struct run *run, const char *verb,
                  struct listing *tensors)
{
    bool ok = !tensors->count || run_note(run, context->error, "%s %s tensor%s: %s", verb,
                                          number_grouped(tensors->count).text,
                                          tensors->count == 1 ? "" : "s", listing_finish(tensors));
    text_free(&tensors->text);
    return ok;
}
