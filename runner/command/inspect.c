#include "framework/base/number.h"
#include "framework/tensor/digest.h"
#include "framework/tensor/dtype.h"
#include "reports/page.h"
#include "runner/cli/judging.h"
#include "runner/command/commands.h"

#include <inttypes.h>
#include <string.h>

enum { WIDEST_COLUMN = 60 };

/* Names come from files, so they must not control the terminal. */
static void print_line(struct text *line)
{
    struct text safe = {0};
    safe_append(&safe, text_string(line), 0);
    (void)puts(line->failed || safe.failed ? "(out of memory)" : text_string(&safe));
    text_free(&safe);
    text_free(line);
}

static void print_fact(const char *key, const char *value)
{
    struct text line = {0};
    text_format(&line, "  %s: %s", key, value);
    print_line(&line);
}

static void print_origin(const struct run *run)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < run->tensors.count; i++) {
        const struct tensor *tensor = &run->tensors.items[i];
        if (tensor_is_array(tensor))
            bytes += shape_elements(&tensor->shape) * dtype_info(tensor->dtype)->size;
    }
    size_t arrays = run_array_count(run);
    struct text line = {0};
    text_format(&line, "%s: %s, %s tensor%s, %s%s", run->source, run->format,
                number_grouped(arrays).text, arrays == 1 ? "" : "s", number_bytes(bytes).text,
                run->ordered ? ", in execution order" : "");
    print_line(&line);
    if (run->layout && *run->layout)
        print_fact("layout", run->layout);
    if (run->has_seed)
        printf("  seed: %" PRIu64 "\n", run->seed);
    for (size_t i = 0; i < run->hardware.count; i++)
        print_fact(run->hardware.items[i].key, run->hardware.items[i].value);
    for (size_t i = 0; i < run->notes.count; i++)
        print_fact("note", run->notes.items[i]);
    for (size_t i = 0; i < run->warnings.count; i++)
        print_fact("warning", run->warnings.items[i]);
}

static void print_tensor(const struct tensor *tensor, int name_width)
{
    struct text line = {0};
    text_format(&line, "  %-*s  ", name_width, tensor->name);
    if (tensor->kind == TENSOR_SETTING)
        text_format(&line, "setting  %s", tensor->setting);
    else
        text_format(&line, "%-7s  %s%s", tensor_dtype_name(tensor), shape_text(&tensor->shape).text,
                    tensor->kind == TENSOR_NUMBER ? "  number" : "");
    if (tensor->digest)
        text_format(&line, "  digest of %" PRIu32 " buckets%s%s", tensor->digest->buckets,
                    tensor->digest->masks ? ", masking " : "",
                    tensor->digest->masks ? tensor->digest->masks : "");
    if (tensor->tile_count > 1)
        text_format(&line, "  %zu shards", tensor->tile_count);
    if (tensor->replicas > 1)
        text_format(&line, "  %zu replicas", tensor->replicas);
    if (tensor->defect)
        text_format(&line, "  %s: %s", tensor_is_array(tensor) ? "unreadable" : "not compared",
                    tensor->defect);
    print_line(&line);
}

static void print_tensors(const struct run *run)
{
    size_t width = 0;
    for (size_t i = 0; i < run->tensors.count; i++) {
        size_t length = strlen(run->tensors.items[i].name);
        if (length > width && length <= WIDEST_COLUMN)
            width = length;
    }
    if (run->tensors.count)
        (void)puts("");
    for (size_t i = 0; i < run->tensors.count; i++)
        print_tensor(&run->tensors.items[i], (int)width);
}

static int inspect(const struct command_line *line, void *context)
{
    parity_error error;
    struct run *run =
        judging_open_run(*(struct judging_options *)context, line->operands.items[0], &error);
    if (!run)
        return reporting_give_up(NULL, NULL, &error);
    print_origin(run);
    print_tensors(run);
    run_free(run);
    return EXIT_PARITY;
}

int command_inspect(int argc, char **argv)
{
    static const struct flag flags[] = {
        {"policy", "FILE", FLAG_TEXT, offsetof(struct judging_options, policy_path),
         "a policy that describes the files", 0},
        {0},
    };
    struct judging_options options = {0};
    const struct flag_group groups[] = {{opening_flags, &options.inputs}, {flags, &options}, {0}};
    struct command_line line = {
        .program = "numparity inspect",
        .usage = "RUN [FLAGS]",
        .about = "Lists the tensors of a checkpoint or a recorded run, and where it came from.",
        .example = "numparity inspect model.safetensors",
        .groups = groups,
        .fewest_operands = 1,
        .most_operands = 1,
    };
    return command_dispatch(&line, argc, argv, NULL, inspect, &options);
}
