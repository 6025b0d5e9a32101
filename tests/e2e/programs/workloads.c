/* What a workload is given, and what is made of its recordings. */
#include <numparity/numparity.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 3, WIDTH = 4 };

static void lengths(parity_run *run)
{
    size_t length = parity_setting_size(run, "length", 0);
    parity_range own = parity_split(run, "dp", length);
    parity_bf16 *x = parity_alloc(run, own.count, sizeof *x);
    parity_fill_normal(run, "x", own.first, x, own.count, PARITY_BF16, 0, 1);
    PARITY_RECORD(run, "x", x, .shape = {length}, .split = {"dp"}, .ndim = 1);
    PARITY_RECORD(run, "length", &length);
}

PARITY_TEST(sound, lengths, .workload = lengths, .layouts = "dp=3",
            .params = "length=0; length=2; length=1000", .policy = "bitwise: {}");
PARITY_TEST(idle, layouts, .workload = lengths,
            .layouts = "dp=2,tp=2; lenght=3; np=2; dp=2,order=tree; length=many");

/* The last stage records first by its own count, and the way back ends on the first stage. */
static void pipeline(parity_run *run)
{
    int stage = parity_axis_index(run, "pp"), last = parity_axis_size(run, "pp") - 1;
    float x = 1;
    if (stage == 0) {
        PARITY_RECORD(run, "z.embed", &x);
        PARITY_RECORD(run, "y.first", &x);
    } else {
        parity_receive(run, "pp", &x, 1, PARITY_F32, stage - 1);
    }
    if (stage == last) {
        PARITY_RECORD(run, "x.loss", &x);
        PARITY_RECORD(run, "w.last.grad", &x);
    } else {
        parity_send(run, "pp", &x, 1, PARITY_F32, stage + 1);
        parity_receive(run, "pp", &x, 1, PARITY_F32, stage + 1);
    }
    if (stage == 0)
        PARITY_RECORD(run, "v.first.grad", &x);
    else
        parity_send(run, "pp", &x, 1, PARITY_F32, stage - 1);
}

PARITY_TEST(sound, pipeline, .workload = pipeline, .baseline = "pp=3", .layouts = "pp=1; pp=2");

static void predict(parity_run *run)
{
    size_t ranks = (size_t)parity_axis_size(run, "dp"), samples[SAMPLES], count = 0;
    size_t end = parity_setting_flag(run, "pad", false) ? SAMPLES + 1 : SAMPLES;
    double rows[SAMPLES][WIDTH];
    for (size_t i = (size_t)parity_axis_index(run, "dp"); i < end; i += ranks, count++) {
        samples[count] = i % SAMPLES;
        parity_fill_normal(run, "y", samples[count] * WIDTH, rows[count], WIDTH, PARITY_F64, 0, 1);
    }
    PARITY_RECORD(run, "y", rows[0], .shape = {SAMPLES, WIDTH}, .samples = samples,
                  .sample_count = count);
}

PARITY_TEST(sound, samples, .workload = predict, .layouts = "dp=2; dp=4", .policy = "bitwise: {}");
PARITY_TEST(wrong, samples, .workload = predict, .layouts = "dp=2,pad=on");

static void replicas(parity_run *run)
{
    int rank = parity_rank(run);
    float x = 1 + (float)rank * 0x1p-23F;
    if (!parity_setting_flag(run, "nothing", false))
        PARITY_RECORD(run, "x", &x);
    if (!rank && parity_setting_flag(run, "alone", false))
        PARITY_RECORD(run, "y", &x);
}

PARITY_TEST(wrong, replicas, .workload = replicas, .layouts = "dp=2; dp=2,alone=on; nothing=on");

static void set_up(parity_run *run)
{
    const char *greeting = getenv("GREETING");
    parity_set_state(run, malloc(sizeof(int)));
    printf("%s with %s threads;", greeting ? greeting : "nothing", getenv("OMP_NUM_THREADS"));
}

static void use_state(parity_run *run)
{
    int *state = parity_state(run);
    *state = 1;
    PARITY_RECORD(run, "state", state, .ndim = 0);
    *state = parity_setting_flag(run, "absent", false) + (getenv("GREETING") ? 2 : 3);
}

static void tear_down(parity_run *run)
{
    printf(" ended with %d\n", *(int *)parity_state(run));
    free(parity_state(run));
}

PARITY_TEST(sound, fixture, .setup = set_up, .workload = use_state, .teardown = tear_down,
            .layouts = "threads=3; env.GREETING='a, b'");

PARITY_TEST(sound, command, .layouts = "dp=2,tp=3,my.mode='a b'",
            .command = "echo $NUMPARITY_LAYOUT/$NUMPARITY_RANKS/$NUMPARITY_TP/$NUMPARITY_SEED/"
                       "$NUMPARITY_SETTING_MY_MODE; cp \"$TENSORS\" {out}");

static void keep(parity_run *run)
{
    parity_range own = parity_split(run, "dp", 3);
    const unsigned char odd = (unsigned char)(6 + parity_rank(run));
    const float x[] = {0, 1, 2}, pair[] = {3, 4};
    PARITY_RECORD(run, "odd", &odd);
    PARITY_RECORD(run, "x", x + own.first, .shape = {3}, .split = {"dp"});
    PARITY_RECORD(run, "z", pair, .dtype = PARITY_C64);
}

/* The recordings of a case that fails are kept. */
PARITY_TEST(wrong, kept, .workload = keep, .layouts = "dp=2");
