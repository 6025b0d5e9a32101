#include "framework/reduce/partials/partials.h"

#include "framework/base/error.h"
#include "framework/reduce/kernels/kernels.h"

#include <math.h>
#include <stdlib.h>

static parity_accumulator *spill_of(parity_partials *sums, size_t index)
{
    if (!sums->spills)
        sums->spills = calloc(sums->count, sizeof(parity_accumulator *));
    if (sums->spills && !sums->spills[index])
        sums->spills[index] = parity_accumulator_create();
    parity_accumulator *spill = sums->spills ? sums->spills[index] : NULL;
    sums->spoiled |= !spill;
    return spill;
}

static void spill_value(void *owner, size_t index, double value)
{
    parity_partials *sums = owner;
    double *top = &sums->cells.planes[0][index];
    if (!isfinite(value) || !isfinite(*top)) {
        *top += value;
        return;
    }
    parity_accumulator *spill = spill_of(sums, index);
    if (spill)
        accumulator_add(spill, value);
}

static void free_spills(parity_partials *sums)
{
    for (size_t i = 0; sums->spills && i < sums->count; i++)
        parity_accumulator_destroy(sums->spills[i]);
    free(sums->spills);
    sums->spills = NULL;
}

parity_partials *parity_partials_create(size_t count)
{
    const size_t element_size = PLANE_COUNT * sizeof(double) + 1;
    if (count > PTRDIFF_MAX / element_size - sizeof(parity_partials))
        return NULL;
    parity_partials *sums = malloc(sizeof *sums + count * element_size);
    if (!sums)
        return NULL;
    double *planes = (double *)(sums + 1);
    *sums = (parity_partials){
        .cells = {{planes, planes + count, planes + 2 * count}, spill_value, sums},
        .count = count,
        .has_terms = (uint8_t *)(planes + PLANE_COUNT * count)};
    parity_partials_clear(sums);
    return sums;
}

void parity_partials_destroy(parity_partials *sums)
{
    if (sums)
        free_spills(sums);
    free(sums);
}

bool partials_are_whole(const parity_partials *sums, parity_error *error)
{
    return !sums->spoiled ||
           fail(error, PARITY_NO_MEMORY,
                "memory ran out while adding to these partial sums, and terms were lost; free some "
                "memory, clear them and start again");
}

void parity_partials_clear(parity_partials *sums)
{
    if (!sums)
        return;
    free_spills(sums);
    cells_clear(&sums->cells, sums->count);
    memset(sums->has_terms, 0, sums->count);
    sums->spoiled = false;
}

void partials_add_values(parity_partials *sums, size_t first, enum part part, const double *values,
                         size_t count)
{
    cells_add(&sums->cells, first, part, values, count);
    if (part == PART_LEADING)
        memset(sums->has_terms + first, 1, count);
}

void partials_add_spill(parity_partials *sums, size_t index, const parity_accumulator *total)
{
    parity_accumulator *spill = spill_of(sums, index);
    if (spill)
        accumulator_merge(spill, total);
}

/* Peels off as many doubles as a cell could hold. Only what is left then needs a spill. */
void partials_add_total(parity_partials *sums, size_t index, parity_accumulator *total)
{
    if (!total->seen)
        return;
    const struct finish nearest = {.dtype = PARITY_F64};
    if (!(total->seen & SEEN_OTHER_FINITE) || (total->seen & SEEN_NAN)) {
        partials_add_values(sums, index, PART_LEADING,
                            &(double){accumulator_to_double(total, nearest)}, 1);
        return;
    }
    partials_add_values(sums, index, PART_LEADING, &(double){0}, 1);
    for (int p = 0; p < PLANE_COUNT; p++) {
        double head = accumulator_to_double(total, nearest);
        if (head == 0 || !isfinite(head))
            break;
        partials_add_values(sums, index, PART_LEADING, &head, 1);
        accumulator_add(total, -head);
    }
    struct magnitude rest;
    accumulator_magnitude(total, &rest);
    if (rest.first != rest.end)
        partials_add_spill(sums, index, total);
}

void partials_add_groups(parity_partials *sums, size_t first, const struct groups *groups)
{
    for (size_t g = 0; groups->width && g < groups->count; g++) {
        struct rows rows = groups_rows(groups, g);
        size_t at = first + g * groups->width;
        if (groups_are_vectors(groups)) {
            parity_accumulator total;
            accumulator_clear(&total);
            terms_add(&total, (struct terms){rows.start, NULL, rows.dtype, rows.count},
                      workers_for(rows.count));
            partials_add_total(sums, at, &total);
        } else if (rows.count) {
            rows_add(&sums->cells, at, &rows, groups->width);
            memset(sums->has_terms + at, 1, groups->width);
        }
    }
}

void partials_merge(parity_partials *sums, size_t first, const parity_partials *other)
{
    for (int p = 0; p < PLANE_COUNT; p++)
        cells_add(&sums->cells, first, p ? PART_LESSER : PART_LEADING, other->cells.planes[p],
                  other->count);
    for (size_t i = 0; i < other->count; i++)
        sums->has_terms[first + i] |= other->has_terms[i];
    for (size_t i = 0; other->spills && i < other->count; i++)
        if (other->spills[i])
            partials_add_spill(sums, first + i, other->spills[i]);
}

static double round_slowly(const parity_partials *sums, size_t index, parity_dtype dtype)
{
    parity_accumulator total;
    accumulator_clear(&total);
    for (int p = 0; p < PLANE_COUNT; p++)
        if (p == 0 || sums->cells.planes[p][index] != 0)
            accumulator_add(&total, sums->cells.planes[p][index]);
    if (sums->spills && sums->spills[index])
        accumulator_merge(&total, sums->spills[index]);
    return accumulator_to_double(&total, (struct finish){.dtype = dtype});
}

void partials_round(const parity_partials *sums, struct range range, void *out, parity_dtype dtype)
{
    const struct array_kernels *kernel = kernels()->array;
    double *const *all = sums->cells.planes;
    _Alignas(32) double values[STRIP];
    for (size_t done = 0; done < range.count; done += STRIP) {
        size_t at = range.first + done, n = least(STRIP, range.count - done);
        double *const planes[] = {all[0] + at, all[1] + at, all[2] + at};
        bool ordinary = kernel->collapse(values, planes, dtype != PARITY_F64, n) && !sums->spills &&
                        !memchr(sums->has_terms + at, 0, n);
        for (size_t i = 0; !ordinary && i < n; i++) {
            if (!sums->has_terms[at + i])
                values[i] = 0;
            else if (!isfinite(values[i]) || (sums->spills && sums->spills[at + i]))
                values[i] = round_slowly(sums, at + i, dtype);
        }
        kernel->narrow(output_at(out, dtype, done), dtype, values, n);
    }
}
