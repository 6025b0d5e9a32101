#include "framework/align/align.h"
#include "framework/audit/guard.h"
#include "framework/policy/selection.h"
#include "reports/progress_line.h"
#include "runner/cli/calibration.h"
#include "runner/cli/judging.h"
#include "runner/command/audit_baselines.h"
#include "runner/command/audit_page.h"
#include "runner/command/commands.h"

static struct audit_options {
    struct judging_options judging;
    struct calibration_options calibration;
    const char *older, *test;
    struct strings test_policies;
    bool verbose;
} options;

#define AT(field) offsetof(struct audit_options, field)

static const struct flag audit_flags[] = {
    {"older", "FILE", FLAG_TEXT, AT(older), "exit 1 if this policy caught more", 0},
    {"test", "ID", FLAG_TEXT, AT(test), "the test that recorded BASELINE", 0},
    {"test-policy", "YAML", FLAG_LIST, AT(test_policies),
     "that test's .policy, which overrides win over", 0},
    {"verbose", NULL, FLAG_SWITCH, AT(verbose), "name every tensor", 'v'},
    {0},
};

/* One baseline, lined up as one policy says. */
struct subject {
    struct run *baseline;
    struct evidence evidence;
    struct audit audit; /* on its own hardware */
};

struct auditing {
    struct judging judging;
    struct policy *older_policy;
    struct guard_state guard;
    struct audit_baselines baselines;
    const struct audit_baseline *current;
    struct subject newer, older;
    bool worse, weak, lacks_test_policy;
    struct page page;
};

/* Flags that say what the data is like hold for the older policy too. */
static bool load_older(struct auditing *auditing, parity_error *error)
{
    const struct policy_flags *given = &options.judging.request.flags;
    struct policy *older = auditing->older_policy = policy_create(error);
    auditing->guard = (struct guard_state){.older = older, .newer = auditing->judging.policy};
    return older && policy_add_file(older, options.older, error) &&
           policy_add_flags(
               older, &(struct policy_flags){.masks = given->masks, .cast = given->cast}, error) &&
           alignment_add_flags(policy_alignment(older), options.judging.inputs.steps, error) &&
           judging_add_test_policies(&options.test_policies, older, error);
}

static bool load(struct auditing *auditing, const struct strings *operands, parity_error *error)
{
    for (size_t i = 0; i < operands->count; i++)
        if (!audit_baselines_add(&auditing->baselines, operands->items[i], error))
            return false;
    if (auditing->baselines.list.count > 1 &&
        (options.calibration.reference || options.calibration.noise.count))
        return fail(error, PARITY_BAD_ARGUMENT,
                    "--reference and --noise belong to one baseline; audit that one alone");
    return judging_load(&options.judging, &auditing->judging, error) &&
           judging_add_test_policies(&options.test_policies, auditing->judging.policy, error) &&
           (!options.older || load_older(auditing, error));
}

/* `scope`, unless it is NULL, takes the place of --hardware, --test and the clock. */
static bool audit_policy(const struct auditing *auditing, const struct subject *subject,
                         const struct audit_scope *scope, struct audit *audit, parity_error *error)
{
    struct policy policy =
        subject == &auditing->older ? *auditing->older_policy : *auditing->judging.policy;
    const char *test = options.test ? options.test : auditing->current->test;
    const struct hardware *hardware = &auditing->judging.stated_hardware;
    if (scope) {
        policy.today = scope->date;
        test = scope->test;
        hardware = &scope->hardware;
    }
    struct progress_line line;
    bool ok = audit_run(&(struct comparison){.baseline = subject->baseline,
                                             .evidence = &subject->evidence,
                                             .policy = &policy,
                                             .stated_hardware = hardware,
                                             .progress = progress_line_start(&line, stderr)},
                        test ? test : subject->baseline->source, audit, error);
    progress_line_clear(&line);
    return ok;
}

/* The evidence chooses no rule for an older policy, which is taken as it stood. As in a suite, a
 * policy's `align` does not touch what a workload has stored. */
static bool audit_subject(struct auditing *auditing, struct policy *policy, struct subject *subject,
                          parity_error *error)
{
    struct input_options described = options.judging.inputs, *inputs = &described;
    described.descriptions = policy_files(policy);
    struct evidence *evidence = &subject->evidence;
    if (!(subject->baseline = input_open(inputs, auditing->current->path, SIDE_BASELINE, error)) ||
        !calibration_open(&options.calibration, inputs,
                          policy == auditing->older_policy ? NULL : policy, evidence, error))
        return false;
    struct run *companions[EVIDENCE_MOST_RUNS + 1];
    struct compared_runs runs = {subject->baseline, NULL, companions,
                                 evidence_list(evidence, companions)};
    struct alignment flags = {0};
    bool is_workload = auditing->current->is_stored && subject->baseline->layout;
    bool ok = alignment_add_flags(&flags, inputs->steps, error) &&
              align_runs(is_workload ? &flags : policy_alignment(policy), &runs, NULL, error);
    alignment_free(&flags);
    return ok && audit_policy(auditing, subject, NULL, &subject->audit, error);
}

