/* A suite as it was written against the first release. It must compile and run unchanged for good,
 * so add to it and never edit it. It made the files in tests/data/released/v1. */
#include <numparity/numparity.h>

enum { ROWS = 5, COLUMNS = 6 };

_Static_assert(PARITY_MAX_DIMS == 16 && PARITY_ACCUMULATOR_BYTES == 576, "programs size by these");

static void set_up(parity_run *run)
{
    parity_set_state(run, parity_alloc(run, (size_t)ROWS * COLUMNS, sizeof(float)));
}

static void record_boxes(parity_run *run)
{
    parity_range rows = parity_split(run, "dp", ROWS), columns = parity_split(run, "tp", COLUMNS);
    float *box = parity_state(run), factor = (float)parity_setting_real(run, "factor", 1);
    for (size_t i = 0; i < rows.count; i++)
        for (size_t j = 0; j < columns.count; j++)
            box[i * columns.count + j] =
                factor * (float)((rows.first + i) * COLUMNS + columns.first + j);
    PARITY_RECORD(run, "split", box, .shape = {ROWS, COLUMNS}, .split = {"dp", "tp"});
    PARITY_RECORD(run, "placed", (void *)box, .shape = {ROWS, COLUMNS},
                  .offset = {rows.first, columns.first}, .count = {rows.count, columns.count},
                  .ndim = 2, .dtype = PARITY_F32);

    size_t samples[ROWS];
    int64_t labels[ROWS];
    for (size_t i = 0; i < rows.count; i++)
        labels[i] = (int64_t)(samples[i] = ROWS - 1 - rows.first - i);
    PARITY_RECORD(run, "by_sample", labels, .shape = {ROWS}, .split = {"dp"}, .samples = samples,
                  .sample_count = rows.count);
}

static void record_all(parity_run *run)
{
    record_boxes(run);
    double total = (double)parity_split(run, "dp,tp", 12).count;
    parity_allreduce(run, "dp,tp", &total, 1, PARITY_F64);
    PARITY_RECORD(run, "total", &total);

    const float pairs[] = {1, 2, 3, 4};
    const parity_bf16 halves[] = {{0x3f80}, {0xc000}};
    PARITY_RECORD(run, "complex", pairs, .shape = {2}, .dtype = PARITY_C64);
    PARITY_RECORD(run, "halves", halves, .shape = {2});
    PARITY_RECORD(run, "empty", pairs, .shape = {0}, .ndim = 1);
}

/* Stored baselines are worth nothing if the same seed gives other inputs. */
static void record_inputs(parity_run *run)
{
    double normal[ROWS], uniform[ROWS];
    uint64_t bits = parity_bits(run, "bits", parity_seed(run));
    parity_fill_normal(run, "normal", 7, normal, ROWS, PARITY_F64, 1, 2);
    parity_fill_uniform(run, "uniform", 7, uniform, ROWS, PARITY_F64, -1, 1);
    PARITY_RECORD(run, "normal", normal, .shape = {ROWS});
    PARITY_RECORD(run, "uniform", uniform, .shape = {ROWS});
    PARITY_RECORD(run, "bits", &bits);
}

static void record_and_give_up(parity_run *run)
{
    record_all(run);
    if (parity_world_size(run) > 1)
        parity_fail(run, "rank %d gives up", parity_rank(run));
}

static void tear_down(parity_run *run)
{
    parity_set_state(run, NULL);
}

PARITY_TEST(released, sharded, .setup = set_up, .workload = record_all, .teardown = tear_down,
            .baseline = "order=exact", .layouts = "dp=2,tp=2,order=tree", .params = "factor=1",
            .policy = "bitwise: {}", .timeout = 120, .memory = "2 GiB", .tags = "first");

PARITY_TEST(released, doubled, .setup = set_up, .workload = record_all, .layouts = "tp=2,factor=2",
            .expect_failure = "the factor is 2");

PARITY_TEST(released, golden, .workload = record_inputs, .golden = "golden",
            .policy = "bitwise: {}");

PARITY_TEST(released, rerun, .workload = record_inputs, .invariant = PARITY_SAME_ON_RERUN);

PARITY_TEST(released, skipped, .command = "true", .baseline_command = "true", .layouts = "dp=2",
            .skip = "it only names the remaining fields", .gpus = 1, .gpu_memory = "1 GiB",
            .compute_capability = 80, .compute = PARITY_BF16, .reference = "dtype=f64");

PARITY_TEST(unsound, fails, .setup = set_up, .workload = record_all, .layouts = "dp=2,factor=2");

PARITY_TEST(unsound, errs, .setup = set_up, .workload = record_and_give_up, .layouts = "dp=2");

Test(released, buffers)
{
    const float baseline[] = {1, 2};
    const double candidate[] = {1, 2};
    parity_expect_close(baseline, baseline, 2);
    parity_assert_close(baseline, candidate, 2, .policy = "ulp: {max: 0, cast: true}", .name = "y",
                        .dtype = PARITY_F32, .candidate_dtype = PARITY_F64, .shape = {1, 2});
}

Test(released, stored_accumulator)
{
    static const unsigned char stored[] = {
        0x4e, 0x50, 0x41, 0x01, 0x03, 0x43, 0x05, 0x00, 0x00, 0x00, 0x00, 0x80, 0x00, 0x00,
        0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x10, 0x00, 0x00, 0x00};
    const double rest[] = {-0x1p100, 3};
    double sum = 0;
    parity_accumulator *total = parity_accumulator_create();
    cr_assert_eq(parity_accumulator_deserialize(total, stored, sizeof stored, NULL), PARITY_OK);
    parity_accumulator_add(total, rest, PARITY_F64, 2, NULL);
    parity_accumulator_round(total, &sum, PARITY_F64, NULL);
    parity_accumulator_destroy(total);
    cr_expect_eq(sum, 3.5, "it held 2^100 + 1/2");
}
