#include "runner/cases/result_file.h"

#include "framework/base/files.h"
#include "framework/results/json.h"

bool test_result_save(struct test_result *test, const char *path, parity_error *error)
{
    const struct results alone = {.tests = {.items = &test, .count = 1}};
    return file_replace(path, results_write_json, &alone, error);
}

struct test_result *test_result_load(const char *path, parity_error *error)
{
    struct results results = {0};
    struct test_result *test = NULL;
    if (results_read_json(path, &results, error)) {
        if (results.tests.count == 1)
            test = results.tests.items[--results.tests.count];
        else
            error_set(error, PARITY_BAD_FILE, "%s does not hold exactly one result", path);
    }
    results_free(&results);
    return test;
}
