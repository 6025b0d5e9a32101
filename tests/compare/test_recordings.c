/* Ranks record one after another in this process. */
#include "tests/compare/checks.h"
#include "tests/support/scratch.h"

#include <numparity/recording.h>
#include <string.h>

enum { LENGTH = 6000 };

struct plan {
    uint64_t first, last;
    int ranks;
    bool is_killed;
    uint64_t wrong_from;
    size_t buckets;
};

static void record_step(parity_recording *recording, struct plan plan, int rank, uint64_t step)
{
    static float x[2 * LENGTH];
    size_t count = LENGTH / (size_t)plan.ranks, offset = count * (size_t)rank;
    for (size_t i = 0; i < count; i++)
        x[2 * i] = (float)((offset + i) % 97 + step) * (plan.wrong_from - 1 < step ? 2.0F : 1.0F);
    float loss = (float)((double)step + 2 * rank + 1 - plan.ranks);
    parity_recording_add_mean(recording, "loss", F32(&loss, .ndim = 0), NULL);
    parity_recording_add(recording, "x", F32(x, .ndim = 1, .shape = {count}, .strides = {2}),
                         (size_t[]){LENGTH}, &offset, NULL);
    parity_recording_step(recording, step, NULL);
}

static parity_status record_rank(const char *folder, struct plan plan, int rank)
{
    parity_recording *recording = parity_recording_open(
        scratch_path(folder),
        &PARITY_RECORDING_OPTIONS(.rank = rank, .ranks = plan.ranks, .buckets = plan.buckets,
                                  .whole = !plan.buckets),
        &error);
    cr_assert(recording, "%s", error.message);
    for (uint64_t step = plan.first; step <= plan.last; step++)
        record_step(recording, plan, rank, step);
    parity_status status = plan.is_killed ? PARITY_OK : parity_recording_finish(recording, &error);
    parity_recording_destroy(recording);
    return status;
}

static void record(const char *folder, struct plan plan)
{
    for (int rank = 0; rank < plan.ranks; rank++)
        cr_assert_eq(record_rank(folder, plan, rank), PARITY_OK, "%s", error.message);
}

static void expect_outcome(const char *first, const char *second, int status, size_t steps,
                           const char *words)
{
    parity_set *baseline = parity_set_open(scratch_path(first), NULL, &error);
    parity_set *candidate = parity_set_open(scratch_path(second), NULL, &error);
    cr_assert(baseline && candidate, "%s", error.message);
    parity_result *result =
        parity_compare(baseline, candidate, OPTIONS(.policy = "bitwise: {}"), &error);
    expect_words(parity_result_text(result), words);
    cr_expect_eq(parity_result_tensor_count(result), 2 * steps);
    cr_expect_eq(status_of(result), status);
    parity_set_destroy(baseline);
    parity_set_destroy(candidate);
}

#define PLAN(...) ((struct plan){__VA_ARGS__})
#define RECORD(folder, from, to, ...)                                                              \
    record(folder, PLAN(.first = (from), .last = (to), __VA_ARGS__))

static void record_whole(void)
{
    RECORD("whole", 1, 12, .ranks = 1);
}

TestSuite(recordings, .init = record_whole);

Test(recordings, shards_are_joined_and_means_are_taken)
{
    RECORD("three", 1, 12, .ranks = 3);
    expect_outcome("whole", "three", 0, 12, "identical");
}

Test(recordings, digests_of_shards_add_up)
{
    RECORD("two", 1, 12, .ranks = 2, .buckets = 256);
    RECORD("three", 1, 12, .ranks = 3, .buckets = 256, .wrong_from = 10);
    expect_outcome("whole", "two", 0, 12, "digests stand in");
    expect_outcome("two", "three", 1, 12, "Step 10 is the first to diverge");
}

Test(recordings, a_killed_run_is_compared_as_far_as_all_its_ranks_got)
{
    record_rank("killed", PLAN(.first = 1, .last = 12, .ranks = 2), 0);
    expect_refusal(parity_set_open(scratch_path("killed"), NULL, &error), "rank 1 lacks step 1");
    record_rank("killed", PLAN(.first = 1, .last = 7, .ranks = 2, .is_killed = true), 1);
    expect_outcome("whole", "killed", 2, 7, "nothing after step 7 was compared");
    expect_outcome("killed", "whole", 2, 7, "the baseline");
    RECORD("twin", 1, 7, .ranks = 1, .is_killed = true);
    expect_outcome("twin", "killed", 2, 7, "nothing after step 7 was compared");
    RECORD("wrong", 1, 7, .ranks = 1, .is_killed = true, .wrong_from = 5);
    expect_outcome("whole", "wrong", 1, 7, "Step 5 is the first to diverge");
}

Test(recordings, a_run_is_unfinished_until_its_last_rank_has_finished)
{
    record_rank("running", PLAN(.first = 1, .last = 12, .ranks = 2, .is_killed = true), 1);
    record_rank("running", PLAN(.first = 1, .last = 12, .ranks = 2), 0);
    expect_outcome("whole", "running", 2, 12, "was killed or is still running");
}

Test(recordings, a_killed_run_does_not_become_a_whole_one_by_a_copy)
{
    RECORD("killed", 1, 7, .ranks = 1, .is_killed = true);
    parity_set *killed = parity_set_open(scratch_path("killed"), NULL, &error);
    parity_set *outer = parity_set_create("outer");
    cr_expect_neq(parity_set_save(killed, scratch_path("copy"), NULL, &error), PARITY_OK);
    expect_words(error.message, "killed");
    cr_expect_neq(parity_set_add_opened(outer, "run", killed, &error), PARITY_OK);
    expect_words(error.message, "killed");
    parity_set_destroy(outer);
    parity_set_destroy(killed);
}

