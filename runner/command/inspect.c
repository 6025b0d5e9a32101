#include "framework/base/number.h"
#include "framework/tensor/digest.h"
#include "reports/page.h"
#include "runner/cli/judging.h"
#include "runner/command/commands.h"

#include <inttypes.h>
#include <string.h>

enum { WIDEST_COLUMN = 60 };

static struct judging_options options;

static const struct flag flags[] = {
    {"policy", "FILE", FLAG_TEXT, offsetof(struct judging_options, request.policy_path),
     "a policy that describes the files", 0},
    {0},
};

static void put_origin(struct page *page, const struct run *run)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < run->tensors.count; i++) {
        const struct tensor *tensor = &run->tensors.items[i];
        if (tensor_is_array(tensor))
            bytes += tensor_bytes(tensor);
    }
    size_t arrays = run_array_count(run);
    page_line(page, STYLE_PLAIN, "%s: %s, %s tensor%s, %s%s", run->source, run->format,
              number_grouped(arrays).text, arrays == 1 ? "" : "s", number_bytes(bytes).text,
              run->ordered ? ", in execution order" : "");
    if (run->layout && *run->layout)
        page_line(page, STYLE_PLAIN, "  layout: %s", run->layout);
    if (run->has_seed)
        page_line(page, STYLE_PLAIN, "  seed: %" PRIu64, run->seed);
    for (size_t i = 0; i < run->hardware.count; i++)
        page_line(page, STYLE_PLAIN, "  %s: %s", run->hardware.items[i].key,
                  run->hardware.items[i].value);
    for (size_t i = 0; i < run->notes.count; i++)
        page_line(page, STYLE_PLAIN, "  note: %s", run->notes.items[i]);
    for (size_t i = 0; i < run->warnings.count; i++)
        page_line(page, STYLE_PLAIN, "  warning: %s", run->warnings.items[i]);
}

static void put_tensor(struct page *page, const struct tensor *tensor, int name_width)
{
    page_put(page, STYLE_PLAIN, "  %-*s  ", name_width, tensor->name);
    if (tensor->kind == TENSOR_SETTING)
        page_put(page, STYLE_PLAIN, "setting  %s", tensor->setting);
    else
        page_put(page, STYLE_PLAIN, "%-7s  %s%s", tensor_dtype_name(tensor),
                 shape_text(&tensor->shape).text, tensor->kind == TENSOR_NUMBER ? "  number" : "");
    if (tensor->digest)
        page_put(page, STYLE_PLAIN, "  digest of %" PRIu32 " buckets%s%s", tensor->digest->buckets,
                 tensor->digest->masks ? ", masking " : "",
                 tensor->digest->masks ? tensor->digest->masks : "");
    if (tensor->tile_count > 1)
        page_put(page, STYLE_PLAIN, "  %zu shards", tensor->tile_count);
    if (tensor->replicas > 1)
        page_put(page, STYLE_PLAIN, "  %zu replicas", tensor->replicas);
    if (tensor->defect)
        page_put(page, STYLE_PLAIN, "  %s: %s",
                 tensor_is_array(tensor) ? "unreadable" : "not compared", tensor->defect);
    page_end_line(page);
}

static void put_tensors(struct page *page, const struct run *run)
{
    size_t width = 0;
    for (size_t i = 0; i < run->tensors.count; i++) {
        size_t length = strlen(run->tensors.items[i].name);
        if (length > width && length <= WIDEST_COLUMN)
            width = length;
    }
    if (run->tensors.count)
        page_end_line(page);
    for (size_t i = 0; i < run->tensors.count; i++)
        put_tensor(page, &run->tensors.items[i], (int)width);
}

static bool inspect(const struct command_line *line, int *status, parity_error *error)
{
    (void)status;
    struct run *run = judging_open_run(options, line->operands.items[0], error);
    if (!run)
        return false;
    struct page page = {0};
    put_origin(&page, run);
    put_tensors(&page, run);
    run_free(run);
    return reporting_print(&page, error);
}

static const struct flag_group groups[] = {
    {opening_flags, &options.inputs}, {flags, &options}, {0}};

struct command_line command_inspect = {
    .program = "numparity inspect",
    .usage = "RUN [FLAGS]",
    .about = "Lists the tensors of a checkpoint or a recorded run, and where it came from.",
    .example = "numparity inspect model.safetensors",
    .groups = groups,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = inspect,
};
