#include "framework/base/files.h"
#include "framework/results/json.h"
#include "tests/compare/checks.h"
#include "tests/support/scratch.h"

#include <math.h>
#include <stdlib.h>

static parity_result *scaled_by(float factor, const parity_compare_options *options)
{
    float baseline[64], candidate[64];
    for (int i = 0; i < 64; i++)
        candidate[i] = factor * (baseline[i] = (float)(i + 1));
    return parity_compare_views(ROW(baseline, 64), ROW(candidate, 64), options, &error);
}

Test(results, figures_have_the_names_of_the_json)
{
    parity_result *result = scaled_by(2, OPTIONS(.policy = "norm: {bound: 0.25}", .name = "y"));
    cr_expect_str_eq(parity_result_kind(result), "scale");
    cr_expect_str_eq(parity_result_first(result), "y");
    cr_expect_eq(parity_result_tensor_count(result), 1);
    cr_expect_str_eq(parity_result_string(result, 0, "status"), "fail");
    cr_expect_str_eq(parity_result_string(result, 0, "dtype"), "f32");
    cr_expect_eq(parity_result_number(result, 0, "rule.bound"), 0.25);
    cr_expect_eq(parity_result_number(result, 0, "metrics.rel_norm"), 1);
    cr_expect_eq(parity_result_number(result, 0, "metrics.max_abs_at.index"), 63);
    cr_expect_eq(parity_result_number(result, 0, "weak"), 0);
    for (const char **key = LIST("", "rel_norm", "metrics", "limit.x", "rule.x"); *key; key++)
        cr_expect(isnan(parity_result_number(result, 0, *key)) &&
                      !parity_result_string(result, 0, *key),
                  "%s", *key);
    cr_expect_null(parity_result_string(result, parity_result_find(result, "z"), "name"));
    parity_result_destroy(result);
}

Test(results, a_weak_pass_is_a_warning)
{
    parity_result *result = scaled_by(1, OPTIONS(.atol = "100"));
    cr_expect(!parity_result_kind(result) && !parity_result_first(result));
    expect_words(parity_result_warning(result, 0), "would also pass if all zero");
    cr_expect_null(parity_result_warning(result, 1));
    cr_expect_eq(status_of(result), 0);
}

Test(results, no_result_is_no_verdict)
{
    cr_expect_eq(parity_result_exit_status(NULL), 2);
    expect_words(parity_result_text(NULL), "No verdict");
    expect_refusal(parity_report_render((parity_result *[]){NULL}, 1, PARITY_FORMAT_JSON, &error),
                   "result 0 is NULL");
}

Test(results, one_report_holds_them_all_and_this_machine)
{
    parity_result *both[] = {scaled_by(1, OPTIONS(.test = "same", .hardware = LIST("arch=vax"))),
                             scaled_by(2, OPTIONS(.test = "doubled"))};
    for (parity_format format = 0; format <= PARITY_FORMAT_MARKDOWN; format++) {
        char *text = parity_report_render(both, 2, format, &error);
        expect_words(text, "doubled");
        free(text);
    }
    const char *path = scratch_path("results.json");
    struct results read = {0};
    cr_assert_eq(parity_report_write(both, 2, PARITY_FORMAT_JSON, path, &error), PARITY_OK);
    cr_assert(results_read_json(path, &read, &error) && read.tests.count == 2 && read.started);
    cr_expect_eq(results_exit_status(&read), EXIT_MISMATCH);
    cr_expect_str_eq(hardware_get(&read.tests.items[0]->hardware, "arch"), "vax");
    cr_expect_str_neq(hardware_get(&read.tests.items[1]->hardware, "arch"), "vax");
    results_free(&read);
    parity_result_destroy(both[0]);
    parity_result_destroy(both[1]);
}

Test(results, a_report_replaces_only_its_like)
{
    parity_result *result = scaled_by(1, NULL);
    const char *own = scratch_text("notes", "mine"), *path = scratch_path("report");
    cr_expect_eq(parity_report_write(&result, 1, PARITY_FORMAT_HTML, own, &error),
                 PARITY_BAD_ARGUMENT);
    struct text kept = {0};
    cr_expect(file_read(own, 9, &kept, NULL) && strcmp(text_string(&kept), "mine") == 0);
    text_free(&kept);
    for (int round = 0; round < 2; round++)
        cr_expect_eq(parity_report_write(&result, 1, PARITY_FORMAT_JUNIT, path, NULL), PARITY_OK);
    cr_expect_neq(parity_report_write(&result, 1, PARITY_FORMAT_JSON, path, NULL), PARITY_OK);
    parity_result_destroy(result);
    result = NULL;
    cr_expect_neq(parity_report_write(&result, 1, PARITY_FORMAT_JUNIT, path, NULL), PARITY_OK);
    cr_expect_neq(remove(path), 0, "the older report is still there");
}
