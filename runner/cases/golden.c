#include "runner/cases/golden.h"

#include "framework/align/align.h"
#include "framework/formats/formats.h"
#include "framework/judge/judge.h"
#include "framework/tensor/content_hash.h"
#include "reports/phrases.h"
#include "runner/cases/noise_runs.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* What decides the bits that a correct program gives. */
static const char *const hardware_keys[] = {"accelerator", "arch", "blas", "gpu"};

struct candidates {
    const char *own, *fallback;
};

/* Escapes as URLs do, so that different texts never share a file and none leaves the folder. */
static void append_file_name(struct text *path, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,=";
    for (const char *c = text; *c; c++) {
        if (strchr(plain, *c))
            text_append_bytes(path, c, 1);
        else
            text_format(path, "%%%02X", (unsigned char)*c);
    }
}

static const char *fact_of(const struct job *job, const struct run *run, const char *key)
{
    const char *stated = hardware_get(&job->judging->stated_hardware, key);
    return stated ? stated : hardware_get(&run->hardware, key);
}

static struct text folder_of(const struct group *group, const struct run_options *options)
{
    const char *root = options->golden_dir ? options->golden_dir : group->test->golden;
    struct text path = {0};
    text_format(&path, "%s/%s/", root, group->key);
    append_file_name(&path, group->params.text);
    text_append(&path, *group->params.text ? "/" : "");
    return path;
}

uint64_t golden_hash_default(uint64_t before, const struct group *group,
                             const struct run_options *options)
{
    struct text path = folder_of(group, options);
    text_append(&path, "default.safetensors");
    struct run *stored = run_open(text_string(&path), NULL, NULL);
    uint64_t hash = stored ? run_hash_samples(before, stored) : before;
    run_free(stored);
    text_free(&path);
    return hash;
}

static struct candidates paths_for(const struct job *job, const struct run *run,
                                   struct arena *arena)
{
    struct text path = folder_of(job->planned->group, job->options);
    const char *fallback = arena_format(arena, "%sdefault.safetensors", text_string(&path));
    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(hardware_keys); i++) {
        const char *value = fact_of(job, run, hardware_keys[i]);
        if (!value)
            continue;
        text_format(&path, "%s%s=", separator, hardware_keys[i]);
        append_file_name(&path, value);
        separator = ",";
    }
    text_append(&path, *separator ? ".safetensors" : "default.safetensors");
    return (struct candidates){text_move_to_arena(&path, arena), fallback};
}

const char *golden_choose(const struct job *job, const struct run *candidate,
                          struct test_result *result)
{
    struct candidates paths = paths_for(job, candidate, &result->arena);
    if (result->arena.failed)
        return NULL;
    if (access(paths.own, F_OK) == 0)
        return paths.own;
    if (access(paths.fallback, F_OK) == 0)
        return paths.fallback;
    test_result_set_error(result, "input",
                          "there is no stored baseline at %s; record one with: %s --update-golden",
                          paths.fallback, job->planned->repeat);
    return NULL;
}

bool golden_check_seed(const struct job *job, const struct run *stored, parity_error *error)
{
    return !stored->has_seed || stored->seed == job->options->seed ||
           fail(error, PARITY_BAD_ARGUMENT,
                "%s was recorded with --seed %" PRIu64 "; give that seed, or record it again with: "
                "%s --update-golden",
                stored->source, stored->seed, job->planned->repeat);
}

static bool same_hardware(const struct run *a, const struct run *b)
{
    for (size_t i = 0; i < COUNT_OF(hardware_keys); i++) {
        const char *ours = hardware_get(&a->hardware, hardware_keys[i]);
        const char *theirs = hardware_get(&b->hardware, hardware_keys[i]);
        if (strcmp(ours ? ours : "", theirs ? theirs : "") != 0)
            return false;
    }
    return true;
}

static void append_change(struct text *text, const struct tensor_result *tensor)
{
    text_append(text, tensor->name);
    /* The norm leaves out what is not finite, and the signs of zeros. */
    if (tensor->metrics && tensor->metrics->rel_norm > 0 && !tensor->metrics->non_finite_mismatched)
        text_format(text, " (relative norm %.3g)", tensor->metrics->rel_norm);
    else if (tensor->message)
        text_format(text, " (%s)", tensor->message);
}

static void append_changes(struct text *text, const struct test_result *difference)
{
    enum { MOST_NAMED = 5 };
    size_t changed = 0;
    for (size_t i = 0; i < difference->tensors.count; i++)
        changed += difference->tensors.items[i].status != VERDICT_PASS;
    text_format(text, "%zu of %zu tensors changed", changed, difference->tensors.count);
    for (size_t i = 0, named = 0; i < difference->tensors.count && named < MOST_NAMED; i++) {
        if (difference->tensors.items[i].status == VERDICT_PASS)
            continue;
        text_append(text, named++ ? ", " : ": ");
        append_change(text, &difference->tensors.items[i]);
    }
    text_append(text, changed > MOST_NAMED ? ", ..." : "");
}

static bool describe_changes(struct text *text, const struct run *old, const struct run *fresh,
                             parity_error *error)
{
    struct policy *policy = policy_create(error);
    struct test_result *difference = policy ? test_result_create("", error) : NULL;
    bool ok = difference && policy_add_test(policy, "bitwise: {}", "--update-golden", error);
    if (ok) {
        judge(&(struct comparison){.baseline = old, .candidate = fresh, .policy = policy},
              difference);
        append_changes(text, difference);
    }
    test_result_free(difference);
    policy_free(policy);
    return ok;
}

/* The first machine to record makes the default, and keeps it; any other gets a file of its own. */
static bool store(const struct job *job, const struct run *fresh, struct test_result *result,
                  parity_error *error)
{
    struct candidates paths = paths_for(job, fresh, &result->arena);
    if (result->arena.failed)
        return fail_no_memory(error);
    const char *in_use = access(paths.own, F_OK) == 0 ? paths.own : paths.fallback;
    struct run *old = run_open(in_use, NULL, NULL);
    const char *path = old && !same_hardware(old, fresh) ? paths.own : in_use;
    struct text changes = {0};
    if (!old)
        text_format(&changes, "%zu new tensors", fresh->tensors.count);
    else if (path != in_use)
        text_append(&changes, "against the default, ");
    bool ok =
        (!old || describe_changes(&changes, old, fresh, error)) && run_save(fresh, path, error);
    if (ok)
        lines_add(&result->warnings, &result->arena, "stored %s: %s", path, text_string(&changes));
    text_free(&changes);
    run_free(old);
    return ok;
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

/* NaN, a gap or unequal replicas in a baseline would fail every candidate. */
static bool check_soundness(const struct job *job, parity_error *error)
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
    test_result_free(verdict);
    return ok;
}

bool golden_update(const struct job *job, struct test_result *result, parity_error *error)
{
    if (result->unchecked)
        return fail(error, PARITY_BAD_FILE, "nothing was stored, because %s", result->unchecked);
    struct run *fresh =
        input_open(&job->options->judging.inputs, job->folder, SIDE_BASELINE, error);
    bool ok = fresh && check_soundness(job, error) &&
              hardware_update(&fresh->hardware, &job->judging->stated_hardware, error) &&
              store(job, fresh, result, error);
    run_free(fresh);
    return ok;
}
