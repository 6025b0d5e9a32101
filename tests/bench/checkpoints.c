/* Times `numparity compare` from start to exit on large checkpoints in the page cache, on one
 * thread, and takes its peak resident memory. Needs 8 GiB of disk in $TMPDIR, and of memory. */
#include "framework/base/files.h"
#include "framework/base/number.h"
#include "tests/bench/support/reading.h"
#include "tests/bench/support/timing.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIDE = 4096, LARGE_SIDE = 16384, SMALL_SIDE = 8, RANKS = 8, ROUNDS = 3 };

static char program[PATH_MAX + 16], folder[PATH_MAX];

static void require(bool ok, const char *what)
{
    if (ok)
        return;
    perror(what);
    folder_remove(folder);
    exit(2);
}

/* `tensors` equal boxes of f32 matrices. */
struct contents {
    size_t tensors, rows, columns;
    size_t first_row, first_column;
    bool is_shard;
    bool is_candidate; /* half of its elements are one step off */
};

static void write_header(FILE *file, const struct contents *what)
{
    struct text json = {0};
    size_t size = what->rows * what->columns * sizeof(float);
    text_append(&json, "{\"__metadata__\":{");
    if (what->is_shard)
        text_format(&json,
                    "\"DCP_SHARDING_INFO\":\"{\\\"w0\\\":{\\\"saved_offsets\\\":[%zu,%zu]}}\"",
                    what->first_row, what->first_column);
    text_append(&json, "}");
    for (size_t i = 0; i < what->tensors; i++)
        text_format(&json,
                    ",\"w%zu\":{\"dtype\":\"F32\",\"shape\":[%zu,%zu],\"data_offsets\":[%zu,%zu]}",
                    i, what->rows, what->columns, i * size, (i + 1) * size);
    text_format(&json, "}%*s", (int)(63 - (json.length + sizeof(uint64_t)) % 64), "");
    uint64_t length = json.length;
    require(!json.failed && fwrite(&length, sizeof length, 1, file) &&
                fwrite(json.bytes, length, 1, file),
            "header");
    text_free(&json);
}

/* The matrices are symmetric, so that they read the same in either order. */
static void write_elements(FILE *file, const struct contents *what)
{
    static uint32_t row[LARGE_SIDE];
    for (size_t r = 0; r < what->tensors * what->rows; r++) {
        uint32_t i = (uint32_t)(what->first_row + r % what->rows);
        for (uint32_t c = 0; c < what->columns; c++) {
            uint32_t j = (uint32_t)what->first_column + c, mixed = (i * j + i + j) * 0x9e3779b1;
            mixed = (mixed ^ mixed >> 15) * 0x85ebca6b;
            /* Either sign, and magnitudes from 2^-7 to 2. */
            row[c] = (0x3c000000 | (mixed & 0x83ffffff)) + (mixed >> 27 & what->is_candidate);
        }
        require(fwrite(row, sizeof *row, what->columns, file) == what->columns, "elements");
    }
}

static void write_file(const char *path, struct contents what, bool is_raw)
{
    static char buffer[4 << 20];
    FILE *file = fopen(path, "wb");
    require(file && setvbuf(file, buffer, _IOFBF, sizeof buffer) == 0, path);
    if (!is_raw)
        write_header(file, &what);
    write_elements(file, &what);
    require(fclose(file) == 0, path);
}

static void write_pair(size_t tensors, size_t side, bool is_raw)
{
    write_file("a", (struct contents){tensors, side, side, .is_candidate = false}, is_raw);
    write_file("b", (struct contents){tensors, side, side, .is_candidate = true}, is_raw);
}

static void write_shards(const char *name, bool by_columns)
{
    enum { PART = LARGE_SIDE / RANKS };
    require(folder_create(name, NULL), name);
    for (size_t rank = 0; rank < RANKS; rank++) {
        char path[64];
        (void)snprintf(path, sizeof path, "%s/%zu", name, rank);
        write_file(path,
                   by_columns ? (struct contents){1, LARGE_SIDE, PART, 0, rank * PART, true, true}
                              : (struct contents){1, PART, LARGE_SIDE, rank * PART, 0, true, false},
                   false);
    }
}

