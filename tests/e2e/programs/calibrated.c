/* Small workloads under `calibrated`, for test_calibrated_suites.py. */
#include <numparity/numparity.h>

enum { ROWS = 64, TERMS = 96 };

static void sum_rows(parity_run *run, const float *x)
{
    parity_range mine = parity_split(run, "tp", TERMS);
    bool wide = parity_setting_flag(run, "wide", false);
    size_t lost = parity_setting_size(run, "lost", 0);
    float y[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        double sum = 0;
        for (size_t j = mine.first + lost; j < mine.first + mine.count; j++)
            sum = wide ? sum + x[i * TERMS + j] : (float)sum + x[i * TERMS + j];
        y[i] = (float)sum;
    }
    parity_allreduce(run, "tp", y, ROWS, PARITY_F32);
    PARITY_RECORD(run, "y", y, .shape = {ROWS});
}

static void drawn(parity_run *run)
{
    float x[ROWS * TERMS];
    parity_fill_normal(run, "x", 0, x, (size_t)ROWS * TERMS, PARITY_F32, 0, 1);
    sum_rows(run, x);
}

static void loaded(parity_run *run)
{
    float x[ROWS * TERMS];
    for (int i = 0; i < ROWS * TERMS; i++)
        x[i] = (float)(i * 7919 % 1013 - 506) / 507;
    if (parity_setting_flag(run, "offered", true))
        parity_perturb(run, "x", 0, x, (size_t)ROWS * TERMS, PARITY_F32);
    sum_rows(run, x);
}

static void inputs(parity_run *run)
{
    double normal[1024], uniform[1024], given[1024];
    parity_split(run, "dp", 1);
    parity_setting_flag(run, "wide", false);
    for (size_t i = 0; i < 1024; i++) {
        normal[i] = parity_normal(run, "normal", i);
        given[i] = 0.1;
    }
    parity_fill_uniform(run, "uniform", 0, uniform, 1024, PARITY_F64, 1, 1.01);
    parity_perturb(run, "given", 0, given, 1024, PARITY_F64);
    PARITY_RECORD(run, "normal", normal, .shape = {1024});
    PARITY_RECORD(run, "uniform", uniform, .shape = {1024});
    PARITY_RECORD(run, "given", given, .shape = {1024});
}

/* The mean of many values near 1 rounds a change of one eps away. */
static void mean(parity_run *run)
{
    parity_range mine = parity_split(run, "dp", 4096);
    double sum = parity_setting_flag(run, "biased", false) ? 1 : 0;
    for (size_t i = mine.first; i < mine.first + mine.count; i++)
        sum += (float)(1 + parity_uniform(run, "x", i) / 4);
    float loss = (float)(sum / 4096);
    parity_allreduce(run, "dp", &loss, 1, PARITY_F32);
    PARITY_RECORD(run, "loss", &loss, .ndim = 0);
}

static void one_input(parity_run *run)
{
    float x = 1.1F, y[ROWS];
    parity_split(run, "dp", 1);
    parity_perturb(run, "x", 1000, &x, 1, PARITY_F32);
    for (int i = 0; i < ROWS; i++)
        y[i] = x * (float)i;
    PARITY_RECORD(run, "y", y, .shape = {ROWS});
}

static void constant(parity_run *run)
{
    float loss = 1.1F;
    parity_split(run, "dp", 1);
    PARITY_RECORD(run, "loss", &loss, .ndim = 0);
}

static void integers(parity_run *run)
{
    int32_t token = 1;
    parity_perturb(run, "token", 0, &token, 1, PARITY_I32);
}

#define CALIBRATED .policy = "calibrated: {}"

PARITY_TEST(good, drawn, .workload = drawn, .layouts = "tp=2; tp=3", CALIBRATED);
PARITY_TEST(good, loaded, .workload = loaded, .layouts = "tp=2", CALIBRATED, .reference = "wide=on",
            .params = "wide=off");
PARITY_TEST(bad, lost, .workload = drawn, .layouts = "tp=2,lost=1", CALIBRATED,
            .reference = "wide=on");
PARITY_TEST(other, plain, .workload = drawn, .layouts = "tp=2; tp=3", .reference = "wide=on");
PARITY_TEST(other, inputs, .workload = inputs, .baseline = "dp=2", .layouts = "dp=1", CALIBRATED,
            .compute = PARITY_BF16, .reference = "wide=on");

PARITY_TEST(small, mean, .workload = mean, .layouts = "dp=3", CALIBRATED);
PARITY_TEST(small, biased, .workload = mean, .layouts = "dp=3,biased=on", CALIBRATED,
            .expect_failure = "each rank adds 1");
PARITY_TEST(small, one_input, .workload = one_input, .layouts = "dp=2", CALIBRATED);

PARITY_TEST(wrong, constant, .workload = constant, .layouts = "dp=2", CALIBRATED);
PARITY_TEST(wrong, still, .workload = loaded, .layouts = "tp=2", CALIBRATED, .params = "offered=no",
            .reference = "wide=on");
PARITY_TEST(wrong, unread, .workload = drawn, .layouts = "tp=2", CALIBRATED,
            .reference = "precision=high");
PARITY_TEST(wrong, compute, .workload = drawn, .layouts = "tp=2", CALIBRATED,
            .compute = PARITY_I32);
PARITY_TEST(wrong, golden, .workload = drawn, .golden = "stored", CALIBRATED);
PARITY_TEST(wrong, integers, .workload = integers, .layouts = "tp=2", CALIBRATED);
