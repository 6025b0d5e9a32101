#include "framework/base/number.h"
#include "framework/base/pattern.h"
#include "framework/base/spelling.h"
#include "framework/base/text.h"

#include <criterion/criterion.h>

Test(number, only_a_whole_decimal_number_parses)
{
    double value;
    cr_expect(number_parse("1E-5", &value) && value == 1e-5);
    cr_expect(number_parse(".5", &value) && value == 0.5);
    const char *const refused[] = {"", "1,5", "1 ", "0x10", "nan", "inf", "1e999", "1e", "-"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        cr_expect(!number_parse(refused[i], &value), "'%s' parsed", refused[i]);
    uint64_t count;
    cr_expect(!number_parse_count("-1", &count));
    cr_expect(!number_parse_count("18446744073709551616", &count));
}

Test(number, sizes_take_binary_and_decimal_units)
{
    uint64_t bytes;
    cr_expect(number_parse_bytes("512MiB", &bytes) && bytes == 512 << 20);
    cr_expect(number_parse_bytes("1.5 GB", &bytes) && bytes == 1500000000);
    cr_expect(number_parse_bytes("2k", &bytes) && bytes == 2048);
    cr_expect(!number_parse_bytes("1,5 GB", &bytes));
    cr_expect(!number_parse_bytes("3 gallons", &bytes));
}

Test(number, prints_for_people)
{
    cr_expect_str_eq(number_exact(0.1).text, "0.1");
    cr_expect_str_eq(number_exact(0.1 + 0.2).text, "0.30000000000000004");
    cr_expect_str_eq(number_bytes(3 << 29).text, "1.5 GiB");
    cr_expect_str_eq(number_grouped(262144).text, "262,144");
}

Test(spelling, finds_typos_and_not_strangers)
{
    const char *const valid[] = {"atol", "rtol", "outliers"};
    cr_expect_str_eq(spelling_nearest("ATLO", valid, 3), "atol");
    cr_expect_str_eq(spelling_nearest("outlier", valid, 3), "outliers");
    cr_expect_null(spelling_nearest("banana", valid, 3));
}

Test(pattern, covers_the_whole_name_and_crosses_dots)
{
    cr_expect(pattern_matches("layers.*.grad", "layers.0.mlp.weight.grad"));
    cr_expect(!pattern_matches("layers", "layers.0"));
    cr_expect(pattern_matches("state[0]", "state[0]"));
}

Test(text, quotes_for_the_shell_only_when_needed)
{
    struct text text = {0};
    text_append_shell_word(&text, "", "./a.out");
    text_append_shell_word(&text, "", "it's");
    cr_expect_str_eq(text_string(&text), "./a.out'it'\\''s'");
    text_free(&text);
}
