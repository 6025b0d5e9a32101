/* Which of the tensors that only one side has could be left out without hiding a difference. */
#include "framework/align/guess.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char INDEXED_STATE[] =
    "Optimizer state is keyed by each parameter's index, which says nothing of which parameter it "
    "is. Save it by name on both sides, as get_optimizer_state_dict in "
    "torch.distributed.checkpoint.state_dict does.";
static const char LOCAL_LAYERS[] =
    "Several of one side's files hold the same layer numbers, and other numbers are missing. If "
    "each pipeline stage counts its layers from zero, save them under their numbers in the whole "
    "model.";

/* What one side is known to hold, as sorted words, each of which starts with one of these. */
enum trait { NUMBERED = 'n', REPEATED = 'r', LONE_SIZE = 's' };

struct traits {
    const char **items;
    size_t count;
    bool has_state, has_indexed_state;
};

static const char *word_for(enum trait trait, const struct pairing *pairing, struct arena *arena)
{
    const char *name = pairing->name;
    if (trait == LONE_SIZE)
        return arena_format(arena, "%c%" PRIu64, trait,
                            shape_elements(&pairing_tensor(pairing)->shape));
    name = name_with_any_numbers(name, arena);
    return name ? arena_format(arena, "%c%s", trait, name) : NULL;
}

static struct traits traits_of(const struct pairings *pairings, int side, struct arena *arena)
{
    struct traits traits = {.items = arena_alloc(arena, 3 * pairings->count + 1, sizeof(char *))};
    for (size_t i = 0; traits.items && i < pairings->count; i++) {
        const struct pairing *at = &pairings->items[i];
        if (!at->sides[side])
            continue;
        traits.items[traits.count++] = word_for(NUMBERED, at, arena);
        if (!pairing_is_whole(at))
            traits.items[traits.count++] = word_for(LONE_SIZE, at, arena);
        if (at->sides[side]->in_parts)
            traits.items[traits.count++] = word_for(REPEATED, at, arena);
        traits.has_state |= name_is_state(at->name);
        traits.has_indexed_state |= name_is_indexed_state(at->name);
    }
    if (traits.items && !arena->failed)
        qsort(traits.items, traits.count, sizeof *traits.items, compare_strings);
    return traits;
}

static bool has(const struct traits *traits, enum trait trait, const struct pairing *pairing,
                struct arena *arena)
{
    const char *word = word_for(trait, pairing, arena);
    return !arena->failed &&
           bsearch(&word, traits->items, traits->count, sizeof word, compare_strings);
}

/* Not one more of something that the other side has, such as a layer; nor what it may hold under
 * another name; nor anything but a trainer's state that the candidate has lost. */
static bool is_excludable(const struct pairing *lone, const struct traits *other,
                          struct arena *arena)
{
    if (pairing_tensor(lone)->kind == TENSOR_RANK_STATE)
        return true;
    if (has(other, NUMBERED, lone, arena) || (name_is_state(lone->name) && other->has_state))
        return false;
    bool is_trainers =
        name_is_state(lone->name) || strstr(lone->name, "optim") || strstr(lone->name, "rng");
    if (lone->sides[0] && !is_trainers)
        return false;
    return pairing_is_scalar(lone) || !has(other, LONE_SIZE, lone, arena);
}

const char *guess_exclusions(const struct pairings *pairings, bool *excludable, struct arena *arena)
{
    const struct traits sides[2] = {traits_of(pairings, 0, arena), traits_of(pairings, 1, arena)};
    bool is_indexed = sides[0].has_state && sides[1].has_state &&
                      (sides[0].has_indexed_state || sides[1].has_indexed_state);
    const char *advice = NULL;
    for (size_t i = 0; i < pairings->count && !arena->failed; i++) {
        const struct pairing *at = &pairings->items[i];
        bool is_whole = pairing_is_whole(at);
        if (is_whole && shape_equal(&at->sides[0]->shape, &at->sides[1]->shape))
            continue;
        const struct traits *other = &sides[at->sides[0] != NULL];
        excludable[i] = !is_whole && is_excludable(at, other, arena);
        if (is_indexed && name_is_state(at->name))
            advice = INDEXED_STATE;
        else if (!advice && !is_whole && has(other, REPEATED, at, arena))
            advice = LOCAL_LAYERS;
    }
    return advice;
}
