#include "framework/results/merge.h"
#include "framework/results/part_group.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool compared_nothing(const struct test_result *part)
{
    for (size_t i = 0; i < part->tensors.count; i++) {
        const struct tensor_result *tensor = &part->tensors.items[i];
        bool is_empty = tensor->status == VERDICT_PASS && !shape_elements(&tensor->shape);
        if (tensor->status != VERDICT_SKIP && !is_empty)
            return false;
    }
    return true;
}

/* As in one job, a failing tensor outweighs a run that ends early and digests that cannot tell. */
static int weight_of(const struct test_result *part)
{
    enum { SKIPS = 1, PASSES, FAILS_STRICTLY, CANNOT_PASS, FAILS, BROKE };
    if (part->status == VERDICT_FAIL)
        return test_has_failing_tensor(part) ? FAILS : FAILS_STRICTLY;
    if (part->status != VERDICT_ERROR)
        return part->status == VERDICT_PASS ? PASSES : SKIPS;
    return part->error_kind == ERROR_INCOMPLETE || part->error_kind == ERROR_UNDECIDED ? CANNOT_PASS
                                                                                       : BROKE;
}

/* The part whose verdict is that of the whole. One that was dealt only ignored or empty tensors has
 * no verdict of its own, which does not count against the rest so long as no tensor is lost. */
static const struct test_result *deciding_part(const struct part_group *group)
{
    uint64_t tensors = 0;
    for (size_t i = 0; i < group->count; i++)
        tensors += comparison_of(group->jobs[i])->tensors.count;
    const struct test_result *deciding = comparison_of(group->jobs[0]);
    int heaviest = 0;
    for (size_t i = 0; i < group->count; i++) {
        const struct test_result *part = comparison_of(group->jobs[i]);
        bool idle = tensors == group->jobs[0]->part.total && part->status == VERDICT_ERROR &&
                    compared_nothing(part);
        if (!idle && weight_of(part) > heaviest) {
            heaviest = weight_of(part);
            deciding = part;
        }
    }
    return deciding;
}

static bool absorb(struct test_result *whole, struct test_result *part)
{
    arena_adopt(&whole->arena, &part->arena);
    whole->seconds += part->seconds;
    if (!whole->unchecked)
        whole->unchecked = part->unchecked;
    lines_add_all(&whole->warnings, &whole->arena, &part->warnings);
    lines_add_all(&whole->notes, &whole->arena, &part->notes);
    lines_add_all(&whole->matched_rules, &whole->arena, &part->matched_rules);
    for (size_t i = 0; i < part->tensors.count; i++)
        if (!ARRAY_APPEND(&whole->tensors, part->tensors.items[i]))
            return false;
    return !whole->arena.failed;
}

static int by_position(const void *a, const void *b)
{
    const struct tensor_result *x = a, *y = b;
    return (x->position > y->position) - (x->position < y->position);
}

/* False unless each tensor of the whole is there once. */
static bool restore_order(struct test_result *whole, uint64_t total)
{
    bool complete = whole->tensors.count == total;
    ARRAY_SORT(&whole->tensors, by_position);
    for (size_t i = 0; i < whole->tensors.count; i++) {
        complete &= whole->tensors.items[i].position == i;
        whole->tensors.items[i].position = 0;
    }
    return complete;
}

static void repeat_whole(struct test_result *whole)
{
    static const char flag[] = " --shard";
    const char *start = whole->repeat ? strstr(whole->repeat, flag) : NULL;
    if (!start)
        return;
    const char *value = start + strlen(flag);
    value += *value == ' ' || *value == '=';
    whole->repeat = arena_format(&whole->arena, "%.*s%s", (int)(start - whole->repeat),
                                 whole->repeat, strchrnul(value, ' '));
}

