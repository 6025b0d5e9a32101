/* The guesses from which align_propose makes its flags. */
#ifndef FRAMEWORK_ALIGN_GUESS_H
#define FRAMEWORK_ALIGN_GUESS_H

#include "framework/align/alignment.h"
#include "framework/base/text.h"
#include "framework/tensor/run.h"

/* A name as it would be, and what each side holds under it; one side may hold nothing. */
struct pairing {
    const char *name;              /* first, for compare_strings */
    const struct tensor *sides[2]; /* the baseline's, the candidate's */
    bool is_new;                   /* one side lacked it before the last renaming */
};

static inline bool pairing_is_whole(const struct pairing *pairing)
{
    return pairing->sides[0] && pairing->sides[1];
}

/* The baseline's, if it has one. */
static inline const struct tensor *pairing_tensor(const struct pairing *pairing)
{
    return pairing->sides[pairing->sides[0] == NULL];
}

static inline bool pairing_is_scalar(const struct pairing *pairing)
{
    return shape_elements(&pairing_tensor(pairing)->shape) <= 1;
}

struct pairings {
    struct pairing *items; /* by name; the caller frees them */
    size_t count;
};

/* Finds renamings under which two runs would have more names in common. Appends " --rename FROM=TO"
 * for each, and pairs the tensors as they then would be. False without memory. */
bool guess_names(const struct run *baseline, const struct run *candidate, struct arena *arena,
                 struct text *flags, struct pairings *pairings);

struct steps_needed {
    bool of_kind[ALIGN_KINDS];
    int dim; /* to join along */
    struct permutation permutation;
};

/* Finds the steps after which two tensors have one shape, and values that belong together.
 * `sides` are the baseline's tensor and the candidate's. False, and no steps, if none would do. */
bool guess_shapes(const struct tensor *const sides[2], struct steps_needed *steps);

/* Advice, if a name that only one side has is on the other in another letter case; else NULL. */
const char *guess_case(const struct pairings *pairings, struct arena *arena);

/* Sets excludable[i] where one side lacks a tensor, and leaving it out hides no difference. Returns
 * advice on those that must stay, or NULL. A lack of memory shows in the arena. */
const char *guess_exclusions(const struct pairings *pairings, bool *excludable,
                             struct arena *arena);

/* As in rng_state/shard_0_2, where they say which rank of how many saved it. */
bool name_has_layout_numbers(const char *name);

/* State of one of PyTorch's optimizers: state.fc.weight.exp_avg, or by index, state.3.exp_avg. */
bool name_is_state(const char *name);
bool name_is_indexed_state(const char *name);

/* With a star for each dotted part that is a number. NULL without memory. */
const char *name_with_any_numbers(const char *name, struct arena *arena);

/* How far apart a few hundred elements are, against how much they vary: at most 1 for two runs of
 * one computation, and about 20 for unrelated values. Infinite if the shapes differ, or if either
 * tensor cannot be read. */
double sample_distance(const struct tensor *a, const struct tensor *b);

#endif
