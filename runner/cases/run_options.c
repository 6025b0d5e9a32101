#include "runner/cases/run_options.h"

#include "fixtures/transport/table.h"
#include "framework/base/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_JOBS = 1024, MOST_RETRIES = 100, MOST_RUNS = 10000 };

#define AT(field) offsetof(struct run_options, field)

const struct flag run_flags[] = {
    {"seed", "N", FLAG_COUNT, AT(seed), "seed the random inputs (default 0)", 0},
    {"seeds", "N", FLAG_COUNT, AT(seeds), "run each case on N seeds, from --seed on", 0},
    {"repeat", "N", FLAG_COUNT, AT(repeats), "run each case N times on each seed", 0},
    {"jobs", "N", FLAG_COUNT, AT(jobs), "cases to run at once (default 1)", 'j'},
    {"timeout", "SECONDS", FLAG_NUMBER, AT(timeout),
     "the limit for a test that sets none (default 300)", 0},
    {"retries", "N", FLAG_COUNT, AT(retries), "repeat infrastructure errors, never a mismatch", 0},
    {"require", "WHAT", FLAG_LIST, AT(required),
     "do not skip for lack of cuda, nccl, mpi or memory", 0},
    {"run-dir", "FOLDER", FLAG_TEXT, AT(run_dir), "where runs are recorded (default $TMPDIR)", 0},
    {"keep", NULL, FLAG_SWITCH, AT(keep), "keep the runs of cases that pass, too", 0},
    {0},
};

const struct flag golden_flags[] = {
    {"golden-dir", "FOLDER", FLAG_TEXT, AT(golden_dir), "use this in place of each test's .golden",
     0},
    {"update-golden", NULL, FLAG_SWITCH, AT(update_golden),
     "store the baselines of tests with .golden", 0},
    {0},
};

static bool check_required(const char *word, parity_error *error)
{
    if (strcasecmp(word, "cuda") == 0 || strcasecmp(word, "memory") == 0 ||
        transport_is_listed(word))
        return true;
    struct text transports = {0};
    transport_append_names(&transports);
    error_set(error, PARITY_BAD_ARGUMENT,
              "--require takes cuda, memory or a transport (%s), not '%s'",
              text_string(&transports), word);
    text_free(&transports);
    return false;
}

bool run_options_check(const struct run_options *options, parity_error *error)
{
    if (options->jobs < 1 || options->jobs > MOST_JOBS)
        return fail(error, PARITY_BAD_ARGUMENT, "--jobs must be 1 to %d", MOST_JOBS);
    if (!options->seeds || !options->repeats || options->seeds > MOST_RUNS / options->repeats)
        return fail(error, PARITY_BAD_ARGUMENT, "--seeds times --repeat must be 1 to %d",
                    MOST_RUNS);
    if (options->update_golden && options->repeats > 1)
        return fail(error, PARITY_BAD_ARGUMENT, "--update-golden stores one run; drop --repeat");
    if (options->retries > MOST_RETRIES)
        return fail(error, PARITY_BAD_ARGUMENT, "--retries must be at most %d", MOST_RETRIES);
    if (options->timeout <= 0)
        return fail(error, PARITY_BAD_ARGUMENT, "--timeout must be a positive number of seconds");
    for (size_t i = 0; i < options->required.count; i++)
        if (!check_required(options->required.items[i], error))
            return false;
    return true;
}

const char *run_options_parent_folder(const struct run_options *options)
{
    const char *temporary = getenv("TMPDIR");
    if (options->run_dir)
        return options->run_dir;
    return temporary && *temporary ? temporary : "/tmp";
}

bool run_options_require(const struct run_options *options, const struct test_result *skipped)
{
    for (size_t i = 0; skipped->error_kind && i < options->required.count; i++) {
        const char *word = options->required.items[i];
        if (strcasecmp(word, error_kind_name(skipped)) == 0 ||
            (skipped->error_kind == ERROR_CUDA && transport_has(word, TRANSPORT_USES_GPU)))
            return true;
    }
    return false;
}

const char *run_options_repeat(const char *start, const struct run_options *options, uint64_t seed,
                               struct arena *arena)
{
    struct text command = {0};
    text_format(&command, "%s --seed %" PRIu64, start, seed);
    if (options->repeats > 1)
        text_format(&command, " --repeat %" PRIu64, options->repeats);
    if (options->timeout != DEFAULT_TIMEOUT)
        text_format(&command, " --timeout %s", number_exact(options->timeout).text);
    flags_append_given(&command, golden_flags,
                       &(struct run_options){.golden_dir = options->golden_dir});
    flags_append_given(&command, judging_flags, &options->judging);
    inputs_append_given(&command, &options->judging.inputs);
    flags_append_given(&command, calibration_flags, &options->evidence.files);
    flags_append_given(&command, evidence_command_flags, &options->evidence);
    return text_move_to_arena(&command, arena);
}
