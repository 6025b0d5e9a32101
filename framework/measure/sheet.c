#include "framework/measure/sheet.h"

#include "framework/measure/engine.h"

#include <math.h>

enum {
    SHORTEST_LINE = 8, /* that says anything about its own noise */
    STRETCH = 256,
    MOST_ROW_BANDS = 1 << 16,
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
