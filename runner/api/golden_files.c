#include "runner/api/golden_files.h"

#include "framework/diagnose/usual_noise.h"
#include "framework/formats/formats.h"
#include "framework/judge/judge.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Takes a path that has either suffix, or NULL. */
static const char *in_form(const char *path, bool as_digests, struct arena *arena)
{
    return path ? arena_format(arena, "%.*s%s", (int)(strrchr(path, '.') - path), path,
                               as_digests ? DIGESTS_SUFFIX : ".safetensors")
                : NULL;
}

static const char *as_stored(const char *path, struct arena *arena)
{
    const char *digests = in_form(path, true, arena);
    return !digests || access(digests, F_OK) == 0 ? digests : path;
}

static const char *path_of(const char *folder, const char *name, struct arena *arena)
{
    return name ? as_stored(arena_format(arena, "%s/%s.safetensors", folder, name), arena) : NULL;
}

const char *golden_default_path(const char *folder, struct arena *arena)
{
    return path_of(folder, "default", arena);
}

static bool is_of_build(const struct run *stored, const char *name, struct arena *arena)
{
    return stored && strings_equal(golden_build_name(&stored->hardware, arena), name);
}

/* What serves a build that has no file of its own. */
static const char *shared_path(const char *folder, const struct hardware *hardware,
                               struct arena *arena)
{
    const char *name = golden_build_name(hardware, arena);
    const char *machine = golden_machine_name(hardware, arena);
    const char *plain = path_of(folder, machine, arena);
    const char *common = golden_default_path(folder, arena);
    if (!name || !plain || !common)
        return NULL;
    if (strcmp(name, machine) == 0 || access(plain, F_OK) != 0)
        return common;
    struct run *stored = run_open(common, NULL, NULL);
    bool made_the_default = is_of_build(stored, name, arena);
    run_free(stored);
    return made_the_default ? common : plain;
}

const char *golden_path(const char *folder, const struct hardware *hardware, struct arena *arena)
{
    const char *own = path_of(folder, golden_build_name(hardware, arena), arena);
    return !own || access(own, F_OK) == 0 ? own : shared_path(folder, hardware, arena);
}

static void append_change(struct text *text, const struct tensor_result *tensor)
{
    text_append(text, tensor->name);
    /* The norm leaves out what is not finite, and the signs of zeros. */
    if (tensor->metrics && tensor->metrics->rel_norm > 0 && !tensor->metrics->non_finite_mismatched)
        text_format(text, " (relative norm %s%.3g)",
                    tensor->metrics->estimate.is_made ? "about " : "", tensor->metrics->rel_norm);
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

/* NULL on failure. */
static struct test_result *changes_between(const struct run *old, const struct run *fresh,
                                           parity_error *error)
{
    struct policy *policy = policy_create(error);
    bool ok = policy && policy_add_test(policy, "bitwise: {}", "--update-golden", error);
    struct test_result *changes = ok ? test_result_create("", error) : NULL;
    if (changes)
        judge(&(struct comparison){.baseline = old, .candidate = fresh, .policy = policy}, changes);
    policy_free(policy);
    return changes;
}

/* Digests show no pattern, so only their difference's size can speak for rounding. */
static bool is_rounding(const struct tensor_result *tensor)
{
    enum diagnosis_kind kind = tensor->diagnosis.kind;
    return tensor->status == VERDICT_PASS || kind == DIAGNOSIS_ROUNDING ||
           (tensor->metrics && tensor->metrics->estimate.is_made && !diagnosis_is_bug(kind) &&
            tensor->metrics->rel_norm < usual_noise_of(tensor->dtype).scatter);
}

/* NULL if all changes are like rounding. */
static const char *beyond_rounding(const struct test_result *changes, struct arena *arena)
{
    for (size_t i = 0; i < changes->tensors.count; i++) {
        const struct tensor_result *tensor = &changes->tensors.items[i];
        const char *text = tensor->diagnosis.text ? tensor->diagnosis.text : tensor->message;
        if (!is_rounding(tensor))
            return arena_format(arena, "%s: %s", tensor->name, text ? text : "");
    }
    return changes->status == VERDICT_ERROR ? arena_string(arena, changes->message) : NULL;
}

/* A machine's own baseline is judged against no other later, so a bug in it would stay. */
static void append_doubt(struct text *text, const char *folder, const struct run *fresh,
                         struct arena *arena)
{
    const char *path = shared_path(folder, &fresh->hardware, arena);
    struct run *shared = path ? run_open(path, NULL, NULL) : NULL;
    struct test_result *changes = shared ? changes_between(shared, fresh, NULL) : NULL;
    const char *finding = changes ? beyond_rounding(changes, arena) : NULL;
    if (finding)
        text_format(text,
                    ". Check it before you commit it: it differs from %s by more than rounding. %s",
                    path, finding);
    test_result_free(changes);
    run_free(shared);
}

/* A baseline is kept in one form, so that an older one in the other cannot be taken for it. */
static bool save(const struct run *fresh, const char *path, const struct digest_options *digests,
                 struct arena *arena, parity_error *error)
{
    const char *other = in_form(path, !digests, arena);
    return (other || fail_no_memory(error)) &&
           (digests ? run_save_digests(fresh, path, digests, error)
                    : run_save(fresh, path, error)) &&
           (unlink(other) == 0 || errno == ENOENT ||
            fail_errno(error, PARITY_SYSTEM_ERROR, "cannot remove %s", other));
}

const char *golden_store(const char *folder, const struct run *fresh,
                         const struct digest_options *digests, struct arena *arena,
                         parity_error *error)
{
    const char *name = golden_build_name(&fresh->hardware, arena);
    const char *own = path_of(folder, name, arena);
    const char *in_use = golden_path(folder, &fresh->hardware, arena);
    if (!own || !in_use) {
        error_set_no_memory(error);
        return NULL;
    }
    parity_error unreadable;
    struct run *old = run_open(in_use, NULL, &unreadable);
    /* It may be another machine's, as a Git LFS pointer is. */
    if (!old && strcmp(in_use, own) != 0 && access(in_use, F_OK) == 0) {
        error_set(error, unreadable.status, "nothing was stored; restore or delete this file: %s",
                  unreadable.message);
        return NULL;
    }
    const char *replaced = old && !is_of_build(old, name, arena) ? own : in_use;
    const char *path = in_form(replaced, digests != NULL, arena);
    struct text sentence = {0};
    text_format(&sentence, "stored %s: ", path ? path : "");
    if (!old)
        text_format(&sentence, "%zu new tensors", fresh->tensors.count);
    else if (strcmp(replaced, in_use) != 0)
        text_append(&sentence, strings_equal(in_use, golden_default_path(folder, arena))
                                   ? "against the default, "
                                   : "against this machine's plain build, ");
    struct test_result *changes = old ? changes_between(old, fresh, error) : NULL;
    if (changes)
        append_changes(&sentence, changes);
    bool ok = !old || changes;
    if (strcmp(replaced, own) == 0)
        append_doubt(&sentence, folder, fresh, arena);
    test_result_free(changes);
    const char *said = text_move_to_arena(&sentence, arena);
    ok = ok && (said && path ? save(fresh, path, digests, arena, error) : fail_no_memory(error));
    run_free(old);
    return ok ? said : NULL;
}
