/* Recordings and digests take what is just within a limit, and name the one that is passed. */
#include "tests/compare/checks.h"
#include "tests/support/scratch.h"

#include <numparity/recording.h>
#include <string.h>

static const float ONE = 1;

static parity_status record(const char *folder, size_t name_length, uint64_t step)
{
    char name[2000] = "";
    memset(name, 'n', name_length);
    parity_recording *recording = parity_recording_open(scratch_path(folder), NULL, NULL);
    parity_recording_add(recording, name, ROW(&ONE, 1), NULL, NULL, NULL);
    parity_recording_step(recording, step, NULL);
    parity_status status = parity_recording_finish(recording, &error);
    parity_recording_destroy(recording);
    return status;
}

Test(limits, of_a_recording)
{
    cr_assert_eq(record("within", 1024, 999999999999999), PARITY_OK, "%s", error.message);
    parity_set *set = parity_set_open(scratch_path("within"), NULL, NULL);
    cr_expect_eq(status_of(parity_compare(set, set, NULL, &error)), 0);
    parity_set_destroy(set);

    cr_expect_neq(record("name", 1025, 1), PARITY_OK);
    expect_words(error.message, "a name of 1 to 1024 bytes");
    cr_expect_neq(record("step", 1, 1000000000000000), PARITY_OK);
    expect_words(error.message, "at most 15 digits");
    expect_refusal(parity_recording_open(scratch_path("ranks"),
                                         &PARITY_RECORDING_OPTIONS(.ranks = 65537), &error),
                   "at most 65536");
}

#define SAVE(...)                                                                                  \
    parity_set_save(set, scratch_path("digests"),                                                  \
                    &PARITY_SAVE_OPTIONS(.digests = true, __VA_ARGS__), &error)

Test(limits, of_digests)
{
    parity_set *set = set_with("w", ROW(&ONE, 1));
    cr_expect_eq(SAVE(.buckets = 128, .rank = 65535, .ranks = 65536), PARITY_OK);
    cr_expect_eq(SAVE(.buckets = 65536), PARITY_OK);
    for (const size_t *buckets = (size_t[]){64, 1000, 131072, 0}; *buckets; buckets++) {
        cr_expect_neq(SAVE(.buckets = *buckets), PARITY_OK);
        expect_words(error.message, "a power of two from 128 to 65536");
    }
    cr_expect_neq(SAVE(.ranks = 65537), PARITY_OK);
    expect_words(error.message, "at most 65536");
    parity_set_destroy(set);
}
