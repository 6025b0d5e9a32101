/* A program as it was written against the second release. It must compile and run unchanged for
 * good, so add to it and never edit it. It made the runs in tests/data/released/v2. */
#include <numparity/numparity.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 4, COLUMNS = 250, HALF = ROWS / 2 };

#define LIST(...) ((const char *[]){__VA_ARGS__, NULL})
#define ROWS_OF(values, rows)                                                                      \
    (&PARITY_VIEW(.data = (values), .dtype = PARITY_F32, .ndim = 2, .shape = {rows, COLUMNS}))
#define NUMBER(value) (&PARITY_VIEW(.data = &(float){value}, .dtype = PARITY_F32))

static float grid[ROWS][COLUMNS];
static parity_error error;

static void fill_grid(int step)
{
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            grid[row][column] = (float)(step * (row * COLUMNS + column + 1));
}

static void record_steps(parity_run *run)
{
    parity_range rows = parity_split(run, "*", ROWS);
    parity_record_digests(run, 128);
    for (int step = 1; step <= 2; step++) {
        fill_grid(step);
        PARITY_RECORD(run, "turned", &grid[rows.first][0], .shape = {COLUMNS, ROWS},
                      .split = {NULL, "*"}, .strides = {1, COLUMNS}, .one_based = true);
        parity_step(run);
    }
    parity_record_part(run, "part", grid[rows.first], PARITY_F32, 2, (size_t[]){ROWS, COLUMNS},
                       (size_t[]){rows.first, 0}, (size_t[]){rows.count, COLUMNS}, NULL);
}

static void record_inputs(parity_run *run)
{
    static float normal[5000];
    parity_fill_normal(run, "normal", 0, normal, 5000, PARITY_F32, 0, 1);
    PARITY_RECORD(run, "normal", normal, .shape = {5000});
}

PARITY_TEST(released, steps, .workload = record_steps, .layouts = "axis.x=2",
            .policy = "bitwise: {}");

PARITY_TEST(released, golden, .workload = record_inputs, .golden = "golden", .golden_digests = true,
            .policy = "bitwise: {}");

static int status_of(parity_result *result)
{
    int status = parity_result_exit_status(result);
    parity_result_destroy(result);
    return status;
}

static parity_set *make_set(int step)
{
    static const double rate = 0.5;
    parity_set *set = parity_set_create("set");
    fill_grid(step);
    for (size_t rank = 0; rank < 2; rank++)
        parity_set_add_shard(set, "w", ROWS_OF(grid[rank * HALF], HALF), (size_t[]){ROWS, COLUMNS},
                             (size_t[]){rank * HALF, 0}, (int)rank, NULL);
    parity_set_add_number(set, "lr", &PARITY_VIEW(.data = &rate, .dtype = PARITY_F64), NULL);
    cr_assert_eq(parity_set_add_setting(set, "by", "me", &error), PARITY_OK, "%s", error.message);
    return set;
}

Test(calls, views)
{
    const unsigned char pair = 0x21, apart[] = {1, 2, 1, 2};
    parity_view packed = PARITY_VIEW(.data = &pair, .dtype = PARITY_F4_E2M1, .ndim = 2,
                                     .shape = {2, 2}, .strides = {0, 1}, .broadcast = true,
                                     .packed = true, .one_based = true, .stream = NULL);
    parity_view plain =
        PARITY_VIEW(.data = apart, .dtype = PARITY_F4_E2M1, .ndim = 2, .shape = {2, 2});
    parity_compare_options options = PARITY_COMPARE_OPTIONS(.atol = "0", .rtol = "0", .name = "y");
    cr_expect_eq(status_of(parity_compare_views(&plain, &packed, &options, &error)), 0);
    cr_expect_eq(parity_view_from_dlpack(&plain, NULL, &error), PARITY_BAD_ARGUMENT);
    cr_expect_eq(parity_view_from_dlpack_versioned(&plain, NULL, &error), PARITY_BAD_ARGUMENT);
}

static bool go_on(void *context, uint64_t done, uint64_t total)
{
    return *(bool *)context = done <= total;
}

