/* A proposal as an entry of a policy, and in words. */
#include "framework/audit/faults.h"
#include "framework/base/number.h"
#include "framework/base/utf8.h"
#include "framework/hardware/user_facts.h"
#include "framework/tune/steps.h"

#include <string.h>

enum { LONGEST_LINE = 100, NOTABLE_MARGIN = 100 };

/* In double quotes, which YAML and JSON read alike. A literal matches only itself as a pattern. */
static void put_string(struct text *out, const char *string, size_t length, bool literal)
{
    text_append(out, "\"");
    for (size_t i = 0, size; i < length; i += size ? size : 1) {
        uint32_t code;
        size = utf8_decode(string + i, &code);
        if (literal && strchr("*?[\\", string[i]))
            text_append(out, "\\\\");
        if (string[i] == '"' || string[i] == '\\')
            text_append(out, "\\");
        if (size && code <= 0xffff && utf8_is_hidden(code))
            text_format(out, "\\u%04x", (unsigned)code);
        else
            text_append_bytes(out, string + i, size ? size : 1);
    }
    text_append(out, "\"");
}

struct writer {
    struct text *out;
    int indent; /* negative for JSON */
    size_t fields;
};

static void put_key(const struct writer *writer, const char *separator, const char *key)
{
    text_format(writer->out, writer->indent < 0 ? "%s\"%s\": " : "%s%s: ", separator, key);
}

static void start_field(struct writer *writer, const char *key)
{
    bool first = writer->fields++ == 0;
    if (writer->indent >= 0)
        text_format(writer->out, "%s%*s%s", first ? "" : "\n", writer->indent, "",
                    first ? "- " : "  ");
    put_key(writer, writer->indent >= 0 ? "" : first ? "{" : ", ", key);
}

static void put_text_field(struct writer *writer, const char *key, const char *text)
{
    if (!text)
        return;
    start_field(writer, key);
    put_string(writer->out, text, strlen(text), false);
}

/* Item `index` of `count` names: alone, or in brackets that break before a line gets long. */
static void put_name(const struct writer *writer, const char *name, size_t index, size_t count)
{
    struct text *out = writer->out;
    const char *line = writer->indent < 0 ? NULL : memrchr(text_string(out), '\n', out->length);
    size_t column = out->length - (line ? (size_t)(line - out->bytes) : 0);
    if (index > 0 && writer->indent >= 0 && column + strlen(name) + 5 > LONGEST_LINE)
        text_format(out, ",\n%*s", writer->indent + 4, "");
    else
        text_append(out, index > 0 ? ", " : count > 1 ? "[" : "");
    put_string(out, name, strlen(name), true);
    text_append(out, count > 1 && index + 1 == count ? "]" : "");
}

/* Where ranks differ, each of their values is a choice. */
static void put_choices(struct text *out, const struct hardware_key *key, const char *value)
{
    bool several = strstr(value, HARDWARE_SEPARATOR);
    text_append(out, several ? "[" : "");
    for (const char *end = value; end; value = end ? end + strlen(HARDWARE_SEPARATOR) : NULL) {
        end = strstr(value, HARDWARE_SEPARATOR);
        size_t length = end ? (size_t)(end - value) : strlen(value);
        if (key->kind == FACT_VERSION && *value >= '0' && *value <= '9')
            length = strspn(value, "0123456789."); /* a condition takes no suffix */
        put_string(out, value, length, true);
        text_append(out, end ? ", " : several ? "]" : "");
    }
}

static void put_user_facts(const struct writer *writer, const char *separator,
                           const struct hardware *hardware)
{
    const struct hardware_fact *first = user_fact_next(hardware, NULL);
    if (!first)
        return;
    put_key(writer, separator, "facts");
    for (const struct hardware_fact *fact = first; fact; fact = user_fact_next(hardware, fact)) {
        put_key(writer, fact == first ? "{" : ", ", user_fact_name(fact->key));
        put_string(writer->out, fact->value, strlen(fact->value), true);
    }
    text_append(writer->out, "}");
}

static void put_when(const struct writer *writer, const struct scope *scope)
{
    const char *separator = "{";
    for (size_t i = 0; i < HARDWARE_KEY_COUNT; i++) {
        if (!scope->values[i])
            continue;
        put_key(writer, separator, hardware_keys[i].name);
        put_choices(writer->out, &hardware_keys[i], scope->values[i]);
        separator = ", ";
    }
    put_user_facts(writer, separator, scope->of);
    text_append(writer->out, "}");
}

static void put_arguments(const struct writer *writer, const struct rule *rule, struct arena *arena)
{
    struct figures figures = rule_figures(rule, arena);
    for (size_t i = 0; i < figures.count; i++) {
        const struct figure *figure = &figures.items[i];
        put_key(writer, i ? ", " : "{", figure->key);
        if (figure->kind == FIGURE_TEXT)
            put_string(writer->out, figure->text, strlen(figure->text), false);
        else
            text_append(writer->out,
                        figure->kind == FIGURE_FLAG ? "true" : number_exact(figure->number).text);
    }
    text_append(writer->out, "}");
}

