#include "framework/base/isa.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>

#ifdef PARITY_HAVE_AVX2
#include <cpuid.h>
#endif

static atomic_int chosen = -1;

static enum isa best_level(void)
{
#ifdef PARITY_HAVE_AVX2
    unsigned eax, ebx, ecx, edx;
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C))
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                       __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")
                   ? ISA_AVX512
                   : ISA_AVX2;
#elif defined(PARITY_HAVE_NEON)
    return ISA_NEON;
#endif
    return ISA_SCALAR;
}

void isa_force(enum isa level)
{
    enum isa best = best_level();
    atomic_store(&chosen, (int)(level < best ? level : best));
}

static enum isa asked_level(void)
{
    const char *asked = getenv("NUMPARITY_ISA");
    for (enum isa level = ISA_SCALAR; asked && level < ISA_AVX512; level++)
        if (strcasecmp(asked, isa_name(level)) == 0)
            return level;
    return ISA_AVX512;
}

enum isa isa_level(void)
{
    if (atomic_load(&chosen) < 0)
        isa_force(asked_level());
    return (enum isa)atomic_load(&chosen);
}

const char *isa_name(enum isa level)
{
#ifdef PARITY_HAVE_NEON
    static const char *const names[] = {"scalar", "neon", "avx512"};
#else
    static const char *const names[] = {"scalar", "avx2", "avx512"};
#endif
    return names[level];
}
