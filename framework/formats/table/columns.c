#include "framework/formats/table/columns.h"

#include "framework/formats/dense.h"
#include "framework/formats/remarks.h"

#include <math.h>

static struct annotations annotations_of(const struct printing *printing)
{
    struct annotations annotations = {.fills = {1, {EMPTY_CELL}}};
    annotations.resolution =
        (struct resolution){.step = fmin(pow(10, printing->last_place), DBL_MAX),
                            .digits = printing->digits ? printing->digits : 1,
                            .is_whole = !printing->has_fractions};
    return annotations;
}

static bool annotate(struct run *run, const char *name, struct annotations annotations,
                     parity_error *error)
{
    return (run_find(run, name)->annotations =
                arena_copy(&run->arena, &annotations, 1, sizeof annotations)) ||
           fail_no_memory(error);
}

static bool add_whole(struct run *run, const struct rows *rows, const struct printing *printing,
                      size_t width, parity_error *error)
{
    struct dense_array array = {PARITY_F64, .shape = {2, {rows->count, width}}};
    run->unnamed = true;
    return dense_add(run, UNNAMED, &array, extent_of(rows->spool), error) &&
           annotate(run, UNNAMED, annotations_of(printing), error);
}

/* One without a name, or with that of an earlier one, is known by its place. */
static const char *name_of(struct run *run, const struct column *column, size_t index)
{
    if (!column->name || !*column->name)
        return arena_format(&run->arena, "column%zu", index + 1);
    return run_find(run, column->name)
               ? arena_format(&run->arena, "%s#%zu", column->name, index + 1)
               : column->name;
}

static bool add_each(struct run *run, const struct rows *rows, uint64_t width, parity_error *error)
{
    const struct outline *outline = rows->outline;
    struct shard shard = {rows->spool, .stride = &width, .rank = -1};
    struct listing texts = {.most = 8};
    bool ok = true, rows_are_steps = false;
    for (size_t c = 0; outline->header && c < outline->width; c++)
        rows_are_steps |= name_is_of_time(outline->columns[c].name);
    for (size_t c = 0; ok && c < outline->width; c++) {
        const struct column *column = &outline->columns[c];
        if (column->kind == COLUMN_UNUSED)
            continue;
        bool is_text = column->kind == COLUMN_TEXT;
        struct annotations annotations =
            is_text ? (struct annotations){.is_text = true} : annotations_of(&rows->columns[c]);
        annotations.dimensions[0] = "row";
        annotations.is_time[0] = rows_are_steps;
        const char *name = name_of(run, column, c);
        struct tensor *tensor = name ? run_add_tensor(run, name, is_text ? PARITY_U64 : PARITY_F64,
                                                      &(struct shape){1, {rows->count}}, error)
                                     : NULL;
        ok = (name || fail_no_memory(error)) && tensor &&
             run_add_shard(run, tensor, &shard, error) && annotate(run, name, annotations, error);
        shard.position += sizeof(double);
        if (ok && is_text)
            listing_add(&texts, "%s", name);
    }
    return run_note_listed(run, &texts, error,
                           "columns of text must be equal, and figures show their hashes: ") &&
           ok;
}

bool table_columns_add(struct run *run, const struct rows *rows, parity_error *error)
{
    const struct outline *outline = rows->outline;
    struct printing all = {0};
    size_t width = 0;
    bool has_text = false;
    for (size_t c = 0; c < outline->width; c++) {
        printing_merge(&all, &rows->columns[c]);
        width += outline->columns[c].kind != COLUMN_UNUSED;
        has_text |= outline->columns[c].kind == COLUMN_TEXT;
    }
    if (all.has_long_integers &&
        !run_warn(run, error, "integers beyond 2^53 are compared by their first 15 digits alone"))
        return false;
    return outline->header || has_text ? add_each(run, rows, width, error)
                                       : add_whole(run, rows, &all, width, error);
}
