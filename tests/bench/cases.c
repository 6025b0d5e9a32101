/* Whether a suite's time grows linearly with its cases: 2,000 against 200, with reports on. */
#include "framework/base/files.h"
#include "tests/bench/support/timing.h"

#include <libgen.h>
#include <stdlib.h>

struct suite_run {
    const char *programs, *folder;
    int cases;
};

static void run_suite(void *context)
{
    const struct suite_run *run = context;
    struct text command = {0};
    text_append_shell_word(&command, "", run->programs);
    text_format(&command,
                "/bench_cases_suite --filter sweep/of_%d --junit %s/junit.xml --json %s/all.json "
                ">/dev/null 2>&1",
                run->cases, run->folder, run->folder);
    if (system(text_string(&command)) != 0) {
        (void)fprintf(stderr, "this failed: %s\n", text_string(&command));
        exit(1);
    }
    text_free(&command);
}

int main(int argc, char **argv)
{
    (void)argc;
    char folder[] = "/tmp/numparity-bench-XXXXXX";
    if (!mkdtemp(folder))
        return 1;
    const char *programs = dirname(argv[0]);
    struct contender contenders[] = {
        {"200 cases", run_suite, &(struct suite_run){programs, folder, 200}, 0},
        {"2,000 cases", run_suite, &(struct suite_run){programs, folder, 2000}, 0},
    };
    time_interleaved(contenders, COUNT_OF(contenders), 1);
    print_ratio_heading();
    print_ratio("2,000 cases against 200", contenders[1].seconds, contenders[0].seconds, 0);
    return !folder_remove(folder);
}
