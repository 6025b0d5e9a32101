#include "framework/policy/document.h"

#include "framework/base/array.h"
#include "framework/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

struct anchor {
    const char *name;
    const struct node *node;
    size_t weight;
};

struct builder {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *yaml;
    size_t length;
    const struct origin *origin;
    struct arena *arena;
    ARRAY_OF(struct anchor) anchors;
    size_t weight; /* nodes so far, with every alias written out */
    parity_error *error;
};

void origin_locate_error(const struct origin *origin, size_t line, parity_error *error)
{
    if (origin->is_file)
        error_prefix(error, "%s:%zu: ", origin->name, line + 1);
    else if (line > 0)
        error_prefix(error, "%s, line %zu: ", origin->name, line + 1);
    else
        error_prefix(error, "%s: ", origin->name);
    if (error && error->status != PARITY_NO_MEMORY)
        error->status = PARITY_BAD_POLICY;
}

/* Looks in the line of the problem and, as libyaml may notice late, in the one before. */
static bool is_near_problem(const struct builder *builder, const char *bytes)
{
    size_t problem = builder->parser.problem_mark.line, length = strlen(bytes);
    for (size_t i = 0, line = 0; i + length <= builder->length && line <= problem; i++) {
        if (line + 1 >= problem && memcmp(builder->yaml + i, bytes, length) == 0)
            return true;
        line += builder->yaml[i] == '\n';
    }
    return false;
}

static const char *syntax_remedy(const struct builder *builder)
{
    const char *context = builder->parser.context ? builder->parser.context : "";
    if (builder->parser.error == YAML_READER_ERROR)
        return "; save the file as UTF-8 text";
    if (is_near_problem(builder, "```"))
        return "; remove the Markdown fence";
    if (is_near_problem(builder, "\xc2\xa0"))
        return "; there is a no-break space, so type a plain one";
    if (is_near_problem(builder, "// ") || is_near_problem(builder, "/* "))
        return "; start a comment with #";
    if (strstr(builder->parser.problem, "Unicode character escape"))
        return "; write the character itself, in UTF-8";
    if (is_near_problem(builder, "\t"))
        return "; YAML takes no tabs for indentation, so use spaces";
    if (strstr(context, "alias") || strstr(context, "block scalar") || strstr(context, "tag") ||
        strstr(context, "next token"))
        return "; put quotes round a value that starts with *, > or !";
    return "; check the indentation, the brackets and the quotes";
}

static bool fail_on_syntax(const struct builder *builder)
{
    const yaml_parser_t *parser = &builder->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        return fail_no_memory(builder->error);
    size_t line = parser->problem_mark.line;
    if (parser->error == YAML_READER_ERROR)
        for (size_t i = 0; i < parser->problem_offset && i < builder->length; i++)
            line += builder->yaml[i] == '\n';
    error_set(builder->error, PARITY_BAD_POLICY, "not valid YAML: %s%s%s%s", parser->problem,
              parser->context ? " " : "", parser->context ? parser->context : "",
              syntax_remedy(builder));
    origin_locate_error(builder->origin, line, builder->error);
    return false;
}

static bool advance(struct builder *builder)
{
    yaml_event_delete(&builder->event);
    return yaml_parser_parse(&builder->parser, &builder->event) || fail_on_syntax(builder);
}

static struct position position_of(yaml_mark_t mark)
{
    return (struct position){mark.line, mark.column};
}

static bool fill_scalar(struct builder *builder, struct node *node)
{
    const yaml_event_t *event = &builder->event;
    const char *value = (const char *)event->data.scalar.value;
    if (strlen(value) != event->data.scalar.length)
        return fail_at(node, builder->error, "a value holds a NUL character; remove it");
    if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
        (!*value || strcmp(value, "~") == 0 || strcmp(value, "null") == 0))
        return true;
    node->kind = NODE_SCALAR;
    node->text = arena_string(builder->arena, value);
    builder->weight += event->data.scalar.length / 256; /* or an alias could repeat megabytes */
    return node->text || fail_no_memory(builder->error);
}

static bool fill_alias(struct builder *builder, struct node *node)
{
    const char *name = (const char *)builder->event.data.alias.anchor;
    for (size_t i = builder->anchors.count; i-- > 0;) {
        const struct anchor *anchor = &builder->anchors.items[i];
        if (strcmp(anchor->name, name) == 0) {
            node->shared = true;
            node->kind = anchor->node->kind;
            node->text = anchor->node->text;
            node->first = anchor->node->first;
            builder->weight += anchor->weight;
            return true;
        }
    }
    return fail_at(node, builder->error,
                   "*%s is an alias without an anchor; if it is a pattern, write \"*%s\"", name,
                   name);
}

static struct node *read_node(struct builder *builder, int depth);

