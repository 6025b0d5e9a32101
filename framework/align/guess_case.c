#include "framework/align/guess.h"

#include <stdlib.h>
#include <strings.h>

static int compare_folded(const void *a, const void *b)
{
    return strcasecmp(((const struct pairing *)a)->name, ((const struct pairing *)b)->name);
}

const char *guess_case(const struct pairings *pairings, struct arena *arena)
{
    struct pairing *lone = arena_alloc(arena, pairings->count + 1, sizeof *lone);
    size_t count = 0;
    if (!lone)
        return NULL;
    for (size_t i = 0; i < pairings->count; i++)
        if (!pairing_is_whole(&pairings->items[i]))
            lone[count++] = pairings->items[i];
    qsort(lone, count, sizeof *lone, compare_folded);
    for (size_t i = 1; i < count; i++) {
        const struct pairing *two = &lone[i - 1];
        if (compare_folded(two, two + 1) != 0 || !two[0].sides[0] == !two[1].sides[0])
            continue;
        bool starts_with_candidate = two[0].sides[1] != NULL;
        return arena_format(arena,
                            "The baseline's %s and the candidate's %s differ in letter case; spell "
                            "such names alike, or give each a --rename.",
                            two[starts_with_candidate].name, two[!starts_with_candidate].name);
    }
    return NULL;
}
