/* Steps that are recorded from a GPU: what they hold, and that the host does not wait for them. */
#include "framework/digest/queue.h"
#include "runner/api/set.h"
#include "tests/gpu_statistics/scene.h"
#include "tests/support/scratch.h"

#include <numparity/recording.h>
#include <stdio.h>
#include <unistd.h>

enum { ROWS = 6, COLUMNS = 1000 };

static struct scene scene;
static parity_error error;
static void *stream = (void *)1; /* cudaStreamLegacy */

static void begin(void)
{
    need_gpu();
    scene_begin(&scene, 0, ROWS, COLUMNS, NOISY);
    scene_add(&scene, PARITY_F32, DENSE);
    watch.waits_for_all = watch.other_waits = 0;
}

TestSuite(recording, .init = begin);

#define FLOATS(first, ...)                                                                         \
    &PARITY_VIEW(.data = first, .dtype = PARITY_F32, .stream = stream, __VA_ARGS__)

/* Digests and elements, dense and strided, and between them some from the host. */
static void record_step(parity_recording *recording, const void *memory, uint64_t step)
{
    const float *x = memory, *on_host = (const float *)scene.values[0];
    const size_t whole[] = {ROWS, COLUMNS}, half[] = {ROWS / 2, 0};
    parity_recording_add_mean(recording, "loss", FLOATS(x + step, .ndim = 0), NULL);
    parity_recording_add(recording, "lr", FLOATS(on_host + step, .ndim = 0), NULL, NULL, NULL);
    parity_recording_add(recording, "host", FLOATS(on_host + step, .ndim = 1, .shape = {5000}),
                         NULL, NULL, NULL);
    parity_recording_add(recording, "bias",
                         FLOATS(x, .ndim = 1, .shape = {9}, .strides = {(int)step}), NULL, NULL,
                         NULL);
    for (size_t i = 0; i < 2; i++)
        parity_recording_add(recording, "grad",
                             FLOATS(x + step * i, .ndim = 2, .shape = {ROWS / 2, COLUMNS}), whole,
                             i ? half : NULL, NULL);
    parity_recording_add_change(
        recording, "update",
        FLOATS(x, .ndim = 2, .shape = {COLUMNS, ROWS}, .strides = {1, COLUMNS}), NULL, NULL,
        FLOATS(x + 7 * step, .ndim = 0), NULL);
    cr_assert_eq(parity_recording_step(recording, step, &error), PARITY_OK, "%s", error.message);
}

static parity_recording *record_steps(const char *name, const void *memory, uint64_t steps)
{
    parity_recording *recording = parity_recording_open(scratch_path(name), NULL, &error);
    for (uint64_t step = 1; step <= steps; step++)
        record_step(recording, memory, step);
    return recording;
}

static void finish(parity_recording *recording)
{
    cr_assert_eq(parity_recording_finish(recording, &error), PARITY_OK, "%s", error.message);
    parity_recording_destroy(recording);
}

static void expect_the_hosts(const char *name, uint64_t steps)
{
    finish(record_steps("host", scene.values[0], steps));
    parity_set *host = parity_set_open(scratch_path("host"), NULL, &error);
    parity_set *gpu = parity_set_open(scratch_path(name), NULL, &error);
    cr_assert(host && gpu, "%s", error.message);
    static const char *const policies[] = {"bitwise: {}", "norm: {bound: 1e-6}"};
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        parity_result *result =
            parity_compare(host, gpu, &PARITY_COMPARE_OPTIONS(.policy = policies[i]), &error);
        cr_expect_eq(parity_result_exit_status(result), 0, "%s", parity_result_text(result));
        cr_expect_eq(parity_result_tensor_count(result), 6 * steps);
        parity_result_destroy(result);
    }
    double magnitude = run_find(gpu->run, "step/2/update")->summation.magnitude;
    cr_expect_float_eq(magnitude, fabsf(((float *)scene.values[0])[14]), 1e-12);
    parity_set_destroy(host);
    parity_set_destroy(gpu);
}

static bool has_step(const char *step)
{
    return access(scratch_path(step), F_OK) == 0;
}

