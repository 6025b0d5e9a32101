#include "reports/html/data.h"

#include <math.h>
#include <stdlib.h>

json_t *html_page(struct page *page)
{
    json_t *string = page->text.failed ? NULL : json_string(text_string(&page->text));
    text_free(&page->text);
    page->column = 0;
    return string;
}

json_t *html_text(const char *untrusted)
{
    struct page page = {0};
    safe_append(&page.text, untrusted, 1 << 16);
    return html_page(&page);
}

json_t *html_number(double number)
{
    return fabs(number) < 1e308 ? json_real(number) : json_null();
}

void html_append(json_t **array, json_t *item)
{
    if (json_array_append_new(*array, item) == 0)
        return;
    json_decref(*array);
    *array = NULL;
}

json_t *html_lines(const struct strings *lines)
{
    json_t *array = json_array();
    for (size_t i = 0; i < lines->count; i++)
        html_append(&array, html_text(lines->items[i]));
    return array;
}

static json_t *override_row(const struct override_use *use)
{
    const struct applied_rule *rule = use->rule;
    struct page words = {0};
    page_put(&words, STYLE_PLAIN, "%s%s", or_else(rule->kind, ""),
             rule->parameters.count ? ": " : "");
    phrase_figures(&words, &rule->parameters);
    return json_pack("{so so so so so so sI sI so}", "source", html_text(rule->source), "rule",
                     html_page(&words), "replaces", html_text(rule->replaces), "when",
                     html_text(rule->when), "reason", html_text(rule->reason), "expires",
                     html_text(rule->expires), "tensors", (json_int_t)use->tensors, "loosened",
                     (json_int_t)use->loosened, "headroom",
                     html_number(use->failed ? 0 : use->headroom));
}

json_t *html_overrides(const struct results *results)
{
    struct override_uses uses = {0};
    for (size_t i = 0; i < results->tests.count; i++)
        override_uses_add(&uses, results->tests.items[i]);
    json_t *rows = uses.failed ? NULL : json_array();
    for (size_t i = 0; i < uses.count; i++)
        html_append(&rows, override_row(&uses.items[i]));
    free(uses.items);
    return rows;
}
