#include "framework/policy/values.h"

#include "framework/base/number.h"
#include "framework/base/spelling.h"
#include "framework/base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char NO_BREAK_SPACE[] = "\xc2\xa0";

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

bool node_check_key(const struct node *key, parity_error *error)
{
    return !is_digit(*key->text) || key->next->kind != NODE_NULL ||
           fail_at(key, error, "stray '%s' after a comma; write numbers with a point, as in 1.5",
                   key->text);
}

static bool refuse_key(const struct node *key, const char *what, const char *const *names,
                       size_t count, parity_error *error)
{
    const char *nearest = spelling_nearest(key->text, names, count);
    if (key->kind != NODE_SCALAR)
        return fail_at(key, error, "a key in %s is not a word; check the braces", what);
    if (!node_check_key(key, error))
        return false;
    if (strstr(key->text, NO_BREAK_SPACE))
        return fail_at(key, error, "'%s' holds a no-break space; type a plain one", key->text);
    if (strpbrk(key->text, ":="))
        return fail_at(key, error,
                       "'%s' is one word to YAML; write a colon and a space after a key",
                       key->text);
    if (strcmp(key->text, "<<") == 0)
        return fail_at(key, error, "merge keys are not supported; use an alias for a whole value");
    if (nearest)
        return fail_at(key, error, "unknown key '%s' in %s; did you mean '%s'?", key->text, what,
                       nearest);
    struct text all = {0};
    for (size_t i = 0; i < count; i++)
        text_format(&all, "%s%s", i ? ", " : "", names[i]);
    (void)fail_at(key, error, "unknown key '%s' in %s, which takes %s", key->text, what,
                  text_string(&all));
    text_free(&all);
    return false;
}

bool node_fields(const struct node *map, const char *what, const char *const *names, size_t count,
                 const struct node **values, parity_error *error)
{
    for (size_t i = 0; i < count; i++)
        values[i] = NULL;
    if (map->kind != NODE_MAP && map->kind != NODE_NULL)
        return fail_at(map, error, "%s must be keys with values, as in {%s: ...}", what, names[0]);
    for (const struct node *key = map->first; key; key = key->next->next) {
        size_t i = 0;
        while (i < count && strcasecmp(key->text, names[i]) != 0)
            i++;
        if (i == count)
            return refuse_key(key, what, names, count, error);
        if (values[i])
            return fail_at(key, error, "'%s' is given twice in %s; keep one", names[i], what);
        values[i] = key->next;
    }
    return true;
}

const struct node *node_find(const struct node *map, const char *key)
{
    if (map->kind != NODE_MAP)
        return NULL;
    for (const struct node *at = map->first; at; at = at->next->next)
        if (strcasecmp(at->text, key) == 0)
            return at->next;
    return NULL;
}

bool node_text(const struct node *node, const char *what, const char **text, parity_error *error)
{
    *text = node->text;
    if (node->kind == NODE_LIST || node->kind == NODE_MAP)
        return fail_at(node, error, "%s must be one value; put quotes round brackets or braces",
                       what);
    if (!node->text[strspn(node->text, " \t\r\n")])
        return fail_at(node, error, "%s has no value", what);
    return true;
}

/* What a word processor leaves in a pattern would make it match nothing. */
static bool read_pattern(const struct node *node, const char *what, const char **text,
                         parity_error *error)
{
    static const char *const pasted[] = {NO_BREAK_SPACE, "\u2018", "\u2019", "\u201c", "\u201d"};
    for (size_t i = 0; i < COUNT_OF(pasted); i++)
        if (strstr(node->text, pasted[i]))
            return fail_at(node, error,
                           "%s holds a curly quote or a no-break space; type a plain one, or * in "
                           "its place",
                           what);
    return node_text(node, what, text, error);
}

bool node_texts(const struct node *node, const char *what, struct arena *arena,
                struct strings *texts, parity_error *error)
{
    bool is_list = node->kind == NODE_LIST;
    texts->count = !is_list;
    for (const struct node *item = is_list ? node->first : NULL; item; item = item->next)
        texts->count++;
    if (texts->count == 0)
        return fail_at(node, error, "%s is an empty list, which nothing would match", what);
    if (!(texts->items = arena_alloc(arena, texts->count, sizeof *texts->items)))
        return fail_no_memory(error);
    const struct node *item = is_list ? node->first : node;
    for (size_t i = 0; item && i < texts->count; i++, item = item->next)
        if (!read_pattern(item, what, &texts->items[i], error))
            return false;
    return true;
}

/* "0.07%" is read as 0.07e-2, which gives the same double as 0.0007. */
static bool parse_number(const char *text, bool may_be_percentage, double *value)
{
    char digits[128];
    text += strspn(text, " ");
    size_t length = strcspn(text, " %");
    const char *rest = text + length + strspn(text + length, " ");
    bool percentage = may_be_percentage && strcmp(rest, "%") == 0;
    if (length > sizeof digits - sizeof "e-2" || (*rest && !percentage))
        return false;
    bool has_exponent = strpbrk(text, "eE");
    (void)snprintf(digits, sizeof digits, "%.*s%s", (int)length, text,
                   percentage && !has_exponent ? "e-2" : "");
    if (!number_parse(digits, value))
        return false;
    *value = (percentage && has_exponent ? *value / 100 : *value) + 0.0; /* never -0 */
    return true;
}

bool node_number(const struct node *node, const char *what, bool may_be_percentage, double *value,
                 parity_error *error)
{
    const char *text;
    if (!node_text(node, what, &text, error))
        return false;
    if (parse_number(text, may_be_percentage, value))
        return *value >= 0 || fail_at(node, error, "%s cannot be negative, but is %s", what, text);
    if (strchr(text, ','))
        return fail_at(node, error, "%s: '%s' has a comma; write numbers with a point, as in 1.5",
                       what, text);
    if (strchr(text, '%') && !may_be_percentage)
        return fail_at(node, error, "%s is no ratio, so it cannot be a percentage: '%s'", what,
                       text);
    return fail_at(node, error, "%s must be a finite number such as 0.01 or 1e-5, not '%s'", what,
                   text);
}

bool node_count(const struct node *node, const char *what, double *value, parity_error *error)
{
    if (!node_number(node, what, false, value, error))
        return false;
    if (*value != floor(*value) || *value > 0x1p53)
        return fail_at(node, error, "%s must be a whole number up to 2^53, not %s", what,
                       node->text);
    return true;
}

bool node_flag(const struct node *node, const char *what, bool *value, parity_error *error)
{
    return spelling_flag(node->text, value) ||
           fail_at(node, error, "%s must be true or false, not '%s'", what, node->text);
}

static bool is_date(const char *text)
{
    static const char form[] = "0000-00-00";
    for (size_t i = 0; i < sizeof form; i++)
        if (form[i] == '0' ? !is_digit(text[i]) : text[i] != form[i])
            return false;
    long year = strtol(text, NULL, 10), month = strtol(text + 5, NULL, 10);
    long day = strtol(text + 8, NULL, 10);
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    const int days[] = {31, 28 + leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return month >= 1 && month <= 12 && day >= 1 && day <= days[month - 1];
}

bool node_date(const struct node *node, const char *what, const char **date, parity_error *error)
{
    *date = node->text;
    return is_date(node->text) ||
           fail_at(node, error, "%s must be a date written YYYY-MM-DD, not '%s'", what, node->text);
}