Test(recording, steps_are_recorded_without_a_wait_on_any_stream)
{
    parity_recording *recording = record_steps("gpu", scene.on_gpu[0], 2);
    stream = is_emulated() ? (void *)3 : stream;
    record_step(recording, scene.on_gpu[0], 3);
    cr_expect_eq(watch.waits_for_all + watch.other_waits, 0);
    cr_expect_lt(watch.to_host, 3 * (3 * digest_size(DIGEST_USUAL_BUCKETS) + 256));
    finish(recording);
    expect_the_hosts("gpu", 3);
}

Test(recording, a_step_is_written_by_the_first_call_after_the_gpu_has_done_it)
{
    parity_recording *recording = record_steps("gpu", scene.on_gpu[0], 1);
    cr_expect(!is_emulated() || !has_step("gpu/step/1"));
    cr_assert(device_wait(&error), "%s", error.message);
    parity_recording_add_mean(recording, "more", FLOATS(scene.on_gpu[0], .ndim = 0), NULL);
    cr_expect(has_step("gpu/step/1"));
    record_step(recording, scene.on_gpu[0], 2);
    parity_recording_destroy(recording);
    cr_expect(has_step("gpu/step/2"));
}

/* On the double, nothing arrives until the host waits. */
Test(recording, a_host_that_is_far_ahead_waits_for_room)
{
    enum { TENSORS = 1000, LENGTH = ROWS * COLUMNS - TENSORS };
    _Static_assert(TENSORS * sizeof(float) * LENGTH > QUEUE_RING_BYTES, "the ring must fill up");
    parity_recording *recording = parity_recording_open(
        scratch_path("gpu"), &PARITY_RECORDING_OPTIONS(.whole = true), &error);
    parity_set *host = parity_set_create("host");
    for (size_t i = 0; i < TENSORS; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "step/1/%zu", i);
        parity_view *view = FLOATS((float *)scene.values[0] + i, .ndim = 1, .shape = {LENGTH});
        parity_set_add(host, name, view, NULL);
        view->data = (float *)scene.on_gpu[0] + i;
        parity_recording_add(recording, name + strlen("step/1/"), view, NULL, NULL, NULL);
    }
    cr_expect(!is_emulated() || (watch.other_waits > 0 && watch.other_waits < TENSORS / 2));
    parity_recording_step(recording, 1, NULL);
    finish(recording);
    parity_set *gpu = parity_set_open(scratch_path("gpu"), NULL, &error);
    parity_result *result =
        parity_compare(host, gpu, &PARITY_COMPARE_OPTIONS(.policy = "bitwise: {}"), &error);
    cr_expect_eq(parity_result_exit_status(result), 0, "%s", parity_result_text(result));
    parity_result_destroy(result);
    parity_set_destroy(host);
    parity_set_destroy(gpu);
}

Test(recording, views_without_a_stream_are_waited_for)
{
    stream = NULL;
    parity_recording *recording = record_steps("gpu", scene.on_gpu[0], 2);
    cr_expect(has_step("gpu/step/2"));
    finish(recording);
    expect_the_hosts("gpu", 2);
}

Test(recording, a_full_gpu_leaves_the_work_to_the_host)
{
    watch.is_full = true;
    finish(record_steps("gpu", scene.on_gpu[0], 2));
    expect_the_hosts("gpu", 2);
}

Test(recording, a_late_failure_names_its_tensor)
{
    parity_recording *recording = parity_recording_open(scratch_path("gpu"), NULL, &error);
    for (int i = 0; i < 2; i++)
        parity_recording_add_mean(recording, "twice", FLOATS(scene.on_gpu[0], .ndim = 0), NULL);
    parity_recording_step(recording, 1, NULL);
    cr_expect_eq(parity_recording_finish(recording, &error), PARITY_BAD_ARGUMENT);
    cr_expect_not_null(strstr(error.message, "\"twice\" has failed"), "%s", error.message);
    parity_recording_destroy(recording);
    cr_expect_not(has_step("gpu/step/1"));
}

Test(recording, a_bad_argument_loses_no_step_that_has_ended)
{
    parity_recording *recording = record_steps("gpu", scene.on_gpu[0], 1);
    parity_view *row = FLOATS(scene.on_gpu[0], .ndim = 1, .shape = {2});
    cr_expect_eq(parity_recording_add_mean(recording, "loss", row, NULL), PARITY_BAD_ARGUMENT);
    parity_recording_destroy(recording);
    cr_expect(has_step("gpu/step/1"));
}