Test(calls, results)
{
    static float doubled[ROWS][COLUMNS];
    fill_grid(2);
    memcpy(doubled, grid, sizeof grid);
    fill_grid(1);
    parity_set *baseline = parity_set_create("a"), *candidate = parity_set_create("b");
    parity_set_add(baseline, "w", ROWS_OF(grid, ROWS), NULL);
    parity_set_add(candidate, "module.w", ROWS_OF(doubled, ROWS), NULL);
    bool was_called = false;
    parity_compare_options options =
        PARITY_COMPARE_OPTIONS(.policy = "bitwise: {}", .policy_file = NULL,
                               .rules = LIST("norm: {bound: 0.1}"), .masks = LIST("nan"),
                               .align = LIST("rename=module.="), .hardware = LIST("gpu=A100"),
                               .reference = NULL, .noise = NULL, .compute = PARITY_NO_DTYPE,
                               .perturbed = false, .initial = NULL, .cast = true, .strict = true,
                               .ordered = true, .threads = 1, .test = "t", .progress = go_on,
                               .context = &was_called);
    parity_result *result = parity_compare(baseline, candidate, &options, &error);
    cr_assert(parity_result_exit_status(result) == 1 && was_called);
    cr_expect(strstr(parity_result_text(result), "FAIL") && !parity_result_warning(result, 9));
    cr_expect_str_eq(parity_result_kind(result), "scale");
    cr_expect_str_eq(parity_result_first(result), "w");
    cr_expect(parity_result_tensor_count(result) == 1 && parity_result_find(result, "w") == 0);
    cr_expect_str_eq(parity_result_string(result, 0, "rule.kind"), "norm");
    cr_expect_eq(parity_result_number(result, 0, "metrics.rel_norm"), 1);
    char *json = parity_report_render(&result, 1, PARITY_FORMAT_JSON, &error);
    cr_expect(json && *json == '{');
    free(json);
    cr_expect_eq(parity_report_write(&result, 1, PARITY_FORMAT_HTML, "t.html", &error), PARITY_OK);
    parity_result_destroy(result);
    parity_set_destroy(baseline);
    parity_set_destroy(candidate);
}

Test(calls, saving)
{
    parity_set *set = make_set(1), *outer = parity_set_create("outer");
    parity_save_options whole = PARITY_SAVE_OPTIONS(.hardware = LIST("gpu=A100"), .ordered = true);
    parity_save_options digests = PARITY_SAVE_OPTIONS(.digests = true, .rank = 0, .ranks = 1,
                                                      .buckets = 128, .masks = LIST("3"));
    cr_assert_eq(parity_set_save(set, "saved.safetensors", &whole, &error), PARITY_OK);
    cr_assert_eq(parity_set_save(set, "saved.digests", &digests, &error), PARITY_OK);
    parity_open_options options =
        PARITY_OPEN_OPTIONS(.dtype = PARITY_NO_DTYPE, .ndim = 0, .shape = {0},
                            .column_major = false, .big_endian = false, .follow_links = true,
                            .policy_file = NULL);
    parity_set *opened = parity_set_open("saved.safetensors", &options, &error);
    cr_expect_eq(parity_set_add_opened(outer, "run", opened, &error), PARITY_OK);
    cr_expect_eq(status_of(parity_compare(opened, set, NULL, &error)), 0);
    parity_set_destroy(outer);
    parity_set_destroy(opened);
    parity_set_destroy(set);
}

/* Users keep these files, so their names are for good. */
Test(calls, stored_baselines)
{
    const char *const *machines[] = {
        LIST("accelerator=cuda", "arch=x86_64", "blas=Zen", "gpu=A100"),
        LIST("accelerator=cuda", "arch=x86_64", "blas=Zen", "gpu=H100", "facts.build=fast")};
    for (int i = 0; i < 2; i++) {
        parity_set *set = make_set(1 + i);
        char *path = parity_golden_path("machines", machines[i], &error);
        parity_set *stored = parity_set_open(path, NULL, &error);
        parity_compare_options exact = PARITY_COMPARE_OPTIONS(.policy = "bitwise: {}");
        cr_expect_eq(status_of(parity_compare(stored, set, &exact, &error)), 0, "%s", path);
        parity_save_options options =
            PARITY_SAVE_OPTIONS(.hardware = machines[i], .digests = true, .buckets = 128);
        free(parity_golden_update("machines", set, &options, &error));
        free(path);
        parity_set_destroy(stored);
        parity_set_destroy(set);
    }
}

Test(calls, recording)
{
    parity_recording *ranks[2];
    for (int rank = 0; rank < 2; rank++)
        ranks[rank] = parity_recording_open(
            "steps",
            &PARITY_RECORDING_OPTIONS(.rank = rank, .ranks = 2, .buckets = 128, .whole = false),
            &error);
    for (int turn = 0; turn < 4; turn++) {
        size_t rank = (size_t)turn % 2, shape[] = {ROWS, COLUMNS}, offset[] = {rank * HALF, 0};
        int step = 10 * (1 + turn / 2);
        fill_grid(step);
        const parity_view *own = ROWS_OF(grid[rank * HALF], HALF);
        parity_recording_add(ranks[rank], "w", own, shape, offset, NULL);
        parity_recording_add_change(ranks[rank], "update", own, shape, offset, NUMBER(8), NULL);
        parity_recording_add_mean(ranks[rank], "loss", NUMBER((float)rank + (float)step), NULL);
        parity_recording_step(ranks[rank], (uint64_t)step, NULL);
    }
    for (int rank = 0; rank < 2; rank++) {
        cr_expect_eq(parity_recording_finish(ranks[rank], &error), PARITY_OK, "%s", error.message);
        parity_recording_destroy(ranks[rank]);
    }
}

int main(int argc, char **argv)
{
    return parity_main(argc, argv);
}
