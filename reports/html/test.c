#include "framework/tensor/dtype.h"
#include "reports/caveats.h"
#include "reports/html/data.h"
#include "reports/screen.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NAME = 300, LONGEST_CAUSE = 160, LONGEST_LINE = 2048, PICTURE_BYTES = 4000 };
enum { MOST_CAVEATS = 200 };

struct builder {
    const struct test_result *test;
    struct html_room room;
    json_t *phrases; /* texts that tensors share, as keys; the values count them */
};

/* The text's number among the phrases. Empties the page. */
static json_t *shared(struct builder *builder, struct page *page)
{
    const char *key = text_string(&page->text);
    if (!json_object_get(builder->phrases, key))
        (void)json_object_set_new(builder->phrases, key,
                                  json_integer((json_int_t)json_object_size(builder->phrases)));
    json_t *number = json_incref(json_object_get(builder->phrases, key));
    text_free(&page->text);
    return number;
}

/* measured / limit, at most 1 for a pass and at least 1 otherwise. NaN if there is no such figure.
 */
static double share_of_limit(const struct tensor_result *tensor)
{
    if (tensor->status == VERDICT_PASS)
        return fmin(1 / tensor_headroom(tensor), 1);
    double share = tensor->criterion ? tensor->measured / tensor->limit : NAN;
    return share >= 1 && tensor_is_bad(tensor) ? share : NAN;
}

static json_t *detail(struct builder *builder, const struct tensor_result *tensor, bool leads)
{
    size_t *room = &builder->room.detail_bytes;
    if (!tensor_is_bad(tensor) || (!*room && !leads))
        return json_null();
    struct page figures = {.longest = LONGEST_LINE};
    screen_tensor(&figures, tensor);
    size_t bytes = figures.text.length + (tensor->picture ? PICTURE_BYTES : 0);
    bool with_picture = tensor->picture && (bytes <= *room || (leads && *room));
    *room -= bytes < *room ? bytes : *room;
    return json_pack("[oo]", html_page(&figures),
                     with_picture ? html_picture(tensor) : json_null());
}

static const char *status_word(const struct tensor_result *tensor)
{
    if (tensor->status == VERDICT_PASS && (tensor->weak || tensor->loosened))
        return tensor->weak ? "weak" : "loosened";
    return verdict_name(tensor->status);
}

/* unpackTensor() in page/test.js names these fields. */
static json_t *tensor_row(struct builder *builder, const struct tensor_result *tensor, bool leads)
{
    struct page name = {.longest = LONGEST_NAME}, rule = {.longest = LONGEST_LINE};
    struct page cause = {.longest = LONGEST_CAUSE}, type = {0}, brief = {.longest = LONGEST_NAME};
    struct number_pair figures = deciding_figures(tensor);
    page_put(&name, STYLE_PLAIN, "%s", or_else(tensor->name, ""));
    phrase_rule(&brief, tensor->rule);
    phrase_rule_in_full(&rule, tensor->rule);
    if (tensor->status != VERDICT_PASS)
        phrase_tensor_cause(&cause, tensor);
    else if (tensor->weak)
        page_put(&cause, STYLE_PLAIN, "it %s", tensor_weakness(tensor));
    else if (tensor->loosened)
        page_put(&cause, STYLE_PLAIN, "it passes only because of an override or a flag");
    if (tensor->dtype != PARITY_NO_DTYPE)
        page_put(&type, STYLE_PLAIN, "%s %s", dtype_info(tensor->dtype)->name,
                 shape_text(&tensor->shape).text);
    return json_pack("[I os ss oo oooo o]", (json_int_t)(tensor - builder->test->tensors.items),
                     html_page(&name), status_word(tensor), figures.first.text, figures.second.text,
                     html_number(share_of_limit(tensor)),
                     html_number(tensor->detectable_scale > 0 ? tensor->detectable_scale : NAN),
                     shared(builder, &type), shared(builder, &brief), shared(builder, &rule),
                     shared(builder, &cause), detail(builder, tensor, leads));
}

