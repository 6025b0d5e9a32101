#include "reports/phrases.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static struct number_text print_number(double value, int digits, bool trailing_zeros)
{
    struct number_text result = {"nan"};
    locale_t previous = number_locale_enter();
    if (!isnan(value))
        (void)snprintf(result.text, sizeof result.text, trailing_zeros ? "%#.*g" : "%.*g", digits,
                       value);
    number_locale_leave(previous);
    char *last = &result.text[strlen(result.text) - 1];
    if (*last == '.')
        *last = '\0';
    return result;
}

struct number_text number_rounded(double value, int digits)
{
    return print_number(value, digits, false);
}

static bool is_count(double value)
{
    return value >= 0 && value < 1e15 && value == floor(value);
}

struct number_text number_headroom(double headroom)
{
    struct number_text digits = headroom >= 10 && headroom < 1e6
                                    ? number_grouped((uint64_t)headroom)
                                    : number_rounded(floor(headroom * 100) / 100, 3);
    struct number_text result;
    (void)snprintf(result.text, sizeof result.text, "%.24s×", digits.text);
    return result;
}

struct number_pair number_pair(double first, double second, int digits)
{
    digits = number_digits_apart(first, second, digits);
    return (struct number_pair){number_rounded(first, digits), number_rounded(second, digits)};
}

static struct number_pair plain_figures(const struct tensor_result *tensor)
{
    double measured = tensor->measured, limit = tensor->limit;
    if (!tensor->criterion)
        return (struct number_pair){{"-"}, {"-"}};
    if (is_count(measured) && is_count(limit))
        return (struct number_pair){number_grouped((uint64_t)measured),
                                    number_grouped((uint64_t)limit)};
    int digits = number_digits_apart(measured, limit, 3);
    return (struct number_pair){print_number(measured, digits > 4 ? digits : 4, measured != 0),
                                number_rounded(limit, digits)};
}

/* Of a count or of one element's difference, digests give only the least that it can be. */
static const char *mark_of_estimate(const struct tensor_result *tensor)
{
    if (!tensor->criterion || !tensor->metrics || !tensor->metrics->estimate.is_made ||
        tensor->measured == 0)
        return "";
    return tensor->criterion <= CRITERION_ABS_DIFF ? "≥" : "≈";
}

struct number_pair deciding_figures(const struct tensor_result *tensor)
{
    struct number_pair figures = plain_figures(tensor);
    struct number_text measured = figures.first;
    (void)snprintf(figures.first.text, sizeof figures.first.text, "%s%.28s",
                   mark_of_estimate(tensor), measured.text);
    return figures;
}

const char *verdict_headline(const struct results *results)
{
    static const char *const verdicts[] = {[EXIT_PARITY] = "Parity holds",
                                           [EXIT_MISMATCH] = "Parity does not hold",
                                           [EXIT_NO_VERDICT] = "No verdict"};
    return verdicts[results_exit_status(results)];
}

void phrase_tally(struct page *page, struct tally tally)
{
    page_put(page, tally.of[VERDICT_PASS] ? STYLE_GREEN : STYLE_PLAIN, "%zu passed",
             tally.of[VERDICT_PASS]);
    page_put(page, STYLE_PLAIN, ", ");
    page_put(page, tally.of[VERDICT_FAIL] ? STYLE_RED : STYLE_PLAIN, "%zu failed",
             tally.of[VERDICT_FAIL]);
    page_put(page, STYLE_PLAIN, ", ");
    page_put(page, tally.of[VERDICT_ERROR] ? STYLE_RED : STYLE_PLAIN, "%zu error%s",
             tally.of[VERDICT_ERROR], plural(tally.of[VERDICT_ERROR]));
    page_put(page, STYLE_PLAIN, ", %zu skipped", tally.of[VERDICT_SKIP]);
}

void phrase_test_name(struct page *page, enum style style, const struct test_result *test)
{
    page_put(page, style, "%s", or_else(test->name, ""));
    if (test->machine)
        page_put(page, STYLE_PLAIN, " [%s]", test->machine);
}

static void phrase_pass(struct page *page, const struct test_overview *overview)
{
    size_t passed = overview->tensors.of[VERDICT_PASS];
    page_put(page, STYLE_DIM, "%s tensor%s", number_grouped(passed).text, plural(passed));
    if (overview->identical)
        page_put(page, STYLE_DIM, ", identical");
    else if (isfinite(overview->headroom))
        page_put(page, STYLE_DIM, ", %s headroom", number_headroom(overview->headroom).text);
    if (overview->detectable_scale > 0)
        page_put(page, STYLE_DIM, ", would catch a scale error of %s%%",
                 number_rounded(100 * overview->detectable_scale,
                                overview->detectable_scale < 0.995 ? 2 : 3)
                     .text);
    if (overview->blind_to_scale && overview->detectable_scale > 0)
        page_put(page, STYLE_DIM, " in all but %s", number_grouped(overview->blind_to_scale).text);
    else if (overview->blind_to_scale)
        page_put(page, STYLE_DIM, ", could miss a scale error of 100%%");
}

