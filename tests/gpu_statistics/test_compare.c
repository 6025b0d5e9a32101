/* The public call on a GPU's tensors: its verdicts, and what it asks of CUDA. */
#include "framework/tensor/element.h"
#include "tests/gpu_statistics/reads.h"

#include <numparity/compare.h>

enum { ROWS = 16, COLUMNS = 4096, BYTES = sizeof(float) * ROWS * COLUMNS, NOISE_RUNS = 3 };

/* The baseline, the candidate, and the noise. */
static struct scene scene;
static parity_error error;
static void *stream;
static bool has_noise;   /* under any rule */
static bool has_initial; /* which is then the last run, and no noise */

static void begin(void)
{
    need_gpu();
    scene_begin(&scene, 0, ROWS, COLUMNS, NOISY);
    for (size_t k = 0; k < 2 + NOISE_RUNS; k++)
        scene_add(&scene, PARITY_F32, DENSE);
    watch.waits_for_all = watch.allocated = 0;
}

TestSuite(compare, .init = begin);

static parity_view view_of(size_t k, bool on_gpu)
{
    return PARITY_VIEW(.data = on_gpu ? scene.on_gpu[k] : scene.values[k],
                       .dtype = scene.items[0][k].tensor->dtype, .ndim = 2,
                       .shape = {scene.rows, scene.columns}, .stream = stream);
}

static parity_set *set_of(size_t k, bool on_gpu)
{
    parity_set *set = parity_set_create("run");
    parity_view view = view_of(k, on_gpu);
    cr_assert_eq(parity_set_add(set, "x", &view, &error), PARITY_OK, "%s", error.message);
    return set;
}

static bool takes_noise(const char *policy)
{
    return strstr(policy, "calibrated") || has_noise;
}

static parity_result *compare(const char *policy, bool on_gpu)
{
    parity_set *sets[2 + NOISE_RUNS + 1] = {0};
    for (size_t k = 0; k < 2 + NOISE_RUNS; k++)
        sets[k] = set_of(k, on_gpu);
    const parity_set *const *noise = (const parity_set *const *)sets + 2;
    parity_set *initial = has_initial ? sets[1 + NOISE_RUNS] : NULL;
    sets[1 + NOISE_RUNS] = has_initial ? NULL : sets[1 + NOISE_RUNS];
    parity_compare_options options =
        PARITY_COMPARE_OPTIONS(.policy = policy, .initial = initial,
                               .noise = takes_noise(policy) ? noise : NULL);
    parity_result *result = parity_compare(sets[0], sets[1], &options, &error);
    cr_assert_not_null(result, "%s: %s", policy, error.message);
    for (size_t k = 0; k < 2 + NOISE_RUNS; k++)
        parity_set_destroy(sets[k]);
    parity_set_destroy(initial);
    return result;
}

/* Returns how many bytes came to the host. */
static size_t expect_verdict(const char *policy, int status)
{
    parity_result *cpu = compare(policy, false);
    watch.to_host = 0;
    parity_result *gpu = compare(policy, true);
    size_t crossed = watch.to_host;
    cr_expect_eq(parity_result_exit_status(gpu), status, "%s: %s", policy, parity_result_text(gpu));
    cr_expect_str_eq(parity_result_text(gpu), parity_result_text(cpu));
    parity_result_destroy(cpu);
    parity_result_destroy(gpu);
    return crossed;
}

static void change_candidate(size_t index, float value)
{
    memcpy(scene.values[1] + index * sizeof value, &value, sizeof value);
    cr_assert(device_copy(scene.on_gpu[1], scene.values[1], BYTES, &error), "%s", error.message);
}

static const char *const policies[] = {
    "fixed: {atol: 1e-3, rtol: 1e-3}",
    "fixed: {atol: 2e-6, rtol: 0, outliers: 0.01}",
    "{fixed: {atol: 1e-3, rtol: 1e-3}, mask: [nan, -64]}",
    "ulp: {max: 100000000}",
    "norm: {bound: 1e-5}",
    "reduction: {terms: 4096}",
    "logits: {}",
};

Test(compare, a_pass_under_any_rule_brings_back_only_tallies)
{
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        size_t more = strstr(policies[i], "reduction") ? sizeof(struct size_extremes) : 0;
        cr_expect_lt(expect_verdict(policies[i], 0), 8192 + more, "%s", policies[i]);
    }
    memcpy(scene.values[1], scene.values[0], BYTES);
    change_candidate(0, *(float *)scene.values[0]);
    cr_expect_lt(expect_verdict("bitwise: {}", 0), 8192);
}

/* Its tallies are one number for each column of each run. */
Test(compare, so_does_one_under_calibrated)
{
    size_t tallies = (size_t)COLUMNS * (NOISE_RUNS + 2) * sizeof(double);
    cr_expect_lt(expect_verdict("calibrated: {}", 0), tallies + 32768);
}

/* A few elements are read again: for the sample, for the worst one's place, and the first ones to
 * see that no noise run is the candidate itself. */
static void expect_one_read(const char *policy)
{
    double elements = (double)(scene.rows * scene.columns);
    double again = 0.03 + (takes_noise(policy) ? 4096.0 * NOISE_RUNS / elements : 0);
    reads_begin(&scene);
    cr_expect_lt(expect_verdict(policy, 0), BYTES, "%s", policy);
    for (size_t k = 0; k < 2 + NOISE_RUNS; k++) {
        bool is_used = k < 2 || takes_noise(policy) || (has_initial && k > NOISE_RUNS);
        cr_expect_float_eq(reads_of(k), is_used, again, "%s reads run %zu %.3f times", policy, k,
                           reads_of(k));
    }
}

