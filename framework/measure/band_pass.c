#include "framework/measure/band_pass.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHORTEST_LINE = 8, /* that says anything about its own noise */
    STRETCH = 256,
    MOST_ROW_BANDS = 1 << 17,
    MOST_COLUMN_BANDS = 1 << 15,
};

static uint64_t divide_up(uint64_t dividend, uint64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

struct sheet sheet_of(const struct tensor *tensor)
{
    struct sheet sheet = {.width = values_per_element(tensor)};
    sheet.values = sheet.width * shape_elements(&tensor->shape);
    for (int dim = tensor->shape.ndim - 1; dim >= 0 && sheet.width < SHORTEST_LINE; dim--)
        sheet.width *= tensor->shape.dims[dim];
    sheet.is_matrix = sheet.values / sheet.width >= SHORTEST_LINE;
    if (!sheet.is_matrix)
        sheet.width = STRETCH;
    uint64_t rows = divide_up(sheet.values, sheet.width);
    sheet.rows_per_band = divide_up(rows, MOST_ROW_BANDS);
    sheet.row_bands = divide_up(rows, sheet.rows_per_band);
    sheet.columns_per_band = divide_up(sheet.width, MOST_COLUMN_BANDS);
    sheet.column_bands = divide_up(sheet.width, sheet.columns_per_band);
    return sheet;
}

double row_band_size(const struct sheet *sheet, size_t band)
{
    uint64_t whole = sheet->rows_per_band * sheet->width;
    return fmin((double)whole, (double)(sheet->values - band * whole));
}

double column_band_size(const struct sheet *sheet, size_t band)
{
    double columns = fmin((double)sheet->columns_per_band,
                          (double)(sheet->width - band * sheet->columns_per_band));
    return columns * (double)sheet->values / (double)sheet->width;
}

bool bands_create(struct bands *bands, const struct sheet *sheet, size_t subjects)
{
    /* A kernel reads whole groups of lanes, so it may pass the last column. */
    bands->rows =
        calloc((sheet->row_bands + sheet->column_bands) * subjects + LANES, sizeof(double));
    bands->columns = bands->rows ? bands->rows + sheet->row_bands * subjects : NULL;
    return bands->rows;
}

void bands_free(struct bands *bands)
{
    free(bands->rows);
    *bands = (struct bands){0};
}

struct band_partial {
    struct band_totals totals;
    size_t first_row_band, row_bands; /* that the part has reached */
    _Alignas(64) double differences[MOST_SUBJECTS][STRIP], joined[MOST_SUBJECTS][STRIP];
    double sums[]; /* the columns, room for a group of lanes, and the rows from the first on */
};

static double *rows_of(const struct band_pass *pass, struct band_partial *partial)
{
    return partial->sums + pass->subjects * pass->sheet.column_bands + LANES;
}

static struct strip load_strip(const struct band_pass *pass, struct band_partial *partial,
                               const struct stretch *stretch, size_t at, double *baseline)
{
    const struct sheet *sheet = &pass->sheet;
    size_t parts = values_per_element(stretch->operands->items[0].tensor);
    struct strip strip = {.first = stretch->first * parts + at,
                          .subjects = pass->subjects,
                          .baseline = baseline,
                          .differences = partial->differences};
    strip.column = strip.first % sheet->width;
    strip.row_band = strip.first / sheet->width / sheet->rows_per_band;
    strip.count = stretch->count * parts - at < STRIP ? stretch->count * parts - at : STRIP;
    if (strip.count > sheet->width - strip.column)
        strip.count = sheet->width - strip.column;
    stretch_load(stretch, 0, at, strip.count, pass->unit, NULL, baseline);
    pad_with_zeros(baseline, strip.count);
    for (size_t k = 0; k < pass->subjects; k++) {
        stretch_load(stretch, k + 1, at, strip.count, pass->unit, baseline, strip.differences[k]);
        pad_with_zeros(strip.differences[k], strip.count);
    }
    return strip;
}

/* Where a band joins several columns, the kernel adds to columns of its own. */
static void join_columns(const struct band_pass *pass, const struct strip *strip, double *bands)
{
    uint64_t per_band = pass->sheet.columns_per_band;
    for (size_t k = 0; k < pass->subjects; k++) {
        double *band = bands + k * pass->sheet.column_bands + strip->column / per_band;
        double *columns = strip->columns + k * strip->pitch;
        for (uint64_t i = 0, within = strip->column % per_band; i < strip->count; i++) {
            *band += columns[i];
            within = within + 1 < per_band ? within + 1 : 0;
            band += within == 0;
        }
        memset(columns, 0, STRIP * sizeof *columns);
    }
}

static void add(const void *context, void *state, const struct stretch *stretch)
{
    const struct band_pass *pass = context;
    struct band_partial *partial = state;
    bool joins = pass->sheet.columns_per_band > 1;
    size_t values = stretch->count * values_per_element(stretch->operands->items[0].tensor);
    _Alignas(64) double baseline[STRIP];
    for (size_t at = 0; at < values;) {
        struct strip strip = load_strip(pass, partial, stretch, at, baseline);
        strip.columns = joins ? partial->joined[0] : partial->sums + strip.column;
        strip.pitch = joins ? STRIP : pass->sheet.column_bands;
        if (partial->row_bands == 0)
            partial->first_row_band = strip.row_band;
        partial->row_bands = strip.row_band - partial->first_row_band + 1;
        double *row = rows_of(pass, partial) + (partial->row_bands - 1) * pass->subjects;
        pass->add_strip(pass, &strip, row, &partial->totals);
        if (joins)
            join_columns(pass, &strip, partial->sums);
        at += strip.count;
    }
}

static void move_sums(double *to, double *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] += from[i];
    memset(from, 0, count * sizeof *from);
}

static void merge(void *context, void *state)
{
    struct band_pass *pass = context;
    struct band_partial *partial = state;
    move_sums(pass->sums.columns, partial->sums, pass->subjects * pass->sheet.column_bands);
    move_sums(pass->sums.rows + partial->first_row_band * pass->subjects, rows_of(pass, partial),
              partial->row_bands * pass->subjects);
    move_sums(pass->totals.along, partial->totals.along, pass->subjects);
    move_sums(&pass->totals.baseline, &partial->totals.baseline, 1);
    move_sums(&pass->totals.pooled, &partial->totals.pooled, 1);
    for (size_t k = 0; k < pass->subjects; k++)
        if (partial->totals.highest[k].height > pass->totals.highest[k].height)
            pass->totals.highest[k] = partial->totals.highest[k];
    partial->row_bands = 0;
}

bool band_pass_run(const struct operands *runs, struct band_pass *pass, parity_error *error)
{
    const struct sheet *sheet = &pass->sheet;
    if (!bands_create(&pass->sums, sheet, pass->subjects))
        return fail_no_memory(error);
    const struct tensor *baseline = runs->items[0].tensor;
    uint64_t part =
        engine_part_size(shape_elements(&baseline->shape)) * values_per_element(baseline);
    uint64_t rows = part / (sheet->rows_per_band * sheet->width) + 2;
    rows = rows < sheet->row_bands ? rows : sheet->row_bands;
    size_t size = sizeof(struct band_partial) +
                  ((rows + sheet->column_bands) * pass->subjects + LANES) * sizeof(double);
    return engine_run(runs, &(struct statistic){pass, size, add, merge, NULL}, error);
}
