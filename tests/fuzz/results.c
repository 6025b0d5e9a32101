/* Reads results files, which form feeds separate, and does with them what `report` and `tune` do.
 */
#include "framework/diagnose/diagnose.h"
#include "framework/judge/summary.h"
#include "framework/results/json.h"
#include "framework/results/merge.h"
#include "framework/tune/tune.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void conclude_joined(struct test_result *test)
{
    summarize(test);
    if (test->status == VERDICT_FAIL)
        diagnose_joined(test);
}

/* What is written must open again, with the same verdict. */
static void store_and_read(const struct results *results)
{
    struct results again = {0};
    FILE *file = fopen("merged.json", "w");
    REQUIRE(file && results_write_json(file, results, NULL) && fclose(file) == 0);
    REQUIRE(results_read_json("merged.json", &again, NULL));
    REQUIRE(again.tests.count == results->tests.count);
    REQUIRE(results_exit_status(&again) == results_exit_status(results));
    results_free(&again);
}

static void tune_by(const struct results *results, bool force)
{
    const struct test_result *tests[16];
    struct text policy = {0};
    text_append(&policy, "version: 1\nrules:\n  - match: none\n    bitwise: {}\n"
                         "  - norm: {bound: 0.0829}\n");
    struct tune_request request = {tests, 0, "policy.yaml", &policy, "why", NULL, force, force};
    for (size_t i = 0; i < results->tests.count && request.test_count < COUNT_OF(tests); i++)
        if (results->tests.items[i]->status != VERDICT_ERROR)
            tests[request.test_count++] = results->tests.items[i];
    struct tuning tuning = {0};
    parity_error error = {0};
    if (!tune(&request, &tuning, &error))
        fuzz_refused(&error);
    tuning_free(&tuning);
    text_free(&policy);
}

bool fuzz_results(const struct text *input)
{
    struct results jobs[4] = {0}, merged = {0};
    parity_error error = {0};
    const char *at = text_string(input), *end = at + input->length;
    size_t count = 0;
    bool ok = true;
    fuzz_clear_folder();
    for (; ok && at <= end && count < COUNT_OF(jobs); count++) {
        const char *next = memchr(at, '\f', (size_t)(end - at));
        size_t size = (size_t)((next ? next : end) - at);
        fuzz_write("results.json", at, size);
        ok = results_read_json("results.json", &jobs[count], &error);
        if (ok)
            tune_by(&jobs[count], size % 2);
        at += size + 1;
    }
    ok = ok && results_merge(jobs, count, conclude_joined, &merged, &error);
    for (size_t i = 0; i < count; i++)
        results_free(&jobs[i]);
    if (ok) {
        fuzz_render(&merged);
        store_and_read(&merged);
    }
    results_free(&merged);
    return ok || fuzz_refused(&error);
}
