#include "framework/results/merge.h"

#include "framework/base/text.h"

#include <string.h>

/* A part warns of a rule that matched none of its own tensors, which another part may answer. */
static bool is_answered(const char *warning, const struct results *merged)
{
    for (size_t i = 0; i < merged->tests.count; i++) {
        const struct strings *sources = &merged->tests.items[i]->matched_rules;
        for (size_t j = 0; j < sources->count; j++)
            if (string_starts_with(warning, sources->items[j]) &&
                warning[strlen(sources->items[j])] == ':')
                return true;
    }
    return false;
}

static void merge_facts(const struct results *jobs, size_t count, struct results *merged)
{
    const char *name = jobs[0].name, *host = jobs[0].host, *started = NULL;
    for (const struct results *job = jobs; job < jobs + count; job++) {
        name = strings_equal(name, job->name) ? name : "numparity";
        host = strings_equal(host, job->host) ? host : NULL;
        if (job->started && (!started || strcmp(job->started, started) < 0))
            started = job->started;
        merged->seconds += job->seconds;
        for (size_t i = 0; i < job->warnings.count; i++)
            if (!job->part.count || !is_answered(job->warnings.items[i], merged))
                lines_add(&merged->warnings, &merged->arena, "%s", job->warnings.items[i]);
    }
    merged->merged = true;
    merged->name = arena_string(&merged->arena, name);
    merged->host = arena_string(&merged->arena, host);
    merged->started = arena_string(&merged->arena, started);
}

/* A job that ran nothing must not vanish among those that passed. */
static bool mark_if_empty(struct results *job, parity_error *error)
{
    if (job->tests.count || job->part.count)
        return true;
    struct test_result *test = test_result_create(job->name ? job->name : "no tests", error);
    if (test)
        test_result_set_error(test, ERROR_EMPTY, "these results hold no test; see that job's log");
    return test && results_add(job, test, error);
}

static bool move_other_runs(struct results *job, struct results *merged, parity_error *error)
{
    for (size_t i = 0; i < job->other_runs.count; i++) {
        if (!ARRAY_APPEND(&merged->other_runs, job->other_runs.items[i]))
            return fail_no_memory(error);
        job->other_runs.items[i] = NULL;
    }
    return true;
}

bool results_merge(struct results *jobs, size_t count, cause_finder *find_cause,
                   struct results *merged, parity_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = mark_if_empty(&jobs[i], error);
    if (!ok || !results_join_parts(jobs, count, find_cause, error) ||
        !results_name_machines(jobs, count, error))
        return false;
    for (struct results *job = jobs; job < jobs + count; job++) {
        for (size_t i = 0; i < job->tests.count; i++)
            ok &= results_add(merged, job->tests.items[i], error);
        job->tests.count = 0;
        ok &= move_other_runs(job, merged, error);
    }
    merge_facts(jobs, count, merged);
    return ok && (!merged->arena.failed || fail_no_memory(error));
}
