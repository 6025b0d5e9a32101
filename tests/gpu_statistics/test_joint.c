/* What a joint pass gathers before the largest size or the allowance is known, against the CPU. */
#include "framework/measure/gpu/statistics.h"
#include "tests/gpu_statistics/reads.h"

TestSuite(joint, .init = need_gpu);

static const parity_dtype dtypes[] = {PARITY_F32, PARITY_BF16, PARITY_F64, PARITY_F16, PARITY_C64};

static void begin_pair(struct scene *scene, unsigned number, enum content content)
{
    scene_begin(scene, number, 1 + number * 7 % (is_brief() ? 40 : 400), 1 + number * 31 % 300,
                content);
    for (size_t k = 0; k < 2; k++)
        scene_add(scene, dtypes[number % COUNT_OF(dtypes)], scene_any_placement(scene));
}

Test(joint, moments_and_sizes_are_the_cpus)
{
    for (unsigned i = 0; i < trial_count(20); i++) {
        struct scene scene;
        begin_pair(&scene, i, i / 5 % WITH_HOLES);
        scene_expect(&scene, EXPECTS_MOMENTS | EXPECTS_SIZES, 1);
        struct metrics metrics = scene_check_pair(&scene, scene.expected.allowance);
        struct operands placed = scene.placed, host = scene.host;
        struct moments gpu, cpu;
        struct sizes gpu_sizes_found, cpu_sizes_found;
        double largest = metrics.baseline_max;
        size_t launches = watch.launches;
        placed.count = host.count = 1;
        SUCCEEDS(&scene, gpu_moments(&placed, unit_for(largest), &gpu, &error) &&
                             cpu_moments(&host, unit_for(largest), &cpu, &error));
        EXPECT_SAME(&scene, gpu, cpu, largest);
        EXPECT_NEAR(&scene, gpu, cpu, sum, cpu.absolute);
        EXPECT_NEAR(&scene, gpu, cpu, square, cpu.square);
        EXPECT_NEAR(&scene, gpu, cpu, fourth, cpu.fourth);
        struct allowance allowed = scene.expected.allowance;
        SUCCEEDS(&scene, gpu_sizes(&placed, allowed, largest, &gpu_sizes_found, &error) &&
                             cpu_sizes(&host, allowed, largest, &cpu_sizes_found, &error));
        cr_assert_arr_eq(&gpu_sizes_found, &cpu_sizes_found, sizeof cpu_sizes_found, "trial %u", i);
        cr_assert_eq(watch.launches, launches, "trial %u", i);
        scene_end(&scene);
    }
}

static const struct allowance later[] = {{.atol = 1e-3, .rtol = 1e-3}, {.atol = 1e-30, .rtol = 100},
                                         {.atol = 100, .rtol = 1e-20}, {.atol = 10, .rtol = 1},
                                         {.atol = 1e-9, .rtol = 1e-9}, {.atol = 50}};

Test(joint, so_are_the_metrics_under_an_allowance_that_is_known_only_afterwards)
{
    for (unsigned i = 0; i < trial_count(CONTENTS * COUNT_OF(dtypes)); i++) {
        struct scene scene;
        begin_pair(&scene, i, i % CONTENTS);
        scene_expect(&scene, EXPECTS_EXCESS, 1);
        for (size_t k = 0; k < COUNT_OF(later); k++)
            scene_check_pair(&scene, later[k]);
        scene_end(&scene);
    }
}

/* The first differs less than the second, in the same class of size and another region. */
Test(joint, the_worst_element_need_not_have_the_greatest_difference)
{
    static float values[2][3 * BLOCK];
    struct scene scene;
    scene_begin(&scene, 0, 3, BLOCK, NOISY);
    values[0][0] = 1, values[1][0] = 1.25F;
    values[0][BLOCK] = 1.06F, values[1][BLOCK] = 1.06F + 0.26F;
    for (size_t k = 0; k < 2; k++) {
        scene_add(&scene, PARITY_F32, DENSE);
        memcpy(scene.values[k], values[k], sizeof values[k]);
        SUCCEEDS(&scene, device_copy(scene.on_gpu[k], values[k], sizeof values[k], &error));
    }
    scene_expect(&scene, EXPECTS_EXCESS, 1);
    struct allowance relative = {.atol = 1e-9, .rtol = 1}, absolute = {.atol = 1, .rtol = 1e-3};
    cr_expect_eq(scene_check_pair(&scene, relative).max_excess.index, 0);
    cr_expect_eq(scene_check_pair(&scene, absolute).max_excess.index, BLOCK);
    scene_end(&scene);
}

Test(joint, ties_need_no_second_read)
{
    struct scene scene;
    scene_begin(&scene, 0, 64, BLOCK, FEW_VALUES);
    for (size_t k = 0; k < 2; k++)
        scene_add(&scene, PARITY_F32, DENSE);
    scene_expect(&scene, EXPECTS_EXCESS, 1);
    reads_begin(&scene);
    scene_check_pair(&scene, (struct allowance){.atol = 10, .rtol = 1});
    cr_expect_lt(reads_of(1), 1.05);
    scene_end(&scene);
}

Test(joint, a_question_about_other_tensors_gets_a_pass_of_its_own)
{
    struct scene scene;
    scene_begin(&scene, 0, 3, BLOCK, NOISY);
    for (size_t k = 0; k < 3; k++)
        scene_add(&scene, PARITY_F32, DENSE);
    scene_expect(&scene, EXPECTS_MOMENTS, 2);
    struct metrics announced = scene_check_pair(&scene, scene.expected.allowance);
    struct operands other = scene.placed;
    struct metrics found;
    other.count = 2;
    SUCCEEDS(&scene, gpu_pair(&other, scene.expected.allowance, &found, NULL, &error));
    cr_expect_neq(found.difference_norm, announced.difference_norm);
    scene.host.masks.beyond = scene.placed.masks.beyond = announced.baseline_max / 2;
    cr_expect_gt(scene_check_pair(&scene, scene.expected.allowance).masked, 0);
    scene_end(&scene);
}
