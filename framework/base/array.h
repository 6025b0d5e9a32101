/* Growable arrays: any struct with `items`, `count` and `capacity`. Free `items` when done. */
#ifndef FRAMEWORK_BASE_ARRAY_H
#define FRAMEWORK_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define ARRAY_OF(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type name */                         \
        size_t count, capacity;                                                                    \
    }

/* A pointer to a new, zeroed last item, or NULL without memory. Earlier items may move. */
#define ARRAY_PUSH(array)                                                                          \
    ((__typeof__((array)->items))array_push(&(array)->items, &(array)->count, &(array)->capacity,  \
                                            sizeof(__typeof__(*(array)->items))))

/* Appends the value. False without memory. */
#define ARRAY_APPEND(array, ...)                                                                   \
    (ARRAY_PUSH(array) && ((array)->items[(array)->count - 1] = (__VA_ARGS__), true))

void *array_push(void *items_address, size_t *count, size_t *capacity, size_t item_size);

/* qsort and bsearch, which must not be given the NULL of an empty array. */
#define ARRAY_SORT(array, compare)                                                                 \
    ((array)->count ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare)       \
                    : (void)0)
#define ARRAY_FIND(array, key, compare)                                                            \
    ((array)->count                                                                                \
         ? bsearch(key, (array)->items, (array)->count, sizeof *(array)->items, compare)           \
         : NULL)

static inline int order_of(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static inline size_t least_of(uint64_t a, size_t b)
{
    return a < b ? (size_t)a : b;
}

struct strings {
    const char **items;
    size_t count, capacity;
};

#endif
