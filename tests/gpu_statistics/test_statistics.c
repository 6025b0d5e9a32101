/* What the rules ask for besides a pair's metrics, against the CPU's answers. */
#include "framework/measure/gpu/statistics.h"
#include "tests/gpu_statistics/scene.h"

#include <stdlib.h>

TestSuite(statistics, .init = need_gpu);

static const parity_dtype dtypes[] = {PARITY_F32, PARITY_BF16, PARITY_F64, PARITY_F8_E5M2,
                                      PARITY_C64};

static const struct allowance tolerance = {.atol = 1e-3, .rtol = 1e-2};

static void add_operands(struct scene *scene, parity_dtype dtype, size_t count)
{
    for (size_t k = 0; k < count; k++)
        scene_add(scene, dtype, scene_any_placement(scene));
}

static void begin_finite(struct scene *scene, unsigned number, size_t operands)
{
    scene_begin(scene, number, 1 + number * 7 % (is_brief() ? 30 : 300), 1 + number * 31 % 200,
                number % CONTENTS);
    add_operands(scene, dtypes[number % COUNT_OF(dtypes)], operands);
    scene_mask(scene, true);
}

Test(statistics, moments_and_sizes_are_the_cpus)
{
    for (unsigned i = 0; i < trial_count(CONTENTS * COUNT_OF(dtypes)); i++) {
        struct scene scene;
        struct moments gpu, cpu;
        begin_finite(&scene, i, 1);
        SUCCEEDS(&scene, cpu_moments(&scene.host, 1, &cpu, &error));
        double largest = 2 * cpu.largest, unit = unit_for(largest);
        SUCCEEDS(&scene, gpu_moments(&scene.placed, unit, &gpu, &error) &&
                             cpu_moments(&scene.host, unit, &cpu, &error));
        EXPECT_SAME(&scene, gpu, cpu, largest);
        EXPECT_NEAR(&scene, gpu, cpu, sum, cpu.absolute);
        EXPECT_NEAR(&scene, gpu, cpu, absolute, cpu.absolute);
        EXPECT_NEAR(&scene, gpu, cpu, square, cpu.square);
        EXPECT_NEAR(&scene, gpu, cpu, fourth, cpu.fourth);
        struct sizes gpu_counts, cpu_counts;
        SUCCEEDS(&scene, gpu_sizes(&scene.placed, tolerance, largest, &gpu_counts, &error) &&
                             cpu_sizes(&scene.host, tolerance, largest, &cpu_counts, &error));
        EXPECT_SAME(&scene, gpu_counts, cpu_counts, bins);
        EXPECT_SAME(&scene, gpu_counts, cpu_counts, beyond_allowance);
        scene_end(&scene);
    }
}

Test(statistics, the_greatest_excess_and_the_binades_are_the_cpus)
{
    static struct binades gpu_ranges, cpu_ranges;
    for (unsigned i = 0; i < trial_count(CONTENTS * COUNT_OF(dtypes)); i++) {
        struct scene scene;
        struct extreme gpu, cpu;
        begin_finite(&scene, i, 2);
        SUCCEEDS(&scene, gpu_excess(&scene.placed, tolerance, &gpu, &error) &&
                             cpu_excess(&scene.host, tolerance, &cpu, &error) &&
                             gpu_binades(&scene.placed, &gpu_ranges, &error) &&
                             cpu_binades(&scene.host, &cpu_ranges, &error));
        cr_assert_arr_eq(&gpu, &cpu, sizeof cpu, "trial %u", i);
        EXPECT_SAME(&scene, gpu_ranges, cpu_ranges, items);
        scene_end(&scene);
    }
}

