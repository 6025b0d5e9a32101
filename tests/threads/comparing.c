/* Callers of numparity/compare.h that share their sets and a result. */
#include "framework/base/threads.h"
#include "tests/threads/checks.h"

#include <numparity/compare.h>
#include <stdlib.h>
#include <string.h>

enum { CALLERS = 4, ROWS = 40, COLUMNS = 30 };

struct shared {
    parity_set *baseline, *candidate;
    parity_result *failure;
};

static void call(void *context, unsigned caller)
{
    const struct shared *shared = context;
    const char *steps[] = {"rename=module.=", "transpose=*", NULL};
    parity_compare_options options =
        PARITY_COMPARE_OPTIONS(.policy = "{when: {arch: '*'}, bitwise: {}, reason: r}",
                               .align = steps + caller % 2);
    parity_result *own = parity_compare(shared->baseline, shared->candidate, &options, NULL);
    REQUIRE(parity_result_exit_status(own) == (int)(caller % 2));
    REQUIRE(strstr(parity_result_text(shared->failure), "FAIL"));
    REQUIRE(!parity_result_warning(shared->failure, 9));
    for (parity_format format = 0; format <= PARITY_FORMAT_MARKDOWN; format++) {
        char *report =
            parity_report_render((parity_result *[]){own, shared->failure}, 2, format, NULL);
        REQUIRE(report);
        free(report);
    }
    parity_result_destroy(own);
}

void check_comparing(void)
{
    static float values[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        values[i] = (float)i;
    struct shared shared = {parity_set_create("a"), parity_set_create("b"), NULL};
    parity_view view =
        PARITY_VIEW(.data = values, .dtype = PARITY_F32, .ndim = 2, .shape = {ROWS, COLUMNS});
    parity_set_add(shared.baseline, "w", &view, NULL);
    view = PARITY_VIEW(.data = values, .dtype = PARITY_F32, .ndim = 2, .shape = {COLUMNS, ROWS},
                       .strides = {1, COLUMNS});
    parity_set_add(shared.candidate, "module.w", &view, NULL);
    shared.failure = parity_compare(shared.baseline, shared.candidate, NULL, NULL);
    threads_run(CALLERS, call, &shared);
    parity_result_destroy(shared.failure);
    parity_set_destroy(shared.baseline);
    parity_set_destroy(shared.candidate);
}
