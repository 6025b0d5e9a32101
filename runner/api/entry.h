/* What every public function does on entry. */
#ifndef RUNNER_API_ENTRY_H
#define RUNNER_API_ENTRY_H

#include "framework/base/error.h"
#include "framework/base/float_env.h"
#include "framework/base/number.h"
#include "framework/base/options.h"

struct caller_state {
    locale_t locale;
    struct float_env floats;
};

/* Switches to the C locale and the default floating-point environment. */
static inline struct caller_state caller_state_save(void)
{
    return (struct caller_state){number_locale_enter(), float_env_enter()};
}

static inline void caller_state_restore(struct caller_state state)
{
    float_env_leave(state.floats);
    number_locale_leave(state.locale);
}

/* Copies a public struct that starts with its size, which `macro` sets. NULL gives zeros. */
static inline bool sized_struct_read(void *ours, size_t our_size, const void *theirs,
                                     const char *macro, parity_error *error)
{
    if (!theirs) {
        memset(ours, 0, our_size);
        return true;
    }
    size_t size = *(const size_t *)theirs;
    if (size < sizeof size)
        return fail(error, PARITY_BAD_ARGUMENT, "a struct lacks its size; make it with %s(...)",
                    macro);
    return options_copy(ours, our_size, theirs, size) ||
           fail(error, PARITY_BAD_ARGUMENT,
                "%s sets a field that numparity %s lacks; upgrade the library", macro,
                parity_version());
}

#endif
