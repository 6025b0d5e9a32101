/* CPU time and memory of recording and of comparing, against the number of steps.
 * Usage: bench_steps FOLDER STEPS [calibrated]. Each step has 300 tensors of 64 values. The
 * candidate goes wrong in the middle, so that half of all tensors fail. */
#include "framework/base/files.h"
#include "framework/base/hash.h"
#include "framework/base/number.h"

#include <limits.h>
#include <numparity/recording.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

enum { TENSORS = 300, VALUES = 64, MOST_RUNS = 5 };

static parity_error error;

static void require(bool ok)
{
    if (ok)
        return;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(2);
}

static void report(const char *what, double *start)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    double now = (double)clock() / CLOCKS_PER_SEC;
    printf("%-12s %8.2f CPU s, peak %s so far\n", what, now - *start,
           number_bytes((uint64_t)usage.ru_maxrss << 10).text);
    (void)fflush(stdout);
    *start = now;
}

static float draw(uint64_t seed, uint64_t index)
{
    return (float)(hash_number(seed, index) >> 40) * 0x1p-23F - 1;
}

static void record_step(parity_recording *recording, uint64_t run, uint64_t step, float spread)
{
    static const char *const kinds[] = {"grad", "update", "exp_avg", "exp_avg_sq"};
    for (uint64_t t = 0; t < TENSORS; t++) {
        float values[VALUES];
        char name[64];
        for (uint64_t i = 0, at = (step * TENSORS + t) * VALUES; i < VALUES; i++)
            values[i] = draw(0, at + i) + spread * draw(run, at + i);
        (void)snprintf(name, sizeof name, "layers.%d.weight.%s", (int)t / 4, kinds[t % 4]);
        parity_recording_add(
            recording, name,
            &PARITY_VIEW(.data = values, .dtype = PARITY_F32, .ndim = 2, .shape = {8, 8}), NULL,
            NULL, NULL);
    }
    parity_recording_step(recording, step, NULL);
}

/* Run 0 is the baseline, run 1 the candidate, and the others are noise. */
static void record(const char *path, uint64_t run, uint64_t steps)
{
    parity_recording *recording = parity_recording_open(path, NULL, &error);
    require(recording);
    for (uint64_t step = 1; step <= steps; step++) {
        float noise = 1e-4F + 1e-3F * (float)step / (float)steps;
        record_step(recording, run, step, run == 1 && 2 * step > steps ? 0.1F : run ? noise : 0);
    }
    require(parity_recording_finish(recording, &error) == PARITY_OK);
    parity_recording_destroy(recording);
}

static void write_report(parity_result *result, const char *folder, const char *name,
                         parity_format format, double *start)
{
    char path[PATH_MAX];
    struct stat status;
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    require(parity_report_write(&result, 1, format, path, &error) == PARITY_OK &&
            stat(path, &status) == 0);
    report(name, start);
    printf("%12s %s\n", "", number_bytes((uint64_t)status.st_size).text);
}

int main(int argc, char **argv)
{
    uint64_t steps, runs = argc > 3 ? MOST_RUNS : 2;
    error_set(&error, PARITY_BAD_ARGUMENT, "usage: bench_steps FOLDER STEPS [calibrated]");
    require(argc > 2 && number_parse_count(argv[2], &steps));
    char paths[MOST_RUNS][PATH_MAX];
    parity_set *sets[MOST_RUNS + 1] = {0};
    double start = 0;
    for (uint64_t run = 0; run < runs; run++) {
        (void)snprintf(paths[run], PATH_MAX, "%s/run%d", argv[1], (int)run);
        record(paths[run], run, steps);
    }
    report("record", &start);
    for (uint64_t run = 0; run < runs; run++)
        require((sets[run] = parity_set_open(paths[run], NULL, &error)));
    report("open", &start);
    parity_result *result =
        parity_compare(sets[0], sets[1],
                       &PARITY_COMPARE_OPTIONS(.policy = sets[2] ? NULL : "norm: {bound: 0.01}",
                                               .noise = (const parity_set *const *)&sets[2]),
                       &error);
    require(result);
    report("compare", &start);
    puts(parity_result_text(result));
    report("terminal", &start);
    write_report(result, argv[1], "junit.xml", PARITY_FORMAT_JUNIT, &start);
    write_report(result, argv[1], "report.html", PARITY_FORMAT_HTML, &start);
    parity_result_destroy(result);
    for (uint64_t run = 0; run < runs; run++) {
        parity_set_destroy(sets[run]);
        (void)folder_remove(paths[run]);
    }
    return 0;
}
