#include "runner/cases/noise_runs.h"

#include "framework/measure/measure.h"
#include "framework/policy/selection.h"
#include "framework/tensor/dtype.h"

#include <unistd.h>

/* Run 0 is the reference. */
enum { PERTURBED_RUNS = 3 };

/* So few results can all round a change of one eps away. With more, the inputs never got there. */
enum { FEW_RESULTS = 64 };

struct folder {
    char text[PATH_MAX + 32];
};

static struct folder folder_of(const char *baseline_folder, size_t run)
{
    struct folder folder;
    (void)snprintf(folder.text, sizeof folder.text, run ? "%s.noise%zu" : "%s.reference",
                   baseline_folder, run);
    return folder;
}

/* Without .compute, the narrowest that was recorded. Eight bits are for storage only. */
static parity_dtype compute_of(const parity_test *test, const struct run *baseline)
{
    if (test->compute != PARITY_NO_DTYPE)
        return test->compute;
    parity_dtype narrowest = PARITY_F64;
    for (size_t i = 0; i < baseline->tensors.count; i++)
        if (dtype_info(baseline->tensors.items[i].dtype)->size > 1)
            narrowest = rule_narrower_dtype(narrowest, baseline->tensors.items[i].dtype);
    return narrowest;
}

static bool find_need(const struct job *job, bool *is_needed, parity_error *error)
{
    const struct hardware unknown = {0};
    bool ok = true;
    *is_needed = false;
    for (size_t i = 0; ok && !*is_needed && i < job->case_count; i++) {
        struct selection selection;
        ok = selection_start(&selection, job->judging->policy, job->planned[i].id, &unknown, error);
        *is_needed = ok && selection_may_choose(&selection, &rule_calibrated);
        selection_free(&selection);
    }
    return ok;
}

static bool can_calibrate(const parity_test *test, parity_error *error)
{
    if (test->golden)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "a stored baseline has no noise to measure; choose another rule than "
                    "`calibrated`, or drop .golden");
    return !test->command || test->reference ||
           fail(error, PARITY_BAD_ARGUMENT,
                "`calibrated` cannot perturb the inputs of a command; give the test a "
                ".reference, or give `numparity run` a --reference-command or --noise-command");
}

static struct run *open_baseline(const struct job *job, parity_error *error)
{
    if (!can_calibrate(job->planned->group->test, error))
        return NULL;
    return input_open(&job->options->judging.inputs, job->folder, SIDE_BASELINE, error);
}

static const char *side_of(size_t run, const char *kind, struct test_result *result)
{
    const char *side = run ? arena_format(&result->arena, "%s run %zu", kind, run) : NULL;
    return side ? side : run ? kind : "the reference run";
}

static bool make_run(const struct job *job, struct launch launch, struct perturbation perturbation,
                     struct test_result *result)
{
    struct folder folder = folder_of(job->folder, perturbation.noise_run);
    launch.folder = folder.text;
    launch.side = side_of(perturbation.noise_run, "perturbed", result);
    launch.tests_threads = false; /* the baseline has been warned */
    launch.perturbation = perturbation;
    if (perturbation.attempt > 0)
        launch_remove_folder(folder.text);
    if (perturbation.noise_run == 0) {
        launch.layout = &job->planned->group->reference;
        launch.needs.memory = 0; /* what the test declares is for its own precision */
    }
    return launch_run(&launch, result);
}

/* A tensor that cannot be compared counts as changed: judging will say what is wrong with it. */
static bool has_changed(const struct tensor *before, const struct tensor *after)
{
    struct metrics metrics;
    return !after || before->defect || after->defect ||
           !shape_equal(&before->shape, &after->shape) ||
           !measure(&(struct measure_request){.baseline = before, .candidate = after}, &metrics,
                    NULL) ||
           (dtype_epsilon(before->dtype) > 0 && metrics.max_abs.value > 0);
}

static bool run_has_changed(const struct job *job, const struct run *baseline, size_t run)
{
    struct run *perturbed = input_open(&job->options->judging.inputs,
                                       folder_of(job->folder, run).text, SIDE_BASELINE, NULL);
    bool changed = !perturbed;
    for (size_t i = 0; !changed && i < baseline->tensors.count; i++)
        changed = has_changed(&baseline->tensors.items[i],
                              run_find(perturbed, baseline->tensors.items[i].name));
    run_free(perturbed);
    return changed;
}

static uint32_t attempts_for(const struct run *baseline)
{
    uint64_t results = 0;
    for (size_t i = 0; i < baseline->tensors.count; i++)
        if (dtype_epsilon(baseline->tensors.items[i].dtype) > 0)
            results += shape_elements(&baseline->tensors.items[i].shape);
    return results < FEW_RESULTS ? MOST_ATTEMPTS : ATTEMPTS_OF_ONE_EPS;
}

