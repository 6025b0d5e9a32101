#include "framework/base/clock.h"
#include "framework/base/hash.h"
#include "reports/progress_line.h"
#include "runner/api/compare_runs.h"
#include "runner/cli/calibration.h"
#include "runner/cli/judging.h"
#include "runner/cli/share.h"
#include "runner/command/commands.h"

static const char NAME[] = "compare";

static struct compare_options {
    struct judging_options judging;
    struct reporting_options reporting;
    struct calibration_options calibration;
    bool ordered;
    const char *shard, *test;
    struct strings test_policies;
} options;

static const struct flag compare_flags[] = {
    {"ordered", NULL, FLAG_SWITCH, offsetof(struct compare_options, ordered),
     "the baseline is in execution order; name the first to diverge", 0},
    {"shard", "K/N", FLAG_TEXT, offsetof(struct compare_options, shard),
     "judge this job's share; `numparity report` joins them", 0},
    {"test", "ID", FLAG_TEXT, offsetof(struct compare_options, test),
     "judge as this case of a suite, for `test:` in a policy", 0},
    {"test-policy", "YAML", FLAG_LIST, offsetof(struct compare_options, test_policies),
     "that test's .policy, which overrides win over", 0},
    {0},
};

static uint64_t hash_rules(const struct judging *judging)
{
    uint64_t hash = hash_string(judging->hash, options.test);
    for (size_t i = 0; i < options.test_policies.count; i++)
        hash = hash_string(hash, options.test_policies.items[i]);
    hash = hash_string(hash, options.calibration.compute);
    hash = options.ordered ? hash_string(hash, "ordered") : hash;
    return hash_number(hash, options.calibration.reference != NULL);
}

static bool read_part(const struct judging *judging, struct results_part *part, parity_error *error)
{
    if (!options.shard)
        return true;
    part->fingerprint.rules = fingerprint_number(hash_rules(judging));
    return shard_parse(options.shard, part, error);
}

static const char *repeat_command(char **argv, struct arena *arena)
{
    struct text command = {0};
    text_append(&command, "numparity");
    for (char **word = argv; *word; word++)
        text_append_shell_word(&command, " ", *word);
    return text_move_to_arena(&command, arena);
}

static bool judge_files(struct judging *judging, const char *const paths[2],
                        struct results_part *part, struct test_result *test, parity_error *error)
{
    const struct input_options *inputs = &options.judging.inputs;
    struct run *baseline = input_open(inputs, paths[0], SIDE_BASELINE, error);
    struct run *candidate = baseline ? input_open(inputs, paths[1], SIDE_CANDIDATE, error) : NULL;
    struct evidence evidence = {0};
    struct progress_line line;
    struct run_comparison comparison = {.baseline = baseline,
                                        .candidate = candidate,
                                        .evidence = &evidence,
                                        .judging = judging,
                                        .is_case = options.test != NULL,
                                        .part = part->count ? part : NULL,
                                        .progress = progress_line_start(&line, stderr)};
    if (baseline)
        baseline->ordered |= options.ordered;
    bool ok = candidate &&
              calibration_open(&options.calibration, inputs, judging->policy, &evidence, error) &&
              compare_runs(&comparison, test, error);
    progress_line_clear(&line);
    run_free(baseline);
    run_free(candidate);
    evidence_free(&evidence);
    return ok;
}

static bool compare(struct judging *judging, const struct command_line *line,
                    struct results *results, parity_error *error)
{
    const char *const *paths = line->operands.items;
    double start = clock_seconds();
    struct test_result *test = test_result_create(options.test ? options.test : paths[1], error);
    if (!test || !results_add(results, test, error))
        return false;
    test->compares_files = true;
    test->baseline_source = arena_string(&test->arena, paths[0]);
    test->candidate_source = arena_string(&test->arena, paths[1]);
    test->repeat = repeat_command(line->argv, &test->arena);
    if (!judge_files(judging, paths, &results->part, test, error))
        return false;
    results->seconds = test->seconds = clock_seconds() - start;
    struct terminal terminal = reporting_terminal(&options.reporting);
    terminal_print_test(&terminal, test);
    return policy_warn_unused(judging->policy, results, error);
}

static bool run(const struct command_line *line, int *status, parity_error *error)
{
    struct judging judging;
    struct results results = {0};
    reports_stamp(&results, NAME, time(NULL));
    bool ok = judging_load(&options.judging, &judging, error) &&
              judging_add_test_policies(&options.test_policies, judging.policy, error) &&
              read_part(&judging, &results.part, error) &&
              reporting_mark_not_run(&options.reporting, NAME, error) &&
              compare(&judging, line, &results, error);
    if (ok)
        *status = reporting_finish(&options.reporting, &results);
    results_free(&results);
    judging_free(&judging);
    return ok;
}

static const struct flag_group groups[] = {{judging_flags, &options.judging},
                                           {calibration_flags, &options.calibration},
                                           {opening_flags, &options.judging.inputs},
                                           {align_flags, &options.judging.inputs},
                                           {compare_flags, &options},
                                           {reporting_flags, &options.reporting},
                                           {0}};

struct command_line command_compare = {
    .program = "numparity compare",
    .usage = "BASELINE CANDIDATE [FLAGS]",
    .about = "Judges every tensor of CANDIDATE against the one of that name in BASELINE.",
    .example = "numparity compare one_gpu.safetensors dp2.safetensors \\\n"
               "    --rule 'norm: {bound: 0.01}' --junit parity.xml",
    .groups = groups,
    .fewest_operands = 2,
    .most_operands = 2,
    .reporting = &options.reporting,
    .run = run,
};
