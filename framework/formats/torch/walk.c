#include "framework/formats/torch/walk.h"

#include "framework/base/number.h"
#include "framework/formats/numpy/pickled.h"
#include "framework/formats/torch/tensor.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_DEPTH = 200, MOST_KEY_DEPTH = 4, LONGEST_NAME = 4096, SPARE_STEPS = 1 << 18 };
enum { NAME_BYTES_A_STEP = 32 };
enum mark { UNSEEN, ON_PATH, WITHOUT_TENSORS };

struct walk {
    struct run *run;
    struct torch_file *file;
    struct remarks *remarks;
    parity_error *error;
    char name[LONGEST_NAME];
    size_t length;
    int depth;
    size_t steps_left; /* shared values could make a small pickle an endless walk */
};

static bool visit(struct walk *walk, struct pickle *value);

static const char *current_name(const struct walk *walk)
{
    return walk->length ? walk->name : UNNAMED;
}

static bool visit_as(struct walk *walk, const char *key, struct pickle *value)
{
    size_t length = walk->length;
    int added =
        snprintf(walk->name + length, LONGEST_NAME - length, "%s%s", length ? "." : "", key);
    if ((size_t)added >= LONGEST_NAME - length)
        return fail(walk->error, PARITY_BAD_FILE,
                    "the name '%.60s...' exceeds the limit of %d bytes", walk->name,
                    LONGEST_NAME - 1);
    walk->length += (size_t)added;
    bool ok = visit(walk, value);
    walk->name[walk->length = length] = '\0';
    return ok;
}

static bool visit_numbered(struct walk *walk, int64_t number, struct pickle *value)
{
    char key[24];
    (void)snprintf(key, sizeof key, "%" PRId64, number);
    return visit_as(walk, key, value);
}

static bool spell_key(const struct pickle *key, int depth, struct text *text);

static bool spell_parts(const struct pickle *parts, int depth, struct text *text)
{
    bool ok = pickle_item(parts, 0) && depth < MOST_KEY_DEPTH;
    for (size_t i = 0; ok && i < parts->count && text->length < LONGEST_NAME; i++) {
        text_append(text, i ? "." : "");
        ok = spell_key(parts->items[i], depth + 1, text);
    }
    return ok;
}

/* Spells a string, a number, a tuple of those, or what is made from those, as an enum is. */
static bool spell_key(const struct pickle *key, int depth, struct text *text)
{
    if (pickle_is(key, PICKLE_INTEGER) || pickle_is(key, PICKLE_BOOL))
        text_format(text, "%" PRId64, key->integer);
    else if (pickle_is(key, PICKLE_FLOAT))
        text_append(text, number_exact(key->real).text);
    else if (pickle_is(key, PICKLE_TEXT) || pickle_is(key, PICKLE_GLOBAL))
        text_append(text, key->text);
    else if (pickle_is(key, PICKLE_OBJECT))
        return !pickle_part(key, PICKLE_STATE) &&
               spell_parts(pickle_part(key, PICKLE_ARGUMENTS), depth, text);
    else
        return pickle_is(key, PICKLE_TUPLE) && spell_parts(key, depth, text);
    return true;
}

static bool visit_entry(struct walk *walk, const struct pickle *key, size_t place,
                        struct pickle *value)
{
    struct text text = {0};
    size_t tensors = walk->run->tensors.count;
    bool is_spelled = spell_key(key, 0, &text);
    bool ok = is_spelled ? visit_as(walk, text_string(&text), value)
                         : visit_numbered(walk, (int64_t)place, value);
    if (!is_spelled && walk->run->tensors.count > tensors)
        listing_add(&walk->remarks->by_place, "%s%s%zu", walk->name, walk->length ? "." : "",
                    place);
    ok = ok && (!text.failed || fail_no_memory(walk->error));
    text_free(&text);
    return ok;
}

/* A whole pickled module gets the names of its state_dict(), and its many private attributes are
 * not worth listing. */
