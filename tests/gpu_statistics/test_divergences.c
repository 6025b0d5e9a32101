/* A GPU merges the pieces of a row of scores, and must find what the CPU does in the whole row. */
#include "framework/measure/gpu/joint.h"
#include "framework/measure/gpu/statistics.h"
#include "framework/tensor/element.h"
#include "tests/gpu_statistics/scene.h"

TestSuite(divergences, .init = need_gpu);

static const parity_dtype dtypes[] = {PARITY_F32, PARITY_BF16, PARITY_F64, PARITY_F8_E5M2};

/* A divergence is a small difference of terms as large as the changes in the scores. */
static void check_divergence(const struct scene *scene, struct divergence gpu,
                             struct divergence cpu, double spread)
{
    double terms = (double)cpu.judged * (1 + cpu.largest_change);
    cr_assert_arr_eq(&gpu, &cpu, offsetof(struct divergence, sum), "trial %u", scene->number);
    cr_assert_arr_eq(&gpu.same_choice, &cpu.same_choice, 5 * sizeof(uint64_t), "trial %u",
                     scene->number);
    EXPECT_NEAR(scene, gpu, cpu, sum, cpu.sum + (double)cpu.judged * cpu.largest_change);
    EXPECT_NEAR(scene, gpu, cpu, worst, cpu.worst + cpu.largest_change);
    EXPECT_SAME(scene, gpu, cpu, worst_at);
    EXPECT_NEAR(scene, gpu, cpu, largest_change, cpu.largest_change);
    EXPECT_NEAR(scene, gpu, cpu, offset, cpu.offset + terms * cpu.largest_change);
    EXPECT_NEAR(scene, gpu, cpu, variance, cpu.variance + terms * cpu.largest_change);
    EXPECT_NEAR(scene, gpu, cpu, covariance, fabs(cpu.covariance) + spread * cpu.largest_change);
}

static bool reached_the_host(const struct scene *scene)
{
    return watch.to_host >= scene->rows * scene->columns * 2;
}

/* Returns what the GPU found. */
static struct divergences check_divergences(struct scene *scene, parity_dtype dtype, bool twice)
{
    struct divergences gpu, cpu, again;
    if (!twice && scene->number % 2) {
        scene_expect(scene, EXPECTS_DIVERGENCES, scene->host.count - 1);
        scene->expected.dtype = dtype;
        scene_check_pair(scene, scene->expected.allowance);
    }
    SUCCEEDS(scene, gpu_divergences(&scene->placed, dtype, &gpu, &error) &&
                        cpu_divergences(&scene->host, dtype, &cpu, &error));
    EXPECT_SAME(scene, gpu, cpu, positions);
    EXPECT_NEAR(scene, gpu, cpu, squared_spacing, cpu.squared_spacing);
    EXPECT_NEAR(scene, gpu, cpu, variance, cpu.variance);
    EXPECT_NEAR(scene, gpu, cpu, from_uniform, cpu.from_uniform + (double)cpu.positions);
    EXPECT_NEAR(scene, gpu, cpu, worst_from_uniform, cpu.worst_from_uniform + 1);
    for (size_t k = 0; k + 1 < scene->host.count; k++)
        check_divergence(scene, gpu.of[k], cpu.of[k], cpu.variance + (double)cpu.positions);
    watch.blocks += 3;
    if (twice) {
        SUCCEEDS(scene, gpu_divergences(&scene->placed, dtype, &again, &error));
        cr_assert_arr_eq(&again, &gpu, sizeof gpu, "trial %u", scene->number);
    }
    scene_end(scene);
    return gpu;
}

