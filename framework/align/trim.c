/* Trimming applies to whichever side is larger, and warns where it cuts off more than padding. */
#include "framework/align/context.h"
#include "framework/align/padding.h"
#include "framework/align/rearrange.h"

/* Trainers fill a padded vocabulary with random values too, but add only a few percent. */
static const double MOST_RANDOM_PADDING = 0.125, MOST_BLANK_PADDING = 0.25;

struct trimming {
    struct align_context *context;
    struct run *run;
    struct listing changed, doubtful;
    bool is_unchecked; /* too much data is gone for it to be padding */
};

static bool examine(struct trimming *trimming, const struct tensor *tensor,
                    const struct shape *kept)
{
    struct cut cut;
    if (!cut_examine(tensor, kept, &cut, trimming->context->error))
        return false;
    if (cut.holds_data || cut.share > MOST_BLANK_PADDING)
        listing_add(&trimming->doubtful, "%.3g%% of %s (%s)", 100 * cut.share, tensor->name,
                    cut.holds_data ? "it holds data" : "it is blank, but large");
    trimming->is_unchecked |= cut.holds_data && cut.share > MOST_RANDOM_PADDING;
    return true;
}

static bool trim_companions(const struct compared_runs *runs, const struct tensor *tensor,
                            const struct shape *kept)
{
    for (size_t i = 0; i < runs->companion_count; i++) {
        struct tensor *twin = run_find(runs->companions[i], tensor->name);
        if (twin && !twin->defect && shape_equal(&twin->shape, &tensor->shape) &&
            !tensor_trim(&runs->companions[i]->arena, twin, kept))
            return false;
    }
    return true;
}

static bool trim_tensor(struct trimming *trimming, struct tensor *own, const struct run *other)
{
    struct align_context *context = trimming->context;
    const struct align_step *step = context_step_for_pair(context, ALIGN_TRIM, own->name);
    struct shape before = own->shape, kept;
    if (!step || !shape_trimmed(&before, &run_find(other, own->name)->shape, &kept))
        return true;
    for (size_t i = 0;
         trimming->run == context->runs->baseline && i < context->runs->companion_count; i++)
        if (!context_may_move(context, step, run_find(context->runs->companions[i], own->name)))
            return false;
    if (!context_may_move(context, step, own) || !examine(trimming, own, &kept))
        return false;
    if ((trimming->run == context->runs->baseline && !trim_companions(context->runs, own, &kept)) ||
        !tensor_trim(&trimming->run->arena, own, &kept))
        return fail_no_memory(context->error);
    context_list_change(context, step, &before, own, &trimming->changed);
    return true;
}

static void warn(struct trimming *trimming, const char *side)
{
    struct test_result *test = trimming->context->test;
    if (!test || !trimming->doubtful.count)
        return;
    const char *warning = arena_format(&test->arena, "%s: trim cut off what may not be padding: %s",
                                       side, listing_finish(&trimming->doubtful));
    if (warning)
        test_warn(test, "%s", warning);
    if (trimming->is_unchecked && !test->unchecked)
        test->unchecked = warning;
}

static bool trim_side(struct align_context *context, struct run *run, const struct run *other,
                      const char *side)
{
    struct trimming trimming = {context, run, .changed.most = ALIGN_MOST_LISTED_UNCHECKED,
                                .doubtful.most = ALIGN_MOST_LISTED};
    bool ok = true;
    for (size_t i = 0; ok && i < run->tensors.count; i++)
        ok = trim_tensor(&trimming, &run->tensors.items[i], other);
    warn(&trimming, side);
    text_free(&trimming.doubtful.text);
    return context_note(context, run, "trimmed", &trimming.changed) && ok;
}

bool align_trim(struct align_context *context)
{
    const struct compared_runs *runs = context->runs;
    return trim_side(context, runs->candidate, runs->baseline, "candidate") &&
           trim_side(context, runs->baseline, runs->candidate, "baseline");
}
