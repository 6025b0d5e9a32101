#include "framework/measure/signs.h"

#include "framework/base/number.h"
#include "framework/tensor/dtype.h"

#include <stdlib.h>
#include <strings.h>

enum { MOST_VECTORS = 1 << 20, BLOCK = 512 };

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
struct sign_pass {
    const struct signs *signs;
    long double *products;
};

static void add_products(const void *context, void *partial, const struct stretch *stretch)
{
    const struct sign_pass *pass = context;
    long double *products = partial;
    size_t parts = values_per_element(stretch->operands->items[0].tensor);
    double b[BLOCK], c[BLOCK];
    for (size_t at = 0, end = stretch_values(stretch); at < end; at += BLOCK) {
        size_t count = least_of(end - at, BLOCK);
        stretch_load(stretch, 0, at, count, 1, b);
        stretch_load(stretch, 1, at, count, 1, c);
        for (size_t i = 0; i < count; i++)
            products[signs_vector_of(pass->signs, stretch->first + (at + i) / parts)] +=
                (long double)b[i] * c[i];
    }
}

static void merge_products(void *context, void *partial)
{
    struct sign_pass *pass = context;
    long double *products = partial;
    for (size_t i = 0; i < pass->signs->count; i++) {
        pass->products[i] += products[i];
        products[i] = 0;
    }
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
    struct sign_pass pass = {signs, calloc(signs->count, sizeof *pass.products)};
    struct statistic statistic = {&pass, signs->count * sizeof *pass.products, add_products,
                                  merge_products, NULL};
    signs->is_opposite = arena_alloc(arena, signs->count, sizeof *signs->is_opposite);
    bool ok = pass.products && signs->is_opposite ? engine_run(pair, &statistic, error)
                                                  : fail_no_memory(error);
    for (size_t i = 0; ok && i < signs->count; i++)
        signs->opposite += signs->is_opposite[i] = pass.products[i] < 0;
    free(pass.products);
    return ok;
}
