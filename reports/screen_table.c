#include "reports/screen.h"

#include <string.h>

enum { SHOWN_GROUPS = 3, WIDEST_NAME = 56, LONGEST_CELL = 400 };

struct table {
    struct page *page;
    const struct test_result *test;
    size_t name_width, measured_width, limit_width;
    bool with_status;
};

static size_t at_least(size_t width, const char *cell)
{
    size_t length = strlen(or_else(cell, ""));
    return length > width && length <= WIDEST_NAME ? length : width;
}

static void make_room(struct table *table, const struct tensor_result *tensor)
{
    struct number_pair figures = deciding_figures(tensor);
    table->name_width = at_least(table->name_width, tensor->name);
    table->measured_width = at_least(table->measured_width, figures.first.text);
    table->limit_width = at_least(table->limit_width, figures.second.text);
}

/* All but the last cell, which is the rule. */
static void cells(const struct table *table, enum style style, const char *status, const char *name,
                  const struct number_pair *figures)
{
    struct page *page = table->page;
    page_put(page, style, "  %-*s", table->with_status ? 6 : 0, table->with_status ? status : "");
    size_t column = page->column + table->name_width + 3;
    page_put(page, style, "%s", or_else(name, ""));
    page_tab(page, column);
    page_put(page, style, "%s", figures->first.text);
    page_tab(page, column += table->measured_width + 2);
    page_put(page, style, "%s", figures->second.text);
    page_tab(page, column + table->limit_width + 2);
}

static void header(const struct table *table, const char *title)
{
    page_end_line(table->page);
    cells(table, STYLE_DIM, "", title, &(struct number_pair){{"measured"}, {"limit"}});
    page_line(table->page, STYLE_DIM, "rule");
}

static void row(const struct table *table, const struct tensor_result *tensor)
{
    struct number_pair figures = deciding_figures(tensor);
    bool weak = tensor->weak && tensor->status == VERDICT_PASS;
    cells(table, tensor_is_bad(tensor) ? STYLE_BOLD : STYLE_PLAIN,
          weak ? "weak" : verdict_name(tensor->status), tensor->name, &figures);
    phrase_rule(table->page, tensor->rule);
    page_end_line(table->page);
}

/* Prints a line unless the screen has said it already. */
static void explain(struct page *page, const char *line, const char *said)
{
    if (line && !strstr(or_else(said, ""), line))
        page_line(page, STYLE_PLAIN, "    %s", line);
}

static void evidence(struct page *page, const struct tensor_result *tensor)
{
    const struct figure *shifted = figures_find(&tensor->details, "shifted_norm");
    const struct extreme *worst =
        tensor->metrics && !tensor->metrics->estimate.is_made ? &tensor->metrics->max_abs : NULL;
    if (worst && strstr(or_else(tensor->message, ""), "greatest difference")) {
        struct number_pair values = number_pair(worst->baseline, worst->candidate, 6);
        page_line(page, STYLE_PLAIN, "    there the baseline is %s and the candidate %s",
                  values.first.text, values.second.text);
    } else if (worst && worst->value > 0) {
        page_put(page, STYLE_PLAIN, "    greatest difference ");
        phrase_extreme(page, worst, tensor);
        page_end_line(page);
    }
    const struct extreme *failing = failing_element(tensor);
    if (worst && failing && failing->index != worst->index) {
        page_put(page, STYLE_PLAIN, "    furthest outside the tolerance ");
        phrase_element(page, failing, tensor);
        page_end_line(page);
    }
    if (shifted)
        page_line(page, STYLE_PLAIN,
                  "    unrelated values would score %s (the baseline shifted by one)",
                  number_rounded(shifted->number, 4).text);
}

static bool is_listed_whole(const struct failure_group *group, size_t rank)
{
    return group->count <= (rank ? 2 : COUNT_OF(group->first));
}

static void print_rest(struct page *page, size_t count, const char *what,
                       const struct screen_options *options)
{
    page_line(page, STYLE_DIM, "  ... %s more %s, listed %s%s", number_grouped(count).text, what,
              options->full_listing ? "in " : "by ", or_else(options->full_listing, "--verbose"));
}

/* Only the first group gets its evidence, so that the others fit the screen too. */
static void print_group(const struct table *table, const struct failure_group *group, size_t rank,
                        const struct screen_options *options)
{
    const struct tensor_result *leader = group->leader;
    const struct diagnosis *overall = &table->test->diagnosis;
    row(table, leader);
    explain(table->page, leader->diagnosis.text, overall->text);
    bool said = leader->message && strstr(or_else(table->test->message, ""), leader->message);
    if (!said && (rank == 0 || !leader->diagnosis.text))
        explain(table->page, leader->message, leader->diagnosis.text);
    explain(table->page, leader->diagnosis.hint, overall->hint);
    if (rank == 0)
        evidence(table->page, leader);
    if (!is_listed_whole(group, rank)) {
        print_rest(table->page, group->count - 1, "like it", options);
        return;
    }
    for (size_t i = 0; i < group->count; i++)
        if (group->first[i] != leader)
            row(table, group->first[i]);
}

static void print_failures(struct table *table, const struct screen_options *options)
{
    struct failures failures = failures_of(table->test);
    size_t shown = failures.group_count < SHOWN_GROUPS ? failures.group_count : SHOWN_GROUPS;
    if (!shown)
        return;
    for (size_t g = 0; g < shown; g++) {
        const struct failure_group *group = &failures.groups[g];
        make_room(table, group->leader);
        for (size_t i = 0; is_listed_whole(group, g) && i < group->count; i++)
            make_room(table, group->first[i]);
    }
    header(table, leader_title(table->test));
    for (size_t g = 0; g < shown; g++) {
        print_group(table, &failures.groups[g], g, options);
        failures.tensors -= failures.groups[g].count;
    }
    if (failures.tensors)
        print_rest(table->page, failures.tensors, "with other causes", options);
}

static void print_all(struct table *table)
{
    const struct tensor_result *tensors = table->test->tensors.items;
    size_t count = table->test->tensors.count;
    table->with_status = true;
    for (size_t i = 0; i < count; i++)
        make_room(table, &tensors[i]);
    header(table, table->test->ordered ? "in execution order" : "tensor");
    for (size_t i = 0; i < count; i++) {
        row(table, &tensors[i]);
        if (tensors[i].status == VERDICT_PASS)
            continue;
        page_put(table->page, STYLE_PLAIN, "%10s", "");
        phrase_tensor_cause(table->page, &tensors[i]);
        page_end_line(table->page);
    }
}

void screen_table(struct page *page, const struct test_result *test,
                  const struct screen_options *options)
{
    struct table table = {
        page, test, strlen("largest difference"), strlen("measured"), strlen("limit"), false};
    size_t longest = page->longest;
    page->longest = LONGEST_CELL;
    print_failures(&table, options);
    if (options->verbose && test->tensors.count)
        print_all(&table);
    page->longest = longest;
}
