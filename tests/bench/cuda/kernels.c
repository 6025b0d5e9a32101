/* Times every exact reduction on a GPU, once its bits are found to be the CPU's. A sum is set
 * against a copy that moves as many bytes, and a product against cuBLAS's SGEMM without TF32.
 *
 * On the emulator the sizes are smaller, and it counts the results that take the slow path.
 * Exits with 1 if a row fails, and with 77 if there is no GPU. */
#include "framework/device/backend.h"
#include "framework/reduce/cuda/cublas.h"
#include "suites/gpu/cublas.h"
#include "tests/bench/support/timing.h"
#include "tests/kernels/problems.h"

#include <stdio.h>

enum { CALLS = 10 }; /* between two waits, whose own cost then hardly counts */

static const struct row {
    struct problem_shape shape;
    size_t shrinking; /* which size the emulator divides */
} rows[] = {
    {{OF_SUM, {1 << 27}}, 0},
    {{OF_DOT, {1 << 27}}, 0},
    {{OF_NORM2, {1 << 27}}, 0},
    {{OF_AXIS, {16384, 4096, 1}}, 0},
    {{OF_AXIS, {1, 16384, 4096}}, 2},
    {{OF_AXIS, {1 << 19, 128, 1}}, 0},
    {{OF_AXIS, {8, 1 << 23, 1}}, 1},
    {{OF_BUFFERS, {8, 1 << 23}}, 1},
    {{OF_SCATTER, {32000, 32768, 2048}}, 2},
    {{OF_GEMM, {4096, 4096, 4096}}, 0},
    {{OF_GEMM, {256, 256, 65536}}, 0},
};

static struct cublas cublas;

struct race {
    struct problem problem;
    struct problem *plain; /* the same in f32, for a product */
    bool failed;
};

static bool launch_baseline(struct race *race)
{
    struct problem *ours = &race->problem, *plain = race->plain;
    const size_t *sizes = ours->shape.sizes;
    if (plain) {
        int status = cublas_multiply(&cublas, plain->out.gpu, plain->x.gpu, plain->y.gpu,
                                     (int)sizes[0], (int)sizes[1], (int)sizes[2], 1);
        return status == 0 || fail(&ours->error, PARITY_DEVICE_ERROR, "SGEMM gave %d", status);
    }
    size_t half = (ours->x.bytes + ours->y.bytes + ours->out.bytes) / 2 / 256 * 256;
    size_t each = ours->x.bytes / 2; /* copies go from one half of x to the other */
    device_code code = 0;
    for (size_t done = 0; done < half && code == 0; done += each)
        code = device_backend(NULL)->copy((char *)ours->x.gpu + each, ours->x.gpu,
                                          half - done < each ? half - done : each);
    return device_check(code, &ours->error, "cudaMemcpy");
}

static void run_ours(void *context)
{
    struct race *race = context;
    for (int call = 0; call < CALLS && !race->failed; call++)
        race->failed = !problem_launch(&race->problem);
    race->failed = race->failed || !device_wait(&race->problem.error);
}

static void run_baseline(void *context)
{
    struct race *race = context;
    for (int call = 0; call < CALLS && !race->failed; call++)
        race->failed = !launch_baseline(race);
    race->failed = race->failed || !device_wait(&race->problem.error);
}

static bool time_row(struct race *race, const char *name)
{
    const struct problem_shape *shape = &race->problem.shape;
    struct problem plain = {*shape, PARITY_F32, .like_gradients = race->problem.like_gradients};
    if (shape->reduction == OF_GEMM && !cublas.handle) {
        printf("%-44s has the right bits, and is not timed without cuBLAS\n", name);
        return true;
    }
    race->plain = shape->reduction == OF_GEMM ? &plain : NULL;
    if (race->plain && !problem_open(&plain))
        race->problem.error = plain.error, race->failed = true;
    struct contender both[] = {{"exact", run_ours, race, 0}, {"plain", run_baseline, race, 0}};
    time_interleaved(both, COUNT_OF(both), 3);
    if (!race->failed)
        print_ratio(name, both[0].seconds / CALLS, both[1].seconds / CALLS,
                    race->plain && shape->sizes[0] == shape->sizes[2] ? 1.3 : 0);
    race->plain = NULL;
    problem_close(&plain);
    return !race->failed;
}

static bool measure(struct row row, parity_dtype dtype, bool like_gradients)
{
    size_t *slow = slow_results();
    if (slow) {
        *slow = 0;
        row.shape.sizes[row.shrinking] /= 128;
        row.shape.sizes[1] /= row.shape.reduction == OF_GEMM ? 16 : 1;
    }
    struct race race = {.problem = {row.shape, dtype, .like_gradients = like_gradients}};
    char name[80];
    problem_name(&race.problem, name, sizeof name);
    bool passed = problem_open(&race.problem) && problem_check(&race.problem) &&
                  (slow || time_row(&race, name));
    size_t results = race.problem.out.bytes / parity_dtype_size(dtype);
    if (!passed)
        printf("FAILED %s: %s\n", name, race.problem.error.message);
    else if (slow)
        printf("%-44s %zu of %zu results took the slow path\n", name, *slow, results);
    if (passed && row.shape.reduction == OF_GEMM && cublas_handle())
        printf("    %u of %zu estimates were redone\n", doubts_in(race.problem.options.workspace),
               results);
    (void)fflush(stdout);
    problem_close(&race.problem);
    return passed;
}

int main(void)
{
    int gpus = 0;
    struct gpu gpu;
    parity_error error;
    if (!device_count(&gpus, &error) || !device_describe(0, &gpu, &error)) {
        puts(error.message);
        return error.status == PARITY_UNAVAILABLE ? 77 : 1;
    }
    printf("%s, sm_%d. The baselines are a copy of as many bytes, and SGEMM.\n", gpu.name, gpu.sm);
    if (!slow_results()) {
        if (cublas_load(&cublas) && cublas_open(&cublas, false) != 0)
            cublas.handle = NULL;
        print_ratio_heading();
    }
    bool passed = true;
    for (size_t i = 0; i < 4 * COUNT_OF(rows); i++)
        passed &= measure(rows[i / 4], i % 2 ? PARITY_BF16 : PARITY_F32, i % 4 >= 2);
    cublas_close(&cublas);
    return !passed;
}
