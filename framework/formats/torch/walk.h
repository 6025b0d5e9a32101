/* Finds the tensors, NumPy arrays, numbers and settings in a pickle. A name is the path to one,
 * joined by dots. */
#ifndef FRAMEWORK_FORMATS_TORCH_WALK_H
#define FRAMEWORK_FORMATS_TORCH_WALK_H

#include "framework/formats/remarks.h"
#include "framework/formats/torch/file.h"

/* What numbers are. Those among an object's attributes are always settings. */
enum walk_context { WALK_RESULTS, WALK_SETTINGS };

/* Adds what `value` holds to the file's run. `name` is that of the whole, or "". */
bool pickle_walk(struct torch_file *file, struct pickle *value, const char *name,
                 enum walk_context context, struct remarks *remarks, parity_error *error);

#endif
