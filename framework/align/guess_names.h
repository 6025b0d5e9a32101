/* Finds renamings under which two runs would have more names in common. */
#ifndef FRAMEWORK_ALIGN_GUESS_NAMES_H
#define FRAMEWORK_ALIGN_GUESS_NAMES_H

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

/* Appends " --rename FROM=TO" for each, and pairs the tensors as they then would be. False without
 * memory. */
bool guess_names(const struct run *baseline, const struct run *candidate, struct arena *arena,
                 struct text *flags, struct pairings *pairings);

#endif
