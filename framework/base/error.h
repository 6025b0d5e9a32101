/* Internal functions that can fail return false (or NULL) and fill a parity_error. */
#ifndef FRAMEWORK_BASE_ERROR_H
#define FRAMEWORK_BASE_ERROR_H

#include <numparity/status.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void error_set(parity_error *error, parity_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Appends ": " and the text of errno to the message. */
void error_set_errno(parity_error *error, parity_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Puts context, such as "policy.yaml:5: ", before a message that is already set. */
void error_prefix(parity_error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Macros, so that static analysis sees the false: return fail(error, PARITY_BAD_FILE, "..."). */
#define fail(...) (error_set(__VA_ARGS__), false)
#define fail_errno(...) (error_set_errno(__VA_ARGS__), false)
#define fail_within(...) (error_prefix(__VA_ARGS__), false)
#define fail_no_memory(error) (error_set_no_memory(error), false)

void error_set_no_memory(parity_error *error);

/* Passes on what an allocation returned, and sets the error if that is NULL. */
void *or_no_memory(void *allocated, parity_error *error);

/* For public functions: return refuse(error, PARITY_BAD_ARGUMENT, "..."). */
#define refuse(error, status, ...) (error_set(error, status, __VA_ARGS__), (status))

#endif
