/* What every public reduction on a GPU does: check its arguments, then launch kernels. */
#ifndef FRAMEWORK_REDUCE_CUDA_CALL_H
#define FRAMEWORK_REDUCE_CUDA_CALL_H

#include "framework/device/backend.h"
#include "framework/reduce/cuda/jobs.h"

#include <numparity/cuda.h>

struct call {
    const char *name;
    parity_cuda_options options;
    parity_dtype dtype; /* of the terms */
    const struct device_backend *cuda;
    parity_error error;
};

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
    size_t items;        /* the threads that it can keep busy; none makes no launch */
    size_t least_blocks; /* whatever the options say */
};

bool call_launch(struct call *call, struct work work);

/* Totals for sums of values or of products of `dtype`, starting at `words`. */
struct totals totals_for(parity_dtype dtype, bool products, void *words);
size_t totals_bytes(struct totals totals, size_t count);

/* How many totals fit the few MiB that a reduction may ask for. */
size_t totals_that_fit(struct totals totals);

#endif
