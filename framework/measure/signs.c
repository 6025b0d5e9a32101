#include "framework/measure/signs.h"

#include "framework/base/number.h"
#include "framework/measure/scan/block.h"

#include <stdlib.h>
#include <strings.h>

enum { MOST_VECTORS = 1 << 20 };

const char *vectors_name(enum vectors vectors)
{
    return (const char *[VECTORS_COUNT]){NULL, "rows", "columns"}[vectors];
}

enum vectors vectors_named(const char *name)
{
    for (enum vectors vectors = VECTORS_ROWS; vectors < VECTORS_COUNT; vectors++)
        if (strcasecmp(name, vectors_name(vectors)) == 0)
            return vectors;
    return VECTORS_NONE;
}

/* A long double holds the product of any two doubles. */
static void add_products(const void *signs, void *partial, struct block *block)
{
    long double *products = partial;
    block_fill(block);
    for (size_t i = 0; i < block->count; i++) {
        uint64_t value = block->first + i, element = block->parts == 2 ? value / 2 : value;
        products[signs_vector_of(signs, element)] += (long double)block->b[i] * block->c[i];
    }
}

static void merge_products(void *total, const void *part, size_t size)
{
    for (size_t i = 0; i < size / sizeof(long double); i++)
        ((long double *)total)[i] += ((const long double *)part)[i];
}

static struct signs vectors_of(const struct shape *shape, enum vectors vectors)
{
    uint64_t last = shape->ndim ? shape->dims[shape->ndim - 1] : 1;
    struct signs signs = {.length = last, .stride = 1};
    if (vectors == VECTORS_COLUMNS && shape->ndim > 1)
        signs = (struct signs){.length = shape->dims[shape->ndim - 2], .stride = last};
    signs.count = shape_elements(shape) / signs.length;
    return signs;
}

bool signs_find(const struct operands *pair, enum vectors vectors, struct arena *arena,
                struct signs *signs, parity_error *error)
{
    *signs = vectors_of(&pair->items[0].tensor->shape, vectors);
    if (signs->count > MOST_VECTORS)
        return fail(error, PARITY_BAD_POLICY,
                    "up_to_sign takes at most %s %s in a tensor, and this one has %s; record it "
                    "in pieces",
                    number_grouped(MOST_VECTORS).text, vectors_name(vectors),
                    number_grouped(signs->count).text);
    struct block_statistic statistic = {signs, 1, signs->count * sizeof(long double), add_products,
                                        merge_products};
    long double *products = malloc(statistic.size);
    signs->is_opposite = arena_alloc(arena, signs->count, sizeof *signs->is_opposite);
    bool ok = products && signs->is_opposite ? sum_blocks(pair, statistic, products, error)
                                             : fail_no_memory(error);
    for (size_t i = 0; ok && i < signs->count; i++)
        signs->opposite += signs->is_opposite[i] = products[i] < 0;
    free(products);
    return ok;
}
