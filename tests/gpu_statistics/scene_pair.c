#include "framework/measure/gpu/statistics.h"
#include "tests/gpu_statistics/scene.h"

void scene_expect(struct scene *scene, unsigned statistics, size_t candidate)
{
    for (size_t side = 0; side < 2; side++) {
        scene->pairs[side][0] = scene->items[side][0];
        scene->pairs[side][1] = scene->items[side][candidate];
    }
    scene->expected = (struct expected){{scene->pairs[1], 2, .masks = scene->placed.masks},
                                        {.atol = 1e-3, .rtol = 1e-2},
                                        .statistics = EXPECTS_PAIR | statistics,
                                        .runs.count = scene->placed.count};
    memcpy(scene->expected.runs.items, scene->items[1], sizeof scene->items[1]);
    scene->placed.expected = &scene->expected;
}

struct metrics scene_check_pair(struct scene *scene, struct allowance allowance)
{
    struct operands placed = scene->placed, host = scene->host;
    if (placed.expected)
        placed.items = scene->pairs[1], host.items = scene->pairs[0], placed.count = host.count = 2;
    struct metrics gpu, cpu;
    struct magnitude_sample gpu_sample, cpu_sample;
    SUCCEEDS(scene, gpu_pair(&placed, allowance, &gpu, &gpu_sample, &error) &&
                        cpu_pair(&host, allowance, &cpu, &cpu_sample, &error));
    EXPECT_SAME(scene, gpu_sample, cpu_sample, maxima);
    EXPECT_SAME(scene, gpu_sample, cpu_sample, unlike.first);
    EXPECT_NEAR(scene, gpu_sample, cpu_sample, unlike.baseline, cpu_sample.unlike.baseline);
    EXPECT_NEAR(scene, gpu_sample, cpu_sample, unlike.difference, cpu_sample.unlike.difference);
    for (size_t k = 0; k < SAMPLED; k++)
        EXPECT_NEAR(scene, gpu_sample, cpu_sample, values[k], 0);
    EXPECT_NEAR(scene, gpu, cpu, baseline_norm, cpu.baseline_norm);
    EXPECT_NEAR(scene, gpu, cpu, difference_norm, cpu.difference_norm);
    EXPECT_NEAR(scene, gpu, cpu, rel_norm, cpu.rel_norm);
    EXPECT_NEAR(scene, gpu, cpu, scale, 1 + cpu.rel_norm);
    struct metrics exact = gpu;
    exact.baseline_norm = cpu.baseline_norm, exact.difference_norm = cpu.difference_norm;
    exact.rel_norm = cpu.rel_norm, exact.scale = cpu.scale;
    for (size_t at = 0; at < sizeof cpu; at += sizeof(uint64_t))
        cr_assert_arr_eq((char *)&exact + at, (char *)&cpu + at, sizeof(uint64_t),
                         "trial %u: the metrics differ at byte %zu", scene->number, at);
    return gpu;
}
