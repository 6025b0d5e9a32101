
#include "framework/align/guess.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RENAMINGS = 3, SAMPLES = 8, CHECKED_PAIRS = 16 };

struct renaming {
    const char *from, *to;
};

/* Merges the entries of one name. False if one side would have that name twice. */
static bool pair_up(struct pairings *pairings)
{
    struct pairing *items = pairings->items;
    qsort(items, pairings->count, sizeof *items, compare_strings);
    size_t kept = 0;
    for (size_t i = 0; i < pairings->count; i++) {
        struct pairing *last = kept ? &items[kept - 1] : NULL;
        if (!last || compare_strings(last, &items[i]) != 0) {
            items[kept++] = items[i];
            continue;
        }
        for (int side = 0; side < 2; side++) {
            if (last->sides[side] && items[i].sides[side])
                return false;
            if (items[i].sides[side])
                last->sides[side] = items[i].sides[side];
        }
    }
    pairings->count = kept;
    return true;
}

/* The bytes of the whole dotted parts that two names share at their start, and at their end. */
struct likeness {
    size_t head, tail;
};

static struct likeness liken(const char *a, const char *b)
{
    struct likeness like = {0};
    size_t a_length = strlen(a), b_length = strlen(b);
    size_t shorter = a_length < b_length ? a_length : b_length;
    for (size_t i = 1; i <= shorter && a[a_length - i] == b[b_length - i]; i++)
        if ((i == a_length || a[a_length - i - 1] == '.') &&
            (i == b_length || b[b_length - i - 1] == '.'))
            like.tail = i;
    for (size_t i = 0; i < shorter - like.tail && a[i] == b[i]; i++)
        if (a[i] == '.')
            like.head = i + 1;
    return like;
}

/* From a name that only one side has, and the most similar that only the other has. */
static struct renaming derive(const struct pairings *pairings, const struct pairing *lone,
                              struct arena *arena)
{
    const char *partner = NULL;
    struct likeness best = {0};
    for (const struct pairing *at = pairings->items; at < pairings->items + pairings->count; at++) {
        if (at->sides[lone->sides[1] != NULL])
            continue;
        struct likeness like = liken(lone->name, at->name);
        if (like.head + like.tail > best.head + best.tail) {
            best = like;
            partner = at->name;
        }
    }
    if (!partner)
        return (struct renaming){0};
    const char *names[] = {lone->name, partner}, *middles[2];
    for (int i = 0; i < 2; i++)
        middles[i] =
            arena_substring(arena, names[i] + best.head, strlen(names[i]) - best.head - best.tail);
    if (arena->failed)
        return (struct renaming){0};
    /* Drop a part rather than add one; otherwise give the candidate the baseline's name. */
    bool from_lone = !*middles[1] || (*middles[0] && lone->sides[1]);
    return (struct renaming){middles[!from_lone], middles[from_lone]};
}

/* Numbers count layers, parameters or ranks, and another number is another thing. */
static bool changes_numbers(struct renaming renaming)
{
    static const char digits[] = "0123456789";
    const char *texts[] = {renaming.from, renaming.to};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (name_has_layout_numbers(texts[i]) ||
            (strpbrk(texts[i], digits) && !texts[i][strspn(texts[i], "0123456789._/")]))
            return true;
    const char *a = renaming.from, *b = renaming.to;
    for (; *(a += strspn(a, digits)) && *a == *(b += strspn(b, digits)); a++)
        b++;
    return !*a && !b[strspn(b, digits)];
}

/* The pairings after the renaming, or none if it gives one side a name twice. */
static struct pairings apply_renaming(const struct pairings *pairings, struct renaming renaming,
                                      struct arena *arena)
{
    struct pairings tried = {calloc(pairings->count + 1, sizeof *tried.items), pairings->count};
    arena->failed |= !tried.items;
    for (size_t i = 0; !arena->failed && i < tried.count; i++) {
        tried.items[i] = pairings->items[i];
        tried.items[i].is_new = !pairing_is_whole(&tried.items[i]);
        tried.items[i].name = name_replace(tried.items[i].name, renaming.from, renaming.to, arena);
    }
    if (!arena->failed && pair_up(&tried))
        return tried;
    free(tried.items);
    return (struct pairings){0};
}

/* Scalars such as steps and learning rates are equal by chance, so they count only where a run
 * has nothing else to go by. */
