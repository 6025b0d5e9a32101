/* Adds a matrix product to partial sums, tile by tile, with no rounding at all. */
#include "framework/reduce/products/products.h"

#include "framework/reduce/bits.h"
#include "framework/reduce/products/slices.h"

#include <math.h>
#include <stdlib.h>

struct work {
    parity_partials *sums;
    size_t first, ldc;
    const struct product *product;
    struct slices a, b;
    double *products; /* [a's slices][b's slices] */
};

struct tile {
    struct range rows, columns, inner;
};

static size_t corner_of(const struct work *work, struct tile tile)
{
    return work->first + tile.rows.first * work->ldc + tile.columns.first;
}

static void add_by_dots(const struct work *work, size_t corner)
{
    const struct panel *a = &work->a.panel, *b = &work->b.panel;
    for (size_t i = 0; i < a->count; i++) {
        for (size_t j = 0; j < b->count; j++) {
            parity_accumulator total;
            accumulator_clear(&total);
            terms_add(&total, panel_terms(a, i, b, j), 1);
            partials_add_total(work->sums, corner + i * work->ldc + j, &total);
        }
    }
}

/* Adds the products with b's slices from `start` on, as long as their owners rise, and returns
 * where it stopped. */
static size_t add_level(const struct work *work, size_t row_at, const double *row, size_t start)
{
    const uint16_t *owners = work->b.owners;
    size_t end = start + 1;
    while (end < work->b.panel.count && owners[end] > owners[end - 1])
        end++;
    size_t left = owners[start], width = owners[end - 1] - left + 1;
    const double *values = row + start;
    double spread[SLICE_VECTORS];
    if (width > end - start) {
        memset(spread, 0, width * sizeof(double));
        for (size_t s = start; s < end; s++)
            spread[owners[s] - left] = row[s];
        values = spread;
    }
    partials_add_values(work->sums, row_at + left, PART_LESSER, values, width);
    return end;
}

static void add_by_slices(const struct work *work, size_t corner)
{
    const struct slices *a = &work->a, *b = &work->b;
    panels_multiply(work->products, &a->panel, &b->panel);
    for (size_t s = 0; s < a->panel.count; s++) {
        double *row = work->products + s * b->panel.count;
        size_t row_at = corner + a->owners[s] * work->ldc;
        bool leading = s < a->whole_count;
        if (leading)
            panels_sign_zeros(row, b->whole_count, &a->panel, s, &b->panel);
        partials_add_values(work->sums, row_at, leading ? PART_LEADING : PART_LESSER, row,
                            b->whole_count);
        for (size_t t = b->whole_count; t < b->panel.count;)
            t = add_level(work, row_at, row, t);
    }
}

/* False, with nothing added, if the tile has too many slices. An infinity cannot be sliced: it
 * would meet zeros that are no terms. */
static bool add_tile(struct work *work, struct tile tile)
{
    struct panel *a = &work->a.panel, *b = &work->b.panel;
    panel_load_rows(a, work->product->a, tile.rows, tile.inner);
    panel_load_columns(b, work->product->b, tile.columns, tile.inner);
    if (product_has_f64(work->product) || !isfinite(a->widest_span + b->widest_span))
        add_by_dots(work, corner_of(work, tile));
    else if (slices_cut(&work->a, &work->b))
        add_by_slices(work, corner_of(work, tile));
    else
        return false;
    return true;
}

/* Tiles of at most `side` rows and columns; smaller ones where those have too many slices. */
static void add_region(struct work *work, struct tile region, size_t side)
{
    for (size_t i = 0; i < region.rows.count; i += side) {
        for (size_t j = 0; j < region.columns.count; j += side) {
            struct tile tile = {{region.rows.first + i, least(side, region.rows.count - i)},
                                {region.columns.first + j, least(side, region.columns.count - j)},
                                region.inner};
            if (!add_tile(work, tile))
                add_region(work, tile, side / 2);
        }
    }
}

void partials_add_product(parity_partials *sums, size_t first, size_t ldc,
                          const struct product *product)
{
    size_t m = product->m, n = product->n, k = product->k, length = least(k, SLICE_LENGTH);
    if (m == 0 || n == 0 || k == 0)
        return;
    struct work work = {.sums = sums, .first = first, .ldc = ldc, .product = product};
    size_t height = work.a.capacity = slices_capacity(least(m, SLICE_VECTORS));
    size_t width = work.b.capacity = slices_capacity(least(n, SLICE_VECTORS));
    void *memory =
        panels_allocate(&work.a.panel, &work.b.panel, &work.products, height, width, length);
    if (!memory) {
        sums->spoiled = true;
        return;
    }
    for (size_t done = 0; done < k; done += length)
        add_region(&work, (struct tile){{0, m}, {0, n}, {done, least(length, k - done)}},
                   SLICE_VECTORS);
    free(memory);
}
