/* Times parity_compare_views on a passing pair in a GPU's memory, against parity_cuda_dot of the
 * pair, and then a digest of each side. Each time is of a whole call, until the host has the
 * answer.
 *
 * On the emulator the pair is small and nothing is timed.
 * Exits with 1 if a row fails, and with 77 if there is no GPU. */
#include "framework/device/device.h"
#include "framework/measure/digest/take.h"
#include "framework/measure/gpu/storage.h"
#include "framework/tensor/element.h"
#include "tests/bench/support/timing.h"
#include "tests/kernels/problems.h"
#include "tests/support/seeded.h"

#include <numparity/compare.h>
#include <stdio.h>
#include <stdlib.h>

enum { ELEMENTS = 1 << 27, EMULATED_ELEMENTS = 1 << 17, WIDTH = 4096, VOCABULARY = 1 << 17 };

static void *const STREAM = (void *)1; /* cudaStreamLegacy */

enum third_run { NO_THIRD, THIRD_IS_NOISE, THIRD_IS_INITIAL };

/* Without a policy, a row makes digests. */
static const struct row {
    const char *name, *policy;
    double target;
    bool transposed, is_wide;
    enum third_run third;
} rows[] = {
    {"fixed", "fixed: {atol: 1e-5, rtol: 2e-2}", .target = 1.25},
    {"norm", "norm: {bound: 2e-2}", .target = 1.25},
    {"outliers", "fixed: {atol: 1e-5, rtol: 2e-2, outliers: 0.01}", .target = 0},
    {"reduction", "reduction: {terms: 32}", .target = 0},
    {"logits", "logits: {}", .target = 0},
    {"logits, 131072 wide", "logits: {}", .is_wide = true},
    {"calibrated, 1 noise run", "calibrated: {}", .third = THIRD_IS_NOISE},
    {"fixed, initial", "fixed: {atol: 1, rtol: 0}", .third = THIRD_IS_INITIAL},
    {"fixed, masked", "{fixed: {atol: 1e-5, rtol: 2e-2}, mask: nan}", .target = 0},
    {"fixed, transposed", "fixed: {atol: 1e-5, rtol: 2e-2}", .transposed = true},
    {"two digests", .policy = NULL},
};

struct race {
    struct problem dot; /* x is the baseline, and y the candidate */
    void *third;        /* on the GPU, and like the candidate */
    parity_view views[2];
    parity_compare_options options;
    bool failed;
};

static void run_compare(void *context)
{
    struct race *race = context;
    parity_result *result =
        parity_compare_views(&race->views[0], &race->views[1], &race->options, &race->dot.error);
    if (result && parity_result_exit_status(result) != 0)
        error_set(&race->dot.error, PARITY_BAD_ARGUMENT, "%s", parity_result_text(result));
    race->failed |= !result || parity_result_exit_status(result) != 0;
    parity_result_destroy(result);
}

static bool take_digest(struct problem *pair, struct array side)
{
    const struct tensor tensor = {
        .name = "x", .dtype = pair->dtype, .shape = {.ndim = 1, .dims = {pair->shape.sizes[0]}}};
    struct gpu_memory memory = {side.gpu, device_owner(side.gpu), STREAM};
    struct shard whole = {.storage = storage_from_gpu(memory, side.bytes, &pair->error)};
    struct digest *digest = digest_create(DIGEST_USUAL_BUCKETS, &pair->error);
    bool ok = whole.storage && digest &&
              digest_take_shard(&tensor, &whole, &(struct digest_request){0}, digest, &pair->error);
    free(digest);
    storage_close(whole.storage);
    return ok;
}

static void run_digests(void *context)
{
    struct race *race = context;
    race->failed |= !take_digest(&race->dot, race->dot.x) || !take_digest(&race->dot, race->dot.y);
}

static void run_dot(void *context)
{
    struct race *race = context;
    struct array out = race->dot.out;
    race->failed |= !problem_launch(&race->dot) ||
                    !device_copy_on(STREAM, out.host, out.gpu, out.bytes, &race->dot.error) ||
                    !device_wait_for(STREAM, &race->dot.error);
}

/* Many of its elements are a step away from the baseline's. */
static bool make_run(struct problem *pair, size_t elements, uint64_t seed, void *on_gpu)
{
    struct seeded random = seeded_start(seed);
    double step = dtype_epsilon(pair->dtype);
    for (size_t i = 0; i < elements; i++)
        element_store(pair->y.host, pair->dtype, i,
                      element_load(pair->x.host, pair->dtype, i) *
                          (1 + step * (2 * seeded_uniform(&random) - 1)));
    return device_copy(on_gpu, pair->y.host, pair->y.bytes, &pair->error);
}

static void run_row(struct race *race, const struct row *row, size_t elements)
{
    size_t width = row->is_wide ? VOCABULARY : WIDTH;
    parity_view view = PARITY_VIEW(.dtype = race->dot.dtype, .ndim = 2, .stream = STREAM,
                                   .shape = {elements / width, width});
    if (row->transposed)
        view.strides[0] = 1, view.strides[1] = (int64_t)view.shape[0];
    race->views[0] = race->views[1] = view;
    race->views[0].data = race->dot.x.gpu;
    race->views[1].data = race->dot.y.gpu;
    view.data = race->third;
    parity_set *third = parity_set_create("third");
    race->failed |= parity_set_add(third, "tensor", &view, &race->dot.error) != PARITY_OK;
    const parity_set *noise[] = {third, NULL};
    race->options =
        PARITY_COMPARE_OPTIONS(.policy = row->policy,
                               .noise = row->third == THIRD_IS_NOISE ? noise : NULL,
                               .initial = row->third == THIRD_IS_INITIAL ? third : NULL);
    char name[80];
    (void)snprintf(name, sizeof name, "compare %s, %s", parity_dtype_name(view.dtype), row->name);
    struct contender both[] = {{"compare", row->policy ? run_compare : run_digests, race, 0},
                               {"dot", run_dot, race, 0}};
    both[0].run(race);
    run_dot(race);
    if (!race->failed && !slow_results())
        time_interleaved(both, COUNT_OF(both), 10);
    if (!race->failed && slow_results())
        printf("%-44s passes, and is not timed\n", name);
    else if (!race->failed)
        print_ratio(name, both[0].seconds, both[1].seconds, row->target);
    parity_set_destroy(third);
}

static bool measure(parity_dtype dtype, size_t elements)
{
    struct race race = {.dot = {{OF_DOT, {elements}}, .dtype = dtype}};
    race.failed = !problem_open(&race.dot) ||
                  !device_allocate(&race.third, race.dot.y.bytes, &race.dot.error) ||
                  !make_run(&race.dot, elements, 2, race.third) ||
                  !make_run(&race.dot, elements, 1, race.dot.y.gpu);
    race.dot.options.stream = STREAM;
    for (size_t i = 0; i < COUNT_OF(rows) && !race.failed; i++)
        run_row(&race, &rows[i], elements);
    if (race.failed)
        printf("FAILED %s: %s\n", parity_dtype_name(dtype), race.dot.error.message);
    device_free(race.third);
    problem_close(&race.dot);
    return !race.failed;
}

int main(void)
{
    int gpus = 0;
    parity_error error;
    if (!device_count(&gpus, &error)) {
        puts(error.message);
        return error.status == PARITY_UNAVAILABLE ? 77 : 1;
    }
    size_t elements = slow_results() ? EMULATED_ELEMENTS : ELEMENTS;
    print_ratio_heading();
    bool in_f32 = measure(PARITY_F32, elements);
    return measure(PARITY_BF16, elements) && in_f32 ? 0 : 1;
}
