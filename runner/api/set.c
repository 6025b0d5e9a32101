#include "runner/api/set.h"

#include "framework/device/device.h"
#include "framework/formats/remarks.h"
#include "runner/api/view.h"

#include <stdlib.h>

/* Where a view belongs. */
struct addition {
    const char *name;
    enum tensor_kind kind;
    bool is_shard;
    const size_t *shape, *offset;
    int rank;
};

static bool check_name(struct run *run, const struct addition *addition, parity_error *error)
{
    const char *name = addition->name ? addition->name : UNNAMED;
    const struct tensor *twin = run_find(run, name);
    if (run->format)
        return fail(error, PARITY_BAD_ARGUMENT, "nothing can be added to a set that was opened");
    if (run->tensors.count && run->unnamed != !addition->name)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "a tensor without a name must be its set's only one; name them all");
    run->unnamed = !addition->name;
    bool has_shards = twin && twin->shards.count && twin->shards.items->rank >= 0;
    return !twin || (addition->is_shard && has_shards) ||
           fail(error, PARITY_BAD_ARGUMENT, "the set has that name already; give each its own");
}

static bool note_disagreement(struct run *run, struct tensor *tensor, int rank, parity_dtype dtype,
                              const struct shape *shape, parity_error *error)
{
    if (!tensor->defect)
        tensor->defect = arena_format(&run->arena, "rank %d has %s %s, but rank %d has %s %s",
                                      tensor->shards.items->rank, parity_dtype_name(tensor->dtype),
                                      shape_text(&tensor->shape).text, rank,
                                      parity_dtype_name(dtype), shape_text(shape).text);
    return tensor->defect || fail_no_memory(error);
}

static bool add_view(struct run *run, const struct addition *addition, const parity_view *view,
                     int *gpu, parity_error *error)
{
    struct viewed part;
    if (addition->is_shard && addition->rank < 0)
        return fail(error, PARITY_BAD_ARGUMENT, "ranks count from 0, not %d", addition->rank);
    if (!check_name(run, addition, error) || !view_read(view, run, &part, error))
        return false;
    if (gpu && part.gpu != DEVICE_HOST)
        *gpu = part.gpu;
    struct shape whole = part.shape;
    uint64_t offset[PARITY_MAX_DIMS];
    for (int d = 0; d < whole.ndim; d++) {
        whole.dims[d] = addition->shape ? addition->shape[d] : whole.dims[d];
        offset[d] = addition->offset ? addition->offset[d] : 0;
    }
    const char *name = addition->name ? addition->name : UNNAMED;
    struct tensor *tensor = run_find(run, name);
    if (!tensor && !(tensor = run_add_tensor(run, name, part.dtype, &whole, error)))
        return false;
    tensor->kind = addition->kind;
    tensor->one_based |= part.one_based;
    if (tensor->dtype != part.dtype || !shape_equal(&tensor->shape, &whole))
        return note_disagreement(run, tensor, addition->rank, part.dtype, &whole, error);
    if (addition->is_shard) {
        part.shard.offset = offset;
        part.shard.count = part.shape.dims;
        part.shard.rank = addition->rank;
    }
    return run_add_shard(run, tensor, &part.shard, error);
}

static bool add_setting(struct run *run, const char *name, const char *text, parity_error *error)
{
    if (!name || !text)
        return fail(error, PARITY_BAD_ARGUMENT, "a setting needs a name and a text");
    return check_name(run, &(struct addition){.name = name}, error) &&
           setting_add(run, name, arena_string(&run->arena, text), error);
}

parity_status set_status(const parity_set *set, parity_error *error)
{
    if (!set)
        return refuse(error, PARITY_BAD_ARGUMENT, "a set is NULL; see why it could not be made");
    if (set->failure.status != PARITY_OK && error)
        *error = set->failure;
    return set->failure.status;
}

void set_name_failure(parity_set *set, const char *name)
{
    error_prefix(&set->failure, "%s: %.500s: ", set->run->source, name ? name : UNNAMED);
}

static parity_status add(parity_set *set, struct addition addition, const parity_view *view,
                         parity_error *error)
{
    if (set_status(set, NULL) == PARITY_OK &&
        !add_view(set->run, &addition, view, &set->gpu, &set->failure))
        set_name_failure(set, addition.name);
    return set_status(set, error);
}

parity_status parity_set_add(parity_set *set, const char *name, const parity_view *view,
                             parity_error *error)
{
    return add(set, (struct addition){.name = name}, view, error);
}

parity_status parity_set_add_shard(parity_set *set, const char *name, const parity_view *view,
                                   const size_t *shape, const size_t *offset, int rank,
                                   parity_error *error)
{
    return add(set, (struct addition){name, TENSOR_PLAIN, true, shape, offset, rank}, view, error);
}

parity_status parity_set_add_number(parity_set *set, const char *name, const parity_view *view,
                                    parity_error *error)
{
    return add(set, (struct addition){.name = name, .kind = TENSOR_NUMBER}, view, error);
}

parity_status parity_set_add_setting(parity_set *set, const char *name, const char *text,
                                     parity_error *error)
{
    if (set_status(set, NULL) == PARITY_OK && !add_setting(set->run, name, text, &set->failure))
        set_name_failure(set, name);
    return set_status(set, error);
}

parity_set *set_of(struct run *run, parity_error *error)
{
    parity_set *set = run ? calloc(1, sizeof *set) : NULL;
    if (set) {
        set->run = run;
        set->gpu = DEVICE_HOST;
    } else if (run) {
        run_free(run);
        error_set_no_memory(error);
    }
    return set;
}

parity_set *parity_set_create(const char *label)
{
    return set_of(run_create(label ? label : "memory", NULL), NULL);
}

void parity_set_destroy(parity_set *set)
{
    if (set)
        run_free(set->run);
    free(set);
}

struct run *set_borrow_run(const parity_set *set, parity_error *error)
{
    return set_status(set, error) == PARITY_OK ? run_borrow(set->run, error) : NULL;
}

struct run *run_from_view(const char *label, const char *name, const parity_view *view, int *gpu,
                          parity_error *error)
{
    struct run *run = run_create(label, error);
    if (run && add_view(run, &(struct addition){.name = name}, view, gpu, error) &&
        run_finish(run, error))
        return run;
    error_prefix(error, "%s: ", label);
    run_free(run);
    return NULL;
}