struct command {
    const char *words[8];
    uint64_t peak_bytes;
};

static void run_command(void *context)
{
    struct command *command = context;
    require(fflush(stdout) == 0, "stdout");
    pid_t child = fork();
    if (child == 0) {
        if (freopen("/dev/null", "w", stdout))
            execv(program, (char **)command->words);
        _exit(2);
    }
    int status = 1;
    struct rusage usage = {0};
    require(child > 0 && wait4(child, &status, 0, &usage) == child && status == 0, "numparity");
    command->peak_bytes = (uint64_t)usage.ru_maxrss << 10;
}

/* Against reading files a and b, unless `earlier` gives another time. Returns the command's. */
static double report(const char *what, struct command command, double earlier, double target)
{
    static const char *paths[] = {"a", "b"};
    struct contender contenders[] = {{"compare", run_command, &command, 0},
                                     {"mapped", read_both_mapped, paths, 0},
                                     {"copied", read_both_copied, paths, 0}};
    time_interleaved(contenders, earlier ? 1 : COUNT_OF(contenders), ROUNDS);
    double mapped = contenders[1].seconds, copied = contenders[2].seconds;
    print_ratio(what, contenders[0].seconds,
                earlier           ? earlier
                : mapped < copied ? mapped
                                  : copied,
                target);
    printf("    peak resident memory: %s\n", number_bytes(command.peak_bytes).text);
    return contenders[0].seconds;
}

static void enter_scratch(void)
{
    char self[PATH_MAX];
    const char *parent = getenv("TMPDIR");
    require(realpath("/proc/self/exe", self), "/proc/self/exe");
    (void)snprintf(program, sizeof program, "%s/numparity", dirname(self));
    (void)snprintf(self, sizeof self, "%s/numparity-bench-XXXXXX", parent ? parent : "/var/tmp");
    require(mkdtemp(self) && realpath(self, folder) && chdir(folder) == 0, self);
    require(setenv("NUMPARITY_THREADS", "1", 1) == 0, "setenv");
}

static const struct command plain = {.words = {"numparity", "compare", "a", "b"}};

static void time_one_gibibyte(void)
{
    write_pair(16, SIDE, false);
    report("2 x 1 GiB / reading", plain, 0, 1.5);
}

static void time_four_gibibytes(void)
{
    write_pair(64, SIDE, false);
    report("2 x 4 GiB / reading", plain, 0, 1.5);
}

static void time_crosswise(void)
{
    write_pair(1, LARGE_SIDE, true);
    write_shards("rows", false);
    write_shards("columns", true);
    report("1 GiB, 8 row to 8 column shards / reading",
           (struct command){.words = {"numparity", "compare", "rows", "columns"}}, 0, 0);
    report("1 GiB, C to Fortran order / reading",
           (struct command){.words = {"numparity", "compare", "a", "b", "--dtype=f32",
                                      "--shape=16384x16384", "--order=C,F"}},
           0, 0);
    require(folder_remove("rows") && folder_remove("columns"), "remove");
}

static void time_many_tensors(void)
{
    write_pair(25000, SMALL_SIDE, false);
    double quarter = report("25,000 tensors / reading", plain, 0, 0);
    write_pair(100000, SMALL_SIDE, false);
    report("100,000 tensors / 25,000 tensors", plain, quarter, 0);
}

/* An argument picks one part by its name. */
int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"1GiB", time_one_gibibyte},
                 {"4GiB", time_four_gibibytes},
                 {"crosswise", time_crosswise},
                 {"many", time_many_tensors}};
    enter_scratch();
    print_ratio_heading();
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (argc > 1 && strcmp(argv[1], parts[i].name) != 0)
            continue;
        parts[i].run();
        require(unlink("a") == 0 && unlink("b") == 0, "unlink");
    }
    return folder_remove(folder) ? 0 : 2;
}
