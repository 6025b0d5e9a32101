#include "framework/base/isa.h"

#include <criterion/criterion.h>
#include <stdlib.h>

/* The variable is read once, and each test has its own process. */
static void check_asking(const char *name, enum isa expected)
{
    cr_assert(setenv("NUMPARITY_ISA", name, 1) == 0);
    enum isa chosen = isa_level();
    isa_force(ISA_AVX512);
    enum isa best = isa_level();
    cr_expect(chosen == (expected < best ? expected : best));
}

Test(isa, can_be_held_to_scalar)
{
    check_asking("scalar", ISA_SCALAR);
}

Test(isa, can_be_held_to_avx2)
{
    check_asking("AVX2", ISA_AVX2);
}

Test(isa, is_otherwise_the_best)
{
    check_asking("avx512", ISA_AVX512);
}