static void explain_gap(struct test_result *test, const struct part_group *group,
                        const char *misfit)
{
    uint64_t parts = group->jobs[0]->part.count, missing = 1;
    for (size_t i = 0; i < group->count && group->jobs[i]->part.index == missing; i++)
        missing++;
    test->diagnosis = (struct diagnosis){0};
    if (misfit)
        test_result_set_error(test, ERROR_INCOMPLETE, "%s", misfit);
    else if (group->count < parts)
        test_result_set_error(test, ERROR_INCOMPLETE,
                              "part %" PRIu64 " of %" PRIu64 " is missing (%zu given); run --shard "
                              "%" PRIu64 "/%" PRIu64 " and pass its results too",
                              missing, parts, group->count, missing, parts);
    else
        test_result_set_error(test, ERROR_INCOMPLETE,
                              "the parts do not add up to the whole; give every job the same "
                              "inputs and flags");
}

static bool join_comparison(const struct part_group *group, const char *misfit,
                            cause_finder *find_cause, parity_error *error)
{
    const struct results_part *part = &group->jobs[0]->part;
    struct test_result *whole = comparison_of(group->jobs[0]);
    const struct test_result *deciding = deciding_part(group);
    whole->status = deciding->status;
    whole->error_kind = deciding->error_kind;
    whole->other_error = deciding->other_error;
    whole->message = deciding->message;
    whole->diagnosis = deciding->diagnosis;
    for (size_t i = 1; i < group->count; i++) {
        struct test_result *other = comparison_of(group->jobs[i]);
        bool absorbed = absorb(whole, other);
        test_result_free(other);
        group->jobs[i]->tests.count = 0;
        if (!absorbed)
            return fail_no_memory(error);
    }
    bool complete = restore_order(whole, part->total);
    if (group->count < part->count || (!complete && whole->status != VERDICT_ERROR))
        explain_gap(whole, group, misfit);
    if (whole->status == VERDICT_FAIL ? test_has_failing_tensor(whole)
                                      : whole->status != VERDICT_ERROR)
        find_cause(whole);
    repeat_whole(whole);
    return true;
}

static bool check_suite(const struct part_group *group, const char *misfit, parity_error *error)
{
    struct results *first = group->jobs[0];
    uint64_t tests = 0;
    for (size_t i = 0; i < group->count; i++)
        tests += group->jobs[i]->tests.count;
    if (group->count == first->part.count && tests >= first->part.total)
        return true;
    struct test_result *gap = test_result_create(first->name ? first->name : "parts", error);
    if (gap)
        explain_gap(gap, group, misfit);
    return gap && results_add(first, gap, error);
}

static bool check_numbering(const struct results_part *part, parity_error *error)
{
    return (part->index >= 1 && part->index <= part->count) || !(part->index | part->count) ||
           fail(error, PARITY_BAD_FILE,
                "some results claim to be part %" PRIu64 " of %" PRIu64 "; write them again",
                part->index, part->count);
}

/* Parts of an older release join each other as they always did. */
static void warn_of_unchecked_parts(const struct part_group *group)
{
    size_t without = 0;
    for (size_t i = 0; i < group->count; i++)
        without += !group->jobs[i]->part.fingerprint.rules;
    if (without && without < group->count)
        lines_add(&group->jobs[0]->warnings, &group->jobs[0]->arena,
                  "some parts have no fingerprint, so nothing shows that they belong with the "
                  "others; write all parts with one version of numparity");
}

/* A job's part.index becomes 0 once it is dealt with. */
bool results_join_parts(struct results *jobs, size_t count, cause_finder *find_cause,
                        parity_error *error)
{
    struct part_group group = {.jobs = calloc(count, sizeof(struct results *))};
    bool ok = group.jobs || fail_no_memory(error);
    for (size_t i = 0; ok && i < count; i++)
        ok = check_numbering(&jobs[i].part, error);
    for (size_t i = 0; ok && i < count; i++) {
        if (!jobs[i].part.index)
            continue;
        part_group_gather(&group, jobs + i, count - i);
        warn_of_unchecked_parts(&group);
        const char *misfit = part_group_explain_misfit(&group, jobs, count, &jobs[i].arena);
        ok = comparison_of(&jobs[i]) ? join_comparison(&group, misfit, find_cause, error)
                                     : check_suite(&group, misfit, error);
        for (size_t j = 0; j < group.count; j++)
            group.jobs[j]->part.index = 0;
    }
    free(group.jobs);
    return ok;
}
