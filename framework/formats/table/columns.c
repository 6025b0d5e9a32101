#include "framework/formats/table/rows.h"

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

/* Takes the elements of each row in turn. */
struct cutting {
    struct run *run;
    struct shape shape;
    struct shard shard;
    bool rows_are_steps;
    struct listing texts;
    parity_error *error;
};

/* One without a name, or with that of an earlier one, is known by its place. */
static const char *unique_name(struct run *run, const char *name, size_t index)
{
    if (!name || !*name)
        return arena_format(&run->arena, "column%zu", index + 1);
    return run_find(run, name) ? arena_format(&run->arena, "%s#%zu", name, index + 1) : name;
}

static bool cut_tensor(struct cutting *cutting, const char *name, struct annotations annotations)
{
    struct run *run = cutting->run;
    parity_error *error = cutting->error;
    annotations.dimensions[0] = "row";
    annotations.is_time[0] = cutting->rows_are_steps;
    if (!name)
        return fail_no_memory(error);
    struct tensor *tensor = run_add_tensor(run, name, annotations.is_text ? PARITY_U64 : PARITY_F64,
                                           &cutting->shape, error);
    if (!tensor || !run_add_shard(run, tensor, &cutting->shard, error))
        return false;
    cutting->shard.position += sizeof(double);
    if (annotations.is_text)
        listing_add(&cutting->texts, "%s", name);
    return annotate(run, name, annotations, error);
}

/* Without a header, the label that all of a column's numbers have is its name. */
static const char *label_as_name(const struct rows *rows, size_t index)
{
    return rows->outline->header || rows->labels[index].vary ? NULL : rows->labels[index].first;
}

static const char *name_of(const struct rows *rows, size_t index)
{
    return rows->outline->header ? rows->outline->columns[index].name : label_as_name(rows, index);
}

static bool cut_column(struct cutting *cutting, const struct rows *rows, size_t index)
{
    static const struct annotations TEXT = {.is_text = true};
    enum column_kind kind = rows->outline->columns[index].kind;
    const char *name = unique_name(cutting->run, name_of(rows, index), index);
    if (!cut_tensor(cutting, name,
                    kind == COLUMN_TEXT ? TEXT : annotations_of(&rows->columns[index])))
        return false;
    if (kind == COLUMN_LABELLED && !label_as_name(rows, index))
        return cut_tensor(cutting, arena_format(&cutting->run->arena, "%s.label", name), TEXT);
    cutting->shard.position += kind == COLUMN_LABELLED ? sizeof(uint64_t) : 0;
    return true;
}

static bool add_each(struct run *run, const struct rows *rows, uint64_t width, parity_error *error)
{
    const struct outline *outline = rows->outline;
    struct cutting cutting = {run,
                              {1, {rows->count}},
                              {rows->spool, .stride = &width, .rank = -1},
                              .texts.most = 8,
                              .error = error};
    bool ok = true;
    for (size_t c = 0; c < outline->width; c++)
        cutting.rows_are_steps |= name_of(rows, c) && name_is_of_time(name_of(rows, c));
    for (size_t c = 0; ok && c < outline->width; c++)
        ok = outline->columns[c].kind == COLUMN_UNUSED || cut_column(&cutting, rows, c);
    return run_note_listed(run, &cutting.texts, error,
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
        enum column_kind kind = outline->columns[c].kind;
        width += kind == COLUMN_LABELLED ? 2 : kind != COLUMN_UNUSED;
        has_text |= kind == COLUMN_TEXT || kind == COLUMN_LABELLED;
    }
    if (all.has_long_integers &&
        !run_warn(run, error, "integers beyond 2^53 are compared by their first 15 digits alone"))
        return false;
    return outline->header || has_text ? add_each(run, rows, width, error)
                                       : add_whole(run, rows, &all, width, error);
}
