/* One tensor on two sides, in shards, and the rule that judges it. All of it lives in one arena. */
#ifndef TESTS_VERDICTS_SCENE_H
#define TESTS_VERDICTS_SCENE_H

#include "framework/judge/judge.h"
#include "tests/support/seeded.h"

enum { DIMS = 3, MOST_PIECES = 128, MOST_COPIES = 3 };

/* A tensor of fewer dimensions has leading ones here. */
struct box {
    uint64_t offset[DIMS], count[DIMS];
};

struct piece {
    struct box box;
    int rank;
    const unsigned char *whole; /* the dense tensor of which this rank holds that box */
};

struct side {
    bool absent;
    parity_dtype dtype;
    int ndim;
    uint64_t dims[DIMS];
    unsigned char *copies[MOST_COPIES]; /* the first is the tensor; the others may stray from it */
    struct piece pieces[MOST_PIECES];
    size_t piece_count;
};

enum kind { FIXED, BITWISE, ULP, NORM, REDUCTION, IGNORE };

/* A number below 0 is left out of the policy. */
struct terms {
    enum kind kind;
    double atol, rtol, outliers;
    double max;
    double bound, k, growth, layers;
    double terms, magnitude;
    parity_dtype dtype; /* of `norm`, or the accumulator of `reduction` */
    bool cast, equal_nan, each_replica, strict;
};

enum { LAYER = 3 };
#define TENSOR_NAME "layers.3.weight"

struct scene {
    struct arena arena;
    struct seeded random;
    struct side baseline, candidate;
    struct terms terms;
};

static inline uint64_t side_elements(const struct side *side)
{
    return side->dims[0] * side->dims[1] * side->dims[2];
}

static inline bool one_in(struct scene *scene, uint64_t n)
{
    return seeded_below(&scene->random, n) == 0;
}

#define PICK(scene, array) ((array)[seeded_below(&(scene)->random, COUNT_OF(array))])

/* Zeroed, and never NULL. */
void *scene_alloc(struct scene *scene, size_t count, size_t size);

/* The side's tensor, after one that always passes. */
struct run *scene_run(struct scene *scene, const struct side *side);

/* The caller frees the result. The scene's tensor is its second. */
struct test_result *scene_judge(const char *policy, struct comparison comparison);

/* values.c. Each needs the dtypes and the terms. */
void values_draw(struct scene *scene);
void values_stretch_differences(struct scene *scene, double factor);
void values_draw_strays(struct scene *scene, struct side *side);

/* shards.c */
void shards_draw(struct scene *scene, struct side *side, size_t most_copies);
void shards_spoil(struct scene *scene, struct side *side);

/* Adds the side to a run, with each piece stored in a way of its own. */
void shards_store(struct scene *scene, const struct side *side, struct run *run);

/* terms.c */
void terms_draw(struct scene *scene, enum kind kind);
void terms_move_to_the_edge(struct scene *scene);
const char *terms_text(struct scene *scene);

#endif
