#include "tests/compare/checks.h"
#include "tests/support/scratch.h"

static const float WHOLE[] = {1, 2, 3, 4, 5, 6}, COPY[] = {1, 2, 3, 4, 5, 6};
static const float WRONG[] = {1, 2, 3, 4, 5, 7};

#define MATRIX(values) F32(values, .ndim = 2, .shape = {2, 3})

struct columns {
    const float *matrix;
    size_t first, count;
};

/* Rank i holds the ith. */
static parity_result *compare_columns(const struct columns *ranks, int count)
{
    parity_set *baseline = set_with("w", MATRIX(WHOLE)), *candidate = parity_set_create("tp");
    for (int rank = 0; rank < count; rank++) {
        struct columns own = ranks[rank];
        parity_set_add_shard(
            candidate, "w",
            F32(own.matrix + own.first, .ndim = 2, .shape = {2, own.count}, .strides = {3, 1}),
            (size_t[]){2, 3}, (size_t[]){0, own.first}, rank, NULL);
    }
    parity_result *result = parity_compare(baseline, candidate, NULL, &error);
    parity_set_destroy(baseline);
    parity_set_destroy(candidate);
    return result;
}

static void expect_failure(parity_result *result, const char *words)
{
    expect_words(parity_result_text(result), words);
    cr_expect_eq(status_of(result), 1);
}

Test(sets, shards_must_cover_the_tensor_and_replicas_agree)
{
    const struct columns ranks[] = {{COPY, 0, 2}, {COPY, 2, 1}, {COPY, 0, 2}, {WRONG, 2, 1}};
    cr_expect_eq(status_of(compare_columns(ranks, 3)), 0);
    expect_failure(compare_columns(ranks, 4), "replica");
    expect_failure(compare_columns(ranks, 1), "in the candidate");
    expect_refusal(compare_columns(&(struct columns){COPY, 2, 2}, 1), "tp: w: a shard of 'w'");
}

Test(sets, ranks_that_disagree_on_the_shape_fail)
{
    parity_set *baseline = set_with("w", ROW(WHOLE, 6)), *candidate = parity_set_create(NULL);
    parity_set_add_shard(candidate, "w", ROW(COPY, 6), NULL, NULL, 0, NULL);
    parity_set_add_shard(candidate, "w", ROW(COPY, 5), NULL, NULL, 1, NULL);
    expect_failure(parity_compare(baseline, candidate, NULL, &error), "rank 1 has f32 [5]");
    parity_set_destroy(baseline);
    parity_set_destroy(candidate);
}

Test(sets, a_failed_addition_is_never_forgotten)
{
    parity_set *good = set_with("w", ROW(WHOLE, 6)), *bad = set_with("w", ROW(COPY, 6));
    cr_expect_eq(parity_set_add(bad, "w", ROW(WRONG, 6), NULL), PARITY_BAD_ARGUMENT);
    cr_expect_eq(parity_set_add(bad, "b", ROW(COPY, 6), NULL), PARITY_BAD_ARGUMENT);
    expect_refusal(parity_compare(good, bad, NULL, &error), "w: the set has that name already");
    expect_refusal(parity_compare(NULL, good, NULL, &error), "a set is NULL");
    cr_expect_eq(parity_set_add(good, NULL, ROW(COPY, 6), NULL), PARITY_BAD_ARGUMENT);
    parity_set_destroy(good);
    parity_set_destroy(bad);
}

Test(sets, lining_up_leaves_a_set_as_it_was)
{
    parity_set *baseline = set_with("w", MATRIX(WHOLE));
    parity_set *candidate =
        set_with("module.w", F32(COPY, .ndim = 2, .shape = {3, 2}, .strides = {1, 3}));
    const parity_compare_options *lined = OPTIONS(.align = LIST("rename=module.=", "transpose=w"));
    for (int round = 0; round < 2; round++) {
        cr_expect_eq(status_of(parity_compare(baseline, candidate, lined, &error)), 0);
        expect_failure(parity_compare(baseline, candidate, NULL, &error), "--rename");
    }
    expect_refusal(parity_compare(baseline, candidate, OPTIONS(.align = LIST("w")), &error),
                   ".align takes");
    parity_set_destroy(baseline);
    parity_set_destroy(candidate);
}

Test(sets, an_ordered_baseline_names_the_first_to_diverge)
{
    parity_set *baseline = set_with("z", ROW(WHOLE, 6)), *candidate = set_with("a", ROW(WRONG, 6));
    parity_set_add(baseline, "m", ROW(WHOLE, 6), NULL);
    parity_set_add(baseline, "a", ROW(WHOLE, 6), NULL);
    parity_set_add(candidate, "m", ROW(WRONG, 6), NULL);
    parity_set_add(candidate, "z", ROW(COPY, 6), NULL);
    parity_result *result = parity_compare(baseline, candidate, OPTIONS(.ordered = true), &error);
    parity_set_destroy(baseline);
    parity_set_destroy(candidate);
    cr_expect_str_eq(parity_result_first(result), "m");
    cr_expect_eq(parity_result_find(result, "a"), 2);
    expect_failure(result, "irst to diverge");
}

Test(sets, numbers_and_settings_are_judged_as_in_a_checkpoint)
{
    parity_set *baseline = set_with("w", ROW(WHOLE, 6)), *candidate = set_with("w", ROW(COPY, 6));
    int64_t step = 3;
    parity_set_add_number(baseline, "step", &PARITY_VIEW(.data = &(double){3}, .dtype = PARITY_F64),
                          NULL);
    parity_set_add_number(candidate, "step", &PARITY_VIEW(.data = &step, .dtype = PARITY_I64),
                          NULL);
    parity_set_add_setting(baseline, "optimizer", "adam", NULL);
    parity_set_add_setting(candidate, "optimizer", "sgd", NULL);
    parity_result *result = parity_compare(baseline, candidate, NULL, &error);
    expect_words(parity_result_warning(result, 0), "optimizer (adam against sgd)");
    cr_expect_eq(status_of(result), 0);
    step++;
    expect_failure(parity_compare(baseline, candidate, NULL, &error), "step");
    parity_set_destroy(baseline);
    parity_set_destroy(candidate);
}

Test(sets, a_raw_file_compares_with_memory)
{
    const float by_column[] = {1, 4, 2, 5, 3, 6};
    const char *path = scratch_bytes("raw", by_column, sizeof by_column);
    parity_open_options raw =
        PARITY_OPEN_OPTIONS(.dtype = PARITY_F32, .column_major = true, .ndim = 2, .shape = {2, 3});
    parity_set *file = parity_set_open(path, &raw, &error), *memory = set_with("w", MATRIX(WHOLE));
    cr_expect_eq(status_of(parity_compare(file, memory, NULL, &error)), 0);
    expect_refusal(parity_compare(memory, file, OPTIONS(.reference = file), &error),
                   "its own evidence");
    cr_expect_eq(parity_set_add(file, NULL, MATRIX(WHOLE), NULL), PARITY_BAD_ARGUMENT);
    expect_refusal(parity_set_open(path, NULL, &error), "raw binary");
    parity_set_destroy(file);
    parity_set_destroy(memory);
}
