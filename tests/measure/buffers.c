#include "tests/measure/buffers.h"

#include <criterion/criterion.h>

struct run *buffers_run(const struct buffers *buffers)
{
    struct shape shape = {1, {buffers->count}};
    struct run *run = run_create("buffers", NULL);
    cr_assert(
        run && run_add_buffer(run, "b", buffers->baseline_dtype, &shape, buffers->baseline, NULL) &&
        run_add_buffer(run, "c", buffers->candidate_dtype, &shape, buffers->candidate, NULL) &&
        run_finish(run, NULL));
    return run;
}

struct metrics buffers_measure(const struct buffers *buffers)
{
    struct run *run = buffers_run(buffers);
    struct measure_request request = buffers->request;
    request.baseline = run_find(run, "b");
    request.candidate = run_find(run, "c");
    struct metrics metrics;
    parity_error error;
    cr_assert(measure(&request, &metrics, &error), "%s", error.message);
    run_free(run);
    return metrics;
}
