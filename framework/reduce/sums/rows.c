#include "framework/reduce/sums/rows.h"

#include "framework/reduce/accumulator/rounding.h"
#include "framework/reduce/kernels/kernels.h"
#include "framework/reduce/sums/inexact.h"

#include <math.h>

/* A batch is short enough that its sum is nearly always a double; a group is read at once. */
enum { BATCH_ROWS = 128, GROUP_ROWS = 8 };

struct strip {
    const struct rows *rows;
    size_t column, width;
};

static const struct array_kernels *kernels_for(parity_dtype dtype)
{
    return size_of(dtype) == 1 ? &array_kernels_scalar : kernels()->array;
}

static const void *row_at(const struct rows *rows, size_t r, size_t column)
{
    return rows->list ? element_at(rows->list[r], rows->dtype, column)
                      : element_at(rows->start, rows->dtype, r * rows->stride + column);
}

/* Sums rows [first, end) in double, and tells whether that was exact. If so, IEEE arithmetic has
 * also given the zeros, infinities and NaNs that we define. */
static bool add_plainly(double *sums, struct strip strip, size_t first, size_t end)
{
    inexact_watch();
    for (size_t r = first; r < end; r += GROUP_ROWS) {
        const void *group[GROUP_ROWS];
        size_t count = least(GROUP_ROWS, end - r);
        for (size_t i = 0; i < count; i++)
            group[i] = row_at(strip.rows, r + i, strip.column);
        kernels_for(strip.rows->dtype)
            ->add_rows(sums, r == first, group, count, strip.rows->dtype, strip.width);
    }
    return !inexact_seen();
}

static void add_strip(const struct cells *cells, size_t at, struct strip strip)
{
    const struct rows *rows = strip.rows;
    _Alignas(32) double values[STRIP];
    for (size_t first = 0; first < rows->count; first += BATCH_ROWS) {
        size_t end = least(first + BATCH_ROWS, rows->count);
        if (rows->dtype != PARITY_F64 && end - first > 1 &&
            add_plainly(values, strip, first, end)) {
            cells_add(cells, at, PART_LEADING, values, strip.width);
            continue;
        }
        for (size_t r = first; r < end; r++) {
            kernels_for(rows->dtype)
                ->widen(values, row_at(rows, r, strip.column), rows->dtype, strip.width);
            cells_add(cells, at, PART_LEADING, values, strip.width);
        }
    }
}

void rows_add(const struct cells *cells, size_t first, const struct rows *rows, size_t width)
{
    for (size_t column = 0; column < width; column += STRIP)
        add_strip(cells, first + column,
                  (struct strip){rows, column, least(STRIP, width - column)});
}

static double sum_column(const struct rows *rows, size_t column, parity_dtype out_dtype)
{
    parity_accumulator total;
    accumulator_clear(&total);
    for (size_t r = 0; r < rows->count; r++)
        accumulator_add(&total, value_at(row_at(rows, r, column), rows->dtype, 0));
    return accumulator_to_double(&total, (struct finish){.dtype = out_dtype});
}

static void give_up_cell(void *top_plane, size_t index, double value)
{
    (void)value;
    ((double *)top_plane)[index] = NAN;
}

static void sum_in_cells(double *sums, struct strip strip, parity_dtype out_dtype)
{
    _Alignas(32) double planes[PLANE_COUNT][STRIP];
    struct cells cells = {{planes[0], planes[1], planes[2]}, give_up_cell, planes[0]};
    cells_clear(&cells, strip.width);
    add_strip(&cells, 0, strip);
    if (kernels()->array->collapse(sums, cells.planes, out_dtype != PARITY_F64, strip.width))
        return;
    for (size_t i = 0; i < strip.width; i++)
        if (!isfinite(sums[i]))
            sums[i] = sum_column(strip.rows, strip.column + i, out_dtype);
}

static bool sum_plainly(double *sums, struct strip strip, parity_dtype out_dtype)
{
    size_t count = strip.rows->count;
    if (count > BATCH_ROWS || (count > 2 && strip.rows->dtype == PARITY_F64))
        return false;
    /* A single addition in double is the one rounding that an f64 result needs. */
    return add_plainly(sums, strip, 0, count) || (count <= 2 && out_dtype == PARITY_F64);
}

void rows_round(void *out, parity_dtype out_dtype, const struct rows *rows, size_t column,
                size_t width)
{
    if (rows->count == 0) {
        memset(out, 0, width * size_of(out_dtype));
        return;
    }
    _Alignas(32) double sums[STRIP];
    for (size_t done = 0; done < width; done += STRIP) {
        struct strip strip = {rows, column + done, least(STRIP, width - done)};
        if (!sum_plainly(sums, strip, out_dtype))
            sum_in_cells(sums, strip, out_dtype);
        kernels_for(out_dtype)->narrow(output_at(out, out_dtype, done), out_dtype, sums,
                                       strip.width);
    }
}
