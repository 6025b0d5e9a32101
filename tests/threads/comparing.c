/* Callers of numparity/compare.h that share their sets, their files and a result. */
#include "framework/base/error.h"
#include "framework/base/threads.h"
#include "tests/threads/checks.h"

#include <arpa/inet.h>
#include <numparity/recording.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Large enough for a digest to stand in. */
enum { CALLERS = 4, ROWS = 80, COLUMNS = 50, ELEMENTS = ROWS * COLUMNS };
enum { EXACT, NEAR, NOISE, DOUBLED, VARIANTS };

static float values[VARIANTS][ELEMENTS];
static parity_set *sets[VARIANTS], *turned;
static parity_result *failure;

static const char *const paths[] = {"saved.safetensors", "saved.digests", "steps",
                                    "table.csv",         "raw.dat",
#ifdef HAS_NETCDF
                                    "classic.nc"
#endif
};
static parity_set *opened[COUNT_OF(paths)];

#define OPTIONS(...) (&PARITY_COMPARE_OPTIONS(__VA_ARGS__))
#define GRID(elements, ...)                                                                        \
    (&PARITY_VIEW(.data = (elements), .dtype = PARITY_F32, .ndim = 2, __VA_ARGS__))
#define WHOLE(variant) GRID(values[variant], .shape = {ROWS, COLUMNS})

static void expect(int status, parity_result *result)
{
    if (parity_result_exit_status(result) != status)
        puts(parity_result_text(result));
    REQUIRE(parity_result_exit_status(result) == status);
    parity_result_destroy(result);
}

static parity_set *open_set(const char *path)
{
    parity_set *set = parity_set_open(path, &PARITY_OPEN_OPTIONS(.policy_file = "policy"), NULL);
    REQUIRE(set);
    return set;
}

static void compare_in_memory(void)
{
    expect(0, parity_compare_views(WHOLE(EXACT), WHOLE(NEAR), NULL, NULL));
    expect(1, parity_compare_views(WHOLE(EXACT), WHOLE(DOUBLED), OPTIONS(.policy = "logits: {}"),
                                   NULL));
    const char *steps[] = {"rename=module.=", "transpose=*", NULL};
    expect(0, parity_compare(sets[EXACT], turned, OPTIONS(.align = steps), NULL));
    for (int variant = NEAR; variant < VARIANTS; variant += DOUBLED - NEAR) {
        const parity_set *noise[] = {sets[NOISE], NULL};
        int status = variant == DOUBLED;
        expect(status, parity_compare(sets[EXACT], sets[variant], OPTIONS(.noise = noise), NULL));
        expect(status,
               parity_compare(sets[EXACT], sets[variant],
                              OPTIONS(.policy_file = "policy", .initial = sets[DOUBLED]), NULL));
    }
}

static void compare_files(unsigned caller)
{
    const parity_compare_options *options = OPTIONS(.policy = "norm: {bound: 1e-4}");
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        parity_set *own = open_set(paths[i]);
        expect(0, parity_compare(opened[i], own, options, NULL));
        parity_set_destroy(own);
    }
    char path[16];
    (void)snprintf(path, sizeof path, "own-%u", caller);
    REQUIRE(parity_set_save(sets[DOUBLED], path, &PARITY_SAVE_OPTIONS(.digests = caller % 2),
                            NULL) == PARITY_OK);
    parity_set *own = open_set(path);
    expect(1, parity_compare(opened[caller / 2], own, options, NULL));
    parity_set_destroy(own);
}

static void read_results(void)
{
    parity_result *own = parity_compare(sets[EXACT], sets[DOUBLED], NULL, NULL);
    REQUIRE(strstr(parity_result_text(failure), "FAIL") && !parity_result_warning(failure, 9));
    REQUIRE(parity_result_number(own, parity_result_find(own, "w"), "metrics.rel_norm") == 1);
    for (parity_format format = 0; format <= PARITY_FORMAT_MARKDOWN; format++) {
        char *report = parity_report_render((parity_result *[]){own, failure}, 2, format, NULL);
        REQUIRE(report);
        free(report);
    }
    parity_result_destroy(own);
}