Test(compare, a_pass_under_any_rule_reads_each_tensor_once)
{
    for (size_t i = 0; i < COUNT_OF(policies); i++)
        expect_one_read(policies[i]);
    expect_one_read("calibrated: {}");
}

/* Its last scores are padding. */
static void begin_vocabulary(size_t width, parity_dtype dtype, double padding)
{
    scene_begin(&scene, 0, 3, width, NOISY);
    for (size_t k = 0; k < 2 + NOISE_RUNS; k++) {
        scene_add(&scene, dtype, DENSE);
        for (size_t i = 0; i < scene.rows * width; i++)
            if (i % width >= width - 40)
                element_store(scene.values[k], dtype, i, padding);
    }
    scene_send(&scene);
}

Test(compare, so_does_one_of_logits_as_wide_as_a_vocabulary)
{
    static const struct {
        size_t width;
        parity_dtype dtype;
        double padding;
    } models[] = {{50257, PARITY_F32, -20},
                  {128256, PARITY_BF16, -INFINITY},
                  {32000, PARITY_F32, -1e9},
                  {262144, PARITY_BF16, -3e38}};
    expect_one_read("logits: {}");
    scene_end(&scene);
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        begin_vocabulary(models[i].width, models[i].dtype, models[i].padding);
        has_noise = i % 2 == 0;
        expect_one_read("logits: {}");
        scene_end(&scene);
    }
}

Test(compare, so_does_one_of_changes)
{
    static const float zeros[ROWS * COLUMNS];
    memset(scene.values[1 + NOISE_RUNS], 0, BYTES);
    cr_assert(device_copy(scene.on_gpu[1 + NOISE_RUNS], zeros, BYTES, &error), "%s", error.message);
    has_initial = true;
    expect_one_read("norm: {bound: 1e-5}");
    expect_one_read("calibrated: {}");
}

/* So the count does see a second read. */
Test(compare, fill_values_take_more)
{
    for (size_t k = 0; k < 2; k++) {
        for (size_t i = 0; i < COLUMNS; i++)
            ((float *)scene.values[k])[i] = 1e30F;
        cr_assert(device_copy(scene.on_gpu[k], scene.values[k], BYTES, &error), "%s",
                  error.message);
    }
    reads_begin(&scene);
    expect_verdict("norm: {bound: 1e-5}", 0);
    cr_expect_gt(reads_of(0), 2);
}

Test(compare, a_lost_block_gives_the_cpus_weak_pass)
{
    memset(scene.values[1] + 5 * sizeof(float[BLOCK]), 0, sizeof(float[BLOCK]));
    change_candidate(0, *(float *)scene.values[0]);
    parity_result *result = compare("norm: {bound: 0.2}", true);
    cr_expect(strstr(parity_result_text(result), "passes only as a whole"), "%s",
              parity_result_text(result));
    parity_result_destroy(result);
    expect_verdict("norm: {bound: 0.2}", 0);
}

/* This also shows that the count of bytes sees a tensor that crosses. */
Test(compare, a_failure_has_the_cpus_diagnosis)
{
    for (size_t i = 0; i < COLUMNS; i++)
        memset(scene.values[1] + ((size_t)5 * COLUMNS + i) * sizeof(float), 0, sizeof(float));
    change_candidate(0, 100);
    for (size_t i = 0; i < COUNT_OF(policies); i++)
        cr_expect_geq(expect_verdict(policies[i], 1), BYTES, "%s", policies[i]);
    expect_verdict("calibrated: {}", 1);
}

Test(compare, it_waits_for_the_whole_gpu_only_without_a_stream)
{
    stream = (void *)1; /* cudaStreamLegacy */
    expect_verdict(policies[0], 0);
    expect_verdict("bitwise: {}", 1);
    cr_expect_eq(watch.last_stream, stream);
    cr_expect_eq(watch.waits_for_all, 0);
    stream = NULL;
    expect_verdict(policies[0], 0);
    cr_expect_gt(watch.waits_for_all, 0);
}

Test(compare, it_allocates_once)
{
    expect_verdict(policies[0], 0);
    cr_expect_eq(watch.allocated, 8 << 20);
    for (size_t i = 3; i < COUNT_OF(policies); i++)
        expect_verdict(policies[i], 0);
    cr_expect_eq(watch.allocated, 8 << 20);
}

Test(compare, a_full_gpu_leaves_the_work_to_the_host)
{
    watch.is_full = true;
    cr_expect_geq(expect_verdict(policies[0], 0), (size_t)2 * BYTES);
    watch.is_full = false;
    cr_expect_lt(expect_verdict(policies[0], 0), 8192);
}

Test(compare, a_kernel_that_cannot_run_gives_no_verdict)
{
    watch.fails_launches = true;
    parity_result *result = compare(policies[0], true);
    cr_expect_eq(parity_result_exit_status(result), 2);
    cr_expect_not_null(strstr(parity_result_text(result), "cudaLaunchKernel"));
    parity_result_destroy(result);
    watch.fails_launches = false;
    expect_verdict(policies[0], 0);
}

Test(compare, replicas_are_compared_where_they_lie)
{
    parity_set *baseline = set_of(0, true), *candidate = parity_set_create("candidate");
    parity_view view = view_of(0, true);
    const size_t origin[2] = {0};
    for (int rank = 0; rank < 2; rank++)
        cr_assert_eq(parity_set_add_shard(candidate, "x", &view, view.shape, origin, rank, &error),
                     PARITY_OK);
    parity_result *result = parity_compare(baseline, candidate, NULL, &error);
    cr_expect_eq(parity_result_exit_status(result), 0);
    cr_expect_lt(watch.to_host, 8192);
    parity_result_destroy(result);
    parity_set_destroy(baseline);
    parity_set_destroy(candidate);
}
