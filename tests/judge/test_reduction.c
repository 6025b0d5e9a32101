#include "framework/tensor/element.h"
#include "tests/judge/judging.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

enum { ELEMENTS = 1024, MOST_TERMS = 128 };
enum data { ZERO_MEAN, UNEVEN_ROWS, UNIFORM, CONSTANT, ONE_LARGE, SAME_ON_EVERY_RANK, DATA_KINDS };
enum order { CHAIN, RING, TREE, ORDERS };

struct sums {
    parity_dtype dtype;
    int n;
    double magnitude;
    double terms[ELEMENTS][MOST_TERMS], exact[ELEMENTS], rounded[ELEMENTS];
};

static double draw(enum data data, struct seeded *random, size_t element, int term, double first)
{
    switch (data) {
    case ZERO_MEAN:
        return seeded_normal(random);
    case UNEVEN_ROWS:
        return seeded_normal(random) * (element % 4 ? 0.01 : 1);
    case UNIFORM:
        return seeded_uniform(random);
    case CONSTANT:
        return 0.1;
    case ONE_LARGE:
        return term ? -1 : -256;
    default:
        return term ? first : seeded_normal(random);
    }
}

static void fill(struct sums *sums, enum data data, struct seeded *random)
{
    double squares = 0;
    for (size_t i = 0; i < ELEMENTS; i++) {
        sums->exact[i] = 0;
        for (int k = 0; k < sums->n; k++) {
            double term = draw(data, random, i, k, sums->terms[i][0]);
            sums->terms[i][k] = term;
            sums->exact[i] += term;
            squares += term * term;
        }
    }
    sums->magnitude = sqrt(squares / ELEMENTS / sums->n);
}

/* `weight` is how often term 1 counts. */
static void add_up(struct sums *sums, enum order order, double weight)
{
    for (size_t i = 0; i < ELEMENTS; i++) {
        double x[MOST_TERMS] = {0};
        for (int k = 0; k < sums->n; k++)
            x[(k + (order == RING ? i : 0)) % (size_t)sums->n] =
                element_round(sums->terms[i][k] * (k == 1 ? weight : 1), sums->dtype);
        for (int k = 1; order != TREE && k < sums->n; k++)
            x[0] = element_round(x[0] + x[k], sums->dtype);
        for (int step = 1; order == TREE && step < sums->n; step *= 2)
            for (int k = 0; k + step < sums->n; k += 2 * step)
                x[k] = element_round(x[k] + x[k + step], sums->dtype);
        sums->rounded[i] = x[0];
    }
}

static const struct tensor_result *judge_sums(const struct sums *sums, bool with_magnitude)
{
    char rule[100];
    (void)snprintf(rule, sizeof rule,
                   with_magnitude ? "reduction: {terms: %d, magnitude: %g}"
                                  : "reduction: {terms: %d}",
                   sums->n, sums->magnitude);
    return judge_tensor((struct setup){.file = rule, .dtype = sums->dtype}, sums->exact,
                        sums->rounded, ELEMENTS);
}

static void check_faults(struct sums *sums, enum data data, bool stated, bool weak)
{
    for (int weight = 0; weight <= 2 && !weak; weight += 2) {
        add_up(sums, CHAIN, weight);
        cr_expect_eq(judge_sums(sums, stated)->status, VERDICT_FAIL, "data %d, %d terms in %s",
                     data, sums->n, parity_dtype_name(sums->dtype));
    }
}

static void check_data(struct sums *sums, enum data data)
{
    for (int stated = data == SAME_ON_EVERY_RANK; stated <= 1; stated++) {
        bool weak = false;
        for (enum order order = 0; order < ORDERS; order++) {
            add_up(sums, order, 1);
            const struct tensor_result *result = judge_sums(sums, stated);
            cr_expect_eq(result->status, VERDICT_PASS, "data %d, order %d, %d terms: %s", data,
                         order, sums->n, result->message);
            weak = result->weak;
        }
        cr_expect(data != ZERO_MEAN || !weak, "%d terms", sums->n);
        if (data != ONE_LARGE)
            check_faults(sums, data, stated, weak);
    }
}

Test(reduction, passes_honest_orders_and_catches_a_lost_term_or_says_it_could_not)
{
    static struct sums sums;
    static const int sizes[] = {2, 3, 8, 31, 64, 128};
    static const parity_dtype dtypes[] = {PARITY_BF16, PARITY_F16, PARITY_F32};
    struct seeded random = seeded_start(1);
    for (size_t size = 0; size < COUNT_OF(sizes); size++)
        for (enum data data = 0; data < DATA_KINDS; data++) {
            sums.n = sizes[size];
            fill(&sums, data, &random);
            for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
                sums.dtype = dtypes[i];
                check_data(&sums, data);
            }
        }
}

