#include "framework/align/align.h"
#include "framework/digest/save.h"
#include "reports/progress_line.h"
#include "runner/cli/judging.h"
#include "runner/command/commands.h"

static struct digest_flags {
    struct judging_options opening;
    const char *output;
    uint64_t buckets;
    struct strings masks;
    bool ordered;
} flags = {.buckets = DIGEST_USUAL_BUCKETS};

#define AT(field) offsetof(struct digest_flags, field)

static const struct flag digest_flags[] = {
    {"output", "FILE", FLAG_TEXT, AT(output), "where to write them, such as run.digests", 0},
    {"buckets", "K", FLAG_COUNT, AT(buckets), "a power of two; 4 times as many halve the error", 0},
    {"mask", "VALUE", FLAG_LIST, AT(masks), "elements with this value hold no data", 0},
    {"policy", "FILE", FLAG_TEXT, AT(opening.request.policy_path),
     "a policy that describes the files", 0},
    {"ordered", NULL, FLAG_SWITCH, AT(ordered), "the run is in execution order", 0},
    {0},
};

static bool read_options(struct digest_options *options, parity_error *error)
{
    if (!flags.output)
        return fail(error, PARITY_BAD_ARGUMENT, "say where to write them: --output run.digests");
    for (size_t i = 0; i < flags.masks.count; i++)
        if (!masks_parse(&options->request.masks, flags.masks.items[i], error))
            return fail_within(error, "--mask: ");
    options->buckets = flags.buckets;
    return digest_check_buckets(flags.buckets, error) || fail_within(error, "--buckets: ");
}

/* The other steps change a candidate to suit a baseline. */
static bool line_up(const struct input_options *inputs, struct run *run, parity_error *error)
{
    for (enum align_kind kind = ALIGN_TRANSPOSE; kind < ALIGN_KINDS; kind++)
        if (inputs->steps[kind].count)
            return fail(error, PARITY_BAD_ARGUMENT,
                        "--%s needs both runs; give it to `numparity compare`, with this run in "
                        "full as the candidate",
                        align_kinds[kind].name);
    struct alignment alignment = {0};
    struct test_result *remarks = test_result_create(run->source, error);
    if (!remarks)
        return false;
    remarks->compares_files = true;
    bool ok = alignment_add_flags(&alignment, inputs->steps, error) &&
              align_runs(&alignment, &(struct compared_runs){.baseline = run}, remarks, error);
    /* No later comparison could tell what a mistyped --include has left out of both sides. */
    if (ok && remarks->unchecked)
        ok = fail(error, PARITY_BAD_ARGUMENT, "%s; correct or remove it", remarks->unchecked);
    test_result_free(remarks);
    alignment_free(&alignment);
    return ok;
}

static bool digest(const struct command_line *line, int *status, parity_error *error)
{
    (void)status;
    struct progress_line progress;
    struct digest_options options = {.request.progress = progress_line_start(&progress, stderr)};
    struct run *run = read_options(&options, error)
                          ? judging_open_run(flags.opening, line->operands.items[0], error)
                          : NULL;
    if (run)
        run->ordered |= flags.ordered;
    bool ok = run && line_up(&flags.opening.inputs, run, error) &&
              run_save_digests(run, flags.output, &options, error);
    progress_line_clear(&progress);
    run_free(run);
    return ok;
}

static const struct flag_group groups[] = {{digest_flags, &flags},
                                           {opening_flags, &flags.opening.inputs},
                                           {align_flags, &flags.opening.inputs},
                                           {0}};

struct command_line command_digest = {
    .program = "numparity digest",
    .usage = "RUN --output FILE [FLAGS]",
    .about = "Writes at most 10 KB for each tensor of RUN, which `compare` takes in its place.",
    .example = "numparity digest model.safetensors --output model.digests",
    .groups = groups,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = digest,
};