/* Returns how many outliers there are. */
static size_t check_bands(const struct scene *scene, struct difference_stats gpu,
                          struct difference_stats cpu)
{
    size_t outliers = 0;
    for (size_t i = 0; i < cpu.subjects * cpu.sheet.column_bands; i++)
        EXPECT_NEAR(scene, gpu, cpu, columns[i], cpu.columns[i]);
    for (size_t band = 0; band < cpu.sheet.row_bands; band++) {
        struct row_band ours = row_band_at(gpu.rows, cpu.subjects, band);
        struct row_band theirs = row_band_at(cpu.rows, cpu.subjects, band);
        for (size_t k = 0; k < cpu.subjects; k++)
            EXPECT_NEAR(scene, ours, theirs, squares[k], theirs.squares[k]);
        for (size_t kind = 0; kind < OUTLIER_KINDS; kind++) {
            for (size_t k = 0; k <= cpu.subjects; k++)
                EXPECT_NEAR(scene, ours, theirs, outliers[kind][k], 0);
            outliers += theirs.outliers[kind][cpu.subjects] > 0;
        }
    }
    return outliers;
}

static size_t check_differences(struct scene *scene, size_t noise_runs)
{
    struct difference_request request = {.noise_runs = noise_runs,
                                         .unit = 0.125,
                                         .relative = 1e-9,
                                         .of_initial =
                                             scene->host.count > noise_runs + 2 ? 1e-9 : 0,
                                         .least = 1e-12,
                                         .standing_out = 2};
    struct difference_stats gpu, cpu, again;
    if (scene->number % 8 != 1) {
        scene_expect(scene, EXPECTS_DIFFERENCES, noise_runs + 1);
        scene->expected.request = request;
        scene->expected.request.least /= request.unit;
        scene->expected.request.unit = 1;
        scene_check_pair(scene, scene->expected.allowance);
    }
    SUCCEEDS(scene, gpu_differences(&scene->placed, &request, &gpu, &error) &&
                        cpu_differences(&scene->host, &request, &cpu, &error));
    EXPECT_NEAR(scene, gpu, cpu, magnitude, cpu.magnitude);
    EXPECT_SAME(scene, gpu, cpu, peak);
    for (size_t k = 0; k < cpu.subjects; k++) {
        EXPECT_NEAR(scene, gpu, cpu, level[k], cpu.level[k]);
        EXPECT_NEAR(scene, gpu, cpu, scale[k], cpu.level[k] / cpu.magnitude);
    }
    size_t outliers = check_bands(scene, gpu, cpu);
    if (scene->number % 8 == 1) {
        watch.blocks += 3;
        SUCCEEDS(scene, gpu_differences(&scene->placed, &request, &again, &error));
        EXPECT_SAME(scene, again, gpu, level);
        EXPECT_SAME(scene, again, gpu, scale);
        free(again.columns);
    }
    free(gpu.columns);
    free(cpu.columns);
    scene_end(scene);
    return outliers;
}

Test(statistics, differences_are_the_cpus)
{
    static const size_t shapes[][2] = {{1, 1}, {3, 700}, {20, 9}, {9, 300}, {40, 3}, {8, 4200}};
    size_t outliers = 0;
    for (unsigned i = 0; i < trial_count(36); i++) {
        struct scene scene;
        const size_t *shape = shapes[i / 6 % COUNT_OF(shapes)];
        size_t noise_runs = i == 14 ? MOST_SUBJECTS - 2 : 1 + i % 3;
        scene_begin(&scene, i, shape[0] * (i < 36 ? 1 : 2), shape[1], i % WITH_HOLES);
        add_operands(&scene, dtypes[i / 2 % COUNT_OF(dtypes)], noise_runs + 2 + (i % 4 == 2));
        scene_mask(&scene, false);
        outliers += check_differences(&scene, noise_runs);
    }
    cr_expect_gt(outliers, 100);
}

/* Several stretches, columns to a band, blocks to a tile, and rows to a band. */
Test(statistics, so_they_are_with_very_many_rows_or_columns)
{
    static const size_t shapes[][2] = {
        {900, 1001}, {8, 33001}, {1100, 768}, {70001, 8}, {9, 2000003}};
    for (unsigned i = 0; i < (is_brief() ? 3 : COUNT_OF(shapes)); i++) {
        struct scene scene;
        scene_begin(&scene, 2 * i, shapes[i][0], shapes[i][1], FEW_VALUES);
        for (size_t k = 0; k < 3; k++)
            scene_add(&scene, PARITY_F32, DENSE);
        cr_expect_gt(check_differences(&scene, 1), 0);
    }
}
