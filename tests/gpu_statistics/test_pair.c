/* A pair's metrics on a GPU, against the CPU's. */
#include "framework/measure/gpu/statistics.h"
#include "framework/measure/gpu/workspace.h"
#include "framework/tensor/change.h"
#include "tests/gpu_statistics/scene.h"

TestSuite(pair, .init = need_gpu);

static const parity_dtype prefiltered[] = {PARITY_F32, PARITY_BF16, PARITY_F16};

static const struct allowance allowances[] = {{.atol = 1e-5, .rtol = 1.6e-2},
                                              {.atol = 1e-7, .rtol = 1e-7},
                                              {.atol = 1},
                                              {.rtol = 0.2},
                                              {.atol = 0},
                                              {.atol = INFINITY},
                                              {.rtol = INFINITY},
                                              {.by_ulp = true, .max_ulp = 3}};

static void try_pair(unsigned number, parity_dtype baseline, parity_dtype candidate,
                     size_t most_rows)
{
    struct scene scene;
    struct seeded random = seeded_start(number);
    size_t rows = 1 + seeded_below(&random, most_rows);
    scene_begin(&scene, number, rows, 1 + seeded_below(&random, 300), number % CONTENTS);
    scene_add(&scene, baseline, scene_any_placement(&scene));
    scene_add(&scene, candidate, scene_any_placement(&scene));
    scene_mask(&scene, scene_below(&scene, 8) == 0);
    if (scene_below(&scene, 10) == 0)
        scene.host.limit = scene.placed.limit = 1500;
    scene_check_pair(&scene, allowances[scene_below(&scene, COUNT_OF(allowances))]);
    scene_end(&scene);
}

Test(pair, f32_bf16_and_f16_have_the_cpus_metrics)
{
    for (unsigned i = 0; i < trial_count(6 * 3 * CONTENTS); i++)
        try_pair(i, prefiltered[i % 3], prefiltered[i % 3], is_brief() ? 100 : 400);
}

Test(pair, so_has_every_dtype)
{
    for (unsigned i = 0; i < trial_count(CONTENTS * (DTYPE_COUNT - 1)); i++) {
        parity_dtype dtype = 1 + i / CONTENTS % (DTYPE_COUNT - 1);
        try_pair(i, dtype, dtype, is_brief() ? 15 : 60);
    }
}

Test(pair, so_have_two_different_dtypes)
{
    struct seeded random = seeded_start(1);
    for (unsigned i = 0; i < trial_count(100); i++) {
        parity_dtype baseline = 1 + i % (DTYPE_COUNT - 1);
        try_pair(i, baseline, 1 + seeded_below(&random, DTYPE_COUNT - 1), is_brief() ? 15 : 60);
    }
}

/* More tiles than one round of folding takes. */
Test(pair, no_grid_changes_a_bit)
{
    static const int grids[] = {1, 2, 7, 100};
    struct scene scene;
    scene_begin(&scene, 0, is_brief() ? 140 : 3000, 1001, NOISY);
    scene_add(&scene, PARITY_F32, DENSE);
    scene_add(&scene, PARITY_F32, DENSE);
    watch.blocks = 0;
    struct metrics first = scene_check_pair(&scene, allowances[1]);
    for (size_t i = 0; i < COUNT_OF(grids); i++) {
        watch.blocks = grids[i];
        struct metrics again = scene_check_pair(&scene, allowances[1]);
        cr_assert_arr_eq(&again, &first, sizeof first, "%d blocks", grids[i]);
    }
    scene_end(&scene);
}

Test(pair, a_tile_of_a_large_tensor_has_several_blocks)
{
    struct scene scene;
    scene_begin(&scene, 2, MOST_TILES + 9, BLOCK + 1, NOISY);
    scene_add(&scene, PARITY_BF16, DENSE);
    scene_add(&scene, PARITY_BF16, DENSE);
    scene_check_pair(&scene, allowances[0]);
    scene_end(&scene);
}

Test(pair, a_tensor_larger_than_the_staging_memory_goes_through_it_in_turns)
{
    struct scene scene;
    scene_begin(&scene, 1, 1000, STAGING_BYTES / 2 / 16 / 1000 + 60, SPARSE);
    scene_add(&scene, PARITY_C128, TRANSPOSED);
    scene_add(&scene, PARITY_C128, ON_HOST);
    watch.allocated = 0;
    struct metrics found = scene_check_pair(&scene, allowances[0]);
    cr_expect_gt(found.mismatched, 0);
    cr_expect_leq(watch.allocated, STAGING_BYTES + (8 << 20));
    cr_expect_lt(watch.to_host, 4096);
    scene_end(&scene);
}

/* Only the emulator can count them. Ties are frequent in bf16, and must not be read again. */
Test(pair, few_pairs_are_read_again)
{
    size_t *slow = slow_results();
    if (!slow)
        cr_skip_test("only the emulator counts the slow path");
    const enum content contents[] = {NOISY, SCALED, FEW_VALUES, SPARSE};
    for (unsigned i = 0; i < 2 * COUNT_OF(contents); i++) {
        struct scene scene;
        scene_begin(&scene, i, 64, BLOCK, contents[i / 2]);
        scene_add(&scene, prefiltered[i % 2], DENSE);
        scene_add(&scene, prefiltered[i % 2], DENSE);
        watch.blocks = 1;
        *slow = 0;
        scene_check_pair(&scene, allowances[i < 6 ? 0 : 4]);
        cr_expect(*slow > 0 && *slow < (scene.content == FEW_VALUES ? 100 : 400), "trial %u: %zu",
                  i, *slow);
        scene_end(&scene);
    }
}

Test(pair, so_have_changes_since_an_initial_tensor)
{
    static const parity_dtype dtypes[] = {PARITY_F32, PARITY_BF16, PARITY_F64, PARITY_F16,
                                          PARITY_C64};
    for (unsigned i = 0; i < trial_count(CONTENTS * COUNT_OF(dtypes)); i++) {
        struct scene scene;
        struct run *changes[4];
        parity_dtype dtype = dtypes[i % COUNT_OF(dtypes)];
        scene_begin(&scene, i, 1 + i % 9, 1 + i * 97 % 300, i % CONTENTS);
        for (size_t k = 0; k < 3; k++)
            scene_add(&scene, k == 2 && i % 10 == 1 ? PARITY_F32 : dtype,
                      scene_any_placement(&scene));
        for (size_t k = 0; k < COUNT_OF(changes); k++) {
            struct operand *items = scene.items[k / 2];
            changes[k] = run_create("change", NULL);
            const struct tensor *source = items[k % 2].tensor;
            struct tensor *change =
                run_add_tensor(changes[k], source->name, source->dtype, &source->shape, NULL);
            change->annotations = source->annotations;
            SUCCEEDS(&scene,
                     run_compute_change(changes[k], change, source, items[2].tensor, &error) &&
                         run_finish(changes[k], &error));
            items[k % 2].tensor = changes[k]->tensors.items;
        }
        scene_mask(&scene, false);
        scene.host.count = scene.placed.count = 2;
        scene_check_pair(&scene, allowances[0]);
        scene.host.count = 3;
        for (size_t k = 0; k < COUNT_OF(changes); k++)
            run_free(changes[k]);
        scene_end(&scene);
    }
}
