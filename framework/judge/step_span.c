#include "framework/judge/step_span.h"

#include "framework/rules/evidence.h"
#include "framework/tensor/step_name.h"

/* Both are NO_STEP in a run without steps. */
struct held_steps {
    uint64_t first, last;
};

static struct held_steps steps_in(const struct run *run)
{
    struct held_steps held = {NO_STEP, NO_STEP};
    for (size_t i = 0; i < run->tensors.count; i++) {
        uint64_t step = step_name_of(run->tensors.items[i].name).step;
        if (step != NO_STEP && (held.last == NO_STEP || step > held.last))
            held.last = step;
        held.first = step < held.first ? step : held.first;
    }
    return held;
}

static void limit_by(struct step_span *span, const char *role, const struct run *run, uint64_t last,
                     bool ends_early)
{
    if (run->first_step > 1 && run->first_step > span->first.step)
        span->first = (struct step_limit){run->first_step, role, run};
    if (ends_early && (!span->last.run || last < span->last.step))
        span->last = (struct step_limit){last, role, run};
}

struct step_span step_span_of(const struct comparison *comparison)
{
    const struct run *baseline = comparison->baseline, *candidate = comparison->candidate;
    struct held_steps b = steps_in(baseline), c = steps_in(candidate);
    struct step_span span = {.last.step = NO_STEP,
                             .earliest = b.first < c.first ? b.first : c.first};
    limit_by(&span, "the candidate", candidate, c.last, candidate->unfinished);
    limit_by(&span, "the baseline", baseline, b.last, baseline->unfinished);
    const struct evidence *evidence = comparison->evidence;
    for (size_t k = 0; evidence && b.last != NO_STEP && k < evidence->count; k++) {
        uint64_t last = steps_in(evidence->runs[k]).last;
        limit_by(&span, evidence_role(evidence, k), evidence->runs[k], last, last < b.last);
    }
    return span;
}

/* What belongs to no step is written at the end, which an unfinished run has not reached. */
bool step_span_admits(const struct step_span *span, const struct comparison *comparison,
                      const char *name)
{
    if (!span->first.run && !span->last.run)
        return true;
    uint64_t step = step_name_of(name).step;
    if (step != NO_STEP)
        return step >= span->first.step && step <= span->last.step;
    return !span->last.run || (span->last.step == NO_STEP && run_find(comparison->baseline, name) &&
                               run_find(comparison->candidate, name));
}

static const char *describe_end(const struct step_limit *last, struct arena *arena)
{
    const char *how =
        last->run->unfinished ? "was killed or is still running" : "is shorter than the baseline";
    if (last->step == NO_STEP)
        return arena_format(arena, "%s %s %s", last->role, last->run->source, how);
    return arena_format(arena, "%s %s %s, so nothing after step %" PRIu64 " was compared",
                        last->role, last->run->source, how, last->step);
}

void step_span_report(const struct step_span *span, struct test_result *test)
{
    const struct step_limit *first = &span->first, *last = &span->last;
    if (first->run && first->step > span->earliest) {
        test->unchecked = arena_format(&test->arena,
                                       "%s %s starts at step %" PRIu64
                                       ", so the steps before that were not compared",
                                       first->role, first->run->source, first->step);
        test_warn(test, "%s", test->unchecked ? test->unchecked : "");
    }
    const char *end = last->run ? describe_end(last, &test->arena) : NULL;
    if (first->run && !test->tensors.count && test->status == VERDICT_ERROR)
        test_result_set_error(test, ERROR_INCOMPLETE, "the runs have no step in common");
    if (end && (test->status == VERDICT_PASS || test->status == VERDICT_SKIP))
        test_result_set_error(test, ERROR_INCOMPLETE, "%s; up to there, nothing fails", end);
    else if (end)
        test_warn(test, "%s", end);
}
