/* A policy's `align`, which has a key for each flag that lines runs up. */
#include "framework/policy/entry.h"

#include "framework/policy/values.h"

static bool add_step(const struct node *node, enum align_kind kind, const char *text,
                     struct alignment *alignment, parity_error *error)
{
    const char *source = node_source(node, &alignment->arena);
    if (!source || !text)
        return fail_no_memory(error);
    return alignment_add(alignment, kind, text, source, error) || fail_within_node(node, error);
}

/* `module.: ""` is the flag's module.= */
static bool add_map(const struct node *map, enum align_kind kind, struct alignment *alignment,
                    parity_error *error)
{
    for (const struct node *key = map->first; key; key = key->next->next) {
        const struct node *value = key->next;
        const char *left;
        if (!node_check_key(key, error) || !node_text(key, align_kinds[kind].name, &left, error))
            return false;
        bool is_order = kind == ALIGN_PERMUTE && value->kind == NODE_LIST;
        if (value->kind != NODE_SCALAR && value->kind != NODE_NULL && !is_order)
            return fail_at(value, error, "'%s' takes one value", left);
        struct text joined = {0};
        text_format(&joined, "%s=%s", left, value->text);
        for (const struct node *dim = value->first; dim; dim = dim->next)
            text_format(&joined, "%s%s", dim->text, dim->next ? "," : "");
        const char *text = text_move_to_arena(&joined, &alignment->arena);
        if (!add_step(key, kind, text, alignment, error))
            return false;
    }
    return true;
}

static bool add_item(const struct node *node, enum align_kind kind, struct alignment *alignment,
                     parity_error *error)
{
    const char *text;
    if (node->kind == NODE_MAP && align_kinds[kind].value)
        return add_map(node, kind, alignment, error);
    return node_text(node, align_kinds[kind].name, &text, error) &&
           add_step(node, kind, text, alignment, error);
}

bool align_section_read(const struct node *section, struct alignment *alignment,
                        parity_error *error)
{
    const struct node *values[ALIGN_KINDS] = {0};
    const char *names[ALIGN_KINDS];
    for (enum align_kind kind = 0; kind < ALIGN_KINDS; kind++)
        names[kind] = align_kinds[kind].name;
    bool ok = !section || node_fields(section, "align", names, ALIGN_KINDS, values, error);
    for (enum align_kind kind = 0; ok && kind < ALIGN_KINDS; kind++) {
        const struct node *value = values[kind];
        if (value && (value->kind != NODE_LIST || !value->first))
            ok = add_item(value, kind, alignment, error);
        else if (value)
            for (const struct node *item = value->first; ok && item; item = item->next)
                ok = add_item(item, kind, alignment, error);
    }
    return ok;
}