static void call(void *context, unsigned caller)
{
    (void)context;
    read_results();
    compare_in_memory();
    compare_files(caller);
}

/* Each is one rank, with its share of the rows. */
static void record(void *context, unsigned rank)
{
    (void)context;
    const size_t rows = ROWS / CALLERS, first = rank * rows;
    parity_recording *recording = parity_recording_open(
        "steps", &PARITY_RECORDING_OPTIONS(.rank = (int)rank, .ranks = CALLERS), NULL);
    parity_recording_add(recording, "w",
                         GRID(&values[EXACT][first * COLUMNS], .shape = {rows, COLUMNS}),
                         (size_t[]){ROWS, COLUMNS}, (size_t[]){first, 0}, NULL);
    parity_recording_step(recording, 1, NULL);
    REQUIRE(parity_recording_finish(recording, NULL) == PARITY_OK);
    parity_recording_destroy(recording);
}

static void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes, size, 1, file) == 1 && fclose(file) == 0);
}

static void write_files(void)
{
    const char policy[] = "files: [{match: raw.dat, steps: {w: f32 50}}]\n"
                          "rules: [{norm: {bound: 1e-4}, mask: nan, up_to_sign: rows}]\n"
                          "overrides: [{when: {arch: none}, bitwise: {}, reason: r}]\n";
    const char table[] = "time,energy\n0,1.5\n1,2.5\n";
    /* A dimension x of length 1, and a variable w over it, whose one f32 is at byte 80. */
    uint32_t netcdf[] = {0x43444601, 0,         10, 1, 1, 'x' << 24, 1, 0, 0,  11,        1,
                         1,          'w' << 24, 1,  0, 0, 0,         5, 4, 80, 0x3f800000};
    for (size_t i = 0; i < COUNT_OF(netcdf); i++)
        netcdf[i] = htonl(netcdf[i]);
    write_file("policy", policy, strlen(policy));
    write_file("table.csv", table, strlen(table));
    write_file("raw.dat", values[EXACT], sizeof values[EXACT]);
    write_file("classic.nc", netcdf, sizeof netcdf);
    for (int digests = 0; digests < 2; digests++)
        REQUIRE(parity_set_save(sets[EXACT], paths[digests],
                                &PARITY_SAVE_OPTIONS(.digests = digests), NULL) == PARITY_OK);
    threads_run(CALLERS, record, NULL);
}

static void make_sets(void)
{
    for (int i = 0; i < ELEMENTS; i++) {
        float value = values[EXACT][i] = 1 + (float)(i * 37 % 1009) / 100;
        values[NEAR][i] = value * (1 + 0x1p-23F * (float)(i % 3 - 1));
        values[NOISE][i] = value * (1 + 0x1p-23F * (float)(i % 5 - 2));
        values[DOUBLED][i] = 2 * value;
    }
    for (int variant = 0; variant < VARIANTS; variant++)
        parity_set_add(sets[variant] = parity_set_create("set"), "w", WHOLE(variant), NULL);
    parity_set_add(turned = parity_set_create("turned"), "module.w",
                   GRID(values[EXACT], .shape = {COLUMNS, ROWS}, .strides = {1, COLUMNS}), NULL);
}

void check_comparing(void)
{
    make_sets();
    write_files();
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        opened[i] = open_set(paths[i]);
    failure = parity_compare(sets[EXACT], turned, NULL, NULL);
    threads_run(CALLERS, call, NULL);
    parity_result_destroy(failure);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        parity_set_destroy(opened[i]);
    for (int variant = 0; variant < VARIANTS; variant++)
        parity_set_destroy(sets[variant]);
    parity_set_destroy(turned);
}
