#include "framework/base/number.h"
#include "framework/formats/remarks.h"
#include "framework/formats/simulation/variables.h"
#include "framework/tensor/element.h"

#include <inttypes.h>

static void spell_number(const struct attribute *attribute, size_t index, struct text *text)
{
    double value = element_load(attribute->values, attribute->dtype, index);
    if (attribute->dtype == PARITY_I64) {
        text_format(text, "%" PRId64, ((const int64_t *)attribute->values)[index]);
    } else if (attribute->dtype == PARITY_U64) {
        text_format(text, "%" PRIu64, ((const uint64_t *)attribute->values)[index]);
    } else if (attribute->dtype == PARITY_F32) {
        /* Most were typed with few digits, which their double does not show. */
        struct text brief = {0};
        double again;
        text_format(&brief, "%g", value);
        bool is_exact = number_parse(text_string(&brief), &again) && (float)again == value;
        text_format(text, "%.*g", is_exact ? 6 : 9, value);
        text_free(&brief);
    } else {
        text_append(text, number_exact(value).text);
    }
}

static bool add_setting(struct run *run, const char *owner, const char *name, struct text *value,
                        struct listing *unread, parity_error *error)
{
    const char *whole = arena_format(&run->arena, "%s:%s", owner, name);
    bool ok = whole || fail_no_memory(error);
    if (ok && (!value || run_find(run, whole)))
        listing_add(unread, "%s", whole);
    else if (ok)
        ok = add_text_setting(run, whole, value, error);
    if (value)
        text_free(value);
    return ok;
}

static bool add_attribute(struct run *run, const struct attribute *attribute,
                          struct listing *unread, parity_error *error)
{
    struct text value = {0};
    if (attribute->values && !attribute->dtype)
        text_format(&value, "'%s'", (const char *)attribute->values);
    for (size_t i = 0; attribute->values && attribute->dtype && i < attribute->count; i++) {
        text_append(&value, i ? " " : attribute->is_bytes ? "bytes " : "");
        spell_number(attribute, i, &value);
    }
    return add_setting(run, attribute->owner, attribute->name, attribute->values ? &value : NULL,
                       unread, error);
}

/* Two dimensions of one length may have changed places. */
static bool add_dimensions(struct run *run, const struct variable *variable, struct listing *unread,
                           parity_error *error)
{
    bool has_names = false;
    for (int d = 0; d < PARITY_MAX_DIMS; d++)
        has_names |= variable->dimensions[d] != NULL;
    if (!has_names || variable->other_kind || variable->unreadable)
        return true;
    struct text names = {0};
    for (int d = 0; d < variable->key.rank; d++)
        text_format(&names, "%s%s", d ? " " : "",
                    variable->dimensions[d] ? variable->dimensions[d] : "-");
    return add_setting(run, variable->name, "(dimensions)", &names, unread, error);
}

bool attributes_add(struct run *run, const struct contents *contents, parity_error *error)
{
    struct listing unread = {.most = REMARKS_MOST_LISTED};
    bool ok = true;
    for (size_t i = 0; ok && i < contents->variables.count; i++)
        ok = add_dimensions(run, &contents->variables.items[i], &unread, error);
    for (size_t i = 0; ok && i < contents->attributes.count; i++)
        ok = add_attribute(run, &contents->attributes.items[i], &unread, error);
    return run_warn_listed(run, &unread, error,
                           "attributes that are not compared, such as references and those of "
                           "variable length: ") &&
           ok;
}
