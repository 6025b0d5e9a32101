#include "fixtures/world/launcher.h"
#include "runner/cases/execute.h"
#include "runner/command/commands.h"

#include <string.h>

static const char NAME[] = "run";

static struct command_options {
    struct run_options run;
    const char *baseline;
    struct strings candidates;
} options = {.run = {RUN_DEFAULTS}};

static const struct flag command_flags[] = {
    {"baseline", "COMMAND", FLAG_TEXT, offsetof(struct command_options, baseline),
     "runs once, and writes its tensors to {out}", 0},
    {"candidate", "COMMAND", FLAG_LIST, offsetof(struct command_options, candidates),
     "the same; each is a case of its own", 0},
    {0},
};

static const char *repeat_start(const char *candidate, struct arena *arena)
{
    struct text command = {0};
    text_append_shell_word(&command, "numparity run --baseline ", options.baseline);
    text_append_shell_word(&command, " --candidate ", candidate);
    return text_move_to_arena(&command, arena);
}

/* The plan is that of a test with one case, repeated for each candidate. */
static bool plan_candidates(struct plan *plan, parity_test *test, parity_error *error)
{
    if (!options.baseline || !options.candidates.count)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "give --baseline and at least one --candidate; see numparity run --help");
    *test = (parity_test){.suite_ = "numparity",
                          .name_ = NAME,
                          .file_ = "",
                          .command = options.candidates.items[0],
                          .baseline_command = options.baseline};
    if (!plan_add_test(plan, test, error))
        return false;
    struct planned_case planned = plan->cases.items[--plan->cases.count];
    for (size_t i = 0; i < options.candidates.count; i++) {
        planned.id = planned.command = options.candidates.items[i];
        planned.repeat_start = repeat_start(planned.command, &plan->arena);
        if (!plan_add_case(plan, &planned, error))
            return false;
    }
    return true;
}

/* One --candidate may be followed by several commands, but not by the words of an unquoted one. */
static bool add_operands(const struct strings *operands, struct strings *candidates,
                         parity_error *error)
{
    for (size_t i = 0; i < operands->count; i++) {
        const char *command = operands->items[i];
        if (!candidates->count || !strstr(command, "{out}") || !strchr(command, ' '))
            return fail(error, PARITY_BAD_ARGUMENT,
                        "unexpected argument '%s'; put each whole command in quotes, as in "
                        "--candidate 'python train.py {out}'",
                        command);
        if (!ARRAY_APPEND(candidates, command))
            return fail_no_memory(error);
    }
    return true;
}

/* Each rank then runs every command, and MPI takes the commands for ranks of that world. Commands
 * without MPI work all the same, so this is said only after a failure. */
static void explain_launcher(void)
{
    struct launcher launcher;
    if (launcher_detect(NULL, &launcher, NULL) && (launcher.size > 1 || launcher.has_mpi))
        (void)fprintf(stderr,
                      "numparity: %s show that %s started numparity run itself, so each rank ran "
                      "every command. Start it without a launcher, and put the launcher inside the "
                      "commands, as in --candidate '%s %s %d ./program {out}'\n",
                      launcher.variables, launcher.name, launcher.name, launcher.count_flag,
                      launcher.size);
}

static bool run(const struct command_line *line, int *status, parity_error *error)
{
    struct plan plan = {0};
    parity_test test;
    bool ok = add_operands(&line->operands, &options.candidates, error) &&
              run_options_check(&options.run, error) &&
              given_evidence_check(&options.run.evidence, error) &&
              plan_candidates(&plan, &test, error);
    if (ok && (*status = plan_execute(NAME, &plan, &options.run)) == EXIT_NO_VERDICT)
        explain_launcher();
    plan_free(&plan);
    return ok;
}

static const struct flag_group groups[] = {{command_flags, &options},
                                           {judging_flags, &options.run.judging},
                                           {calibration_flags, &options.run.evidence.files},
                                           {evidence_command_flags, &options.run.evidence},
                                           {opening_flags, &options.run.judging.inputs},
                                           {align_flags, &options.run.judging.inputs},
                                           {reporting_flags, &options.run.reporting},
                                           {run_flags, &options.run},
                                           {0}};

struct command_line command_run = {
    .program = "numparity run",
    .usage = "--baseline COMMAND --candidate COMMAND... [FLAGS]",
    .about = "Runs shell commands, and judges what each candidate writes to {out} against\n"
             "what the baseline wrote. {out} may become a file or a folder.",
    .example = "numparity run --baseline 'python train.py {out}' \\\n"
               "    --candidate 'torchrun --nproc-per-node 2 train.py {out}' --junit ddp.xml",
    .groups = groups,
    .most_operands = SIZE_MAX,
    .reporting = &options.run.reporting,
    .run = run,
};
