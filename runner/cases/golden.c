#include "runner/cases/golden.h"

#include "framework/align/align.h"
#include "framework/formats/formats.h"
#include "framework/judge/judge.h"
#include "framework/rules/rule.h"
#include "framework/tensor/content_hash.h"
#include "reports/phrases.h"
#include "runner/api/golden_files.h"
#include "runner/cases/noise_runs.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static const char *folder_of(const struct group *group, const struct run_options *options,
                             struct arena *arena)
{
    const char *root = options->golden_dir ? options->golden_dir : group->test->golden;
    struct text path = {0};
    text_format(&path, "%s/%s%s", root, group->key, *group->params.text ? "/" : "");
    golden_append_file_name(&path, group->params.text);
    return text_move_to_arena(&path, arena);
}

uint64_t golden_hash_default(uint64_t before, const struct group *group,
                             const struct run_options *options)
{
    struct arena arena = {0};
    const char *folder = folder_of(group, options, &arena);
    const char *path = folder ? golden_default_path(folder, &arena) : NULL;
    struct run *stored = path ? run_open(path, NULL, NULL) : NULL;
    uint64_t hash = stored ? run_hash_samples(before, stored) : before;
    run_free(stored);
    arena_free(&arena);
    return hash;
}

static const char *path_for(const struct job *job, const struct run *candidate, struct arena *arena)
{
    struct hardware hardware = {0};
    const char *folder = folder_of(job->planned->group, job->options, arena);
    arena->failed |= !hardware_update(&hardware, &candidate->hardware, NULL) ||
                     !hardware_update(&hardware, &job->judging->stated_hardware, NULL);
    const char *path = arena->failed ? NULL : golden_path(folder, &hardware, arena);
    hardware_free(&hardware);
    return path;
}

const char *golden_choose(const struct job *job, const struct run *candidate,
                          struct test_result *result)
{
    const char *path = path_for(job, candidate, &result->arena);
    if (!path || access(path, F_OK) == 0)
        return path;
    test_result_set_error(
        result, ERROR_INPUT,
        "there is no stored baseline at %s; record one with: %s --update-golden", path,
        run_options_repeat(job->planned->repeat_start, job->options, job->seed, &result->arena));
    return NULL;
}

bool golden_check_seed(const struct job *job, const struct run *stored, struct test_result *result,
                       parity_error *error)
{
    if (job->options->seeds > 1)
        test_note(result, "a stored baseline is of one seed, so only seed %" PRIu64 " ran",
                  job->seed);
    return !stored->has_seed || stored->seed == job->seed ||
           fail(error, PARITY_BAD_ARGUMENT,
                "%s was recorded with --seed %" PRIu64 "; give that seed, or record it again with: "
                "%s --update-golden",
                stored->source, stored->seed,
                run_options_repeat(job->planned->repeat_start, job->options, job->seed,
                                   &result->arena));
}

static bool store(const struct job *job, const struct run *fresh,
                  const struct digest_options *digests, struct test_result *result,
                  parity_error *error)
{
    const char *folder = folder_of(job->planned->group, job->options, &result->arena);
    if (!folder)
        return fail_no_memory(error);
    const char *changes = golden_store(folder, fresh, digests, &result->arena, error);
    if (changes)
        test_warn(result, "%s", changes);
    return changes != NULL;
}

static bool judge_against_itself(const struct job *job, struct test_result *verdict,
                                 parity_error *error)
{
    struct job as_candidate = *job;
    memcpy(as_candidate.baseline_folder, job->folder, sizeof job->folder);
    struct evidence evidence = {0};
    struct run *run = input_open(&job->options->judging.inputs, job->folder, SIDE_BASELINE, error);
    bool ok =
        run && noise_runs_open(&as_candidate, run, &evidence, error) &&
        align_runs(policy_alignment(job->judging->policy),
                   &(struct compared_runs){run, NULL, evidence.runs, evidence.count}, NULL, error);
    if (ok)
        judge(&(struct comparison){.baseline = run,
                                   .candidate = run,
                                   .policy = job->judging->policy,
                                   .evidence = &evidence,
                                   .stated_hardware = &job->judging->stated_hardware},
              verdict);
    evidence_free(&evidence);
    run_free(run);
    return ok;
}

/* A mask cannot be applied to a digest later. */
static bool find_masks_in_use(const struct test_result *verdict, struct masks *masks,
                              parity_error *error)
{
    for (size_t i = 0; i < verdict->tensors.count; i++) {
        const struct tensor_result *tensor = &verdict->tensors.items[i];
        struct rule rule;
        if (tensor->metrics && tensor->metrics->masked && rule_from_applied(tensor->rule, &rule) &&
            !masks_merge(masks, &rule.masks, error))
            return false;
    }
    return true;
}

/* NaN, a gap or unequal replicas in a baseline would fail every candidate. `masks` may be NULL. */
static bool check_soundness(const struct job *job, struct masks *masks, parity_error *error)
{
    struct test_result *verdict = test_result_create(job->planned->id, error);
    bool ok = verdict && judge_against_itself(job, verdict, error);
    if (ok && verdict->status != VERDICT_PASS) {
        struct page cause = {0};
        phrase_test_cause(&cause, verdict);
        ok = fail(error, PARITY_BAD_FILE,
                  "nothing was stored, because the new baseline does not pass against itself: %s",
                  text_string(&cause.text));
        text_free(&cause.text);
    }
    ok = ok && (!masks || find_masks_in_use(verdict, masks, error));
    test_result_free(verdict);
    return ok;
}

bool golden_update(const struct job *job, struct test_result *result, parity_error *error)
{
    if (result->unchecked)
        return fail(error, PARITY_BAD_FILE, "nothing was stored, because %s", result->unchecked);
    struct run *fresh =
        input_open(&job->options->judging.inputs, job->folder, SIDE_BASELINE, error);
    struct digest_options options = {0};
    struct digest_options *digests = job->planned->group->test->golden_digests ? &options : NULL;
    bool ok = fresh && check_soundness(job, digests ? &options.request.masks : NULL, error) &&
              hardware_update(&fresh->hardware, &job->judging->stated_hardware, error) &&
              store(job, fresh, digests, result, error);
    run_free(fresh);
    return ok;
}
