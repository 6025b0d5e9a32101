#include "framework/base/error.h"

#include "framework/base/number.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Formats into a copy, because the arguments may include the message being replaced. */
PRINTF_LIKE(4, 0)
static void compose(parity_error *error, const char *separator, const char *tail,
                    const char *format, va_list arguments)
{
    char message[sizeof error->message] = "";
    locale_t previous = number_locale_enter();
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): every caller has called va_start */
    (void)vsnprintf(message, sizeof message, format, arguments);
    number_locale_leave(previous);
    size_t used = strlen(message);
    (void)snprintf(message + used, sizeof message - used, "%s%s", separator, tail);
    memcpy(error->message, message, sizeof message);
}

void error_set(parity_error *error, parity_status status, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    compose(error, "", "", format, arguments);
    va_end(arguments);
    error->status = status;
}

void error_set_errno(parity_error *error, parity_status status, const char *format, ...)
{
    if (!error)
        return;
    char buffer[128];
    int number = errno;
    locale_t previous = number_locale_enter();
    const char *cause = strerror_r(number, buffer, sizeof buffer);
    number_locale_leave(previous);
    va_list arguments;
    va_start(arguments, format);
    compose(error, ": ", cause, format, arguments);
    va_end(arguments);
    error->status = status;
}

void error_prefix(parity_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    compose(error, "", error->message, format, arguments);
    va_end(arguments);
}

void error_set_no_memory(parity_error *error)
{
    error_set(error, PARITY_NO_MEMORY, "out of memory; free some, or raise this process's limit");
}

void *or_no_memory(void *allocated, parity_error *error)
{
    if (!allocated)
        error_set_no_memory(error);
    return allocated;
}
