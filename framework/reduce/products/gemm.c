/* Multiplies in double, bounds each element's error, and redoes the few that it leaves in doubt. */
#include "framework/reduce/products/products.h"

#include "framework/base/threads.h"
#include "framework/reduce/kernels/kernels.h"
#include "framework/reduce/products/slices.h"

#include <stdlib.h>

enum { LEAST_TILE = 64, PANEL_DOUBLES = 1 << 20, LONGEST_BOUNDED = 1 << 30, LONG_ROW = 256 };

/* If more than one element in this many is in doubt, slices are cheaper than dot products. */
enum { DOUBT_RATIO = 12 };

struct tile {
    const struct product *product;
    size_t row, column; /* where it starts in the result */
    struct panel a, b;
    double *estimates; /* [a.count][b.count], or NULL if every element is an exact dot product */
    void *c;
    parity_dtype c_dtype;
    size_t ldc;
    unsigned workers;
    bool postponed[STRIP]; /* rows with many doubts */
};

static void round_by_dot(const struct tile *tile, size_t i, size_t j)
{
    terms_round(output_at(tile->c, tile->c_dtype, i * tile->ldc + j),
                (struct finish){.dtype = tile->c_dtype}, panel_terms(&tile->a, i, &tile->b, j), 1);
}

/* Rounds again each element of row i that differs from `other`, if there are at most `most`. */
static bool settle_doubts(const struct tile *tile, size_t i, const char *row, const char *other,
                          size_t most)
{
    enum { RUN = 32 };
    uint16_t doubts[STRIP];
    size_t size = size_of(tile->c_dtype), n = tile->b.count, count = 0;
    for (size_t run = 0; run < n && count <= most; run += RUN) {
        size_t end = least(run + RUN, n);
        if (memcmp(row + run * size, other + run * size, (end - run) * size) == 0)
            continue;
        for (size_t j = run; j < end; j++)
            if (memcmp(row + j * size, other + j * size, size) != 0)
                doubts[count++] = (uint16_t)j;
    }
    for (size_t d = 0; count <= most && d < count; d++)
        round_by_dot(tile, i, doubts[d]);
    return count <= most;
}

/* In any order and rounding mode, k exact products sum to within (k-1) 2^-52 sum |a b| to first
 * order, and that sum is at most both norms' product. Two more units cover the rounding of the
 * interval's ends. False if the row has more doubts than allowed. */
static bool round_row(const struct tile *tile, size_t i, size_t most_doubts)
{
    const struct kernels *kernel = kernels();
    const struct panel *a = &tile->a, *b = &tile->b;
    double *estimates = tile->estimates + i * b->count;
    void *row = output_at(tile->c, tile->c_dtype, i * tile->ldc);
    panels_sign_zeros(estimates, b->count, a, i, b);
    if (a->spans[i] * b->widest_span <= EXACT_SPAN) {
        kernel->array->narrow(row, tile->c_dtype, estimates, b->count);
        return true;
    }
    _Alignas(32) double low[STRIP], high[STRIP], spans[STRIP];
    kernel->matrix->bracket(low, high, estimates, b->norms, panels_spans_met(spans, a, i, b),
                            (double)(a->length + 2) * 0x1p-52 * a->norms[i],
                            EXACT_SPAN / a->spans[i], b->count);
    kernel->array->narrow(row, tile->c_dtype, low, b->count);
    kernel->array->narrow(low, tile->c_dtype, high, b->count);
    return memcmp(row, low, b->count * size_of(tile->c_dtype)) == 0 ||
           settle_doubts(tile, i, row, (const char *)low, most_doubts);
}

/* False without memory. */
static bool round_by_slices(const struct tile *tile, struct range rows)
{
    struct product part = *tile->product;
    size_t row = tile->row + rows.first;
    part.a.data = element_at(part.a.data, part.a.dtype, row * (part.a.transposed ? 1 : part.a.ld));
    part.b.data =
        element_at(part.b.data, part.b.dtype, tile->column * (part.b.transposed ? part.b.ld : 1));
    part.m = rows.count;
    part.n = tile->b.count;
    parity_partials *sums = parity_partials_create(part.m * part.n);
    if (sums)
        partials_add_product(sums, 0, part.n, &part);
    bool done = sums && !sums->spoiled;
    for (size_t i = 0; done && i < part.m; i++)
        partials_round(sums, (struct range){i * part.n, part.n},
                       output_at(tile->c, tile->c_dtype, (rows.first + i) * tile->ldc),
                       tile->c_dtype);
    parity_partials_destroy(sums);
    return done;
}

