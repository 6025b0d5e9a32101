/* Finds the tensors and NumPy arrays in a pickle. A name is the path to one, joined by dots. */
#ifndef FRAMEWORK_FORMATS_TORCH_WALK_H
#define FRAMEWORK_FORMATS_TORCH_WALK_H

#include "framework/formats/remarks.h"
#include "framework/formats/torch/file.h"

/* `name` is that of the whole, or "". */
bool pickle_walk(struct run *run, struct torch_file *file, const char *name,
                 struct remarks *remarks, parity_error *error);

#endif
