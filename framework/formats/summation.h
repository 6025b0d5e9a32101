/* A summation as our files hold it: {"terms": 2, "magnitude": "0.5"}. */
#ifndef FRAMEWORK_FORMATS_SUMMATION_H
#define FRAMEWORK_FORMATS_SUMMATION_H

#include "framework/tensor/run.h"

#include <jansson.h>

/* Sets the key "sum" of a part's description, if a sum is known. False without memory. */
bool summation_write(const struct summation *sum, json_t *described);

/* False if that key is there and damaged. */
bool summation_read(const json_t *described, struct summation *sum);

#endif