static bool visit_attribute(struct walk *walk, const struct pickle *key, size_t place,
                            struct pickle *value)
{
    const char *name = pickle_text(key);
    bool is_section =
        !strcmp(name, "_parameters") || !strcmp(name, "_buffers") || !strcmp(name, "_modules");
    size_t tensors = walk->run->tensors.count;
    struct listing before = walk->remarks->passed_over;
    bool ok = is_section ? visit(walk, value) : visit_entry(walk, key, place, value);
    if (*name == '_' && walk->run->tensors.count == tensors)
        listing_rewind(&walk->remarks->passed_over, &before);
    return ok;
}

static bool visit_items(struct walk *walk, const struct pickle *container, bool are_attributes)
{
    bool ok = true;
    for (size_t i = 0; ok && pickle_item(container, i); i++)
        ok = visit_numbered(walk, (int64_t)i, pickle_item(container, i));
    if (!container || container->kind != PICKLE_DICT)
        return ok;
    for (size_t i = 0; ok && i < container->count; i += 2)
        ok = (are_attributes ? visit_attribute : visit_entry)(walk, container->items[i], i / 2,
                                                              container->items[i + 1]);
    return ok;
}

/* Python 2 gives an OrderedDict its entries as a list of pairs. */
static bool visit_pairs(struct walk *walk, const struct pickle *pairs)
{
    bool ok = true;
    for (size_t i = 0; ok && pickle_item(pairs, i); i++)
        ok = visit_entry(walk, pickle_item(pairs->items[i], 0), i, pickle_item(pairs->items[i], 1));
    return ok;
}

static bool visit_object(struct walk *walk, const struct pickle *object)
{
    const char *callee = pickle_callee(object);
    struct pickle *attributes = pickle_attributes(object);
    bool ok = true;
    if (strcmp(callee, "collections.OrderedDict") == 0) {
        ok = visit_pairs(walk, pickle_argument(object, 0));
        /* A state_dict's _metadata holds only version numbers. */
        if (pickle_field(attributes, "_metadata") && attributes->count == 2)
            attributes = NULL;
    } else if (strcmp(callee, "collections.defaultdict") != 0) {
        ok = visit_items(walk, pickle_part(object, PICKLE_ARGUMENTS), false);
    }
    ok = ok && visit_items(walk, pickle_part(object, PICKLE_ENTRIES), false);
    if (pickle_is(attributes, PICKLE_DICT))
        return ok && visit_items(walk, attributes, true);
    return ok && visit(walk, attributes);
}

static bool add_dense(struct walk *walk, const struct torch_tensor *found)
{
    struct tensor *tensor =
        run_add_tensor(walk->run, current_name(walk), found->dtype, &found->shape, walk->error);
    struct shard shard = {.storage = found->storage,
                          .position = found->position,
                          .stride = found->stride.dims,
                          .rank = -1,
                          .big_endian = walk->file->big_endian};
    if (found->is_foreign)
        listing_add(&walk->remarks->as_bytes, "%s", current_name(walk));
    walk->run->unnamed = !walk->length;
    return tensor && run_add_shard(walk->run, tensor, &shard, walk->error);
}

/* What Python hung on a tensor, such as its scale or its main_grad: a dictionary, and any slots. */
static bool visit_extras(struct walk *walk, const struct pickle *state)
{
    if (pickle_is(state, PICKLE_TUPLE) && state->count == 2)
        return visit_items(walk, state->items[0], true) && visit_items(walk, state->items[1], true);
    return visit_items(walk, state, true);
}

/* A DTensor is read as the shard that this rank held; other subclasses, as their inner tensors. */
static bool visit_wrapper(struct walk *walk, struct pickle *state)
{
    struct pickle *slots = pickle_item(state, 1),
                  *attributes = slots ? pickle_item(state, 0) : state;
    struct pickle *local = pickle_field(slots ? slots : attributes, "_local_tensor");
    size_t before = walk->run->tensors.count;
    if (local)
        listing_add(&walk->remarks->local_shards, "%s", current_name(walk));
    if (local ? !visit(walk, local)
              : !visit_items(walk, attributes, false) || !visit_items(walk, slots, false))
        return false;
    return walk->run->tensors.count > before ||
           add_unsupported(walk->run, current_name(walk),
                           "it is a tensor subclass without data; save a plain tensor",
                           walk->error);
}

