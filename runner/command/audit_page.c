#include "runner/command/audit_page.h"

#include "framework/audit/loosening.h"
#include "framework/tensor/dtype.h"
#include "reports/phrases.h"

#include <math.h>
#include <string.h>

enum { COUNT_COLUMN = 24, NAMES_COLUMN = 40 };

/* Beside the faults: a tensor shows only larger scale errors; `align` has left it out; an argument
 * is looser, though no fault shows it; one of the rule's options is. */
enum {
    SCALE_ERRORS = FAULT_COUNT,
    LEFT_OUT,
    LOOSER_ARGUMENT,
    FIRST_OPTION,
    ROW_COUNT = FIRST_OPTION + RULE_OPTION_COUNT
};

/* The tensors of `audit` that have something in common. */
struct row {
    const struct audit *audit, *other; /* the older, or for LEFT_OUT the newer; may be NULL */
    size_t fault;
};

static double smallest_scale(const struct audit *audit, size_t index)
{
    const struct tensor_result *tensor = &audit->control->tensors.items[index];
    return tensor->detectable_scale > 0 ? tensor->detectable_scale : INFINITY;
}

/* The tensor's index in the other audit, or SIZE_MAX. */
static size_t index_in_other(const struct row *row, size_t index)
{
    const struct run *run = row->other->baseline;
    const struct tensor *tensor = run_find(run, row->audit->baseline->tensors.items[index].name);
    return tensor ? (size_t)(tensor - run->tensors.items) : SIZE_MAX;
}

static struct rule_change change_of(const struct row *row, size_t index, size_t other)
{
    struct rule older, newer;
    bool known = rule_from_applied(row->other->control->tensors.items[other].rule, &older) &&
                 rule_from_applied(row->audit->control->tensors.items[index].rule, &newer);
    if (!known)
        return (struct rule_change){0};
    const struct tensor_result *tensor = &row->audit->control->tensors.items[index];
    bool holds_zeros =
        tensor->metrics && tensor->metrics->baseline_max == 0 && dtype_epsilon(tensor->dtype) > 0;
    return holds_zeros ? rule_change_for_zeros(&older, &newer)
                       : rule_change_between(&older, &newer);
}

static bool is_lost(const struct row *row, size_t fault, size_t index, size_t other)
{
    if (fault == SCALE_ERRORS)
        return smallest_scale(row->audit, index) > smallest_scale(row->other, other) * (1 + 1e-9);
    return row->audit->findings[fault][index] == FAULT_MISSED &&
           row->other->findings[fault][other] == FAULT_CAUGHT;
}

static bool is_listed(const struct row *row, size_t index)
{
    if (!row->other)
        return row->audit->findings[row->fault][index] == FAULT_MISSED;
    size_t other = index_in_other(row, index);
    if (row->fault == LEFT_OUT)
        return other == SIZE_MAX &&
               row->audit->control->tensors.items[index].status == VERDICT_PASS;
    if (other == SIZE_MAX)
        return false;
    if (row->fault <= SCALE_ERRORS)
        return is_lost(row, row->fault, index, other);
    struct rule_change change = change_of(row, index, other);
    if (row->fault >= FIRST_OPTION)
        return change.looser_options[row->fault - FIRST_OPTION];
    for (size_t fault = 0; fault <= SCALE_ERRORS; fault++)
        if (is_lost(row, fault, index, other))
            return false;
    return change.looser_argument != NULL;
}

static size_t count_listed(const struct row *row)
{
    size_t count = 0;
    for (size_t i = 0; i < row->audit->control->tensors.count; i++)
        count += is_listed(row, i);
    return count;
}

static void put_tensor(struct page *page, const struct row *row, size_t index)
{
    const struct tensor_result *tensor = &row->audit->control->tensors.items[index];
    page_tab(page, NAMES_COLUMN);
    page_put(page, STYLE_PLAIN, "%s", tensor->name);
    page_put(page, STYLE_DIM, row->fault == LEFT_OUT ? " was under " : " under ");
    phrase_rule(page, tensor->rule);
    if (row->fault == LOOSER_ARGUMENT)
        page_put(page, STYLE_PLAIN, ": `%s` is looser",
                 change_of(row, index, index_in_other(row, index)).looser_argument);
    if (row->fault >= FIRST_OPTION)
        page_put(page, STYLE_PLAIN, ": `%s`", rule_options[row->fault - FIRST_OPTION].name);
    if (row->fault == SCALE_ERRORS && isfinite(smallest_scale(row->audit, index)))
        page_put(
            page, STYLE_PLAIN, ": from %s%% up to %s%%",
            number_rounded(100 * smallest_scale(row->other, index_in_other(row, index)), 3).text,
            number_rounded(100 * smallest_scale(row->audit, index), 3).text);
}

