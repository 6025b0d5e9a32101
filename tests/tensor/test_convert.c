#include "framework/base/isa.h"
#include "framework/tensor/convert.h"
#include "framework/tensor/element.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>
#include <fenv.h>
#include <math.h>
#include <string.h>

enum { COUNT = 65536 + 5 };

/* One byte more, to be used from an odd address. */
static char from[8 * COUNT + 1], fast[8 * COUNT + 1], plain[8 * COUNT];

/* Every code of a narrow dtype. For a wide one: ties of the narrow dtypes, their neighbours, and
 * any bits at all. */
static void fill(char *data, parity_dtype dtype)
{
    struct seeded random = seeded_start(dtype);
    size_t size = parity_dtype_size(dtype);
    for (size_t i = 0; i < COUNT; i++) {
        uint64_t bits = size <= 2 ? i : seeded_bits(&random);
        if (size > 2 && dtype_info(dtype)->kind == DTYPE_FLOAT && i % 4) {
            uint16_t low = (uint16_t)bits, high = (uint16_t)(bits + 1);
            parity_dtype narrow = i % 4 == 1 ? PARITY_F16 : PARITY_BF16;
            element_store(&bits, dtype, 0,
                          (element_load(&low, narrow, 0) + element_load(&high, narrow, 0)) / 2);
            bits += seeded_below(&random, 3) - 1;
        }
        memcpy(data + i * size, &bits, size);
    }
}

static void expect_plain_bits(parity_dtype to, parity_dtype source)
{
    for (size_t i = 0; i < COUNT; i++)
        element_store(plain, to, i, element_load(from + 1, source, i));
    for (enum isa level = ISA_SCALAR; level <= ISA_AVX2; level++) {
        isa_force(level);
        fesetround(FE_UPWARD);
        cr_assert(parity_convert(fast + 1, to, from + 1, source, COUNT, NULL) == PARITY_OK);
        cr_expect(fegetround() == FE_UPWARD);
        fesetround(FE_TONEAREST);
        cr_expect(memcmp(fast + 1, plain, COUNT * parity_dtype_size(to)) == 0, "%s to %s, %s",
                  parity_dtype_name(source), parity_dtype_name(to), isa_name(level));
    }
}

Test(convert, every_pair_of_floats_has_the_bits_of_single_elements)
{
    for (parity_dtype source = PARITY_F64; source <= PARITY_F8_E5M2; source++) {
        fill(from + 1, source);
        for (parity_dtype to = PARITY_F64; to <= PARITY_F8_E5M2; to++)
            expect_plain_bits(to, source);
    }
}

Test(convert, integers_and_complex_numbers_load_as_single_elements_do)
{
    static double loaded[COUNT];
    for (parity_dtype dtype = PARITY_I8; dtype <= PARITY_C128; dtype++) {
        const struct dtype_info *info = dtype_info(dtype);
        size_t parts = info->kind == DTYPE_COMPLEX ? 2 : 1, wrong = 0;
        fill(from + 1, info->component);
        elements_load(loaded, from + 1, dtype, COUNT / parts);
        for (size_t i = 0; i < COUNT / parts * parts; i++) {
            double expected = element_load(from + 1, info->component, i);
            wrong += memcmp(&expected, &loaded[i], sizeof expected) != 0;
        }
        cr_expect(wrong == 0, "%s", info->name);
    }
}
