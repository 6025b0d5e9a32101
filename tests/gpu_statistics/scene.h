/* Seeded tensors, each kept twice: dense on the host, and in some other way with a GPU. */
#ifndef TESTS_GPU_STATISTICS_SCENE_H
#define TESTS_GPU_STATISTICS_SCENE_H

#include "framework/measure/expected.h"
#include "framework/measure/gpu/jobs.h"
#include "tests/gpu_statistics/watch.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>

/* As in tests/kernels. */
void need_gpu(void);
bool is_emulated(void);
bool is_brief(void);
unsigned trial_count(unsigned brief);
size_t *slow_results(void);

/* What the baseline holds, and how the other operands differ from it. */
enum content {
    NOISY,
    SCALED,     /* all ratios are nearly tied */
    FEW_VALUES, /* the extremes are tied many times */
    GROWING,    /* every element sets a new extreme */
    SPARSE,     /* zeros of both signs, and few differences */
    WITH_HOLES, /* NaN, infinities and HOLE, mostly on both sides */
    ANY_BITS,
    CONTENTS
};

static const double HOLE = -64;

enum placement {
    DENSE,
    MISALIGNED,
    PADDED,
    TRANSPOSED,
    REVERSED,
    BROADCAST,
    IN_SHARDS,
    ON_HOST, /* this and the next are not for the first operand, which chooses the GPU */
    ON_OTHER_GPU,
    PLACEMENTS
};

struct scene {
    unsigned number;
    struct seeded random;
    size_t rows, columns;
    enum content content;

    struct operands host, placed;
    struct operand items[2][MOST_OPERANDS];
    struct run *runs[2][MOST_OPERANDS];
    unsigned char *values[MOST_OPERANDS], *images[MOST_OPERANDS];
    void *on_gpu[MOST_OPERANDS];

    struct expected expected;
    struct operand pairs[2][2];
};

/* Also picks a grid. */
void scene_begin(struct scene *scene, unsigned number, size_t rows, size_t columns,
                 enum content content);
void scene_add(struct scene *scene, parity_dtype dtype, enum placement placement);
void scene_send(struct scene *scene); /* after a change to the values of DENSE tensors */
void scene_end(struct scene *scene);

size_t scene_below(struct scene *scene, size_t bound);
enum placement scene_any_placement(struct scene *scene);

/* Sometimes masks HOLE, -inf or the large values. */
void scene_mask(struct scene *scene, bool finite_only);

/* Announces those statistics of all operands, as a rule does. The caller adds what they need. */
void scene_expect(struct scene *scene, unsigned statistics, size_t candidate);

/* Of the pair that was announced, or else of the two operands: the GPU must give the CPU's. */
struct metrics scene_check_pair(struct scene *scene, struct allowance allowance);

void fill_values(struct scene *scene, parity_dtype dtype, unsigned char *values);

/* A sum may differ from the CPU's by 1e-12 of `size`. */
void expect_near(const struct scene *scene, const char *what, double gpu, double cpu, double size);

#define EXPECT_SAME(scene, gpu, cpu, field)                                                        \
    cr_assert(memcmp(&(gpu).field, &(cpu).field, sizeof(cpu).field) == 0, "trial %u: %s",          \
              (scene)->number, #field)
#define EXPECT_NEAR(scene, gpu, cpu, field, size)                                                  \
    expect_near(scene, #field, (gpu).field, (cpu).field, size)
#define SUCCEEDS(scene, call)                                                                      \
    do {                                                                                           \
        parity_error error;                                                                        \
        cr_assert(call, "trial %u: %s", (scene)->number, error.message);                           \
    } while (0)

#endif