Test(divergences, are_the_cpus)
{
    static const size_t shapes[][2] = {{150, 2}, {1, 33}, {12, 7}, {3, 1100}, {6, 200}};
    for (unsigned i = 0; i < trial_count(30); i++) {
        struct scene scene;
        const size_t *shape = shapes[i % COUNT_OF(shapes)];
        parity_dtype dtype = dtypes[i / 3 % 4];
        scene_begin(&scene, i, i == 5 ? MOST_JOINT_TILES + 50 : shape[0], shape[1], i % ANY_BITS);
        for (size_t k = 0; k < (i == 1 ? MOST_DIVERGENCES + 1 : 2 + i / 2 % 2); k++)
            scene_add(&scene, dtype, scene_any_placement(&scene));
        scene_mask(&scene, false);
        check_divergences(&scene, dtype, i % 7 == 0);
    }
}

Test(divergences, so_they_are_over_several_stretches)
{
    struct scene scene;
    scene_begin(&scene, 0, 3, STAGING_BYTES / 6 / sizeof(double) + 1, FEW_VALUES);
    scene_add(&scene, PARITY_F64, MISALIGNED);
    scene_add(&scene, PARITY_F64, ON_HOST);
    check_divergences(&scene, PARITY_F64, false);
    cr_expect_not(reached_the_host(&scene));
}

struct score_pair {
    double b, c;
};

/* Changes two close scores. `along` runs from 0 to 1 in each row, and `luck` lies between those. */
typedef struct score_pair row_kind(struct score_pair pair, double along, double luck);

static struct score_pair rising(struct score_pair pair, double along, double luck)
{
    (void)luck;
    return (struct score_pair){pair.b + 60 * along - 100, pair.c + 60 * along - 100};
}

static struct score_pair falling_and_shifted(struct score_pair pair, double along, double luck)
{
    (void)luck;
    return (struct score_pair){pair.b / 4 - 30 * along - 3, pair.c / 4 - 30 * along + 5000};
}

static struct score_pair near_zero(struct score_pair pair, double along, double luck)
{
    double far = luck < 0.001 ? 12000 * luck : 0;
    return (struct score_pair){pair.b / 32 - far + 2 * along, pair.c / 32 - far + 2 * along};
}

static struct score_pair in_two_binades(struct score_pair pair, double along, double luck)
{
    double level = along < 0.2 ? -8.5 : along < 0.6 ? -40 : 0;
    (void)luck;
    return (struct score_pair){pair.b / 64 + level, pair.c / 64 + level};
}

static struct score_pair masked(struct score_pair pair, double along, double luck)
{
    if (along < 0.4 || luck < 0.1)
        return (struct score_pair){pair.b - 1e4, -INFINITY};
    return along > 0.7 ? (struct score_pair){-INFINITY, -3e38} : pair;
}

/* The rest differ by more than rounding. */
static struct score_pair masked_on_one_side(struct score_pair pair, double along, double luck)
{
    double b = along > 0.7 || luck < 0.01 ? -1e9 : pair.b + 8 * along;
    return (struct score_pair){b, along < 0.3 || luck > 0.99 ? -1e9 : pair.c + 8.2 * along};
}

static struct score_pair thinned(struct score_pair pair, double along, double luck)
{
    return (struct score_pair){pair.b / 2, luck < 0.02 ? -INFINITY : pair.c / 2 + along / 8};
}

static struct score_pair heated(struct score_pair pair, double along, double luck)
{
    return (struct score_pair){pair.b + 9 * along, 0.97 * pair.c + 9 * along + luck / 8};
}

static struct score_pair unrelated(struct score_pair pair, double along, double luck)
{
    return (struct score_pair){pair.b + 20 * along, 30 * luck - 200 * along};
}

static struct score_pair all_masked(struct score_pair pair, double along, double luck)
{
    (void)along, (void)luck;
    return (struct score_pair){pair.b, -3e38};
}

static void begin_rows(struct scene *scene, unsigned number, size_t rows, size_t width,
                       parity_dtype dtype, row_kind *kind)
{
    scene_begin(scene, number, rows, width, NOISY);
    for (size_t k = 0; k < 2; k++)
        scene_add(scene, dtype, DENSE);
    for (size_t i = 0; i < rows * width; i++) {
        double b = 3 * seeded_normal(&scene->random);
        double c = b + 8 * dtype_epsilon(dtype) * seeded_normal(&scene->random);
        struct score_pair pair =
            kind((struct score_pair){b, c}, (double)(i % width) / (double)width,
                 seeded_uniform(&scene->random));
        element_store(scene->values[0], dtype, i, pair.b);
        element_store(scene->values[1], dtype, i, pair.c);
    }
    scene_send(scene);
}

