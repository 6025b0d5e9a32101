/* Steps that apply to no tensor. A mistyped `include` leaves out what it was meant to keep. */
#include "framework/align/context.h"

/* Among a case's matched rules: it was lined up by the steps that all cases share. */
static const char ALIGNED[] = "align";

static const char *step_id(const struct align_step *step, struct arena *arena)
{
    bool is_flag = step->source[0] == '-';
    return arena_format(arena, "%s%s%s '%s'", step->source, is_flag ? "" : " ",
                        is_flag ? "" : align_kinds[step->kind].name, step->text);
}

static void warn_test(const struct align_step *step, struct test_result *test)
{
    const char *warning = arena_format(&test->arena, "%s: %s '%s' applied to no tensor",
                                       step->source, align_kinds[step->kind].name, step->text);
    if (warning)
        test_warn(test, "%s", warning);
    if (step->kind == ALIGN_INCLUDE && !test->unchecked)
        test->unchecked = warning;
}

void context_report_use(const struct align_context *context)
{
    struct test_result *test = context->test;
    for (size_t i = 0; i < context->alignment->steps.count; i++) {
        const struct align_step *step = &context->alignment->steps.items[i];
        if (test->compares_files || step->of_test) {
            if (!context->used[i])
                warn_test(step, test);
            continue;
        }
        const char *id = context->used[i] ? step_id(step, &test->arena) : NULL;
        lines_add(&test->matched_rules, &test->arena, "%s", ALIGNED);
        if (id)
            lines_add(&test->matched_rules, &test->arena, "%s", id);
    }
}

static void fail_aligned_cases(struct results *results, const char *id)
{
    for (size_t i = 0; i < results->tests.count; i++) {
        struct test_result *test = results->tests.items[i];
        if (test->status != VERDICT_PASS || test->expected_failure ||
            !strings_contain(&test->matched_rules, ALIGNED))
            continue;
        test->status = VERDICT_FAIL;
        test->message =
            arena_format(&test->arena, "--strict fails this: %s applied to no tensor", id);
    }
}

void align_warn_unused(const struct alignment *alignment, bool strict, struct results *results)
{
    if (!results_have_matched(results, ALIGNED))
        return;
    for (size_t i = 0; i < alignment->steps.count; i++) {
        const struct align_step *step = &alignment->steps.items[i];
        const char *id = step->of_test ? NULL : step_id(step, &results->arena);
        if (!id || results_have_matched(results, id))
            continue;
        /* One job of several cannot know what the others' cases hold. */
        bool fails = strict && step->kind == ALIGN_INCLUDE && results->part.count <= 1;
        lines_add(&results->warnings, &results->arena, "%s: it applied to no tensor in any case%s",
                  id, fails ? ", so --strict fails those that passed" : "");
        if (fails)
            fail_aligned_cases(results, id);
    }
}
