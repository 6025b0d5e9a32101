/* The limits of `calibrated` are statistical, so it has no oracle. These hold whatever they are. */
#include "framework/base/isa.h"
#include "framework/rules/evidence.h"
#include "framework/tensor/element.h"
#include "tests/verdicts/scene.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { ROWS = 37, COLUMNS = 61, ELEMENTS = ROWS * COLUMNS, NOISE_RUNS = 3 };

enum plant {
    SAME,
    LESS_NOISE,
    FIRST_FAULT,
    MORE_NOISE = FIRST_FAULT,
    SCALED,
    ZEROS,
    SPIKE,
    ROW,
    NOT_FINITE,
    PLANTS
};

static double planted(enum plant plant, double b, double noise, uint64_t i, uint64_t place)
{
    switch (plant) {
    case LESS_NOISE:
        return b + noise / 4;
    case MORE_NOISE:
        return b + 30 * noise;
    case SCALED:
        return 1.25 * b;
    case ZEROS:
        return 0;
    case SPIKE:
        return i == place ? b + 3 : b;
    case ROW:
        return i / COLUMNS == place / COLUMNS ? -b : b;
    case NOT_FINITE:
        return i == place ? NAN : b;
    default:
        return b;
    }
}

/* The noise is a few steps of the dtype, on values near 1. */
static unsigned char *values_of(struct scene *scene, enum plant plant, double noise_scale)
{
    const struct side *baseline = &scene->baseline;
    unsigned char *values = scene_alloc(scene, ELEMENTS, parity_dtype_size(baseline->dtype));
    uint64_t place = one_in(scene, 2) ? ELEMENTS - 1 : seeded_below(&scene->random, ELEMENTS);
    for (uint64_t i = 0; i < ELEMENTS; i++) {
        double noise =
            noise_scale * 2 * dtype_epsilon(baseline->dtype) * seeded_normal(&scene->random);
        double b = element_load(baseline->copies[0], baseline->dtype, i);
        element_store(values, baseline->dtype, i, planted(plant, b, noise, i, place));
    }
    return values;
}

/* Sharded anew on each call. With two copies, the first is the baseline's. */
static struct run *run_of(struct scene *scene, unsigned char *values, size_t copies)
{
    struct side side = scene->baseline;
    side.copies[copies - 1] = values;
    shards_draw(scene, &side, 1);
    for (size_t i = 0, count = side.piece_count; copies == 2 && i < count; i++)
        side.pieces[side.piece_count++] =
            (struct piece){side.pieces[i].box, side.pieces[i].rank + MOST_PIECES, values};
    return scene_run(scene, &side);
}

static struct tensor_result judged(struct scene *scene, unsigned char *const *noise,
                                   unsigned char *values, size_t copies)
{
    struct evidence evidence = {0};
    for (size_t i = 0; i < NOISE_RUNS; i++)
        cr_assert(evidence_add(&evidence, run_of(scene, noise[i], 1), false, NULL));
    struct run *b = run_of(scene, scene->baseline.copies[0], 1), *c = run_of(scene, values, copies);
    struct test_result *test = scene_judge(
        "calibrated: {replicas: each}",
        (struct comparison){
            .baseline = b, .candidate = c, .evidence = &evidence, .verdicts_only = true});
    struct tensor_result result = test->tensors.items[1];
    cr_assert_eq(test->status, result.status, "%s", test->message);
    test_result_free(test);
    evidence_free(&evidence);
    run_free(b);
    run_free(c);
    return result;
}

static void check(parity_dtype dtype, uint64_t stream)
{
    struct scene scene = {.random = seeded_start(stream),
                          .baseline = {.dtype = dtype, .ndim = 2, .dims = {1, ROWS, COLUMNS}}};
    scene.baseline.copies[0] = scene_alloc(&scene, ELEMENTS, parity_dtype_size(dtype));
    for (size_t i = 0; i < ELEMENTS; i++)
        element_store(scene.baseline.copies[0], dtype, i, seeded_normal(&scene.random));
    unsigned char *noise[NOISE_RUNS];
    for (size_t i = 0; i < NOISE_RUNS; i++)
        noise[i] = values_of(&scene, LESS_NOISE, 4);
    for (enum plant plant = SAME; plant < PLANTS; plant++) {
        unsigned char *values = values_of(&scene, plant, 1);
        enum verdict right = plant < FIRST_FAULT ? VERDICT_PASS : VERDICT_FAIL;
        isa_force(ISA_SCALAR);
        struct tensor_result one = judged(&scene, noise, values, 1);
        isa_force(plant % 2 ? ISA_AVX2 : ISA_AVX512);
        struct tensor_result other = judged(&scene, noise, values, 1);
        const char *name = parity_dtype_name(dtype);
        cr_expect(one.status == right && !one.weak, "%s, plant %d: wrong verdict", name, plant);
        cr_expect(other.status == one.status && other.measured == one.measured &&
                      other.limit == one.limit,
                  "%s, plant %d: the sharding or the ISA matters", name, plant);
        cr_expect_eq(judged(&scene, noise, values, 2).status, right,
                     "%s, plant %d: wrong verdict on a second replica", name, plant);
    }
    arena_free(&scene.arena);
}

Test(calibrated, less_than_the_noise_passes_and_far_more_fails_however_it_is_sharded)
{
    for (uint64_t round = 0; round < 8; round++)
        check(PARITY_F64 + round % 4, round);
}