static void round_postponed(const struct tile *tile, struct range rows)
{
    size_t count = 0, end = rows.first + rows.count;
    for (size_t i = rows.first; i < end; i++)
        count += tile->postponed[i];
    if (count * DOUBT_RATIO > rows.count && round_by_slices(tile, rows))
        return;
    for (size_t i = rows.first; i < end; i++)
        if (tile->postponed[i])
            round_row(tile, i, SIZE_MAX);
}

static void round_share(void *context, unsigned worker)
{
    struct tile *tile = context;
    size_t end = tile->a.count * (worker + 1) / tile->workers;
    for (size_t i = tile->a.count * worker / tile->workers; i < end; i++) {
        if (tile->estimates)
            tile->postponed[i] = !round_row(tile, i, tile->b.count / DOUBT_RATIO + 1);
        else
            for (size_t j = 0; j < tile->b.count; j++)
                round_by_dot(tile, i, j);
    }
}

static void round_tile(struct tile *tile)
{
    size_t elements = tile->a.count * tile->b.count;
    if (tile->estimates)
        panels_multiply(tile->estimates, &tile->a, &tile->b);
    tile->workers = workers_for(elements * (tile->estimates ? 4 : tile->a.length));
    threads_run(tile->workers, round_share, tile);
    for (size_t i = 0; i < tile->a.count; i += SLICE_VECTORS)
        round_postponed(tile, (struct range){i, least(SLICE_VECTORS, tile->a.count - i)});
}

/* A panel that meets few vectors of the other operand is used once, so it had best stay in cache.
 */
static size_t tile_side(size_t own, size_t other, size_t k)
{
    size_t side = least(least(STRIP, PANEL_DOUBLES / k), 4 * other);
    return least(own, side > LEAST_TILE ? side : LEAST_TILE);
}

static void round_tiles(struct tile *tile, void *c, size_t height, size_t width)
{
    const struct product *product = tile->product;
    struct range inner = {0, product->k};
    for (size_t j = 0; j < product->n; j += width) {
        panel_load_columns(&tile->b, product->b, (struct range){j, least(width, product->n - j)},
                           inner);
        for (size_t i = 0; i < product->m; i += height) {
            if (j == 0 || height < product->m)
                panel_load_rows(&tile->a, product->a,
                                (struct range){i, least(height, product->m - i)}, inner);
            tile->row = i;
            tile->column = j;
            tile->c = output_at(c, tile->c_dtype, i * tile->ldc + j);
            round_tile(tile);
        }
    }
}

static bool round_by_tiles(void *c, parity_dtype c_dtype, size_t ldc, const struct product *product)
{
    size_t k = product->k;
    size_t height = tile_side(product->m, product->n, k);
    size_t width = tile_side(product->n, product->m, k);
    struct tile tile = {.product = product, .c_dtype = c_dtype, .ldc = ldc};
    void *memory = panels_allocate(&tile.a, &tile.b, &tile.estimates, height, width, k);
    if (!memory)
        return false;
    if (product_has_f64(product) || k > LONGEST_BOUNDED)
        tile.estimates = NULL;
    round_tiles(&tile, c, height, width);
    free(memory);
    return true;
}

/* With one column, widening a would cost more than all the arithmetic. */
static bool is_dots_in_place(const struct product *product)
{
    const parity_matrix *a = &product->a, *b = &product->b;
    return product->n == 1 && product->k >= LONG_ROW && a->dtype == b->dtype && !a->transposed &&
           (b->transposed || b->ld == 1);
}

bool gemm_round(void *c, parity_dtype c_dtype, size_t ldc, const struct product *product)
{
    const parity_matrix *a = &product->a;
    if (product->k && !is_dots_in_place(product))
        return round_by_tiles(c, c_dtype, ldc, product);
    for (size_t i = 0; i < product->m; i++) {
        void *row = output_at(c, c_dtype, i * ldc);
        if (product->k == 0)
            memset(row, 0, product->n * size_of(c_dtype));
        else
            terms_round(row, (struct finish){.dtype = c_dtype},
                        (struct terms){element_at(a->data, a->dtype, i * a->ld), product->b.data,
                                       a->dtype, product->k},
                        workers_for(product->k));
    }
    return true;
}