/* To save a dictionary, NumPy wraps it in an array without dimensions. */
static bool visit_array(struct walk *walk, const struct pickled_array *array)
{
    switch (array->kind) {
    case PICKLED_NUMBERS:
        walk->run->unnamed = !walk->length;
        return pickled_array_add(walk->run, current_name(walk), array, walk->file->pickled,
                                 walk->error) ||
               fail_within(walk->error, "array '%s': ", current_name(walk));
    case PICKLED_OBJECTS:
        return array->layout.shape.ndim ? visit_items(walk, array->data, false)
                                        : visit(walk, pickle_item(array->data, 0));
    case PICKLED_STRINGS:
        return true;
    default:
        return add_unsupported(walk->run, current_name(walk),
                               "it is a NumPy array of a kind that numparity does not read; save "
                               "a plain array of numbers",
                               walk->error);
    }
}

static bool visit_contents(struct walk *walk, const struct pickle *value)
{
    struct pickled_array array = pickled_array_describe(value);
    if (array.kind != PICKLED_NO_ARRAY)
        return visit_array(walk, &array);
    struct torch_tensor found;
    if (!torch_tensor_describe(walk->file, value, &found, walk->error))
        return fail_within(walk->error, "tensor '%s': ", current_name(walk));
    switch (found.kind) {
    case TORCH_DENSE:
        return add_dense(walk, &found) && visit_extras(walk, found.attributes);
    case TORCH_WRAPPER:
        return visit_wrapper(walk, found.attributes);
    case TORCH_UNSUPPORTED:
        return add_unsupported(walk->run, current_name(walk), found.why_unsupported, walk->error);
    default:
        return value->kind == PICKLE_OBJECT ? visit_object(walk, value)
                                            : visit_items(walk, value, false);
    }
}

static const char *type_name(const struct pickle *value)
{
    static const char *const names[] = {"None",  "bool",  "int",  "float", "str",    "bytes",
                                        "class", "tuple", "list", "dict",  "object", "object"};
    const char *callee = pickle_callee(value);
    if (strncmp(callee, "numpy.", 6) == 0 && strstr(callee, "._"))
        return strstr(callee, ".scalar") ? "NumPy scalar" : "NumPy array of no numbers";
    return *callee ? callee : names[value->kind];
}

/* What holds no tensor is listed as one thing, rather than piece by piece. */
static bool visit(struct walk *walk, struct pickle *value)
{
    /* An object may become a tensor, whose name then takes memory. */
    bool is_object = pickle_is(value, PICKLE_OBJECT) || pickle_is(value, PICKLE_PERSISTENT);
    size_t steps = 1 + (is_object && value->mark == UNSEEN ? walk->length / NAME_BYTES_A_STEP : 0);
    if (steps > walk->steps_left || walk->depth == MOST_DEPTH)
        return fail(walk->error, PARITY_BAD_FILE,
                    "its objects nest more than %d deep, or repeat without end; save a state_dict",
                    MOST_DEPTH);
    walk->steps_left -= steps;
    if (!value || value->mark == ON_PATH)
        return true;
    size_t tensors = walk->run->tensors.count;
    struct listing before = walk->remarks->passed_over;
    if (value->mark == UNSEEN) {
        value->mark = ON_PATH;
        walk->depth++;
        if (!visit_contents(walk, value))
            return false;
        walk->depth--;
        value->mark = walk->run->tensors.count > tensors ? UNSEEN : WITHOUT_TENSORS;
    }
    if (value->mark == WITHOUT_TENSORS) {
        listing_rewind(&walk->remarks->passed_over, &before);
        listing_add(&walk->remarks->passed_over, "%s (%s)",
                    walk->length ? walk->name : "everything", type_name(value));
    }
    return true;
}

bool pickle_walk(struct run *run, struct torch_file *file, const char *name,
                 struct remarks *remarks, parity_error *error)
{
    struct walk walk = {.run = run, .file = file, .remarks = remarks, .error = error};
    walk.steps_left = SPARE_STEPS + file->pickles.heap.bytes / sizeof(struct pickle *);
    return visit_as(&walk, name, file->root);
}
