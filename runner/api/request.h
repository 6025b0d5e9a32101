/* A caller's options, in the form that the command's flags take. */
#ifndef RUNNER_API_REQUEST_H
#define RUNNER_API_REQUEST_H

#include "runner/api/judging.h"

#include <numparity/compare.h>

struct request {
    parity_compare_options options;
    struct strings align_flags[ALIGN_KINDS];
    struct judging judging;
    struct evidence evidence;
};

/* The request starts as {0}, and must not move. Free it whether or not this succeeds. */
bool request_read(struct request *request, const parity_compare_options *given,
                  parity_error *error);
void request_free(struct request *request);

#endif