static const char *evidence_of(const struct needed_limit *top, struct arena *arena)
{
    const char *diagnosis = diagnosis_name(&top->tensor->diagnosis);
    return arena_format(
        arena, "%s needs %s %.3g, worst of %zu run%s; margin %.3g; %s %s (%s); diagnosis: %s",
        top->tensor->name, top->rule.kind->parameters[0].name, top->worst, top->runs,
        top->runs == 1 ? "" : "s", top->margin,
        top->tensor->status == VERDICT_FAIL ? "failed" : "close to failing", top->old.kind->name,
        top->tensor->rule->source ? top->tensor->rule->source : "", diagnosis ? diagnosis : "none");
}

void write_proposal(const struct tuner *tuner, const struct proposal *proposal, int indent,
                    struct text *out)
{
    struct arena *arena = &tuner->tuning->arena;
    struct writer writer = {out, indent, 0};
    start_field(&writer, "when");
    put_when(&writer, &proposal->scope);
    if (proposal->tests.count)
        start_field(&writer, "test");
    for (size_t i = 0; i < proposal->tests.count; i++)
        put_name(&writer, proposal->tests.items[i], i, proposal->tests.count);
    start_field(&writer, "match");
    for (size_t i = 0; i < proposal->names.count; i++)
        put_name(&writer, proposal->names.items[i], i, proposal->names.count);
    start_field(&writer, proposal->needs->rule.kind->name);
    put_arguments(&writer, &proposal->needs->rule, arena);
    put_text_field(&writer, "reason", tuner->request->reason);
    put_text_field(&writer, "evidence", evidence_of(proposal->needs, arena));
    put_text_field(&writer, "expires", tuner->request->expires);
    text_append(out, indent < 0 ? "}" : "\n");
}

static void put_hidden_faults(struct text *out, const struct proposal *proposal)
{
    size_t hidden = 0;
    for (size_t fault = 0; fault < FAULT_COUNT; fault++) {
        size_t tensors = 0;
        for (size_t i = 0; i < proposal->need_count; i++)
            tensors += limit_hides(&proposal->needs[i], &proposal->needs->rule, fault);
        if (tensors)
            text_format(out, "%s%s", hidden++ ? ", " : "It would hide: ", faults[fault].name);
        if (tensors && tensors < proposal->need_count)
            text_format(out, " (in %zu)", tensors);
    }
    text_append(out, hidden ? "." : "It would hide none of the faults that audit plants.");
}

static size_t count_not_rounding(const struct proposal *proposal)
{
    size_t count = 0;
    for (size_t i = 0; i < proposal->need_count; i++)
        count += proposal->needs[i].tensor->status == VERDICT_FAIL &&
                 proposal->needs[i].tensor->diagnosis.kind != DIAGNOSIS_ROUNDING;
    return count;
}

/* Without the fact, the override also holds for runs of that machine in full f32. */
static bool lacks_tf32_fact(const struct proposal *proposal)
{
    const struct hardware_key *key = hardware_key_find("tf32", NULL);
    for (size_t i = 0; key && i < proposal->need_count; i++) {
        const char *hint = proposal->needs[i].tensor->diagnosis.hint;
        if (hint && strstr(hint, "TF32"))
            return !proposal->scope.values[key - hardware_keys];
    }
    return false;
}

void describe_proposal(struct tuner *tuner, const struct proposal *proposal)
{
    const struct needed_limit *top = proposal->needs;
    struct text words = {0};
    text_format(&words, "%s %s %s for %s", top->rule.kind->name, top->rule.kind->parameters[0].name,
                number_exact(limit_of(&top->rule)).text, top->tensor->name);
    if (proposal->names.count > 1)
        text_format(&words, " and %zu more", proposal->names.count - 1);
    if (proposal->tests.count)
        text_format(&words, " in %s%s", proposal->tests.items[0],
                    proposal->tests.count > 1 ? ", ..." : "");
    text_append(&words, " on ");
    put_when(&(struct writer){.out = &words}, &proposal->scope);
    text_append(&words, "\n");
    put_hidden_faults(&words, proposal);
    if (top->margin > NOTABLE_MARGIN)
        text_format(
            &words, "\nThe spread is wide, so this is %.0f times the worst run; %s may lower it.",
            limit_of(&top->rule) / top->worst,
            top->scope->inputs == INPUTS_BY_SEED
                ? arena_format(&tuner->tuning->arena, "--seeds %zu", 4 * top->prediction.seeds)
                : "more results");
    if (count_not_rounding(proposal))
        text_format(&words, "\nCaution: %zu of %zu failures are not shown to be rounding.",
                    count_not_rounding(proposal), proposal->need_count);
    if (lacks_tf32_fact(proposal))
        text_append(&words, "\nCaution: this looks like TF32. If it is, run it again with "
                            "--hardware tf32=on, so that the override holds only then.");
    tuner->tuning->arena.failed |= words.failed;
    lines_add(&tuner->tuning->overrides, &tuner->tuning->arena, "%s", text_string(&words));
    text_free(&words);
}
