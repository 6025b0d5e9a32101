/* compare_files BASELINE CANDIDATE RULE: numparity/compare.h in the user's locale. It prints every
 * report, and writes own.json. */
#include <locale.h>
#include <numparity/compare.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 4 || !setlocale(LC_ALL, ""))
        return 3;
    parity_set *baseline = parity_set_open(argv[1], NULL, NULL);
    parity_set *candidate = parity_set_open(argv[2], NULL, NULL);
    const char *rules[] = {argv[3], NULL};
    parity_result *result =
        parity_compare(baseline, candidate, &PARITY_COMPARE_OPTIONS(.rules = rules), NULL);
    for (parity_format format = PARITY_FORMAT_TEXT; format <= PARITY_FORMAT_MARKDOWN; format++) {
        char *report = parity_report_render(&result, 1, format, NULL);
        puts(report ? report : "no report");
        free(report);
    }
    int status = parity_report_write(&result, 1, PARITY_FORMAT_JSON, "own.json", NULL) == PARITY_OK
                     ? parity_result_exit_status(result)
                     : 3;
    parity_result_destroy(result);
    parity_set_destroy(baseline);
    parity_set_destroy(candidate);
    return status;
}
