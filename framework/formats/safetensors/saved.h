/* A saved run is one plain safetensors file, with JSON texts among its metadata. */
#ifndef FRAMEWORK_FORMATS_SAFETENSORS_SAVED_H
#define FRAMEWORK_FORMATS_SAFETENSORS_SAVED_H

#include "framework/tensor/run.h"

#include <jansson.h>

/* {"version": 1, "ordered": true, "layout": "dp=2", "seed": "7", "hardware": {"cpu": "..."}},
 * and the "first_step" of a run that was resumed. */
#define SAVED_ORIGIN_KEY "numparity.origin"

/* {"first": 0, "second": 1}, in the run's order. */
#define SAVED_ORDER_KEY "numparity.order"

/* What safetensors cannot say of an entry, if there is any such: {"loss": {"number": true},
 * "rank": {"number": true, "defect": "..."}, "name": {"setting": "'gpt'"}, "q": {"dtype": "F6"}} */
#define SAVED_KINDS_KEY "numparity.kinds"

enum { SAVED_VERSION = 1 };

/* A kind's "annotations": {"dimensions": ["time", null], "time": 0, "fills": [1e20, "nan"],
 * "step": 0.01, "digits": 0, "whole": false}. NULL without memory. */
json_t *annotations_to_json(const struct tensor *tensor);
bool annotations_from_json(json_t *json, struct tensor *tensor, struct arena *arena,
                           parity_error *error);

#endif
