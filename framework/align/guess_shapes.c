/* Each guess is carried out on copies of the two descriptions, and then held against the data. */
#include "framework/align/guess.h"

#include "framework/align/padding.h"
#include "framework/align/rearrange.h"

#include <math.h>

enum { MOST_SEARCH_STEPS = 400 }; /* enough for every order of five equal dimensions */

/* A blank half is more likely a shard that was never written. */
static const double MOST_PADDING = 0.4;

struct guesses {
    const struct tensor *const *sides;
    struct steps_needed best;
    double distance; /* under the best */
    size_t search_steps;
};

static bool trim_padding(struct arena *arena, struct tensor *own, const struct tensor *other)
{
    struct shape kept;
    struct cut cut;
    return !shape_trimmed(&own->shape, &other->shape, &kept) ||
           (cut_examine(own, &kept, &cut, NULL) && !cut.holds_data && cut.share <= MOST_PADDING &&
            tensor_trim(arena, own, &kept));
}

static bool copy_joined(const struct guesses *guesses, const struct steps_needed *steps,
                        struct arena *arena, struct tensor copies[2])
{
    for (int side = 0; side < 2; side++) {
        struct tensor *copy = &copies[side];
        *copy = *guesses->sides[side];
        copy->shards.items =
            arena_copy(arena, copy->shards.items, copy->shards.count, sizeof(struct shard));
        bool joins = steps->of_kind[ALIGN_JOIN] && copy->in_parts && !copy->unsupported &&
                     steps->dim < copy->shape.ndim;
        if (arena->failed || (joins && !tensor_join(arena, copy, steps->dim)) || copy->defect)
            return false;
    }
    return true;
}

static bool apply(const struct steps_needed *steps, struct arena *arena, struct tensor copies[2])
{
    struct tensor *baseline = &copies[0], *candidate = &copies[1];
    if (steps->permutation.ndim && !tensor_permute(arena, candidate, &steps->permutation))
        return false;
    if (steps->of_kind[ALIGN_TRIM] &&
        !(trim_padding(arena, candidate, baseline) && trim_padding(arena, baseline, candidate)))
        return false;
    return !steps->of_kind[ALIGN_RESHAPE] ||
           (shape_elements(&baseline->shape) == shape_elements(&candidate->shape) &&
            tensor_reshape(arena, candidate, &baseline->shape));
}

/* Simpler guesses come first, and a later one must fit much better to replace them. */
static void try_steps(struct guesses *guesses, struct steps_needed steps)
{
    struct arena arena = {0};
    struct tensor copies[2];
    if (guesses->distance > 0 && copy_joined(guesses, &steps, &arena, copies) &&
        apply(&steps, &arena, copies)) {
        double distance = sample_distance(&copies[0], &copies[1]);
        if (distance <= 1 && 4 * distance < guesses->distance) {
            guesses->best = steps;
            guesses->distance = distance;
        }
    }
    arena_free(&arena);
}

/* Completes the first `dim` places of the permutation in each way that gives the right shape. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each dimension */
static void try_permutations(struct guesses *guesses, const struct tensor joined[2],
                             struct steps_needed steps, int dim, unsigned taken)
{
    guesses->search_steps++;
    if (dim == steps.permutation.ndim)
        try_steps(guesses, steps);
    for (int from = 0; dim < steps.permutation.ndim && from < steps.permutation.ndim; from++) {
        steps.permutation.from[dim] = from;
        if (!(taken & 1U << from) && joined[1].shape.dims[from] == joined[0].shape.dims[dim] &&
            guesses->search_steps < MOST_SEARCH_STEPS && guesses->distance > 0)
            try_permutations(guesses, joined, steps, dim + 1, taken | 1U << from);
    }
}

static struct steps_needed with(struct steps_needed steps, enum align_kind kind)
{
    steps.of_kind[kind] = true;
    return steps;
}

static void try_shapes(struct guesses *guesses, struct steps_needed steps,
                       const struct tensor joined[2])
{
    int ndim = joined[1].shape.ndim;
    try_steps(guesses, steps);
    if (shape_equal(&joined[0].shape, &joined[1].shape) && guesses->distance <= 1)
        return;
    if (shape_elements(&joined[0].shape) != shape_elements(&joined[1].shape)) {
        try_steps(guesses, with(steps, ALIGN_TRIM));
        try_steps(guesses, with(with(steps, ALIGN_TRIM), ALIGN_RESHAPE));
        return;
    }
    if (ndim >= 2) {
        struct steps_needed transposing = with(steps, ALIGN_TRANSPOSE);
        transposing.permutation = permutation_transposing(ndim);
        try_steps(guesses, transposing);
    }
    try_steps(guesses, with(steps, ALIGN_RESHAPE));
    steps.permutation.ndim = ndim;
    if (ndim > 2 && ndim == joined[0].shape.ndim)
        try_permutations(guesses, joined, with(steps, ALIGN_PERMUTE), 0, 0);
}

bool guess_shapes(const struct tensor *const sides[2], struct steps_needed *steps)
{
    struct guesses guesses = {.sides = sides, .distance = INFINITY};
    int dims = sides[1]->in_parts   ? sides[1]->shape.ndim
               : sides[0]->in_parts ? sides[0]->shape.ndim
                                    : 0;
    for (int dim = -1; dim < dims && guesses.distance > 0; dim++) {
        struct steps_needed joining = {.of_kind[ALIGN_JOIN] = dim >= 0, .dim = dim < 0 ? 0 : dim};
        struct arena arena = {0};
        struct tensor joined[2];
        if (copy_joined(&guesses, &joining, &arena, joined))
            try_shapes(&guesses, joining, joined);
        arena_free(&arena);
    }
    *steps = guesses.best;
    return guesses.distance <= 1;
}