static void close_subject(struct subject *subject)
{
    audit_free(&subject->audit);
    run_free(subject->baseline);
    evidence_free(&subject->evidence);
    *subject = (struct subject){0};
}

/* So that nobody takes the audit's word for an entry that it never saw at work. */
static bool list_unaudited(struct auditing *auditing, parity_error *error)
{
    const struct policy *policy = auditing->judging.policy;
    const struct test_result *control = auditing->newer.audit.control;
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
    bool ok = audit_policy(auditing, &auditing->newer, scope, &newer, error) &&
              audit_policy(auditing, &auditing->older, scope, &older, error);
    if (ok)
        auditing->worse |=
            audit_page_losses(&auditing->page, scope, &older, &newer, options.verbose);
    audit_free(&newer);
    audit_free(&older);
    return ok || fail_within(error, "on other hardware, in another test or at a later date: ");
}

/* Wherever either policy reaches, or else an override would be a way round the guard. */
static bool compare_policies(struct auditing *auditing, parity_error *error)
{
    if (!audit_subject(auditing, auditing->older_policy, &auditing->older, error))
        return fail_within(error, "under %s: ", options.older);
    page_end_line(&auditing->page);
    auditing->worse |= audit_page_losses(&auditing->page, NULL, &auditing->older.audit,
                                         &auditing->newer.audit, options.verbose);
    struct audit_scopes scopes;
    bool ok = guard_find_scopes(&auditing->guard, &auditing->newer.audit, &scopes, error);
    for (size_t i = 1; ok && i < scopes.found.count; i++)
        ok = compare_in_scope(auditing, &scopes.found.items[i], error);
    audit_scopes_free(&scopes);
    return ok;
}

static bool audit_current(struct auditing *auditing, parity_error *error)
{
    if (!audit_subject(auditing, auditing->judging.policy, &auditing->newer, error))
        return false;
    const struct run *baseline = auditing->newer.baseline;
    audit_page_findings(&auditing->page, &auditing->newer.audit, options.verbose);
    auditing->weak |= auditing->judging.strict && audit_passes_zeros(&auditing->newer.audit);
    auditing->lacks_test_policy |=
        (options.test || baseline->layout) && !options.test_policies.count;
    return options.older ? compare_policies(auditing, error) : list_unaudited(auditing, error);
}

static bool audit_all(struct auditing *auditing, parity_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < auditing->baselines.list.count; i++) {
        auditing->current = &auditing->baselines.list.items[i];
        ok = audit_current(auditing, error);
        close_subject(&auditing->newer);
        close_subject(&auditing->older);
    }
    if (!ok && auditing->baselines.list.count > 1)
        return fail_within(error, "auditing %s: ", auditing->current->path);
    return ok && (!options.older || guard_judge_rest(&auditing->guard, error));
}

static bool conclude(struct auditing *auditing, int *status, parity_error *error)
{
    const struct guard_state *guard = &auditing->guard;
    struct page *page = &auditing->page;
    /* An override that loosens a test's own rule may well be tighter than the file's. */
    if (auditing->lacks_test_policy)
        page_line(page, STYLE_YELLOW,
                  "not audited: the test's own .policy, if it has one; give --test-policy");
    for (size_t i = 0; i < guard->loosenings.count; i++)
        page_line(page, STYLE_RED, "%s.", guard->loosenings.items[i]);
    for (size_t i = 0; i < guard->undecided.count; i++)
        page_line(page, STYLE_RED, "%s.", guard->undecided.items[i]);
    bool worse = auditing->worse || guard->loosenings.count;
    if (options.older && (worse || !guard->undecided.count))
        page_line(page, worse ? STYLE_RED : STYLE_GREEN, "The policy catches %s %s catches.",
                  worse ? "less than" : "all that", options.older);
    if (auditing->weak)
        page_line(page, STYLE_RED, "Zeros would pass for some tensors, which --strict fails.");
    *status = worse || guard->undecided.count || auditing->weak ? EXIT_MISMATCH : EXIT_PARITY;
    return reporting_print(page, error);
}

static bool run(const struct command_line *line, int *status, parity_error *error)
{
    struct auditing auditing = {.page.colour = terminal_for(stdout).colour};
    bool ok = load(&auditing, &line->operands, error) && audit_all(&auditing, error) &&
              conclude(&auditing, status, error);
    text_free(&auditing.page.text);
    guard_free(&auditing.guard);
    audit_baselines_free(&auditing.baselines);
    policy_free(auditing.older_policy);
    judging_free(&auditing.judging);
    return ok;
}

static const struct flag_group groups[] = {{judging_flags, &options.judging},
                                           {calibration_flags, &options.calibration},
                                           {opening_flags, &options.judging.inputs},
                                           {align_flags, &options.judging.inputs},
                                           {audit_flags, &options},
                                           {0}};

struct command_line command_audit = {
    .program = "numparity audit",
    .usage = "BASELINE... [FLAGS]",
    .about = "Plants faults in each BASELINE and lists those that the policy misses.\n"
             "A folder of stored baselines stands for all of them.",
    .example = "numparity audit one_gpu.safetensors --policy policy.yaml --older main/policy.yaml",
    .groups = groups,
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
