#include "framework/results/part_group.h"

#include "framework/base/text.h"

#include <inttypes.h>

struct test_result *comparison_of(const struct results *job)
{
    bool compares = job->tests.count == 1 && job->tests.items[0]->compares_files;
    return compares ? job->tests.items[0] : NULL;
}

static bool same_paths(const struct results *a, const struct results *b)
{
    const struct test_result *x = comparison_of(a), *y = comparison_of(b);
    return !x || !y ||
           (strings_equal(x->name, y->name) &&
            strings_equal(x->baseline_source, y->baseline_source));
}

/* Each machine may have the inputs at another path, if the fingerprints can vouch for them. */
static bool same_kind_of_work(const struct results *a, const struct results *b)
{
    const struct test_result *x = comparison_of(a), *y = comparison_of(b);
    if (!strings_equal(a->name, b->name) || a->part.count != b->part.count)
        return false;
    bool by_content = a->part.fingerprint.inputs && b->part.fingerprint.inputs;
    return x && y ? (by_content || same_paths(a, b)) && hardware_equal(&x->hardware, &y->hardware)
                  : x == y;
}

static bool disagree(uint64_t a, uint64_t b)
{
    return a && b && a != b;
}

static bool disagree_on_share(const struct results_part *part, const struct results_part *next)
{
    return part->index % part->count + 1 == next->index &&
           disagree(part->fingerprint.next_share, next->fingerprint.share);
}

/* Completes "the parts had ...", or is NULL. */
static const char *difference(const struct results_part *a, const struct results_part *b)
{
    const struct fingerprint *x = &a->fingerprint, *y = &b->fingerprint;
    if (disagree(x->seed, y->seed))
        return "different seeds";
    if (disagree(x->selection, y->selection))
        return "different selections";
    if (disagree(x->rules, y->rules))
        return "different rules or facts";
    if (a->total != b->total || disagree(x->inputs, y->inputs) || disagree_on_share(a, b) ||
        disagree_on_share(b, a))
        return "different inputs";
    return NULL;
}

static bool lacks(const struct part_group *group, const struct results *job)
{
    for (size_t i = 0; i < group->count; i++)
        if (group->jobs[i]->part.index == job->part.index)
            return false;
    return job->part.index && same_kind_of_work(group->jobs[0], job);
}

static const struct results *opponent(const struct part_group *group, const struct results *job)
{
    for (size_t i = 0; i < group->count; i++)
        if (difference(&group->jobs[i]->part, &job->part))
            return group->jobs[i];
    return NULL;
}

static void add_part(struct part_group *group, struct results *job)
{
    size_t at = group->count++;
    for (; at > 0 && group->jobs[at - 1]->part.index > job->part.index; at--)
        group->jobs[at] = group->jobs[at - 1];
    group->jobs[at] = job;
}

/* Equal paths come first, so that two candidates with equal content keep their own parts. */
void part_group_gather(struct part_group *group, struct results *jobs, size_t count)
{
    group->count = 0;
    add_part(group, jobs);
    for (int any_path = 0; any_path <= 1; any_path++)
        for (struct results *job = jobs + 1; job < jobs + count; job++)
            if ((any_path || same_paths(jobs, job)) && lacks(group, job) && !opponent(group, job))
                add_part(group, job);
}

const char *part_group_explain_misfit(const struct part_group *group, const struct results *jobs,
                                      size_t count, struct arena *arena)
{
    for (const struct results *job = jobs; job < jobs + count; job++) {
        const struct results *member = lacks(group, job) ? opponent(group, job) : NULL;
        if (member)
            return arena_format(arena,
                                "parts %" PRIu64 " and %" PRIu64 " of %" PRIu64 " had %s; one may "
                                "be left from an earlier run, so run every part again alike",
                                member->part.index, job->part.index, job->part.count,
                                difference(&member->part, &job->part));
    }
    return NULL;
}