/* Ends the row's line. */
static void put_listed(struct page *page, const struct row *row, bool verbose)
{
    size_t left = count_listed(row);
    for (size_t i = 0; left; i++) {
        if (!is_listed(row, i))
            continue;
        put_tensor(page, row, i);
        if (--left && !verbose) {
            page_put(page, STYLE_PLAIN, ", and %s more", number_grouped(left).text);
            break;
        }
        if (left)
            page_end_line(page);
    }
    page_end_line(page);
}

static void put_cells(struct page *page, enum style style, const char *first, const char *second)
{
    page_put(page, style, "  %s", first);
    page_tab(page, COUNT_COLUMN);
    page_put(page, style, "%s", second);
}

static void put_heading(struct page *page, const char *first, const char *second, const char *third)
{
    put_cells(page, STYLE_DIM, first, second);
    page_tab(page, NAMES_COLUMN);
    page_line(page, STYLE_DIM, "%s", third);
}

static void put_title(struct page *page, const struct run *baseline)
{
    size_t arrays = run_array_count(baseline), numbers = 0;
    for (size_t i = 0; i < baseline->tensors.count; i++)
        numbers += baseline->tensors.items[i].kind == TENSOR_NUMBER;
    page_put(page, STYLE_BOLD, "%s: %zu tensor%s", baseline->source, arrays, plural(arrays));
    if (numbers)
        page_put(page, STYLE_BOLD, " and %zu number%s", numbers, plural(numbers));
    page_end_line(page);
}

void audit_page_findings(struct page *page, const struct audit *audit, bool verbose)
{
    put_title(page, audit->baseline);
    put_heading(page, "planted fault", "caught in", "missed in");
    for (size_t fault = 0; fault < FAULT_COUNT; fault++) {
        struct row row = {audit, NULL, fault};
        size_t caught = 0, missed = count_listed(&row);
        for (size_t i = 0; i < audit->control->tensors.count; i++)
            caught += audit->findings[fault][i] == FAULT_CAUGHT;
        if (caught + missed == 0)
            continue;
        enum style style = missed ? STYLE_YELLOW : STYLE_PLAIN;
        put_cells(page, style, faults[fault].name, number_grouped(caught).text);
        page_put(page, style, " of %s", number_grouped(caught + missed).text);
        put_listed(page, &row, verbose);
    }
}

static const char *row_name(size_t fault)
{
    if (fault < FAULT_COUNT)
        return faults[fault].name;
    if (fault >= FIRST_OPTION)
        return rule_options[fault - FIRST_OPTION].passes;
    if (fault == LOOSER_ARGUMENT)
        return "some other errors";
    return fault == LEFT_OUT ? "anything: left out" : "some scale errors";
}

static void put_scope(struct page *page, const struct audit_scope *scope)
{
    size_t named = 0;
    for (size_t i = 0; i < scope->hardware.count; i++) {
        const struct hardware_fact *fact = &scope->hardware.items[i];
        if (strcmp(fact->value, HARDWARE_UNKNOWN) != 0)
            page_put(page, STYLE_BOLD, "%s%s=%s", named++ ? ", " : "On ", fact->key, fact->value);
    }
    if (!named)
        page_put(page, STYLE_BOLD, scope->date ? "On any hardware" : "On other hardware");
    page_line(page, STYLE_BOLD, "%s%s%s%s:", *scope->test ? ", in test " : "", scope->test,
              scope->date ? ", once " : "", scope->date ? scope->date : "");
}

bool audit_page_losses(struct page *page, const struct audit_scope *scope,
                       const struct audit *older, const struct audit *newer, bool verbose)
{
    bool any = false;
    for (size_t fault = 0; fault < ROW_COUNT; fault++) {
        struct row row = fault == LEFT_OUT ? (struct row){older, newer, fault}
                                           : (struct row){newer, older, fault};
        size_t lost = count_listed(&row);
        if (!lost)
            continue;
        if (!any && scope)
            put_scope(page, scope);
        if (!any)
            put_heading(page, "no longer caught", "tensors", "which");
        any = true;
        put_cells(page, STYLE_RED, row_name(fault), number_grouped(lost).text);
        put_listed(page, &row, verbose);
    }
    return any;
}
