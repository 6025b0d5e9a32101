#include "framework/formats/torch/walk.h"

#include "framework/base/text.h"
#include "framework/formats/numpy/pickled.h"
#include "framework/formats/torch/dtensor.h"
#include "framework/formats/torch/tensor.h"
#include "framework/formats/torch/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_DEPTH = 200, SPARE_STEPS = 1 << 18 };
enum { NAME_BYTES_A_STEP = 32, NAME_BYTES_A_VALUE = 256 };
enum mark { UNSEEN, ON_PATH, HOLDS_NOTHING };

struct walk {
    struct run *run;
    struct torch_file *file;
    struct remarks *remarks;
    parity_error *error;
    char name[LONGEST_NAME];
    size_t length;
    int depth;
    size_t steps_left; /* shared values could make a small pickle an endless walk */
    size_t effort;     /* and could repeat a long list or string as often */
    size_t arrays;     /* found so far */
    enum walk_context context;
};

static const char *current_name(const struct walk *walk)
{
    return walk->length ? walk->name : UNNAMED;
}

/* Whether another number or setting is taken under the current name. */
static bool admits_value(struct walk *walk)
{
    struct remarks *remarks = walk->remarks;
    size_t cost = 1 + walk->length / NAME_BYTES_A_VALUE;
    remarks->has_more_values |= cost > remarks->values_left;
    if (remarks->has_more_values)
        return false;
    remarks->values_left -= cost;
    if (!run_find(walk->run, current_name(walk)))
        return true;
    listing_add(&remarks->passed_over, "%s (a second value of this name)", current_name(walk));
    return false;
}

/* Adds the class of the current object as a setting. */
static bool add_class(struct walk *walk, const char *name)
{
    return !walk->length || run_find(walk->run, walk->name) || !admits_value(walk) ||
           setting_add(walk->run, walk->name, arena_format(&walk->run->arena, "%.200s", name),
                       walk->error);
}

/* Adds a number or a setting under the current name. Sets `is_value` unless the value is a
 * container, an array or an object. */
static bool add_value(struct walk *walk, const struct pickle *value, bool *is_value)
{
    struct numbers numbers;
    struct text text = {0};
    bool is_number = numbers_read(walk->file, value, &walk->effort, &numbers);
    *is_value = is_number || setting_spell(walk->file, value, &walk->effort, &text);
    if (!*is_value && (value->kind == PICKLE_BLOB || value->kind == PICKLE_TEXT))
        listing_add(&walk->remarks->passed_over, "%s (bytes)", current_name(walk));
    if (!*is_value || !admits_value(walk)) {
        text_free(&text);
        return !walk->run->arena.failed || fail_no_memory(walk->error);
    }
    if (is_number && walk->context == WALK_RESULTS) {
        walk->run->unnamed = !walk->length;
        return numbers_add(walk->run, current_name(walk), &numbers, walk->error);
    }
    if (is_number)
        numbers_spell(&numbers, &text);
    return setting_add(walk->run, current_name(walk), text_move_to_arena(&text, &walk->run->arena),
                       walk->error);
}

static bool visit(struct walk *walk, struct pickle *value);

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

static bool visit_entry(struct walk *walk, const struct pickle *key, size_t place,
                        struct pickle *value)
{
    struct text text = {0};
    size_t arrays = walk->arrays;
    bool is_spelled = key_spell(key, &text);
    bool ok = is_spelled ? visit_as(walk, text_string(&text), value)
                         : visit_numbered(walk, (int64_t)place, value);
    if (!is_spelled && walk->arrays > arrays)
        listing_add(&walk->remarks->by_place, "%s%s%zu", walk->name, walk->length ? "." : "",
                    place);
    ok = ok && (!text.failed || fail_no_memory(walk->error));
    text_free(&text);
    return ok;
}

