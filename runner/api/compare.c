#include "framework/base/clock.h"
#include "framework/base/threads.h"
#include "framework/device/device.h"
#include "runner/api/compare_runs.h"
#include "runner/api/entry.h"
#include "runner/api/machine.h"
#include "runner/api/request.h"
#include "runner/api/result.h"
#include "runner/api/set.h"

struct call {
    struct request request;
    struct run *baseline, *candidate;
    int gpu; /* the candidate's */

    /* For the caller's progress function. */
    uint64_t done, total;
    double next_progress; /* in clock_seconds */
    bool cancelled;
};

/* A call from Python costs far more than the work between two of the engine's. */
static const double PROGRESS_INTERVAL = 0.05;

static bool is_cancelled(void *context)
{
    struct call *call = context;
    const parity_compare_options *options = &call->request.options;
    if (!options->progress || call->cancelled || clock_seconds() < call->next_progress)
        return call->cancelled;
    call->cancelled = !options->progress(options->context, call->done, call->total);
    call->next_progress = clock_seconds() + PROGRESS_INTERVAL;
    return call->cancelled;
}

static void report_progress(void *context, const char *what, uint64_t done, uint64_t total)
{
    (void)what;
    struct call *call = context;
    call->done = done;
    call->total = total;
    (void)is_cancelled(call);
}

/* Probing takes longer than a small comparison, so it waits for a report unless a rule needs it. */
static bool describe_candidate(struct call *call, parity_result *result, parity_error *error)
{
    if (call->candidate->format)
        return true;
    result->gpu = call->gpu;
    result->lacks_machine = !policy_asks_about_hardware(call->request.judging.policy);
    return result->lacks_machine || machine_describe(call->gpu, &call->candidate->hardware, error);
}

static uint64_t elements_of(const struct run *run)
{
    uint64_t elements = 0;
    for (size_t i = 0; i < run->tensors.count; i++)
        elements += shape_elements(&run->tensors.items[i].shape);
    return elements;
}

/* What was judged before the cancellation is dropped: a part must not pass for the whole. */
static void mark_cancelled(struct test_result *test)
{
    test->tensors.count = 0;
    test->diagnosis = (struct diagnosis){0};
    test_result_set_error(test, ERROR_NOT_RUN, "the comparison was cancelled");
}

static bool judge_call(struct call *call, struct test_result *test, parity_error *error)
{
    const parity_compare_options *options = &call->request.options;
    call->total = elements_of(call->baseline);
    struct run_comparison comparison = {.baseline = call->baseline,
                                        .candidate = call->candidate,
                                        .evidence = &call->request.evidence,
                                        .judging = &call->request.judging,
                                        .is_case = options->test != NULL};
    if (options->progress)
        comparison.progress = (struct progress){report_progress, call, is_cancelled};
    call->baseline->ordered |= options->ordered;
    unsigned outer_limit = threads_limit((unsigned)options->threads);
    bool ok = is_cancelled(call) || compare_runs(&comparison, test, error);
    threads_limit(outer_limit);
    if (call->cancelled)
        mark_cancelled(test);
    return ok || call->cancelled;
}

static parity_result *make_result(struct call *call, parity_error *error)
{
    double start = clock_seconds();
    const char *name = call->request.options.test;
    struct policy *policy = call->request.judging.policy;
    parity_result *result = result_create(name ? name : call->candidate->source, error);
    if (!result)
        return NULL;
    struct test_result *test = result_test(result);
    test->compares_files = true;
    test->baseline_source = arena_string(&test->arena, call->baseline->source);
    test->candidate_source = arena_string(&test->arena, call->candidate->source);
    if (name)
        policy_share_file(policy);
    if (!describe_candidate(call, result, error) || !judge_call(call, test, error) ||
        !policy_warn_unused(policy, &result->results, error)) {
        parity_result_destroy(result);
        return NULL;
    }
    test->seconds = clock_seconds() - start;
    return result;
}

/* The runs are NULL after a failure. */
static parity_result *finish_call(struct call *call, parity_error *error)
{
    parity_result *result = call->baseline && call->candidate ? make_result(call, error) : NULL;
    run_free(call->baseline);
    run_free(call->candidate);
    request_free(&call->request);
    return result;
}

parity_result *parity_compare(const parity_set *baseline, const parity_set *candidate,
                              const parity_compare_options *options, parity_error *error)
{
    parity_error own;
    error = error ? error : &own;
    struct caller_state caller = caller_state_save();
    struct call call = {.gpu = candidate ? candidate->gpu : DEVICE_HOST};
    if (request_read(&call.request, options, error) &&
        (call.baseline = set_borrow_run(baseline, error)))
        call.candidate = set_borrow_run(candidate, error);
    parity_result *result = finish_call(&call, error);
    caller_state_restore(caller);
    return result;
}

parity_result *parity_compare_views(const parity_view *baseline, const parity_view *candidate,
                                    const parity_compare_options *options, parity_error *error)
{
    parity_error own;
    error = error ? error : &own;
    struct caller_state caller = caller_state_save();
    struct call call = {.gpu = DEVICE_HOST};
    const parity_compare_options *read = &call.request.options;
    if (request_read(&call.request, options, error) &&
        (call.baseline = run_from_view("baseline", read->name, baseline, NULL, error)))
        call.candidate = run_from_view("candidate", read->name, candidate, &call.gpu, error);
    parity_result *result = finish_call(&call, error);
    caller_state_restore(caller);
    return result;
}
