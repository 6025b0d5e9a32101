/* What order=exact costs: a training step of the decoder against the same step in native mode.
 * The two take turns within one run, and nothing is recorded while they are timed. */
#include "framework/base/clock.h"

#include <decoder/model.h>
#include <math.h>
#include <numparity/numparity.h>
#include <stdio.h>
#include <unistd.h>

enum { ROUNDS = 5 };

/* A rank's own output goes to the report, so the first process says where the screen is. */
__attribute__((constructor)) static void share_screen(void)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%ld/fd/2", (long)getpid());
    setenv("BENCH_SCREEN", path, 0);
}

static void print_times(double exact, double native)
{
    const char *path = getenv("BENCH_SCREEN");
    FILE *screen = path ? fopen(path, "a") : NULL;
    if (!screen)
        return;
    (void)fprintf(screen, "\nexact %.0f ms, native %.0f ms: %.2f times (target 3) in\n",
                  exact * 1e3, native * 1e3, exact / native);
    (void)fclose(screen);
}

static double time_step(struct decoder *model, bool exact)
{
    struct allocation *mark = model->allocations;
    model->exact = exact;
    parity_barrier(model->run, "dp,pp,cp,tp");
    double start = clock_seconds();
    forward(model);
    backward(model);
    optimize(model);
    scratch_release(model, mark);
    parity_barrier(model->run, "dp,pp,cp,tp");
    return clock_seconds() - start;
}

static void time_both(struct decoder *model)
{
    double native = INFINITY, exact = INFINITY;
    model->recorded = NULL;
    bool is_timed = parity_setting_flag(model->run, "timed", true);
    for (int round = 0; is_timed && round < ROUNDS; round++) {
        native = fmin(native, time_step(model, false));
        exact = fmin(exact, time_step(model, true));
    }
    if (is_timed && parity_rank(model->run) == 0)
        print_times(exact, native);
    PARITY_RECORD(model->run, "width", &model->width);
}

static void steps(parity_run *run)
{
    decoder_run(run, time_both);
}

PARITY_TEST(
    exact_mode, cost, .workload = steps, .baseline = "timed=off", .layouts = "dp=1; dp=2; tp=2",
    .params = "dtype=bf16; dtype=f32; dtype=bf16,head_width=90,hidden=1010,layers=2,samples=8");