/* A whole pickled module gets the names of its state_dict(). */
static bool visit_attribute(struct walk *walk, const struct pickle *key, size_t place,
                            struct pickle *value)
{
    const char *name = pickle_text(key);
    bool is_section =
        !strcmp(name, "_parameters") || !strcmp(name, "_buffers") || !strcmp(name, "_modules");
    return is_section ? visit(walk, value) : visit_entry(walk, key, place, value);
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

/* What an object holds as a dictionary, a list or a named tuple does counts as theirs does. */
static bool visit_object(struct walk *walk, const struct pickle *object)
{
    const char *callee = pickle_callee(object);
    struct pickle *attributes = pickle_attributes(object);
    const struct pickle *arguments = pickle_part(object, PICKLE_ARGUMENTS);
    bool ok = visit_items(walk, pickle_part(object, PICKLE_ENTRIES), false);
    enum walk_context outer = walk->context;
    if (strcmp(callee, "collections.OrderedDict") == 0) {
        ok = ok && visit_pairs(walk, pickle_item(arguments, 0));
        /* A state_dict's _metadata holds only version numbers. */
        if (pickle_field(attributes, "_metadata") && attributes->count == 2)
            attributes = NULL;
    } else if (strcmp(callee, "collections.defaultdict") != 0) {
        if (!object->is_new && strcmp(callee, "collections.Counter") != 0)
            walk->context = WALK_SETTINGS;
        ok = ok && visit_items(walk, arguments, false);
    }
    walk->context = WALK_SETTINGS;
    ok = ok && (pickle_is(attributes, PICKLE_DICT) ? visit_items(walk, attributes, true)
                                                   : visit(walk, attributes));
    walk->context = outer;
    return ok;
}

static bool add_dense(struct walk *walk, const struct torch_tensor *found)
{
    struct tensor *tensor =
        run_add_tensor(walk->run, current_name(walk), found->dtype, &found->shape, walk->error);
    if (!tensor)
        return false;
    tensor->foreign_dtype = found->foreign_dtype;
    walk->run->unnamed = !walk->length;
    struct shard shard = torch_tensor_shard(walk->file, found, -1);
    return run_add_shard(walk->run, tensor, &shard, walk->error);
}

/* What Python hung on a tensor, such as its scale or its main_grad: a dictionary, and any slots. */
static bool visit_extras(struct walk *walk, const struct pickle *state)
{
    if (pickle_is(state, PICKLE_TUPLE) && state->count == 2)
        return visit_items(walk, state->items[0], true) && visit_items(walk, state->items[1], true);
    return visit_items(walk, state, true);
}

/* A DTensor is read as the shard that this rank held; other subclasses, as their inner tensors. */
static bool visit_wrapper(struct walk *walk, const struct torch_tensor *wrapper)
{
    struct pickle *state = wrapper->attributes, *slots = pickle_item(state, 1),
                  *attributes = slots ? pickle_item(state, 0) : state;
    struct pickle *local = pickle_field(slots ? slots : attributes, "_local_tensor");
    size_t arrays = walk->arrays, first = walk->run->tensors.count;
    if (local ? !visit(walk, local)
              : !visit_items(walk, attributes, false) || !visit_items(walk, slots, false))
        return false;
    if (walk->arrays == arrays)
        return add_unsupported(walk->run, current_name(walk),
                               "it is a tensor subclass without data; save a plain tensor",
                               walk->error);
    return !local || dtensor_describe(walk->file, pickle_field(slots ? slots : attributes, "_spec"),
                                      &wrapper->shape, first, walk->error);
}

static bool visit_tensor(struct walk *walk, const struct torch_tensor *found)
{
    enum walk_context outer = walk->context;
    walk->context = WALK_SETTINGS;
    bool ok =
        found->kind == TORCH_DENSE ? add_dense(walk, found) && visit_extras(walk, found->attributes)
        : found->kind == TORCH_WRAPPER
            ? visit_wrapper(walk, found)
            : add_unsupported(walk->run, current_name(walk), found->why_unsupported, walk->error);
    walk->context = outer;
    walk->arrays++;
    return ok;
}

/* To save a dictionary, NumPy wraps it in an array without dimensions. */
static bool visit_array(struct walk *walk, const struct pickled_array *array)
{
    walk->arrays += array->kind == PICKLED_NUMBERS || array->kind == PICKLED_OTHER;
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
        listing_add(&walk->remarks->passed_over, "%s (strings)", current_name(walk));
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
    if (found.kind != TORCH_NO_TENSOR)
        return visit_tensor(walk, &found);
    if (value->kind != PICKLE_OBJECT)
        return visit_items(walk, value, false);
    size_t arrays = walk->arrays;
    return visit_object(walk, value) &&
           (walk->arrays > arrays || pickle_part(value, PICKLE_ENTRIES) ||
            string_starts_with(pickle_callee(value), "collections.") ||
            add_class(walk, pickle_callee(value)));
}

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
    if (!value || value->mark != UNSEEN)
        return true;
    size_t found = walk->run->tensors.count + walk->arrays;
    bool is_value = false;
    if (!walk->remarks->has_more_values && !add_value(walk, value, &is_value))
        return false;
    if (is_value)
        return true;
    value->mark = ON_PATH;
    walk->depth++;
    if (!visit_contents(walk, value))
        return false;
    walk->depth--;
    value->mark = walk->run->tensors.count + walk->arrays > found ? UNSEEN : HOLDS_NOTHING;
    return true;
}

bool pickle_walk(struct torch_file *file, struct pickle *value, const char *name,
                 enum walk_context context, struct remarks *remarks, parity_error *error)
{
    struct walk walk = {
        .run = file->run, .file = file, .remarks = remarks, .context = context, .error = error};
    walk.effort = SPARE_STEPS + 2 * file->pickles.heap.bytes / sizeof(struct pickle *);
    /* A shared value is visited again for as long as its numbers and settings are taken. */
    walk.steps_left = walk.effort + 4 * remarks->values_left;
    return visit_as(&walk, name, value);
}
