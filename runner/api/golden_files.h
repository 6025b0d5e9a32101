/* A folder of stored baselines, for suites and for the public calls. It holds default.safetensors,
 * and one file for each kind of hardware that has recorded its own. Any of them may be
 * digests instead, whose names end with DIGESTS_SUFFIX. */
#ifndef RUNNER_API_GOLDEN_FILES_H
#define RUNNER_API_GOLDEN_FILES_H

#include "framework/digest/save.h"
#include "runner/api/golden_name.h"

/* These return strings of the arena, or NULL on failure. */

const char *golden_default_path(const char *folder, struct arena *arena);

/* That build's own file if there is one, or else that of a plain build on its machine, or else the
 * default, which may be missing. */
const char *golden_path(const char *folder, const struct hardware *hardware, struct arena *arena);

/* The first machine to record makes the default, and keeps it; any other gets a file of its own.
 * Returns a sentence on what changed. `digests` is NULL to store the tensors in full. */
const char *golden_store(const char *folder, const struct run *fresh,
                         const struct digest_options *digests, struct arena *arena,
                         parity_error *error);

#endif
