/* Files for one test, in a folder that is removed when its worker exits. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

#include <stddef.h>

const char *scratch_path(const char *name);

/* Both return the path. */
const char *scratch_bytes(const char *name, const void *bytes, size_t size);
const char *scratch_text(const char *name, const char *text);

#endif
