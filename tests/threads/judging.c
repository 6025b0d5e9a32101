/* The judge's threads, on each kind of storage that they share. */
#include "framework/base/threads.h"
#include "framework/formats/zip/archive.h"
#include "framework/judge/judge.h"
#include "framework/tensor/window.h"
#include "tests/threads/checks.h"

#include <stdio.h>
#include <zip.h>

/* Two parts, of which the second is long enough to be mapped. */
enum { ROWS = 2200, COLUMNS = 1024, ELEMENTS = ROWS * COLUMNS };
enum { ONE = 0x3f80, THOUSAND = 0x447a };

static uint16_t values[ELEMENTS];

static const char *saved_as(const char *path)
{
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(values, sizeof values, 1, file) == 1 && fclose(file) == 0);
    return path;
}

static struct extent in_a_file(struct run *run, const char *path)
{
    window_allow_mapping();
    struct storage *file = storage_from_file(path, NULL);
    REQUIRE(file && run_adopt_storage(run, file, NULL));
    return extent_of(file);
}

static struct extent in_an_archive(struct run *run, struct archive **archive)
{
    const char *path = "values.zip";
    zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    REQUIRE(zip &&
            zip_file_add(zip, "y", zip_source_buffer(zip, values, sizeof values, 0), 0) == 0);
    REQUIRE(zip_set_file_compression(zip, 0, ZIP_CM_DEFLATE, 1) == 0 && zip_close(zip) == 0);
    struct extent member;
    *archive = archive_open(run, in_a_file(run, path), NULL);
    REQUIRE(*archive && archive_member(*archive, 0, &member, NULL));
    return member;
}

static void add_tensor(struct run *run, struct extent extent, const uint64_t *stride)
{
    struct tensor *tensor =
        run_add_tensor(run, "y", PARITY_BF16, &(struct shape){2, {ROWS, COLUMNS}}, NULL);
    struct shard shard = {extent.storage, extent.position, .stride = stride};
    REQUIRE(run_add_shard(run, tensor, &shard, NULL) && run_finish(run, NULL));
}

/* The candidate's first and last elements are wrong, whichever way round it is stored. */
static void expect_two_faults(const char *rule, bool is_zipped, const uint64_t *stride)
{
    struct run *baseline = run_create("baseline", NULL), *candidate = run_create("candidate", NULL);
    for (size_t i = 0; i < ELEMENTS; i++)
        values[i] = ONE;
    add_tensor(baseline, in_a_file(baseline, saved_as("b")), NULL);
    values[0] = values[ELEMENTS - 1] = THOUSAND;
    struct archive *archive = NULL;
    add_tensor(candidate,
               is_zipped ? in_an_archive(candidate, &archive) : in_a_file(candidate, saved_as("c")),
               stride);
    archive_close(archive);

    struct policy *policy = policy_create(NULL);
    struct test_result *test = test_result_create("threads", NULL);
    REQUIRE(test && policy && policy_add_test(policy, rule, "here", NULL));
    threads_force(2);
    judge(&(struct comparison){baseline, candidate, policy, .verdicts_only = true}, test);
    REQUIRE(test->status == VERDICT_FAIL);
    REQUIRE(test->tensors.items->metrics->mismatched == 2);
    test_result_free(test);
    policy_free(policy);
    run_free(baseline);
    run_free(candidate);
}

void check_judging(void)
{
    expect_two_faults("reduction: {terms: 2}", false, NULL);
    expect_two_faults("fixed: {outliers: 1e-7}", false, (const uint64_t[]){1, ROWS});
    expect_two_faults("bitwise", true, NULL);
}
