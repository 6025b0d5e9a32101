/* numparity/run.h may be called from several threads at once. */
#include "fixtures/run/state.h"
#include "framework/base/threads.h"
#include "framework/formats/formats.h"
#include "framework/formats/recording/recording.h"
#include "framework/tensor/gather.h"
#include "tests/threads/checks.h"

#include <string.h>

enum { WORKERS = 4, ROWS = 32, COLUMNS = 8 };

static struct arena arena;
static struct layout layout;
static struct recording recording;
static struct parity_run run;

static void start(const char *folder)
{
    REQUIRE(layout_parse("scale=1", &arena, &layout, NULL));
    recording = (struct recording){folder, layout.text, 1, 7};
    run_state_init(&run, &layout, 0, recording.seed);
    REQUIRE(recording_begin(&recording, NULL));
    REQUIRE((run.recorder = recorder_create(&recording, 0, NULL)));
}

static void end(void)
{
    recorder_free(run.recorder);
    run_state_free(&run);
    arena_free(&arena);
}

static void record_rows(void *context, unsigned worker)
{
    (void)context;
    parity_range own = parity_split(&run, "dp", ROWS);
    for (size_t row = own.first + worker + (size_t)parity_rank(&run); row < own.count;
         row += WORKERS) {
        double *y = parity_alloc(&run, COLUMNS, sizeof *y);
        parity_fill_normal(&run, "y", row * COLUMNS, y, COLUMNS, PARITY_F64,
                           parity_setting_real(&run, "mean", 0),
                           parity_setting_real(&run, "scale", 0));
        parity_perturb(&run, "y", row * COLUMNS, y, COLUMNS, PARITY_F64);
        PARITY_RECORD(&run, "y", y, .shape = {ROWS, COLUMNS}, .offset = {row}, .count = {1});
    }
}

static void threads_draw_and_record_one_tensor(void)
{
    threads_run(WORKERS, record_rows, NULL);
    REQUIRE(parity_run_status(&run) == PARITY_OK);
    REQUIRE(recorder_finish(run.recorder, &(struct hardware){0}, NULL) &&
            recording_seal(&recording, NULL));
    struct run *opened = run_open(recording.folder, NULL, NULL);
    REQUIRE(opened && !run_find(opened, "y")->defect);
    double y[ROWS * COLUMNS];
    REQUIRE(tensor_gather(run_find(opened, "y"), 0, 0, COUNT_OF(y), y, NULL));
    for (size_t i = 0; i < COUNT_OF(y); i++)
        REQUIRE(y[i] == parity_normal(&run, "y", i));
    run_free(opened);
}

static void fail_or_record(void *context, unsigned worker)
{
    if (worker % 2)
        parity_fail(&run, "out of luck");
    record_rows(context, worker);
}

static void one_error_sticks(void)
{
    threads_run(WORKERS, fail_or_record, NULL);
    REQUIRE(parity_run_status(&run) == PARITY_BAD_ARGUMENT);
    REQUIRE(strcmp(run.error.message, "out of luck") == 0);
}

void check_workloads(void)
{
    start("sound");
    threads_draw_and_record_one_tensor();
    end();
    start("failed");
    one_error_sticks();
    end();
}
