#include "framework/device/device.h"
#include "framework/hardware/user_facts.h"
#include "framework/policy/selection.h"
#include "framework/tensor/dtype.h"
#include "reports/phrases.h"
#include "runner/api/machine.h"
#include "runner/cli/judging.h"
#include "runner/command/commands.h"

static struct explain_options {
    struct judging_options judging;
    const char *test, *dtype;
} options;

#define AT(field) offsetof(struct explain_options, field)

static const struct flag explain_flags[] = {
    {"test", "ID", FLAG_TEXT, AT(test), "the test that records the tensor", 0},
    {"dtype", "DTYPE", FLAG_TEXT, AT(dtype), "the tensor's dtype (default f32)", 0},
    {0},
};

struct explanation {
    struct tensor tensor;
    struct hardware hardware;
    struct selection selection;
    struct arena arena;
    struct page page;
};

static void put_obstacle(struct explanation *about, const struct entry_state *state)
{
    const struct condition *obstacle = state->obstacle;
    const char *key = obstacle->key->name;
    if (state->standing == HARDWARE_IS_UNKNOWN) {
        page_put(&about->page, STYLE_PLAIN, "%s is unknown (%s=VALUE states it)", key,
                 fact_flag(key, &about->arena));
        return;
    }
    page_put(&about->page, STYLE_PLAIN, "%s is %s, not ", key, hardware_get(&about->hardware, key));
    for (size_t i = 0; i < obstacle->choices.count; i++)
        page_put(&about->page, STYLE_PLAIN, "%s%s", i ? " or " : "", obstacle->choices.items[i]);
}

static void put_entry(struct explanation *about, const struct entry *entry,
                      const struct entry_state *state, const struct entry *winner)
{
    struct page *page = &about->page;
    page_put(page, STYLE_PLAIN, "  %s", entry->source);
    page_tab(page, 22);
    page_put(page, STYLE_PLAIN, "%s", entry->rule.kind->name);
    page_tab(page, 34);
    if (entry == winner)
        page_put(page, STYLE_PLAIN, "applies: the last match");
    else if (!entry_matches_tensor(entry, about->tensor.name))
        page_put(page, STYLE_PLAIN, "'%s'%s does not match the name", entry->tensors.items[0],
                 entry->tensors.count > 1 ? ", ..." : "");
    else if (state->standing == FOR_OTHER_TESTS)
        page_put(page, STYLE_PLAIN, "only for test '%s'%s (see --test)", entry->tests.items[0],
                 entry->tests.count > 1 ? ", ..." : "");
    else if (state->standing == EXPIRED)
        page_put(page, STYLE_PLAIN, "expired on %s", entry->expires);
    else if (state->standing == STANDS)
        page_put(page, STYLE_PLAIN, "matches, but a later entry does too");
    else
        put_obstacle(about, state);
    page_end_line(page);
}

static bool explain(struct explanation *about, const struct policy *policy, parity_error *error)
{
    const struct entry *winner = selection_choose(&about->selection, about->tensor.name).entry;
    struct rule rule = rule_resolve(&winner->rule, &about->tensor, &about->tensor);
    rule.cast |= policy->cast;
    if (!masks_merge(&rule.masks, &policy->masks, error))
        return false;
    const struct applied_rule *applied = entry_applied(winner, &rule, &about->arena);
    if (about->arena.failed)
        return fail_no_memory(error);
    page_put(&about->page, STYLE_PLAIN, "%s (%s): ", about->tensor.name,
             parity_dtype_name(about->tensor.dtype));
    phrase_rule_in_full(&about->page, applied);
    page_end_line(&about->page);
    if (rule.kind->judge && !rule.integers && !dtype_info(about->tensor.dtype)->fraction_bits)
        page_line(&about->page, STYLE_PLAIN,
                  "Integers compare exactly, unless the rule says `integers: true`.");
    page_end_line(&about->page);
    for (size_t i = 0; i < policy->entries.count; i++)
        put_entry(about, &policy->entries.items[i], &about->selection.states[i], winner);
    return true;
}

/* This machine, with its first GPU if it has one, under what --hardware states. */
static bool describe_machine(const struct judging *judging, struct hardware *hardware,
                             parity_error *error)
{
    int count;
    return machine_describe(device_count(&count, NULL) ? 0 : DEVICE_HOST, hardware, error) &&
           hardware_update(hardware, &judging->stated_hardware, error);
}

static bool run(const struct command_line *line, int *status, parity_error *error)
{
    (void)status;
    struct explanation about = {.tensor = {.name = line->operands.items[0], .dtype = PARITY_F32}};
    struct judging judging;
    bool ok =
        judging_load(&options.judging, &judging, error) &&
        (!options.dtype || dtype_parse(options.dtype, &about.tensor.dtype, error)) &&
        describe_machine(&judging, &about.hardware, error) &&
        selection_start(&about.selection, judging.policy, options.test, &about.hardware, error) &&
        explain(&about, judging.policy, error) && reporting_print(&about.page, error);
    text_free(&about.page.text);
    selection_free(&about.selection);
    hardware_free(&about.hardware);
    arena_free(&about.arena);
    judging_free(&judging);
    return ok;
}

static const struct flag_group groups[] = {
    {rule_flags, &options.judging}, {explain_flags, &options}, {0}};

struct command_line command_explain = {
    .program = "numparity explain",
    .usage = "TENSOR [FLAGS]",
    .about = "Says which rule would judge a tensor produced on this machine, and why no\n"
             "other does. A test's own .policy is not seen; it wins over the file's rules.",
    .example = "numparity explain layers.3.mlp.weight.grad --policy policy.yaml "
               "--hardware ranks=2",
    .groups = groups,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