Test(divergences, so_they_are_wherever_the_top_scores_and_the_masks_lie)
{
    static row_kind *const kinds[] = {rising,    falling_and_shifted, near_zero, in_two_binades,
                                      masked,    masked_on_one_side,  thinned,   heated,
                                      unrelated, all_masked};
    for (unsigned i = 0; i < trial_count(3 * COUNT_OF(kinds)); i++) {
        struct scene scene;
        begin_rows(&scene, i, 3, 4001 + 131 * (i % 23), dtypes[i % 3], kinds[i % COUNT_OF(kinds)]);
        struct divergences found = check_divergences(&scene, dtypes[i % 3], i % 5 == 0);
        cr_assert_eq(found.of[0].judged, 3, "trial %u", i);
        cr_assert_not(reached_the_host(&scene), "trial %u", i);
    }
}

Test(divergences, so_they_are_where_a_tile_has_several_blocks_of_a_row)
{
    struct scene scene;
    begin_rows(&scene, 0, 1 + MOST_JOINT_TILES * BLOCK / 1500, 1500, PARITY_F32, heated);
    check_divergences(&scene, PARITY_F32, false);
    cr_expect_not(reached_the_host(&scene));
}

Test(divergences, so_they_are_where_a_row_spans_many_stretches)
{
    struct scene scene;
    struct divergences cpu;
    struct expected alone = {.statistics = EXPECTS_DIVERGENCES, .dtype = PARITY_F32};
    struct joint_pass joint = {.wanted = &alone, .needs.longest = (uint64_t)2 * BLOCK};
    begin_rows(&scene, 0, 3, 9000, PARITY_F32, heated);
    cr_assert(joint_begin(&joint, &scene.placed));
    SUCCEEDS(&scene,
             joint_end(&joint, &error) && cpu_divergences(&scene.host, PARITY_F32, &cpu, &error));
    check_divergence(&scene, joint.positions[0].subject, cpu.of[0], cpu.variance);
    scene_end(&scene);
}

Test(divergences, a_tiny_one_keeps_its_digits)
{
    for (unsigned i = 0; i < 4; i++) {
        struct scene scene;
        struct divergences gpu, cpu;
        parity_dtype dtype = i % 2 ? PARITY_F64 : PARITY_F32;
        begin_rows(&scene, i, 1, 32000, dtype, i < 2 ? near_zero : masked);
        SUCCEEDS(&scene, gpu_divergences(&scene.placed, dtype, &gpu, &error) &&
                             cpu_divergences(&scene.host, dtype, &cpu, &error));
        cr_assert(cpu.of[0].sum > 0 && cpu.of[0].sum < 1e-12, "%g", cpu.of[0].sum);
        EXPECT_NEAR(&scene, gpu.of[0], cpu.of[0], sum, cpu.of[0].sum);
        scene_end(&scene);
    }
}

Test(divergences, the_first_of_equal_rows_is_the_worst)
{
    struct scene scene;
    scene_begin(&scene, 0, 20, 1500, NOISY);
    for (size_t k = 0; k < 2; k++)
        scene_add(&scene, PARITY_F32, BROADCAST);
    cr_expect_eq(check_divergences(&scene, PARITY_F32, false).of[0].worst_at, 0);
}

static struct score_pair steep(struct score_pair pair, double along, double luck)
{
    (void)luck;
    return (struct score_pair){pair.b + 1500 * along, pair.c + 1500 * along};
}

Test(divergences, scores_that_fade_into_masks_are_left_to_the_host)
{
    struct scene scene;
    begin_rows(&scene, 0, 2, 4000, PARITY_F32, steep);
    check_divergences(&scene, PARITY_F32, false);
    cr_expect(reached_the_host(&scene));
}
