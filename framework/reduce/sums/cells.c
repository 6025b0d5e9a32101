#include "framework/reduce/sums/cells.h"

#include "framework/reduce/kernels/kernels.h"

void cells_clear(const struct cells *cells, size_t count)
{
    double *top = cells->planes[0];
    for (size_t i = 0; i < count; i++)
        top[i] = -0.0;
    for (int p = 1; p < PLANE_COUNT; p++)
        memset(cells->planes[p], 0, count * sizeof(double));
}

void cells_add(const struct cells *cells, size_t first, enum part part, const double *values,
               size_t count)
{
    _Alignas(32) double left[STRIP];
    for (size_t done = 0; done < count; done += STRIP) {
        size_t at = first + done, n = least(STRIP, count - done);
        double *const planes[] = {cells->planes[0] + at, cells->planes[1] + at,
                                  cells->planes[2] + at};
        if (!kernels()->array->deposit(planes, (int)part, values + done, left, n))
            continue;
        for (size_t i = 0; i < n; i++)
            if (left[i] != 0)
                cells->spill(cells->owner, at + i, left[i]);
    }
}
