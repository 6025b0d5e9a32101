#include "framework/align/align.h"
#include "framework/audit/scopes.h"
#include "framework/policy/selection.h"
#include "reports/audit_page.h"
#include "reports/phrases.h"
#include "reports/progress_line.h"
#include "runner/cli/calibration.h"
#include "runner/cli/judging.h"
#include "runner/command/commands.h"

#include <string.h>

struct audit_options {
    struct judging_options judging;
    struct calibration_options calibration;
    const char *older, *test;
    struct strings test_policies;
    bool verbose;
};

#define AT(field) offsetof(struct audit_options, field)

static const struct flag audit_flags[] = {
    {"older", "FILE", FLAG_TEXT, AT(older), "exit 1 if this policy caught more", 0},
    {"test", "ID", FLAG_TEXT, AT(test), "the test that recorded BASELINE", 0},
    {"test-policy", "YAML", FLAG_LIST, AT(test_policies),
     "that test's .policy, which overrides win over", 0},
    {"verbose", NULL, FLAG_SWITCH, AT(verbose), "name every tensor", 'v'},
    {0},
};

/* Lined up as one policy says. */
struct subject {
    struct run *baseline;
    struct evidence evidence;
};

struct auditing {
    const struct audit_options *options;
    struct judging judging;
    struct policy *older_policy;
    struct subject subject, older_subject;
    struct audit audit, older;
    const struct audit_scope *scope; /* in place of --hardware and --test; may be NULL */
    bool worse, unreached;
    struct page page;
};

/* The evidence chooses no rule for an older policy, which is taken as it stood. */
static bool open_subject(struct auditing *auditing, const char *path, struct policy *policy,
                         struct subject *subject, parity_error *error)
{
    const struct input_options *inputs = &auditing->options->judging.inputs;
    struct evidence *evidence = &subject->evidence;
    if (!(subject->baseline = input_open(inputs, path, SIDE_BASELINE, error)) ||
        !judging_add_test_policies(&auditing->options->test_policies, policy, error) ||
        !calibration_open(&auditing->options->calibration, inputs,
                          policy == auditing->older_policy ? NULL : policy, evidence, error))
        return false;
    struct compared_runs runs = {subject->baseline, NULL, evidence->runs, evidence->count};
    return align_runs(policy_alignment(policy), &runs, NULL, error);
}

static void close_subject(struct subject *subject)
{
    run_free(subject->baseline);
    evidence_free(&subject->evidence);
}

static bool load(struct auditing *auditing, const char *path, parity_error *error)
{
    const struct audit_options *options = auditing->options;
    const struct input_options *inputs = &options->judging.inputs;
    if (!judging_load(&options->judging, &auditing->judging, error) ||
        !open_subject(auditing, path, auditing->judging.policy, &auditing->subject, error))
        return false;
    if (!options->older)
        return true;
    struct policy *older = auditing->older_policy = policy_create(error);
    return older && policy_add_file(older, options->older, error) &&
           inputs_load(inputs, policy_alignment(older), error) &&
           open_subject(auditing, path, older, &auditing->older_subject, error);
}

static bool audit_policy(struct auditing *auditing, const struct policy *policy,
                         const struct subject *subject, struct audit *audit, parity_error *error)
{
    struct progress_line line;
    const char *test =
        auditing->options->test ? auditing->options->test : auditing->subject.baseline->source;
    const struct audit_scope *scope = auditing->scope;
    bool ok = audit_run(
        &(struct comparison){.baseline = subject->baseline,
                             .evidence = &subject->evidence,
                             .policy = policy,
                             .stated_hardware =
                                 scope ? &scope->hardware : &auditing->judging.stated_hardware,
                             .progress = progress_line_start(&line, stderr)},
        scope ? scope->test : test, audit, error);
    progress_line_clear(&line);
    return ok;
}

/* So that nobody takes the audit's word for an entry that it never saw at work. */
static bool list_unaudited(struct auditing *auditing, parity_error *error)
{
    const struct policy *policy = auditing->judging.policy;
    const struct test_result *control = auditing->audit.control;
    struct selection selection;
    bool ok = selection_start(&selection, policy, control->name, &control->hardware, error);
    for (size_t i = 0; ok && i < policy->entries.count; i++) {
        const struct entry *entry = &policy->entries.items[i];
        enum standing standing = selection.states[i].standing;
        if (standing == FOR_OTHER_TESTS)
            page_line(&auditing->page, STYLE_YELLOW,
                      "not audited: %s is for test '%s'; give --test", entry->source,
                      entry->tests.items[0]);
        else if (standing == FOR_OTHER_HARDWARE || standing == HARDWARE_IS_UNKNOWN)
            page_line(&auditing->page, STYLE_YELLOW, "not audited: %s is for %s; give --hardware",
                      entry->source, entry->when);
    }
    selection_free(&selection);
    return ok;
}

