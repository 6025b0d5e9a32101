#include "framework/reduce/sums/inexact.h"

#include <stdatomic.h>

#ifdef __x86_64__
#include <xmmintrin.h>

static void clear_flag(void)
{
    unsigned control = _mm_getcsr();
    if (control & _MM_EXCEPT_INEXACT)
        _mm_setcsr(control & ~(unsigned)_MM_EXCEPT_INEXACT);
}

static bool read_flag(void)
{
    return _mm_getcsr() & _MM_EXCEPT_INEXACT;
}
#else
#include <fenv.h>

static void clear_flag(void)
{
    feclearexcept(FE_INEXACT);
}

static bool read_flag(void)
{
    return fetestexcept(FE_INEXACT);
}
#endif

static atomic_bool flag_works;

static void keep_order(void)
{
    __asm__ volatile("" ::: "memory");
}

void inexact_watch(void)
{
    if (!atomic_load_explicit(&flag_works, memory_order_relaxed)) {
        volatile double probe = 1;
        clear_flag();
        probe = probe + 0x1p-60;
        (void)probe;
        keep_order();
        atomic_store(&flag_works, read_flag());
    }
    clear_flag();
    keep_order();
}

bool inexact_seen(void)
{
    keep_order();
    return read_flag() || !atomic_load_explicit(&flag_works, memory_order_relaxed);
}
