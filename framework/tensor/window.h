/* A mapped part of a file that survives the file's shrinking.
 *
 * Touching a page beyond a file's end raises SIGBUS. The first mapping installs a handler that
 * turns such a window into zeros and marks it. Any other SIGBUS goes to the earlier handler.
 * Signals belong to the program, so nothing is mapped, and readers copy, unless it allows that. */
#ifndef FRAMEWORK_TENSOR_WINDOW_H
#define FRAMEWORK_TENSOR_WINDOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as {0}. */
struct window {
    const unsigned char *bytes; /* at the offset that was asked for */
    struct guard *guard;
};

/* For numparity's own processes, in which no code of the user's runs. */
void window_allow_mapping(void);

/* False if mapping is not allowed, or not safe, as when another library has taken SIGBUS. */
bool window_map(struct window *window, int descriptor, uint64_t offset, size_t size);

/* False if some of the window read as zeros instead of the file's bytes. */
bool window_unmap(struct window *window);

#endif
