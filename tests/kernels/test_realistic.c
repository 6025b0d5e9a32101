/* Shapes that reach every way of sharing the work, on the default grid, against the CPU. */
#include "framework/base/error.h"
#include "tests/kernels/problems.h"
#include "tests/kernels/trial.h"

TestSuite(realistic, .init = need_gpu);

static const struct problem_shape shapes[] = {
    {OF_SUM, {100003}},
    {OF_DOT, {50021}},
    {OF_NORM2, {50021}},
    {OF_AXIS, {3, 20011, 1}},
    {OF_AXIS, {70, 300, 1}},
    {OF_AXIS, {301, 72, 1}},
    {OF_AXIS, {2, 2100, 8}},
    {OF_AXIS, {3, 100, 72}},
    {OF_AXIS, {2, 5, 1000}},
    {OF_BUFFERS, {8, 4096}},
    {OF_SCATTER, {300, 1000, 24}},
    {OF_SCATTER, {4, 200, 520}},
    {OF_GEMM, {40, 50, 300}},
    {OF_GEMM, {3, 5, 3000}},
};

static void check_shapes(parity_dtype dtype, bool like_gradients)
{
    size_t *slow = slow_results();
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct problem problem = {shapes[i], dtype, .like_gradients = like_gradients};
        char name[80];
        problem_name(&problem, name, sizeof name);
        cr_expect(problem_open(&problem) && problem_check(&problem), "%s: %s", name,
                  problem.error.message);
        problem_close(&problem);
        cr_expect(!slow || *slow == 0, "%s took the slow path", name);
    }
}

Test(realistic, gradients_have_the_bits_of_the_cpu_without_the_slow_path)
{
    check_shapes(PARITY_F32, true);
    check_shapes(PARITY_BF16, true);
}

Test(realistic, normal_values_have_the_bits_of_the_cpu_without_the_slow_path)
{
    check_shapes(PARITY_F16, false);
}
