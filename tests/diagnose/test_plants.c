#include "framework/diagnose/diagnose.h"
#include "framework/results/picture.h"
#include "tests/diagnose/plants.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static void expect_kind(const struct plant *plant, size_t rows, size_t columns, parity_dtype dtype,
                        uint64_t stream)
{
    if (!plant_suits(plant, rows, columns, dtype))
        return;
    struct test_result *test = plant_and_judge(plant, rows, columns, dtype, stream);
    cr_assert(test && test->status == VERDICT_FAIL, "%s", plant->name);
    const char *kind = plant->kind                      ? plant->kind
                       : plant - plants < HONEST_PLANTS ? "rounding"
                                                        : "unexplained";
    cr_expect(strcmp(diagnosis_name(&test->diagnosis), kind) == 0, "%s, %zu x %zu %s: %s: %s",
              plant->name, rows, columns, parity_dtype_name(dtype),
              diagnosis_name(&test->diagnosis), test->diagnosis.text);
    cr_expect(strcmp(diagnosis_name(&test->tensors.items[0].diagnosis), kind) == 0);
    test_result_free(test);
}

Test(plants, each_gets_its_kind_under_noise)
{
    static const parity_dtype dtypes[] = {PARITY_BF16, PARITY_F32};
    for (size_t i = 0; i < plant_count; i++)
        for (size_t d = 0; d < COUNT_OF(dtypes); d++) {
            expect_kind(&plants[i], 60, 200, dtypes[d], i);
            expect_kind(&plants[i], 1, 8192, dtypes[d], i);
            if (strcmp(plants[i].name, "f16 subnormals flushed") !=
                0) /* it would touch 5 elements */
                expect_kind(&plants[i], 32, 32, dtypes[d], i);
        }
}

Test(plants, a_vector_with_many_elements_in_each_bin_keeps_its_kinds)
{
    static const char *const names[] = {"a shard doubled", "a shard lost",   "two shards swapped",
                                        "no halo",         "a sign flipped", "rounding alone"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        expect_kind(plant_named(names[i]), 1, 600004, PARITY_BF16, i);
}

static struct test_result *planted(const char *name, size_t rows, size_t columns)
{
    struct test_result *test = plant_and_judge(plant_named(name), rows, columns, PARITY_BF16, 1);
    cr_assert(test);
    return test;
}

Test(plants, the_evidence_says_how_much_and_where)
{
    static const struct {
        const char *plant, *key, *text;
        double number;
    } cases[] = {
        {"times 8", "equals", "8", 0},
        {"times 8", "factor", NULL, 8},
        {"times 7/8", "equals", "(n-1)/n for n = 8", 0},
        {"a shard doubled", "where", "rows 16-31 (part 1 of 4)", 0},
        {"a factor for each column shard", "dimension", NULL, 1},
        {"a row lost", "where", "row 63", 0},
        {"a column lost", "where", "column 95", 0},
        {"a tile lost", "where", "1,536 elements from [0, 48] to [31, 95]", 0},
        {"two shards swapped", "permutation", "4 parts in the order 0, 2, 1, 3", 0},
        {"no halo", "shards", NULL, 4},
        {"stale halos of tiles", "tiles", "2 × 4", 0},
        {"a bias added", "dimension", NULL, 1},
        {"a column negated", "where", "column 5", 0},
        {"truncated", "direction", "nearer to zero", 0},
        {"a sign flipped", "bit", NULL, 15},
        {"an exponent bit flipped", "bit", NULL, 14},
        {"cast down and up", "bits", NULL, 3},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct test_result *test = planted(cases[i].plant, 64, 96);
        const struct figure *figure = figures_find(&test->diagnosis.evidence, cases[i].key);
        cr_expect(figure && (cases[i].text ? strcmp(figure->text, cases[i].text) == 0
                                           : fabs(figure->number - cases[i].number) < 0.01),
                  "%s: %s", cases[i].plant, test->diagnosis.text);
        test_result_free(test);
    }
}

Test(plants, the_picture_shows_the_fault_and_counts_every_pair)
{
    struct test_result *test = planted("a shard lost", 100, 70);
    const struct tensor_result *tensor = test->tensors.items;
    const struct picture *picture = tensor->picture;
    cr_assert(picture && picture->rows == 32 && picture->columns == 64 &&
              picture->cells.count == 2048);
    double above = 0, below = 0;
    for (size_t i = 0; i < picture->cells.count; i++)
        *(i / 64 < 24 ? &above : &below) =
            fmax(i / 64 < 24 ? above : below, picture->cells.items[i]);
    cr_expect(below == tensor->metrics->max_abs.value && above > 0 && above < below / 20);
    uint64_t counted = 0;
    for (size_t i = 0; i < picture->histogram.count; i++)
        counted += picture->histogram.items[i].count;
    cr_expect(counted == 7000 &&
              picture->histogram.items[picture->histogram.count - 1].high > below);
    cr_expect(picture->worst.count == PICTURE_MOST_WORST &&
              picture->worst.items[0].index == tensor->metrics->max_abs.index);
    test_result_free(test);
}
