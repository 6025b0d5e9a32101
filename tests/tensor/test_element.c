#include "framework/tensor/element.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static const parity_dtype narrow[] = {PARITY_F16, PARITY_BF16, PARITY_F8_E4M3, PARITY_F8_E5M2};

static unsigned code_of(double value, parity_dtype dtype)
{
    uint16_t code = 0;
    element_store(&code, dtype, 0, value);
    return code;
}

Test(element, every_gap_rounds_to_the_nearer_end_and_ties_to_even)
{
    for (size_t i = 0; i < COUNT_OF(narrow); i++) {
        unsigned wrong = 0;
        uint16_t code = 0, next = 1;
        for (; isfinite(element_load(&next, narrow[i], 0)); code++, next++) {
            double low = element_load(&code, narrow[i], 0);
            double middle = (low + element_load(&next, narrow[i], 0)) / 2;
            wrong += code_of(low, narrow[i]) != code;
            wrong += code_of(nextafter(middle, 0), narrow[i]) != code;
            wrong += code_of(middle, narrow[i]) != (code % 2 ? next : code);
            wrong += code_of(nextafter(middle, INFINITY), narrow[i]) != next;
        }
        cr_expect(code > 100 && wrong == 0, "%s: %u wrong", parity_dtype_name(narrow[i]), wrong);
    }
}

Test(element, ranges_end_where_the_formats_say)
{
    cr_expect(element_round(65519, PARITY_F16) == 65504);
    cr_expect(element_round(65520, PARITY_F16) == INFINITY);
    cr_expect(element_round(0x1p-24, PARITY_F16) == 0x1p-24);
    cr_expect(element_round(0x1p-133, PARITY_BF16) == 0x1p-133);
    cr_expect(element_round(464, PARITY_F8_E4M3) == 448);
    cr_expect(isnan(element_round(465, PARITY_F8_E4M3)));
    cr_expect(element_round(-57344, PARITY_F8_E5M2) == -57344);
    cr_expect(isnan(element_round(NAN, PARITY_F8_E5M2)));
    cr_expect(signbit(element_round(-1e-300, PARITY_BF16)));
}

Test(element, f32_agrees_with_the_hardware)
{
    struct seeded random = seeded_start(1);
    unsigned wrong = 0;
    for (int i = 0; i < 200000; i++) {
        double value = ldexp(seeded_normal(&random), (int)seeded_below(&random, 300) - 160);
        wrong += element_round(value, PARITY_F32) != (double)(float)value;
    }
    cr_expect(wrong == 0);
}

Test(element, integers_keep_their_sign)
{
    cr_expect(element_load((int8_t[]){1, -128}, PARITY_I8, 1) == -128);
    cr_expect(element_load((int64_t[]){-3}, PARITY_I64, 0) == -3);
    cr_expect(element_load((uint16_t[]){65535}, PARITY_U16, 0) == 65535);
}

Test(element, conversion_refuses_integers)
{
    parity_error error;
    int32_t from = 1;
    float to;
    cr_expect(parity_convert(&to, PARITY_F32, &from, PARITY_I32, 1, &error) == PARITY_BAD_ARGUMENT);
    cr_expect(strstr(error.message, "i32"));
}

Test(element, dtypes_parse_as_people_spell_them)
{
    parity_dtype dtype;
    parity_error error;
    cr_expect(dtype_parse("torch.BFloat16", &dtype, NULL) && dtype == PARITY_BF16);
    cr_expect(dtype_parse("FP32", &dtype, NULL) && dtype == PARITY_F32);
    cr_expect(!dtype_parse("bfloat61", &dtype, &error) && strstr(error.message, "'bfloat16'"));
}
