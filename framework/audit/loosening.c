#include "framework/audit/loosening.h"

#include "framework/base/pattern.h"
#include "framework/tensor/dtype.h"

static bool is_coarser(parity_dtype a, parity_dtype b)
{
    return dtype_info(a)->fraction_bits < dtype_info(b)->fraction_bits ||
           dtype_info(a)->exponent_bits < dtype_info(b)->exponent_bits;
}

static bool argument_loosens(const struct parameter *parameter, struct argument older,
                             struct argument newer)
{
    bool is_dtype = parameter->type == PARAMETER_DTYPE;
    bool up = is_dtype ? is_coarser(newer.dtype, older.dtype) : newer.number > older.number;
    bool down = is_dtype ? is_coarser(older.dtype, newer.dtype) : newer.number < older.number;
    if (parameter->loosens == LOOSENS_ANY_WAY)
        return up || down;
    return parameter->loosens == LOOSENS_DOWN ? down : up;
}

static struct argument or_default(const struct parameter *parameter, struct argument argument)
{
    bool has_default =
        parameter->loosens == LOOSENS_UP_FROM_0 || parameter->loosens == LOOSENS_UP_FROM_1;
    return argument.given || !has_default ? argument
                                          : argument_of(parameter->loosens == LOOSENS_UP_FROM_1);
}

static void compare_arguments(const struct rule *older, const struct rule *newer,
                              struct rule_change *change)
{
    for (size_t i = rule_parameter_count(newer->kind); i-- > 0;) {
        const struct parameter *parameter = &newer->kind->parameters[i];
        struct argument was = or_default(parameter, older->arguments[i]);
        struct argument now = or_default(parameter, newer->arguments[i]);
        change->needs_data |= was.given != now.given;
        if (was.given && now.given && argument_loosens(parameter, was, now))
            change->looser_argument = parameter->name;
    }
}

struct rule_change rule_change_between(const struct rule *older, const struct rule *newer)
{
    struct rule_change change = {0};
    if (!older->kind->judge)
        return change;
    for (size_t i = 0; i < RULE_OPTION_COUNT; i++)
        change.looser_options[i] = rule_options[i].loosens(older, newer);
    if (older->kind == newer->kind)
        compare_arguments(older, newer, &change);
    else if (!newer->kind->judge || older->kind->is_promise)
        change.looser_argument = newer->kind->name;
    else
        change.needs_data = !newer->kind->is_promise;
    return change;
}

static double absolute_tolerance(const struct rule *rule)
{
    if (rule->kind->floor)
        return rule->kind->floor(rule);
    return rule->kind->tolerance ? rule->kind->tolerance(rule).atol : 0;
}

struct rule_change rule_change_for_zeros(const struct rule *older, const struct rule *newer)
{
    struct rule_change change = rule_change_between(older, newer);
    if (change.needs_data && absolute_tolerance(newer) > absolute_tolerance(older))
        change.looser_argument = newer->kind->floor ? "floor" : "atol";
    return change;
}

const char *rule_change_loosened(const struct rule_change *change)
{
    for (size_t i = 0; i < RULE_OPTION_COUNT; i++)
        if (change->looser_options[i])
            return rule_options[i].name;
    return change->looser_argument;
}

/* The index of the first step from `start` on that does all that `step` does, or the count. */
static size_t find_cover(const struct alignment *alignment, const struct align_step *step,
                         size_t start)
{
    for (; start < alignment->steps.count; start++) {
        const struct align_step *other = &alignment->steps.items[start];
        if (other->kind == step->kind && strings_equal(other->value, step->value) &&
            (step->kind == ALIGN_RENAME ? strings_equal(other->pattern, step->pattern)
                                        : pattern_covers(other->pattern, step->pattern)))
            break;
    }
    return start;
}

/* Unlike any other step, one more `include` checks more. Having none is including everything. */
static void compare_includes(const struct alignment *older, const struct alignment *newer,
                             struct strings *lines, struct arena *arena)
{
    const struct align_step *include = alignment_first_include(newer);
    const struct align_step everything = {.kind = ALIGN_INCLUDE, .pattern = "*"};
    if (include && !alignment_first_include(older) &&
        find_cover(newer, &everything, 0) == newer->steps.count)
        lines_add(lines, arena, "%s: include '%s' is new: %s", include->source, include->text,
                  align_kinds[ALIGN_INCLUDE].risk);
    for (size_t i = 0; include && i < older->steps.count; i++) {
        const struct align_step *step = &older->steps.items[i];
        if (step->kind == ALIGN_INCLUDE && find_cover(newer, step, 0) == newer->steps.count)
            lines_add(lines, arena, "include '%s' of %s is gone, so its tensors may be left out",
                      step->text, step->source);
    }
}

void alignment_loosenings(const struct alignment *older, const struct alignment *newer,
                          struct strings *lines, struct arena *arena)
{
    size_t reached[ALIGN_KINDS] = {0}; /* the order counts among steps that have a value */
    compare_includes(older, newer, lines, arena);
    for (size_t i = 0; i < newer->steps.count; i++) {
        const struct align_step *step = &newer->steps.items[i];
        size_t cover = find_cover(older, step, reached[step->kind]);
        if (cover < older->steps.count && step->value)
            reached[step->kind] = cover;
        if (cover == older->steps.count && step->kind != ALIGN_INCLUDE)
            lines_add(lines, arena, "%s: %s '%s' is new: %s", step->source,
                      align_kinds[step->kind].name, step->text, align_kinds[step->kind].risk);
    }
}

static bool has_description(const struct file_descriptions *all, size_t *next,
                            const struct file_description *wanted)
{
    for (size_t i = *next; i < all->count; i++) {
        if (file_descriptions_equal(&all->items[i], wanted)) {
            *next = i + 1;
            return true;
        }
    }
    return false;
}

/* The last match wins, so the order counts. */
void description_loosenings(const struct file_descriptions *older,
                            const struct file_descriptions *newer, struct strings *lines,
                            struct arena *arena)
{
    for (size_t i = 0, next = 0; i < newer->count; i++)
        if (!has_description(older, &next, &newer->items[i]))
            lines_add(lines, arena,
                      "%s: the description of '%s' is new or changed: bytes that are read as "
                      "another dtype, or under another name, may pass",
                      newer->items[i].source, newer->items[i].pattern);
    for (size_t i = 0; i < older->count; i++) {
        size_t kept = 0;
        while (kept < newer->count &&
               !strings_equal(newer->items[kept].pattern, older->items[i].pattern))
            kept++;
        if (kept == newer->count)
            lines_add(lines, arena,
                      "the description of '%s' of %s is gone, so its files may be "
                      "passed over",
                      older->items[i].pattern, older->items[i].source);
    }
}
