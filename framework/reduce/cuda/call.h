/* What every public reduction on a GPU does: check its arguments, then launch kernels. */
#ifndef FRAMEWORK_REDUCE_CUDA_CALL_H
#define FRAMEWORK_REDUCE_CUDA_CALL_H

#include "framework/device/backend.h"
#include "framework/reduce/bits.h"
#include "framework/reduce/cuda/jobs.h"

#include <numparity/cuda.h>

struct call {
    const char *name;
    parity_cuda_options options;
    parity_dtype dtype; /* of the terms */
    unsigned blocks;    /* of the latest launch */
    parity_error error;
};

static inline size_t greatest(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* How many parts of size `each` cover `count`. */
static inline size_t parts_of(size_t count, size_t each)
{
    return count / each + (count % each != 0);
}

/* Whether bounds in f64 can decide most results. */
static inline bool are_narrow(parity_dtype terms, parity_dtype result)
{
    return terms != PARITY_F64 && result != PARITY_F64;
}

/* Whether rows of `width` elements are whole, aligned packs. */
bool rows_are_packs(const void *data, parity_dtype dtype, size_t width);

/* The members of a team in which each has a few of these loads to make. */
unsigned team_for(size_t loads);

bool call_begin(struct call *call, const char *name, parity_dtype dtype,
                const parity_cuda_options *options);

/* Gives the caller the error, if there is one, after the function's name and its sizes. */
parity_status call_end(struct call *call, bool succeeded, parity_error *error, const char *sizes,
                       ...) PRINTF_LIKE(4, 5);

/* A buffer of rows x columns elements. */
bool call_check_buffer(struct call *call, const char *name, const void *data, parity_dtype dtype,
                       size_t rows, size_t columns);

/* Refuses more than MOST_TERMS. */
bool call_check_terms(struct call *call, const char *name, size_t count);

bool call_check_workspace(struct call *call, size_t bytes, const char *query);
bool call_clear_workspace(struct call *call, size_t bytes);

struct work {
    enum kernel kernel;
    void *job;
    size_t items;                     /* the threads that it can keep busy; none makes no launch */
    size_t least_blocks, most_blocks; /* whatever the options say; 0 for any */
    parity_dtype dtype;               /* if it is not the call's */
};

bool call_launch(struct call *call, struct work work);

/* Totals for sums of values or of products of `dtype`, starting at `words`. */
struct totals totals_for(parity_dtype dtype, bool products, void *words);
size_t totals_bytes(struct totals totals, size_t count);

/* How many totals fit the few MiB that a reduction may ask for. */
size_t totals_that_fit(struct totals totals);

#endif
