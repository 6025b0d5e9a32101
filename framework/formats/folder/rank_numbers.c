/* Files whose names differ only in a number are taken to be those of consecutive ranks. */
#include "framework/formats/folder/folder.h"

#include "framework/base/listing.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char DIGITS[] = "0123456789";

/* One number within a name. */
struct numbered {
    const char *name;
    size_t start, width;
    long number;
};

typedef ARRAY_OF(struct numbered) numbered_list;

static bool find_numbers(const char *name, numbered_list *found)
{
    enum { MOST_DIGITS = 9 };
    for (size_t at = strcspn(name, DIGITS); name[at]; at += strcspn(name + at, DIGITS)) {
        size_t width = strspn(name + at, DIGITS);
        if (width <= MOST_DIGITS)
            if (!ARRAY_APPEND(found,
                              (struct numbered){name, at, width, strtol(name + at, NULL, 10)}))
                return false;
        at += width;
    }
    return true;
}

/* By all but the number. */
static int compare_series(const struct numbered *a, const struct numbered *b)
{
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    int sign = memcmp(a->name, b->name, a->start);
    return sign ? sign : strcmp(a->name + a->start + a->width, b->name + b->start + b->width);
}

static int compare_numbered(const void *left, const void *right)
{
    const struct numbered *a = left, *b = right;
    int sign = compare_series(a, b);
    return sign ? sign : (a->number > b->number) - (a->number < b->number);
}

static bool follows_rank(const struct numbered *own)
{
    size_t end = own->start - (own->start && strchr("_-", own->name[own->start - 1]));
    return end >= 4 && strncasecmp(own->name + end - 4, "rank", 4) == 0;
}

bool rank_numbers_check(struct run *run, const struct strings *names, parity_error *error)
{
    numbered_list all = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < names->count; i++)
        ok = find_numbers(names->items[i], &all) || fail_no_memory(error);
    ARRAY_SORT(&all, compare_numbered);
    struct listing missing = {.most = 4};
    for (size_t i = 0; i < all.count; i++) {
        const struct numbered *own = &all.items[i];
        bool is_first = i == 0 || compare_series(own - 1, own) != 0;
        long due = !is_first ? own[-1].number + 1 : follows_rank(own) ? 0 : own->number;
        int width = own->name[own->start] == '0' ? (int)own->width : 1;
        if (own->number > due)
            listing_add(&missing, "%.*s%0*ld%s", (int)own->start, own->name, width, due,
                        own->name + own->start + own->width);
    }
    ok &= run_warn_listed(
        run, &missing, error,
        "the numbers of its files have a gap, so a rank may be missing: there is no ");
    free(all.items);
    return ok;
}