static bool fill_collection(struct builder *builder, struct node *node, int depth)
{
    const yaml_event_t *event = &builder->event;
    node->kind = event->type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST;
    node->flow = node->kind == NODE_MAP
                     ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                     : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    if (depth == DOCUMENT_MOST_DEPTH)
        return fail_at(node, builder->error, "nested more than %d deep", DOCUMENT_MOST_DEPTH);
    for (const struct node **link = &node->first; advance(builder);) {
        if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT) {
            if (node->flow)
                node->end = position_of(event->end_mark);
            return true;
        }
        struct node *child = read_node(builder, depth + 1);
        if (!child)
            return false;
        node->end = child->end;
        *link = child;
        link = &child->next;
    }
    return false;
}

/* The event's anchor and tag, either of which may be NULL. */
static const char *properties(const yaml_event_t *event, const char **tag)
{
    if (event->type == YAML_SCALAR_EVENT) {
        *tag = (const char *)event->data.scalar.tag;
        return (const char *)event->data.scalar.anchor;
    }
    if (event->type == YAML_MAPPING_START_EVENT) {
        *tag = (const char *)event->data.mapping_start.tag;
        return (const char *)event->data.mapping_start.anchor;
    }
    *tag = (const char *)event->data.sequence_start.tag;
    return (const char *)event->data.sequence_start.anchor;
}

static bool add_anchor(struct builder *builder, struct anchor anchor)
{
    if (builder->anchors.count == DOCUMENT_MOST_ANCHORS)
        return fail_at(anchor.node, builder->error, "more than %d anchors", DOCUMENT_MOST_ANCHORS);
    return ARRAY_APPEND(&builder->anchors, anchor) || fail_no_memory(builder->error);
}

static bool fill(struct builder *builder, struct node *node, int depth)
{
    if (builder->event.type == YAML_ALIAS_EVENT)
        return fill_alias(builder, node);
    const char *tag;
    const char *anchor = arena_string(builder->arena, properties(&builder->event, &tag));
    if (tag && !string_starts_with(tag, "tag:yaml.org,"))
        return fail_at(node, builder->error, "YAML takes %s for a tag; write \"%s\"", tag, tag);
    node->shared = anchor != NULL;
    size_t before = builder->weight;
    bool ok = builder->event.type == YAML_SCALAR_EVENT ? fill_scalar(builder, node)
                                                       : fill_collection(builder, node, depth);
    return ok && (!anchor ||
                  add_anchor(builder, (struct anchor){anchor, node, builder->weight - before}));
}

static bool weigh(struct builder *builder, const struct node *node)
{
    if (++builder->weight <= DOCUMENT_MOST_NODES)
        return true;
    return fail_at(node, builder->error, "more than %d values, with aliases written out",
                   DOCUMENT_MOST_NODES);
}

static struct node *new_node(struct builder *builder)
{
    struct node *node = or_no_memory(arena_alloc(builder->arena, 1, sizeof *node), builder->error);
    if (!node)
        return NULL;
    *node = (struct node){.text = "",
                          .start = position_of(builder->event.start_mark),
                          .end = position_of(builder->event.end_mark),
                          .origin = builder->origin};
    return node;
}

static struct node *read_node(struct builder *builder, int depth)
{
    struct node *node = new_node(builder);
    return node && fill(builder, node, depth) && weigh(builder, node) ? node : NULL;
}

static bool skip(struct builder *builder, int events)
{
    while (events-- > 0)
        if (!advance(builder))
            return false;
    return true;
}

static const struct node *read_stream(struct builder *builder)
{
    if (!skip(builder, 2))
        return NULL;
    if (builder->event.type == YAML_STREAM_END_EVENT)
        return new_node(builder);
    const struct node *root = advance(builder) ? read_node(builder, 0) : NULL;
    if (!root || !skip(builder, 2))
        return NULL;
    if (builder->event.type == YAML_STREAM_END_EVENT)
        return root;
    error_set(builder->error, PARITY_BAD_POLICY, "a second document starts here; remove the ---");
    origin_locate_error(builder->origin, builder->event.start_mark.line, builder->error);
    return NULL;
}

const struct node *document_parse(const char *yaml, size_t length, const struct origin *origin,
                                  struct arena *arena, parity_error *error)
{
    struct builder builder = {
        .yaml = yaml, .length = length, .origin = origin, .arena = arena, .error = error};
    if (!yaml_parser_initialize(&builder.parser)) {
        error_set_no_memory(error);
        return NULL;
    }
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)yaml, length);
    const struct node *root = read_stream(&builder);
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    free(builder.anchors.items);
    return root;
}

const char *node_source(const struct node *node, struct arena *arena)
{
    const char *name = node->origin->name, *slash = strrchr(name, '/');
    return node->origin->is_file
               ? arena_format(arena, "%s:%zu", slash ? slash + 1 : name, node->start.line + 1)
               : name;
}