/* Stops at the first attempt that changes a result. If none does, judging refuses the runs. */
static bool make_perturbed_runs(const struct job *job, const struct launch *launch,
                                const struct run *baseline, struct test_result *result)
{
    struct perturbation perturbation = {.compute = compute_of(job->planned->group->test, baseline)};
    bool changed = false;
    for (uint32_t attempt = 0; !changed && attempt < attempts_for(baseline); attempt++) {
        perturbation.attempt = attempt;
        for (perturbation.noise_run = 1; perturbation.noise_run <= PERTURBED_RUNS;
             perturbation.noise_run++) {
            if (!make_run(job, *launch, perturbation, result))
                return false;
            changed = changed || run_has_changed(job, baseline, perturbation.noise_run);
        }
    }
    if (changed && perturbation_reach(perturbation.attempt) > 1)
        test_note(result, "the inputs had to move by %d eps of %s before a result changed",
                  perturbation_reach(perturbation.attempt),
                  parity_dtype_name(perturbation.compute));
    return true;
}

static bool make_runs(const struct job *job, const struct launch *launch,
                      const struct run *baseline, struct test_result *result)
{
    const parity_test *test = job->planned->group->test;
    parity_dtype compute = compute_of(test, baseline);
    if (test->compute == PARITY_NO_DTYPE)
        test_note(result,
                  "calibrated for %s, the narrowest dtype recorded; .compute states another",
                  parity_dtype_name(compute));
    if (test->reference &&
        !make_run(job, *launch, (struct perturbation){.compute = compute}, result))
        return false;
    return test->command || make_perturbed_runs(job, launch, baseline, result);
}

static bool run_commands(const struct job *job, struct launch launch, struct test_result *result)
{
    const struct given_evidence *given = &job->options->evidence;
    for (size_t run = 0; run <= given->noise_commands.count; run++) {
        struct folder folder = folder_of(job->folder, run);
        launch.folder = folder.text;
        launch.side = side_of(run, "noise", result);
        launch.command = run ? given->noise_commands.items[run - 1] : given->reference_command;
        if (launch.command && !launch_run(&launch, result))
            return false;
    }
    return true;
}

bool noise_runs_make(const struct job *job, const struct launch *baseline,
                     struct test_result *result)
{
    if (given_evidence_shows_noise(&job->options->evidence))
        return run_commands(job, *baseline, result);
    bool is_needed;
    struct run *recorded = NULL;
    parity_error error;
    if (!find_need(job, &is_needed, &error) ||
        (is_needed && !(recorded = open_baseline(job, &error))))
        return fail_test(result, ERROR_INPUT, "%s", error.message);
    bool ok = !is_needed || make_runs(job, baseline, recorded, result);
    run_free(recorded);
    return ok;
}

/* What the commands wrote joins the files. */
static bool open_given(const struct job *job, struct evidence *evidence, parity_error *error)
{
    const struct given_evidence *given = &job->options->evidence;
    struct calibration_options files = given->files;
    struct folder folders[EVIDENCE_MOST_RUNS + 1];
    const char *noise[EVIDENCE_MOST_RUNS];
    for (size_t run = 0; run <= given->noise_commands.count; run++)
        folders[run] = folder_of(job->baseline_folder, run);
    files.reference = given->reference_command ? folders[0].text : files.reference;
    files.noise = (struct strings){.items = noise};
    for (size_t i = 0; i < given->files.noise.count; i++)
        noise[files.noise.count++] = given->files.noise.items[i];
    for (size_t i = 0; i < given->noise_commands.count; i++)
        noise[files.noise.count++] = folders[1 + i].text;
    return calibration_open(&files, &job->options->judging.inputs, job->judging->policy, evidence,
                            error);
}

bool noise_runs_open(const struct job *job, const struct run *baseline, struct evidence *evidence,
                     parity_error *error)
{
    const struct given_evidence *given = &job->options->evidence;
    if (given_evidence_shows_noise(given) || given->files.initial)
        return open_given(job, evidence, error);
    *evidence = (struct evidence){.compute = compute_of(job->planned->group->test, baseline),
                                  .is_perturbed = true,
                                  .is_from_fixture = true};
    for (size_t run = 0; run <= PERTURBED_RUNS; run++) {
        struct folder folder = folder_of(job->baseline_folder, run);
        if (access(folder.text, F_OK) != 0)
            continue;
        struct run *opened =
            input_open(&job->options->judging.inputs, folder.text, SIDE_BASELINE, error);
        if (!evidence_add(evidence, opened, run == 0, error))
            return false;
    }
    return true;
}

void noise_runs_append_flags(struct text *command, const struct evidence *evidence)
{
    for (size_t k = 0; k < evidence->count; k++)
        text_append_shell_word(command,
                               evidence_is_reference(evidence, k) ? " --reference " : " --noise ",
                               evidence->runs[k]->source);
    if (evidence->count > evidence->has_reference && evidence->is_perturbed)
        text_append(command, " --perturbed");
    if (evidence->count > 0 && evidence->compute)
        text_format(command, " --compute %s", parity_dtype_name(evidence->compute));
    if (evidence->initial)
        text_append_shell_word(command, " --initial ", evidence->initial->source);
}

void noise_runs_remove(const char *baseline_folder)
{
    for (size_t run = 0; run <= EVIDENCE_MOST_RUNS; run++)
        launch_remove_folder(folder_of(baseline_folder, run).text);
}