Test(reduction, many_terms_of_one_sign_give_a_weak_pass)
{
    static struct sums sums = {.dtype = PARITY_BF16, .n = 128};
    struct seeded random = seeded_start(2);
    fill(&sums, UNIFORM, &random);
    add_up(&sums, CHAIN, 1);
    const struct tensor_result *result = judge_sums(&sums, true);
    cr_expect(result->status == VERDICT_PASS && result->weak);
    cr_expect(mentions(tensor_weakness(result), "lost"));
}

Test(reduction, one_wrong_element_fails_though_the_norm_holds)
{
    static struct sums sums = {.dtype = PARITY_BF16, .n = 128};
    struct seeded random = seeded_start(3);
    fill(&sums, ZERO_MEAN, &random);
    add_up(&sums, TREE, 1);
    sums.rounded[700] += 10;
    const struct tensor_result *result = judge_sums(&sums, true);
    cr_expect_eq(result->status, VERDICT_FAIL);
    cr_expect_eq(result->criterion, CRITERION_ABS_DIFF);
    cr_expect(mentions(result->message, "[700]"));
}

Test(reduction, a_wide_accumulator_is_held_to_its_own_rounding)
{
    static struct sums sums = {.dtype = PARITY_BF16, .n = 128};
    struct seeded random = seeded_start(4);
    fill(&sums, ZERO_MEAN, &random);
    struct setup setup = {.file = "reduction: {terms: 128, accumulator: f32}",
                          .dtype = PARITY_BF16};
    add_up(&sums, CHAIN, 1);
    cr_expect_eq(judge_tensor(setup, sums.exact, sums.rounded, ELEMENTS)->status, VERDICT_FAIL);
    sums.dtype = PARITY_F32;
    add_up(&sums, CHAIN, 1);
    cr_expect_eq(judge_tensor(setup, sums.exact, sums.rounded, ELEMENTS)->status, VERDICT_PASS);
}

Test(reduction, without_a_number_of_terms_there_is_no_verdict)
{
    const double one = 1;
    const struct test_result *test =
        judge_values((struct setup){.file = "reduction: {}"}, &one, &one, 1);
    cr_expect_eq(test->status, VERDICT_ERROR);
    cr_expect(mentions(test->message, "terms: 32"));
}

Test(reduction, a_zero_baseline_and_extreme_magnitudes_hide_nothing)
{
    static const double pairs[][2] = {
        {0, 1e-30}, {1e300, 1.1e300}, {1e-300, 2e-300}, {1e308, -1e308}};
    struct setup setup = {.file = "reduction: {terms: 8}", .dtype = PARITY_F64};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        cr_expect_eq(judge_values(setup, &pairs[i][0], &pairs[i][1], 1)->status, VERDICT_FAIL,
                     "%zu", i);
        cr_expect_eq(judge_values(setup, &pairs[i][0], &pairs[i][0], 1)->status, VERDICT_PASS,
                     "%zu", i);
    }
}

/* Four elements get wider limits. The first is beyond its own, but the norm is not. */
Test(reduction, a_pass_is_weak_if_one_element_needs_the_wider_limit)
{
    const double baseline[] = {1, 2, 3, 4}, near[] = {1.000006, 2, 3, 4},
                 far[] = {1.000012, 2, 3, 4};
    struct setup setup = {.file = "reduction: {terms: 32}"};
    const struct tensor_result *result = judge_tensor(setup, baseline, near, 4);
    cr_expect(result->status == VERDICT_PASS && !result->weak);
    result = judge_tensor(setup, baseline, far, 4);
    cr_expect(result->status == VERDICT_PASS && result->weak);
}

static struct run *complex_run(const float parts[8])
{
    struct run *run = run_create("memory", NULL);
    cr_assert(run_add_buffer(run, "y", PARITY_C64, &(struct shape){1, {4}}, parts, NULL));
    return run;
}

Test(reduction, the_finite_part_of_an_infinite_element_widens_no_limit)
{
    const float baseline[] = {INFINITY, 1e9F, 1, 2, 3, 4, 5, 6};
    const float wrong[] = {INFINITY, 1e9F, 1, 2, 3, 4, 5, 7};
    struct setup setup = {.file = "reduction: {terms: 32}"};
    cr_expect_eq(judge_runs(setup, complex_run(baseline), complex_run(baseline))->status,
                 VERDICT_PASS);
    cr_expect_eq(judge_runs(setup, complex_run(baseline), complex_run(wrong))->status,
                 VERDICT_FAIL);
}
