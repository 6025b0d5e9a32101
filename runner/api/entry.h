/* What every public function does on entry. */
#ifndef RUNNER_API_ENTRY_H
#define RUNNER_API_ENTRY_H

#include "framework/base/error.h"
#include "framework/base/float_env.h"
#include "framework/base/number.h"
#include "framework/base/options.h"

#include <fenv.h>

struct caller_state {
    locale_t locale;
    struct float_env floats;
    int rounding; /* on x86, strtod and printf take it from the x87 unit, which `floats` leaves */
};

/* Switches to the C locale and the default floating-point environment. */
static inline struct caller_state caller_state_save(void)
{
    struct caller_state state = {number_locale_enter(), float_env_enter(), 0};
    if ((state.rounding = fegetround()) != FE_TONEAREST)
        (void)fesetround(FE_TONEAREST);
    return state;
}

static inline void caller_state_restore(struct caller_state state)
{
    if (state.rounding != FE_TONEAREST)
        (void)fesetround(state.rounding);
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