static size_t count_telling(const struct pairings *pairings, bool (*wanted)(const struct pairing *),
                            bool *scalars_count)
{
    size_t all = 0, larger = 0;
    for (const struct pairing *at = pairings->items; at < pairings->items + pairings->count; at++) {
        all += wanted(at);
        larger += wanted(at) && !pairing_is_scalar(at);
    }
    *scalars_count = larger == 0;
    return larger ? larger : all;
}

static bool is_lone(const struct pairing *pairing)
{
    return !pairing_is_whole(pairing);
}

static bool is_newly_paired(const struct pairing *pairing)
{
    return pairing->is_new && pairing_is_whole(pairing);
}

/* About how many new pairs hold the same values; 0 if the renaming is not to be proposed. A part
 * that is only dropped, as a wrapper's is, may also pair tensors that a bug has made differ. */
static double worth_of(const struct pairings *tried, struct renaming renaming)
{
    bool scalars_count;
    size_t gain = count_telling(tried, is_newly_paired, &scalars_count);
    size_t seen = 0, checked = 0, alike = 0, fitting = 0;
    for (const struct pairing *at = tried->items; at < tried->items + tried->count; at++) {
        if (!is_newly_paired(at))
            continue;
        if (name_is_indexed_state(at->sides[0]->name) != name_is_indexed_state(at->sides[1]->name))
            return 0;
        if ((!scalars_count && pairing_is_scalar(at)) || seen++ % (gain / CHECKED_PAIRS + 1))
            continue;
        struct steps_needed steps;
        bool is_alike = guess_shapes(at->sides, &steps);
        checked++;
        alike += is_alike;
        fitting +=
            is_alike || (!*renaming.to && shape_equal(&at->sides[0]->shape, &at->sides[1]->shape));
    }
    if (!checked || gain < (*renaming.to ? 2U : 1U) || 3 * fitting < 2 * checked)
        return 0;
    return (double)gain * ((double)alike + 0.5) / (double)checked;
}

/* Tries a few lone names, spread over the alphabet, and keeps what is worth the most. */
static struct renaming best_renaming(const struct pairings *pairings, struct arena *arena)
{
    struct renaming best = {0};
    double most = 0;
    bool scalars_count;
    size_t step = count_telling(pairings, is_lone, &scalars_count) / SAMPLES + 1, seen = 0;
    for (const struct pairing *at = pairings->items; at < pairings->items + pairings->count; at++) {
        if (!is_lone(at) || (!scalars_count && pairing_is_scalar(at)) || seen++ % step)
            continue;
        struct renaming renaming = derive(pairings, at, arena);
        if (!renaming.from || !*renaming.from || changes_numbers(renaming) ||
            (strings_equal(best.from, renaming.from) && strings_equal(best.to, renaming.to)))
            continue;
        struct arena scratch = {0};
        struct pairings tried = apply_renaming(pairings, renaming, &scratch);
        double worth = tried.items ? worth_of(&tried, renaming) : 0;
        if (worth > most) {
            most = worth;
            best = renaming;
        }
        free(tried.items);
        arena_free(&scratch);
    }
    return best;
}

bool guess_names(const struct run *baseline, const struct run *candidate, struct arena *arena,
                 struct text *flags, struct pairings *pairings)
{
    const struct run *runs[] = {baseline, candidate};
    *pairings = (struct pairings){
        calloc(baseline->tensors.count + candidate->tensors.count + 1, sizeof(struct pairing)), 0};
    if (!pairings->items)
        return false;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < runs[side]->tensors.count; i++) {
            const struct tensor *own = &runs[side]->tensors.items[i],
                                *other = run_find(runs[!side], own->name);
            /* What fails nothing needs no flag. */
            if (own->kind != TENSOR_PLAIN && !(other && other->kind == TENSOR_PLAIN))
                continue;
            struct pairing *pairing = &pairings->items[pairings->count++];
            pairing->sides[side] = own;
            pairing->name = pairing->sides[side]->name;
        }
    }
    pair_up(pairings);
    for (int round = 0; round < MOST_RENAMINGS; round++) {
        struct renaming renaming = best_renaming(pairings, arena);
        if (!renaming.from)
            break;
        struct pairings renamed = apply_renaming(pairings, renaming, arena);
        const char *word = arena_format(arena, "%s=%s", renaming.from, renaming.to);
        free(pairings->items);
        *pairings = renamed;
        if (!renamed.items || !word)
            return false;
        text_append_shell_word(flags, " --rename ", word);
    }
    return true;
}
