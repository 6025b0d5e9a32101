#include "framework/formats/torch/values.h"
#include "framework/formats/torch/walk_state.h"

enum { NAME_BYTES_A_VALUE = 256 };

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

bool walk_add_class(struct walk *walk, const char *name)
{
    return !walk->length || run_find(walk->run, walk->name) || !admits_value(walk) ||
           setting_add(walk->run, walk->name, arena_format(&walk->run->arena, "%.200s", name),
                       walk->error);
}

bool walk_add_value(struct walk *walk, const struct pickle *value, bool *is_value)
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
