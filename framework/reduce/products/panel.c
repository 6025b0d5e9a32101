#include "framework/reduce/products/panel.h"

#include "framework/hardware/openblas.h"
#include "framework/reduce/kernels/kernels.h"

#include <math.h>
#include <stdlib.h>

enum { LINE_BYTES = 64, LINE_DOUBLES = LINE_BYTES / sizeof(double), VECTORS_AT_ONCE = 32 };

enum { FIGURE_DOUBLES = 5 }; /* for each vector: its norm, span, extent and signs */

/* Covers the rounding of a norm of up to 2^30 values, and of the few operations that use it. */
static const double UPWARDS = 1 + 0x1p-20;

static size_t footprint(size_t capacity, size_t length)
{
    return (capacity * (length + FIGURE_DOUBLES) / LINE_DOUBLES + 1) * LINE_DOUBLES;
}

static struct panel panel_in(double *memory, size_t capacity, size_t length)
{
    double *figures = memory + capacity * length;
    return (struct panel){.values = memory,
                          .norms = figures,
                          .spans = figures + capacity,
                          .extents = (struct range *)(figures + 2 * capacity),
                          .signs = (uint32_t *)(figures + 4 * capacity)};
}

/* Aligned here, since glibc maps fresh pages for a large aligned_alloc on every call. */
void *panels_allocate(struct panel *a, struct panel *b, double **products, size_t height,
                      size_t width, size_t length)
{
    size_t a_size = footprint(height, length), b_size = footprint(width, length);
    double *block = malloc((a_size + b_size + height * width) * sizeof(double) + LINE_BYTES);
    if (!block)
        return NULL;
    double *memory = block + -(uintptr_t)block % LINE_BYTES / sizeof(double);
    *a = panel_in(memory, height, length);
    *b = panel_in(memory + a_size, width, length);
    *products = memory + a_size + b_size;
    return block;
}

bool product_has_f64(const struct product *product)
{
    return product->a.dtype == PARITY_F64 || product->b.dtype == PARITY_F64;
}

static void widen_rows(double *values, parity_matrix a, struct range rows, struct range inner)
{
    const struct kernels *kernel = kernels();
    size_t row_step = a.transposed ? 1 : a.ld, inner_step = a.transposed ? a.ld : 1;
    const void *corner =
        element_at(a.data, a.dtype, rows.first * row_step + inner.first * inner_step);
    if (inner_step != 1)
        kernel->matrix->widen_transposed(values, corner, a.dtype, a.ld, inner.count, rows.count);
    else if (row_step == inner.count)
        kernel->array->widen(values, corner, a.dtype, rows.count * inner.count);
    else
        for (size_t r = 0; r < rows.count; r++)
            kernel->array->widen(values + r * inner.count,
                                 element_at(corner, a.dtype, r * row_step), a.dtype, inner.count);
}

/* Measures a few vectors at a time, while they are still in cache. */
void panel_load_rows(struct panel *panel, parity_matrix a, struct range rows, struct range inner)
{
    panel->count = rows.count;
    panel->length = inner.count;
    panel->widest_span = 0;
    for (size_t first = 0; first < rows.count; first += VECTORS_AT_ONCE) {
        size_t count = least(VECTORS_AT_ONCE, rows.count - first);
        widen_rows(panel_vector(panel, first), a, (struct range){rows.first + first, count}, inner);
        for (size_t v = first; a.dtype != PARITY_F64 && v < first + count; v++)
            panel_measure(panel, v);
    }
}

void panel_load_columns(struct panel *panel, parity_matrix b, struct range columns,
                        struct range inner)
{
    b.transposed = !b.transposed;
    panel_load_rows(panel, b, columns, inner);
}

static struct range extent_of(const double *values, size_t length)
{
    size_t first = 0, end = length;
    while (first < end && !(bits_of(values[first]) << 1))
        first++;
    while (first < end && !(bits_of(values[end - 1]) << 1))
        end--;
    return (struct range){first, end - first};
}

void panel_measure(struct panel *panel, size_t vector)
{
    struct profile profile = kernels()->matrix->profile(panel_vector(panel, vector), panel->length);
    double norm = sqrt(profile.squares) * UPWARDS;
    double span = isfinite(norm) ? norm / profile.grid : INFINITY;
    panel->norms[vector] = norm;
    panel->spans[vector] = span;
    panel->extents[vector] = profile.squares == 0
                                 ? (struct range){0, 0}
                                 : extent_of(panel_vector(panel, vector), panel->length);
    panel->signs[vector] = profile.signs;
    panel->widest_span = span > panel->widest_span ? span : panel->widest_span;
}

const double *panels_spans_met(double *room, const struct panel *a, size_t i, const struct panel *b)
{
    struct range row = a->extents[i];
    if (row.count == a->length)
        return b->spans;
    for (size_t j = 0; j < b->count; j++) {
        struct range column = b->extents[j];
        bool meet = column.first < row.first + row.count && row.first < column.first + column.count;
        room[j] = meet ? b->spans[j] : 0;
    }
    return room;
}

static double plain_dot(const double *x, const double *y, size_t length)
{
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= length; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += x[i + lane] * y[i + lane];
    for (; i < length; i++)
        sums[0] += x[i] * y[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void panels_multiply(double *c, const struct panel *a, const struct panel *b)
{
    if (openblas_multiply(c, a->values, b->values, (int)a->count, (int)b->count, (int)a->length))
        return;
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; j < b->count; j++)
            c[i * b->count + j] = plain_dot(panel_vector(a, i), panel_vector(b, j), a->length);
}

static bool later_signs_differ(const double *x, const double *y, size_t length)
{
    for (size_t i = SIGN_BITS; i < length; i++)
        if (!signbit(x[i]) == !signbit(y[i]))
            return false;
    return true;
}

/* A zero sum of terms that all have their sign bit set is a sum of -0s. */
void panels_sign_zeros(double *row, size_t count, const struct panel *a, size_t i,
                       const struct panel *b)
{
    uint32_t opposite = a->signs[i] ^ (uint32_t)((UINT64_C(1) << least(a->length, SIGN_BITS)) - 1);
    uint32_t suspects = 0;
    for (size_t j = 0; j < count; j++) {
        row[j] += 0.0;
        suspects += b->signs[j] == opposite;
    }
    for (size_t j = 0; suspects && j < count; j++)
        if (row[j] == 0 && b->signs[j] == opposite &&
            later_signs_differ(panel_vector(a, i), panel_vector(b, j), a->length))
            row[j] = -0.0;
}