void phrase_outcome(struct page *page, const struct test_result *test,
                    const struct test_overview *overview)
{
    size_t failed = overview->tensors.of[VERDICT_FAIL], all = test->tensors.count;
    if (test->status == VERDICT_ERROR)
        page_put(page, STYLE_PLAIN, "%s", or_else(error_kind_name(test), "no verdict"));
    else if (test->status == VERDICT_SKIP)
        page_put(page, STYLE_DIM, "%s", or_else(test->message, "skipped"));
    else if (test->status == VERDICT_PASS && test->expected_failure)
        page_put(page, STYLE_DIM, "failed as expected: %s", test->expected_failure);
    else if (failed)
        page_put(page, STYLE_PLAIN, "%s of %s tensor%s", number_grouped(failed).text,
                 number_grouped(all).text, plural(all));
    else if (test->status == VERDICT_PASS && all)
        phrase_pass(page, overview);
}

static void put_first_line(struct page *page, const char *lines)
{
    size_t length = strcspn(lines, "\n");
    page_put(page, STYLE_PLAIN, "%.*s", length < 4096 ? (int)length : 4096, lines);
}

void phrase_tensor_cause(struct page *page, const struct tensor_result *tensor)
{
    const char *cause = or_else(tensor->diagnosis.text, tensor->message);
    struct number_pair figures = deciding_figures(tensor);
    if (cause)
        put_first_line(page, cause);
    else if (tensor->status == VERDICT_SKIP && tensor->rule && tensor->rule->reason)
        put_first_line(page, tensor->rule->reason);
    else if (tensor->criterion)
        page_put(page, STYLE_PLAIN, "%s is %s, with a limit of %s", criterion_name(tensor),
                 figures.first.text, figures.second.text);
    else
        page_put(page, STYLE_PLAIN, "%s", verdict_name(tensor->status));
}

void phrase_test_cause(struct page *page, const struct test_result *test)
{
    const char *cause =
        test->status == VERDICT_FAIL ? or_else(test->diagnosis.text, test->message) : test->message;
    const struct tensor_result *leader = cause ? NULL : failures_of(test).groups[0].leader;
    if (leader) {
        page_put(page, STYLE_PLAIN, "%s: ", or_else(leader->name, ""));
        phrase_tensor_cause(page, leader);
    } else {
        put_first_line(page,
                       or_else(cause, or_else(error_kind_name(test), verdict_name(test->status))));
    }
}

void phrase_rule(struct page *page, const struct applied_rule *rule)
{
    page_put(page, STYLE_PLAIN, "%s", rule ? or_else(rule->kind, "-") : "-");
    if (rule && rule->source)
        page_put(page, STYLE_PLAIN, " (%s)", rule->source);
}

void phrase_figures(struct page *page, const struct figures *figures)
{
    for (size_t i = 0; i < figures->count; i++) {
        const struct figure *figure = &figures->items[i];
        struct number_text number =
            number_rounded(figure->number, is_count(figure->number) ? 15 : 4);
        page_put(page, STYLE_PLAIN, "%s%s %s", i ? ", " : "", figure->key,
                 figure->kind == FIGURE_TEXT     ? or_else(figure->text, "")
                 : figure->kind == FIGURE_NUMBER ? number.text
                 : figure->number != 0           ? "true"
                                                 : "false");
    }
}

void phrase_rule_in_full(struct page *page, const struct applied_rule *rule)
{
    phrase_rule(page, rule);
    if (!rule)
        return;
    if (rule->parameters.count)
        page_put(page, STYLE_PLAIN, ": ");
    phrase_figures(page, &rule->parameters);
    const char *const parts[][2] = {{"in place of", rule->replaces},
                                    {"when", rule->when},
                                    {"reason:", rule->reason},
                                    {"expires", rule->expires}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i][1] && *parts[i][1])
            page_put(page, STYLE_PLAIN, "; %s %s", parts[i][0], parts[i][1]);
}

void phrase_override_effect(struct page *page, const struct override_use *use)
{
    page_put(page, STYLE_PLAIN, "%s tensor%s, %s passing only because of it",
             number_grouped(use->tensors).text, plural(use->tensors),
             use->loosened ? number_grouped(use->loosened).text : "none");
    if (use->failed)
        page_put(page, STYLE_PLAIN, ", %s failing", number_grouped(use->failed).text);
    if (isfinite(use->headroom))
        page_put(page, STYLE_PLAIN, ", %s headroom", number_headroom(use->headroom).text);
}

struct shape_text place_text(const struct tensor_result *tensor, uint64_t index)
{
    struct shape place = shape_coordinates(&tensor->shape, index);
    bool has_names = tensor->dimensions.count == (size_t)place.ndim;
    return shape_place_text(place, has_names ? tensor->dimensions.items : NULL, tensor->one_based);
}

void phrase_element(struct page *page, const struct extreme *element,
                    const struct tensor_result *tensor)
{
    struct number_pair values = number_pair(element->baseline, element->candidate, 6);
    if (tensor->shape.ndim)
        page_put(page, STYLE_PLAIN, "at %s ", place_text(tensor, element->index).text);
    page_put(page, STYLE_PLAIN, "(baseline %s, candidate %s)", values.first.text,
             values.second.text);
}

void phrase_extreme(struct page *page, const struct extreme *extreme,
                    const struct tensor_result *tensor)
{
    page_put(page, STYLE_PLAIN, "%s ", number_rounded(extreme->value, 4).text);
    phrase_element(page, extreme, tensor);
}
