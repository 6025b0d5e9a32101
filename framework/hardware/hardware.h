/* What is known about the machine that produced a run, as keys and values. */
#ifndef FRAMEWORK_HARDWARE_HARDWARE_H
#define FRAMEWORK_HARDWARE_HARDWARE_H

#include "framework/base/array.h"
#include "framework/base/error.h"

struct hardware_fact {
    char *key, *value;
};

/* Starts as {0}, and owns its strings. An absent key is unknown. */
struct hardware {
    struct hardware_fact *items;
    size_t count, capacity;
    bool holds_a_rank; /* hardware_merge_rank has been called */
};

/* Where ranks differ a value lists theirs, as in "A100 | H100" or "A100 | unknown". */
#define HARDWARE_SEPARATOR " | "
#define HARDWARE_UNKNOWN "unknown"

/* NULL if unknown. */
const char *hardware_get(const struct hardware *hardware, const char *key);

/* Also where only some ranks have the flag on. */
bool hardware_is_on(const struct hardware *hardware, const char *flag);
/* Whether the key describes the whole run, and not one rank's machine. */
bool hardware_describes_layout(const char *name);
bool hardware_equal(const struct hardware *a, const struct hardware *b);

/* Takes any key, so that runs recorded by later versions open. */
bool hardware_set(struct hardware *hardware, const char *key, const char *value,
                  parity_error *error);

/* The same for a formatted value. An empty one sets nothing. */
bool hardware_format(struct hardware *hardware, const char *key, parity_error *error,
                     const char *format, ...) PRINTF_LIKE(4, 5);

/* Sets every fact of `from`. */
bool hardware_update(struct hardware *hardware, const struct hardware *from, parity_error *error);

/* Sets a user's "KEY=VALUE", refusing a key that policies do not know. */
bool hardware_assign(struct hardware *hardware, const char *assignment, parity_error *error);

/* Adds another rank's facts. Where ranks differ, a condition must hold for all of them. */
bool hardware_merge_rank(struct hardware *hardware, const struct hardware *rank,
                         parity_error *error);

/* Sets arch, cpu, isa and compiler for this process, and blas and threads if OpenBLAS is installed.
 * See openblas_describe for the cost. */
bool hardware_probe(struct hardware *hardware, parity_error *error);

void hardware_free(struct hardware *hardware);

#endif