Test(recordings, a_resume_replaces_the_steps_from_its_first_on)
{
    RECORD("resumed", 1, 15, .ranks = 2, .is_killed = true, .wrong_from = 9);
    cr_expect_neq(record_rank("resumed", PLAN(.first = 9, .last = 12, .ranks = 3), 0), PARITY_OK);
    expect_words(error.message, "resume into another folder");
    RECORD("resumed", 9, 12, .ranks = 2);
    expect_outcome("whole", "resumed", 0, 12, "identical");
    RECORD("resumed", 1, 10, .ranks = 1);
    expect_outcome("whole", "resumed", 1, 12, "lacks step 11");
}

Test(recordings, a_resume_into_another_folder_says_what_it_lacks)
{
    RECORD("late", 9, 12, .ranks = 3);
    expect_outcome("whole", "late", 0, 4, "starts at step 9, so the steps before that were not");
    RECORD("early", 1, 8, .ranks = 1, .is_killed = true);
    expect_outcome("early", "late", 2, 0, "no step in common");
}

static void copy(const char *folder, const char *digests, const char *saved)
{
    parity_set *set = parity_set_open(scratch_path(folder), NULL, &error);
    cr_assert_eq(
        parity_set_save(set, scratch_path(digests), &PARITY_SAVE_OPTIONS(.digests = true), &error),
        PARITY_OK);
    cr_assert_eq(parity_set_save(set, scratch_path(saved), NULL, &error), PARITY_OK);
    parity_set_destroy(set);
}

Test(recordings, copies_of_a_resumed_run_know_its_first_step)
{
    RECORD("late", 9, 12, .ranks = 3);
    copy("late", "both/late.digests", "late.safetensors");
    expect_outcome("whole", "both/late.digests", 0, 4, "starts at step 9");
    expect_outcome("whole", "late.safetensors", 0, 4, "starts at step 9");
    RECORD("early", 3, 8, .ranks = 1);
    copy("early", "both/early.digests", "early.safetensors");
    expect_outcome("whole", "both", 0, 10, "starts at step 3");
}

static parity_recording *open_new(const char *folder, int rank)
{
    return parity_recording_open(
        scratch_path(folder),
        &PARITY_RECORDING_OPTIONS(.rank = rank, .ranks = 2, .refuses_steps = true), &error);
}

Test(recordings, the_steps_of_an_earlier_run_can_be_refused_by_every_rank)
{
    for (int rank = 0; rank < 2; rank++)
        expect_refusal(open_new("whole", rank), "holds steps up to 12");
    expect_outcome("whole", "whole", 0, 12, "identical");
    record_rank("ahead", PLAN(.first = 1, .last = 3, .ranks = 2), 0);
    parity_recording *behind = open_new("ahead", 1);
    cr_expect(behind, "%s", error.message);
    parity_recording_destroy(behind);
}

Test(recordings, an_earlier_run_does_not_pass_for_one_that_recorded_nothing)
{
    RECORD("again", 1, 12, .ranks = 1);
    cr_expect_neq(record_rank("again", PLAN(.first = 1, .ranks = 1), 0), PARITY_OK);
    expect_words(error.message, "no step was recorded");
    expect_outcome("whole", "again", 2, 12, "was killed");
}

Test(recordings, ranks_that_finish_must_have_the_same_steps)
{
    for (int rank = 0; rank < 2; rank++)
        record_rank("uneven", PLAN(.first = 1, .last = 5 - (uint64_t)rank, .ranks = 2), rank);
    expect_refusal(parity_set_open(scratch_path("uneven"), NULL, &error), "rank 1 lacks step 5");
}

static void expect_sticking(parity_recording *recording, const char *words)
{
    cr_expect_neq(parity_recording_step(recording, 100, NULL), PARITY_OK);
    cr_expect_neq(parity_recording_finish(recording, &error), PARITY_OK);
    expect_words(error.message, words);
    parity_recording_destroy(recording);
}

Test(recordings, bad_input_is_refused)
{
    const char *path = scratch_path("bad");
    expect_refusal(parity_recording_open(NULL, NULL, &error), "name of a folder");
    expect_refusal(parity_recording_open(scratch_path(""), NULL, &error), "holds other files");
    expect_refusal(parity_recording_open(path, &PARITY_RECORDING_OPTIONS(.rank = 1), &error),
                   "no rank 1 of 1");
    expect_sticking(NULL, "is NULL");

    const float x[2] = {1, 2};
    parity_recording *recording = parity_recording_open(path, NULL, NULL);
    parity_recording_add(recording, "x", ROW(x, 2), (size_t[]){3}, (size_t[]){2}, NULL);
    expect_sticking(recording, "does not fit");
    recording = parity_recording_open(path, NULL, NULL);
    parity_recording_add_mean(recording, "n", &PARITY_VIEW(.data = x, .dtype = PARITY_I32), NULL);
    expect_sticking(recording, "a mean");
    recording = parity_recording_open(path, NULL, NULL);
    parity_recording_step(recording, 3, NULL);
    parity_recording_step(recording, 3, NULL);
    expect_sticking(recording, "steps must rise");
}
