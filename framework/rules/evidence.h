/* The runs that show how much a baseline rounds. */
#ifndef FRAMEWORK_RULES_EVIDENCE_H
#define FRAMEWORK_RULES_EVIDENCE_H

#include "framework/tensor/run.h"

enum { EVIDENCE_MOST_RUNS = 16 };

/* Starts as {0}. */
struct evidence {
    struct run *runs[EVIDENCE_MOST_RUNS];
    size_t count;
    bool has_reference;   /* the first run is of higher precision; the others are noise runs */
    bool is_perturbed;    /* the noise runs run the baseline's code, so they have no other bug */
    bool is_from_fixture; /* and numparity made them itself */
    parity_dtype compute; /* of the arithmetic, if it was stated */
    struct run *initial;  /* what all the runs started from, if their change is judged; or NULL */
};

/* Takes over the run, even if this fails. NULL stands for one that could not be opened, and leaves
 * the error as it is. A reference comes first. */
bool evidence_add(struct evidence *evidence, struct run *run, bool is_reference,
                  parity_error *error);

static inline bool evidence_is_reference(const struct evidence *evidence, size_t run)
{
    return evidence->has_reference && run == 0;
}

/* The error for a run that the others would fail, and without which the candidate fails. */
bool evidence_refuse_excuse(const struct evidence *evidence, size_t run, const char *finding,
                            parity_error *error);

/* "the reference" or "the noise run". */
const char *evidence_role(const struct evidence *evidence, size_t run);

/* Finds the baseline's tensor in each run. One that is missing, does not fit, or is coarser than
 * `narrowest` is an error. */
bool evidence_find(const struct evidence *evidence, const struct tensor *baseline,
                   parity_dtype narrowest, const struct tensor *found[EVIDENCE_MOST_RUNS],
                   parity_error *error);

/* What this tensor's change is measured from. NULL if it is judged as it is, as are integers and
 * floats of one byte, which could not hold a change. Takes NULL. */
const struct tensor *evidence_initial(const struct evidence *evidence, const struct tensor *tensor);

/* For lining up: the runs, and the initial one. Returns how many. */
size_t evidence_list(const struct evidence *evidence, struct run *runs[EVIDENCE_MOST_RUNS + 1]);

void evidence_free(struct evidence *evidence);

#endif