static json_t *tensor_rows(struct builder *builder, const struct failures *failures)
{
    const struct test_result *test = builder->test;
    bool all_fit = test->tensors.count <= builder->room.rows;
    json_t *rows = json_array();
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_result *tensor = &test->tensors.items[i];
        bool leads = tensor == failures->groups[0].leader;
        bool notable = tensor->status != VERDICT_PASS || tensor->weak || tensor->loosened;
        if (all_fit || leads || (notable && json_array_size(rows) < builder->room.rows))
            html_append(&rows, tensor_row(builder, tensor, leads));
    }
    return rows;
}

static void add_fact(json_t **facts, const char *key, const char *value)
{
    if (value)
        html_append(facts, json_pack("[oo]", html_text(key), html_text(value)));
}

static json_t *facts(const struct test_result *test, const struct test_overview *overview)
{
    json_t *list = json_array();
    char seed[24];
    (void)snprintf(seed, sizeof seed, "%llu", (unsigned long long)test->seed);
    add_fact(&list, "baseline", test->baseline_source);
    add_fact(&list, "candidate", test->candidate_source);
    add_fact(&list, "seed", test->has_seed ? seed : NULL);
    for (size_t i = 0; i < test->hardware.count; i++)
        add_fact(&list, test->hardware.items[i].key, test->hardware.items[i].value);
    add_fact(&list, "peak memory",
             overview->peak_memory ? number_bytes(overview->peak_memory).text : NULL);
    return list;
}

static json_t *caveat_rows(const struct test_result *test)
{
    struct caveats caveats = caveats_of(test, MOST_CAVEATS);
    json_t *rows = caveats.arena.failed ? NULL : json_array();
    for (size_t i = 0; i < caveats.lines.count; i++)
        add_fact(&rows, caveat_label(caveats.lines.items[i].kind), caveats.lines.items[i].text);
    caveats_free(&caveats);
    return rows;
}

static json_t *describe(const struct test_result *test)
{
    struct test_overview overview = overview_of(test);
    struct page outcome = {.longest = LONGEST_LINE}, cause = outcome, message = outcome;
    struct page output = {.longest = LONGEST_NAME};
    phrase_outcome(&outcome, test, &overview);
    if (test->status != VERDICT_PASS || test->diagnosis.text)
        phrase_test_cause(&cause, test);
    /* Of a diagnosis in several lines, the cause is only the first. */
    const char *rest = strchr(or_else(test->diagnosis.text, ""), '\n');
    struct page findings = {.longest = LONGEST_LINE};
    page_head(&findings, "", rest && test->status != VERDICT_ERROR ? rest + 1 : NULL, 10);
    page_head(&message, "", test->message, 100);
    page_tail(&output, "", test->status == VERDICT_PASS ? NULL : test->output, 40);
    return json_pack("{so so so so so so ss sb so so so so so so so so so so}", "name",
                     html_text(test->name), "suite", html_text(test->suite), "test",
                     html_text(test->test), "layout", html_text(test->layout), "params",
                     html_text(test->params), "machine", html_text(test->machine), "status",
                     verdict_name(test->status), "caveat",
                     overview.weak || overview.loosened || test->attempts.count ||
                         test->warnings.count || test->unchecked,
                     "outcome", html_page(&outcome), "cause", html_page(&cause), "findings",
                     html_page(&findings), "hint", html_text(test->diagnosis.hint), "message",
                     html_page(&message), "output", html_page(&output), "repeat",
                     html_text(test->repeat), "seconds", html_number(test->seconds), "facts",
                     facts(test, &overview), "caveats", caveat_rows(test));
}

json_t *html_test(const struct test_result *test, struct html_room room)
{
    struct builder builder = {test, room, json_object()};
    struct failures failures = failures_of(test);
    const struct tensor_result *leader = failures.groups[0].leader;
    json_t *rows = tensor_rows(&builder, &failures);
    return json_pack("{so sb ss sI sI so so so}", "about", describe(test), "ordered", test->ordered,
                     "leaderTitle", leader_title(test), "leader",
                     (json_int_t)(leader ? leader - test->tensors.items : -1), "total",
                     (json_int_t)test->tensors.count, "rows", rows, "phrases", builder.phrases,
                     "steps", html_steps(test));
}