static bool compare_in_scope(struct auditing *auditing, const struct audit_scope *scope,
                             parity_error *error)
{
    struct audit newer = {0}, older = {0};
    auditing->scope = scope;
    bool ok =
        audit_policy(auditing, auditing->judging.policy, &auditing->subject, &newer, error) &&
        audit_policy(auditing, auditing->older_policy, &auditing->older_subject, &older, error);
    if (ok)
        auditing->worse |=
            audit_page_losses(&auditing->page, scope, &older, &newer, auditing->options->verbose);
    auditing->scope = NULL;
    audit_free(&newer);
    audit_free(&older);
    return ok || fail_within(error, "on other hardware or in another test: ");
}

/* Wherever either policy reaches, or else an override would be a way round the guard. */
static bool compare_policies(struct auditing *auditing, parity_error *error)
{
    const struct policy *policy = auditing->judging.policy;
    struct audit_scopes scopes = {
        .older = auditing->older_policy, .newer = policy, .baseline = auditing->audit.baseline};
    page_end_line(&auditing->page);
    auditing->worse = audit_page_losses(&auditing->page, NULL, &auditing->older, &auditing->audit,
                                        auditing->options->verbose);
    bool ok = audit_scopes_find(&scopes, auditing->audit.control, error);
    for (size_t i = 1; ok && i < scopes.found.count; i++)
        ok = compare_in_scope(auditing, &scopes.found.items[i], error);
    for (size_t i = 0; ok && i < policy->entries.count; i++) {
        if (!audit_scopes_cannot_reach(&scopes, &policy->entries.items[i]))
            continue;
        auditing->unreached = true;
        page_line(
            &auditing->page, STYLE_RED,
            "%s has changed, but matches no tensor here; audit a baseline that holds its tensors.",
            policy->entries.items[i].source);
    }
    audit_scopes_free(&scopes);
    return ok;
}

static int conclude(struct auditing *auditing)
{
    const struct audit_options *options = auditing->options;
    struct page *page = &auditing->page;
    bool worse = auditing->worse || auditing->unreached;
    if (options->older && (auditing->worse || !worse))
        page_line(page, worse ? STYLE_RED : STYLE_GREEN, "The policy catches %s %s catches.",
                  worse ? "less than" : "all that", options->older);
    bool weak =
        options->judging.strict && memchr(auditing->audit.findings[FAULT_ZEROS], FAULT_MISSED,
                                          auditing->subject.baseline->tensors.count);
    if (weak)
        page_line(page, STYLE_RED, "Zeros would pass for some tensors, which --strict fails.");
    return command_print(page, worse || weak ? EXIT_MISMATCH : EXIT_PARITY);
}

/* An override that loosens a test's own rule may well be tighter than the file's. */
static void mention_test_policy(struct auditing *auditing)
{
    const struct audit_options *options = auditing->options;
    if ((options->test || auditing->subject.baseline->layout) && !options->test_policies.count)
        page_line(&auditing->page, STYLE_YELLOW,
                  "not audited: the test's own .policy, if it has one; give --test-policy");
}

static bool audit_both(struct auditing *auditing, parity_error *error)
{
    const struct audit_options *options = auditing->options;
    if (!audit_policy(auditing, auditing->judging.policy, &auditing->subject, &auditing->audit,
                      error))
        return false;
    if (options->older && !audit_policy(auditing, auditing->older_policy, &auditing->older_subject,
                                        &auditing->older, error))
        return fail_within(error, "under %s: ", options->older);
    page_line(&auditing->page, STYLE_BOLD, "%s: %zu tensor%s", auditing->subject.baseline->source,
              auditing->subject.baseline->tensors.count,
              plural(auditing->subject.baseline->tensors.count));
    audit_page_findings(&auditing->page, &auditing->audit, options->verbose);
    mention_test_policy(auditing);
    return options->older ? compare_policies(auditing, error) : list_unaudited(auditing, error);
}

static int run(const struct command_line *line, void *context)
{
    struct auditing auditing = {.options = context, .page.colour = terminal_for(stdout).colour};
    parity_error error;
    bool ok = load(&auditing, line->operands.items[0], &error) && audit_both(&auditing, &error);
    int status = ok ? conclude(&auditing) : reporting_give_up(NULL, NULL, &error);
    text_free(&auditing.page.text);
    audit_free(&auditing.audit);
    audit_free(&auditing.older);
    close_subject(&auditing.subject);
    close_subject(&auditing.older_subject);
    policy_free(auditing.older_policy);
    judging_free(&auditing.judging);
    return status;
}

int command_audit(int argc, char **argv)
{
    struct audit_options options = {0};
    const struct flag_group groups[] = {{judging_flags, &options.judging},
                                        {calibration_flags, &options.calibration},
                                        {opening_flags, &options.judging.inputs},
                                        {align_flags, &options.judging.inputs},
                                        {audit_flags, &options},
                                        {0}};
    struct command_line line = {
        .program = "numparity audit",
        .usage = "BASELINE [FLAGS]",
        .about = "Plants faults in BASELINE and lists those that the policy misses.",
        .example =
            "numparity audit one_gpu.safetensors --policy policy.yaml --older main/policy.yaml",
        .groups = groups,
        .fewest_operands = 1,
        .most_operands = 1,
    };
    return command_dispatch(&line, argc, argv, NULL, run, &options);
}
