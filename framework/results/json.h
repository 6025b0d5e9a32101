/* Results as JSON: what --json writes, and how they travel between processes. */
#ifndef FRAMEWORK_RESULTS_JSON_H
#define FRAMEWORK_RESULTS_JSON_H

#include "framework/results/results.h"

#include <stdio.h>

/* A file_writer. It streams, so that memory does not grow with the number of tensors. */
bool results_write_json(FILE *stream, const void *results, parity_error *error);

/* Fills empty results. The caller frees them whether or not this succeeds. */
bool results_read_json(const char *path, struct results *results, parity_error *error);

#endif
