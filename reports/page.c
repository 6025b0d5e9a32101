#include "reports/page.h"

#include "framework/base/utf8.h"
#include "reports/reports.h"

#include <inttypes.h>
#include <string.h>

static size_t spell_out(struct text *text, const char *at, size_t length, uint32_t code)
{
    size_t before = text->length;
    if (*at == '\n' || *at == '\t')
        text_append(text, *at == '\n' ? "\\n" : "\\t");
    else if (length < 2)
        text_format(text, "\\x%02x", (unsigned char)*at);
    else
        text_format(text, "\\u%04" PRIx32, code);
    return text->length - before;
}

static size_t append_span(struct text *text, const char *at, const char *end, size_t longest)
{
    size_t width = 0;
    const char *plain = at;
    while (at < end && (!longest || width < longest)) {
        uint32_t code;
        size_t length = utf8_decode(at, &code);
        if (length && !utf8_is_hidden(code)) {
            width++;
            at += length;
            continue;
        }
        text_append_bytes(text, plain, (size_t)(at - plain));
        width += spell_out(text, at, length, code);
        plain = at += length ? length : 1;
    }
    text_append_bytes(text, plain, (size_t)(at - plain));
    if (at >= end)
        return width;
    text_append(text, "...");
    return width + 3;
}

size_t safe_append(struct text *text, const char *untrusted, size_t longest)
{
    untrusted = or_else(untrusted, "");
    return append_span(text, untrusted, untrusted + strlen(untrusted), longest);
}

/* Appends the line that starts at `line`, tabs as spaces, and returns where it ends. */
static const char *append_line(struct text *text, const char *line, size_t longest)
{
    const char *end = strchrnul(line, '\n');
    const char *last = end > line && end[-1] == '\r' ? end - 1 : end;
    for (size_t width = 0; line < last && (!longest || width < longest);) {
        const char *tab = memchr(line, '\t', (size_t)(last - line));
        width += append_span(text, line, tab ? tab : last, longest ? longest - width : 0) + 4;
        if (!tab)
            break;
        text_append(text, "    ");
        line = tab + 1;
    }
    return end;
}

void terminal_append_safe(struct text *text, const char *untrusted)
{
    for (const char *at = or_else(untrusted, ""); *(at = append_line(text, at, 0)); at++)
        text_append(text, at[1] ? "\n  " : "\n");
}

void page_put(struct page *page, enum style style, const char *format, ...)
{
    static const char *const codes[] = {[STYLE_BOLD] = "\033[1m",
                                        [STYLE_DIM] = "\033[2m",
                                        [STYLE_RED] = "\033[1;31m",
                                        [STYLE_GREEN] = "\033[32m",
                                        [STYLE_YELLOW] = "\033[33m"};
    struct text raw = {0};
    TEXT_FORMAT_ARGUMENTS(&raw, format);

    bool styled = page->colour && style != STYLE_PLAIN;
    if (styled)
        text_append(&page->text, codes[style]);
    page->column += safe_append(&page->text, raw.bytes, page->longest);
    if (styled)
        text_append(&page->text, "\033[0m");
    page->text.failed |= raw.failed;
    text_free(&raw);
}

void page_end_line(struct page *page)
{
    text_append(&page->text, "\n");
    page->column = 0;
}

void page_tab(struct page *page, size_t column)
{
    size_t spaces = column > page->column + 2 ? column - page->column : 2;
    text_format(&page->text, "%*s", (int)spaces, "");
    page->column += spaces;
}

static size_t count_lines(const char *lines)
{
    size_t count = 0;
    for (const char *at = lines; *at; at++)
        count += *at == '\n' || !at[1];
    return count;
}

void page_head(struct page *page, const char *prefix, const char *lines, size_t most)
{
    const char *at = or_else(lines, "");
    for (size_t shown = 0; *at && shown < most; shown++) {
        text_append(&page->text, prefix);
        at = append_line(&page->text, at, page->longest);
        at += *at == '\n';
        page_end_line(page);
    }
    size_t left = count_lines(at);
    if (left)
        page_line(page, STYLE_DIM, "%s... %zu more line%s", prefix, left, left == 1 ? "" : "s");
}

void page_tail(struct page *page, const char *prefix, const char *lines, size_t most)
{
    const char *at = or_else(lines, "");
    for (size_t left = count_lines(at); left > most; left--)
        at = strchrnul(at, '\n') + 1;
    page_head(page, prefix, at, most);
}
