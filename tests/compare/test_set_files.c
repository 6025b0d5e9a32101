#include "tests/compare/checks.h"
#include "tests/support/scratch.h"

#define SAVING(...) (&PARITY_SAVE_OPTIONS(__VA_ARGS__))

static const float WHOLE[] = {1, 2, 3, 4}, WRONG[] = {1, 2, 3, 5};

/* Of a tensor "w" whose halves lay on two ranks, and a setting. */
static parity_set *save_and_open(void)
{
    parity_set *set = parity_set_create("halves");
    parity_set_add_setting(set, "by", "me", NULL);
    for (size_t rank = 0; rank < 2; rank++)
        parity_set_add_shard(set, "w", ROW(WHOLE + 2 * rank, 2), (size_t[]){4},
                             (size_t[]){2 * rank}, (int)rank, NULL);
    const char *path = scratch_path("saved.safetensors");
    cr_assert_eq(parity_set_save(set, path, SAVING(.hardware = LIST("gpu=A100")), &error),
                 PARITY_OK, "%s", error.message);
    parity_set_destroy(set);
    return parity_set_open(path, NULL, &error);
}

static int status_against(const char *name, const float *values, const parity_set *candidate,
                          const char *policy)
{
    parity_set *baseline = set_with(name, ROW(values, 4));
    int status = status_of(parity_compare(baseline, candidate, OPTIONS(.policy = policy), &error));
    parity_set_destroy(baseline);
    return status;
}

Test(set_files, a_saved_set_keeps_its_values_and_its_hardware)
{
    parity_set *opened = save_and_open();
    cr_expect_eq(status_against("w", WHOLE, opened, NULL), 0);
    cr_expect_eq(status_against("w", WRONG, opened, NULL), 1);
    cr_expect_eq(status_against("w", WRONG, opened,
                                "overrides: [{when: {gpu: A100}, norm: {bound: 0.5}, reason: r}]"),
                 0);
    parity_set_destroy(opened);
}

Test(set_files, numbers_are_saved_by_their_strides)
{
    const float backwards[] = {4, 3, 2, 1};
    const char *path = scratch_path("numbers.safetensors");
    parity_set *set = parity_set_create("numbers");
    parity_set_add_number(set, "w", F32(backwards + 3, .ndim = 1, .shape = {4}, .strides = {-1}),
                          NULL);
    cr_expect_eq(parity_set_save(set, path, NULL, &error), PARITY_OK);
    parity_set *opened = parity_set_open(path, NULL, &error);
    cr_expect_eq(status_against("w", WHOLE, opened, NULL), 0);
    parity_set_destroy(opened);
    parity_set_destroy(set);
}

static void update(const char *folder, const float *values, const char *gpu, const char *words)
{
    parity_set *set = set_with("w", ROW(values, 4));
    char *sentence = parity_golden_update(folder, set, SAVING(.hardware = LIST(gpu)), &error);
    cr_assert(sentence, "%s", error.message);
    expect_words(sentence, words);
    free(sentence);
    parity_set_destroy(set);
}

static void expect_path(const char *folder, const char *gpu, const char *words)
{
    char *path = parity_golden_path(folder, LIST(gpu), &error);
    cr_assert(path, "%s", error.message);
    expect_words(path, words);
    free(path);
}

Test(set_files, each_kind_of_machine_finds_its_own_stored_baseline)
{
    const char *folder = scratch_path("golden");
    update(folder, WHOLE, "gpu=A", "default.safetensors: 1 new");
    expect_path(folder, "gpu=B/2", "golden/default.safetensors");
    update(folder, WRONG, "gpu=B/2", "against the default, 1 of 1 tensors changed: w");
    expect_path(folder, "gpu=B/2", "gpu=B%2F2.safetensors");
    expect_path(folder, "gpu=A", "golden/default.safetensors");
    cr_expect_null(parity_golden_path(folder, LIST("gpus=A"), &error));
    cr_expect_null(parity_golden_update(folder, NULL, NULL, NULL));
}

Test(set_files, options_that_would_be_lost_are_refused)
{
    parity_set *set = set_with("w", ROW(WHOLE, 4));
    const char *path = scratch_path("lost");
    cr_expect_neq(parity_set_save(set, path, SAVING(.masks = LIST("nan")), &error), PARITY_OK);
    expect_words(error.message, "set .digests too");
    expect_refusal(parity_golden_update(path, set, SAVING(.digests = true, .ranks = 2), &error),
                   "leave out .rank");
    parity_set_destroy(set);
}

Test(set_files, the_order_of_execution_is_saved)
{
    for (int i = 0; i < 4; i++) {
        const bool ordered = i % 2, digests = i / 2;
        const char *path = scratch_path(digests ? "digests" : "whole");
        parity_set *set = set_with("w", ROW(WHOLE, 4));
        cr_assert_eq(
            parity_set_save(set, path, SAVING(.ordered = ordered, .digests = digests), NULL),
            PARITY_OK);
        parity_set *opened = parity_set_open(path, NULL, NULL);
        parity_result *result = parity_compare(opened, set, NULL, NULL);
        char *json = parity_report_render(&result, 1, PARITY_FORMAT_JSON, NULL);
        cr_expect_eq(strstr(json, "\"ordered\":true") != NULL, ordered, "%s", json);
        free(json);
        parity_result_destroy(result);
        parity_set_destroy(opened);
        parity_set_destroy(set);
    }
}

Test(set_files, replicas_that_differ_are_not_saved)
{
    parity_set *set = parity_set_create("replicas");
    parity_set_add_shard(set, "w", ROW(WHOLE, 4), NULL, NULL, 0, NULL);
    parity_set_add_shard(set, "w", ROW(WRONG, 4), NULL, NULL, 1, NULL);
    cr_expect_neq(parity_set_save(set, scratch_path("none.safetensors"), NULL, &error), PARITY_OK);
    expect_words(error.message, "replicas of 'w' differ");
    parity_set_destroy(set);
}

Test(set_files, an_opened_set_is_added_under_a_name_once)
{
    parity_set *opened = save_and_open(), *set = parity_set_create("both");
    cr_expect_eq(parity_set_add_opened(set, "run", opened, &error), PARITY_OK);
    cr_expect_eq(status_against("run.w", WHOLE, set, NULL), 0);
    cr_expect_eq(status_against("run.w", WRONG, set, NULL), 1);
    cr_expect_eq(parity_set_add_opened(set, "run", opened, &error), PARITY_BAD_ARGUMENT);
    expect_words(error.message, "run.by already");
    parity_set_destroy(set);
    parity_set_destroy(opened);
}
