#include "framework/device/device.h"
#include "reports/reports.h"
#include "runner/api/compare_runs.h"
#include "runner/api/entry.h"
#include "runner/api/machine.h"
#include "runner/api/set.h"
#include "runner/suite/close_channel.h"
#include "runner/suite/registry.h"

#include <criterion/event.h>
#include <numparity/close.h>
#include <stdlib.h>

struct buffers {
    const void *data[2]; /* the baseline's, then the candidate's */
    parity_dtype dtypes[2];
    size_t count;
    const char *origin;
    parity_close_options options;
};

static bool read_shape(const struct buffers *buffers, struct shape *shape, parity_error *error)
{
    *shape = (struct shape){0};
    for (; shape->ndim < PARITY_MAX_DIMS && buffers->options.shape[shape->ndim]; shape->ndim++)
        shape->dims[shape->ndim] = buffers->options.shape[shape->ndim];
    if (shape->ndim == 0)
        *shape = (struct shape){.ndim = 1, .dims = {buffers->count}};
    if (!shape_is_valid(shape) || shape_elements(shape) != buffers->count)
        return fail(error, PARITY_BAD_ARGUMENT, ".shape %s does not hold the %zu elements given",
                    shape_text(shape).text, buffers->count);
    return true;
}

static bool check_side(const struct buffers *buffers, int side, const char *source,
                       parity_error *error)
{
    if (!parity_dtype_size(buffers->dtypes[side]))
        return fail(error, PARITY_BAD_ARGUMENT,
                    "the type of %s does not tell its dtype; give .dtype", source);
    return buffers->data[side] || fail(error, PARITY_BAD_ARGUMENT, "%s is NULL", source);
}

static struct run *wrap(const struct buffers *buffers, int side, int *gpu, parity_error *error)
{
    const char *source = side ? "the candidate" : "the baseline";
    struct shape shape;
    if (!check_side(buffers, side, source, error) || !read_shape(buffers, &shape, error))
        return NULL;
    parity_view view = PARITY_VIEW(.data = buffers->data[side], .dtype = buffers->dtypes[side],
                                   .ndim = shape.ndim);
    for (int d = 0; d < shape.ndim; d++)
        view.shape[d] = shape.dims[d];
    return run_from_view(source, buffers->options.name, &view, gpu, error);
}

static bool compare(const struct buffers *buffers, struct test_result *result, parity_error *error)
{
    struct judging_options flags;
    const char *policy = buffers->options.policy;
    struct judging judging = {0};
    struct run *baseline = NULL, *candidate = NULL;
    int gpu = DEVICE_HOST;
    bool ok = close_channel_options(&flags, error) && judging_load(&flags, &judging, error) &&
              (!policy || policy_add_test(judging.policy, policy, buffers->origin, error)) &&
              (baseline = wrap(buffers, 0, NULL, error)) &&
              (candidate = wrap(buffers, 1, &gpu, error)) &&
              machine_describe(gpu, &candidate->hardware, error);
    if (ok) {
        /* One call names both sides, so a policy's `align` could only take the check away. */
        alignment_free(policy_alignment(judging.policy));
        ok = compare_runs(&(struct run_comparison){.baseline = baseline,
                                                   .candidate = candidate,
                                                   .evidence = &(struct evidence){.count = 0},
                                                   .judging = &judging,
                                                   .of_one_program = true},
                          result, error);
    }
    run_free(baseline);
    run_free(candidate);
    judging_free(&judging);
    /* Ignoring one comparison leaves the test its others. */
    if (ok && result->tensors.count == 1 && result->tensors.items[0].status == VERDICT_SKIP)
        result->status = VERDICT_SKIP;
    return ok;
}

static bool read_options(struct buffers *buffers, const parity_close_options *given,
                         const char *text, parity_error *error)
{
    parity_close_options *options = &buffers->options;
    if (!options_copy(options, sizeof *options, given, given->size_))
        return fail(error, PARITY_BAD_ARGUMENT,
                    "this uses an option that numparity %s lacks; upgrade the library",
                    parity_version());
    if (!options->name)
        options->name = text;
    if (options->dtype)
        buffers->dtypes[0] = buffers->dtypes[1] = options->dtype;
    if (options->candidate_dtype)
        buffers->dtypes[1] = options->candidate_dtype;
    return true;
}

static bool tell_criterion(enum verdict status, const char *message, const char *file, int line)
{
    if (status == VERDICT_PASS)
        cri_asserts_passed_incr();
    if (status == VERDICT_PASS || status == VERDICT_SKIP)
        return true;
    criterion_send_assert(
        &(struct criterion_assert_stats){.message = message, .file = file, .line = (unsigned)line});
    return false;
}

static const char *failure_line(struct test_result *result, const char *name)
{
    const char *why = result->tensors.count ? result->tensors.items[0].message : result->message;
    const char *line = arena_format(&result->arena, "%.200s: %s", name, why ? why : "differs");
    return line ? line : "differs";
}

static bool is_within_criterion(void)
{
    return criterion_current_test && criterion_current_test->name;
}

/* With no test to fail, a program that went on would end as if all were well. */
static bool end_program_unless_passed(const struct test_result *result)
{
    if (result->status == VERDICT_PASS)
        return true;
    struct terminal terminal = terminal_for(stderr);
    terminal_print_test(&terminal, result);
    (void)fputs("Outside a Criterion test, this ends the program; parity_compare_views would "
                "return the verdict.\n",
                stderr);
    exit(result->status == VERDICT_FAIL ? EXIT_MISMATCH : EXIT_NO_VERDICT);
}

static bool deliver(struct test_result *result, const char *text, const char *file, int line)
{
    parity_error error;
    if (!is_within_criterion())
        return end_program_unless_passed(result);
    return close_channel_send(result, &error)
               ? tell_criterion(result->status, failure_line(result, text), file, line)
               : tell_criterion(VERDICT_ERROR, error.message, file, line);
}

bool parity_check_close_(const void *baseline, parity_dtype baseline_dtype, const void *candidate,
                         parity_dtype candidate_dtype, size_t count,
                         const parity_close_options *options, const char *text, const char *file,
                         int line)
{
    if (registry_current_run()) {
        parity_fail(registry_current_run(),
                    "%s:%d: parity_assert_close and parity_expect_close belong in an ordinary "
                    "Test; in a workload, use PARITY_RECORD",
                    file, line);
        return true;
    }
    char id[1024], origin[1024];
    (void)snprintf(origin, sizeof origin, "%s:%d", file, line);
    if (is_within_criterion())
        (void)snprintf(id, sizeof id, "%s/%s", criterion_current_test->category,
                       criterion_current_test->name);
    parity_error error;
    struct test_result *result = test_result_create(is_within_criterion() ? id : origin, &error);
    if (!result)
        return is_within_criterion()
                   ? tell_criterion(VERDICT_ERROR, error.message, file, line)
                   : end_program_unless_passed(&(struct test_result){.message = error.message});

    struct buffers buffers = {
        {baseline, candidate}, {baseline_dtype, candidate_dtype}, count, origin, {0}};
    struct caller_state caller = caller_state_save();
    if (!read_options(&buffers, options, text, &error) || !compare(&buffers, result, &error))
        test_result_set_error(result, ERROR_INPUT, "%s%s%s",
                              strstr(error.message, origin) ? "" : origin,
                              strstr(error.message, origin) ? "" : ": ", error.message);
    bool passed = deliver(result, text, file, line);
    caller_state_restore(caller);
    test_result_free(result);
    return passed;
}
