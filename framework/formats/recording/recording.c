/* Merges the ranks' parts into tensors, in execution order. */
#include "framework/base/text.h"
#include "framework/formats/recording/parts.h"
#include "framework/tensor/element.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* All the parts of one name, by rank and then by clock. */
struct family {
    struct stored_part *parts;
    size_t count;
    uint64_t clock; /* by which every rank that holds the tensor had begun to record it */
    int rank;       /* the last to do so */
};

typedef ARRAY_OF(struct family) family_list;

static int compare_parts(const void *left, const void *right)
{
    const struct stored_part *a = left, *b = right;
    int by_name = strcmp(a->part.name, b->part.name);
    if (by_name)
        return by_name;
    return a->rank != b->rank ? a->rank - b->rank : order_of(a->part.clock, b->part.clock);
}

static int compare_families(const void *left, const void *right)
{
    const struct family *a = left, *b = right;
    if (a->clock != b->clock)
        return order_of(a->clock, b->clock);
    return a->rank != b->rank ? a->rank - b->rank
                              : strcmp(a->parts->part.name, b->parts->part.name);
}

static bool find_families(struct stored_parts *parts, family_list *families, parity_error *error)
{
    ARRAY_SORT(parts, compare_parts);
    struct family *family = NULL;
    for (size_t i = 0; i < parts->count; i++) {
        struct stored_part *stored = &parts->items[i];
        if (!family || strcmp(stored->part.name, family->parts->part.name) != 0) {
            if (!(family = ARRAY_PUSH(families)))
                return fail_no_memory(error);
            family->parts = stored;
        }
        bool ranks_first = !family->count++ || stored->rank != stored[-1].rank;
        if (ranks_first && stored->part.clock > family->clock) {
            family->clock = stored->part.clock;
            family->rank = stored->rank;
        }
    }
    ARRAY_SORT(families, compare_families);
    return true;
}

static int compare_rank(const void *rank, const void *stored)
{
    return *(const int *)rank - ((const struct stored_part *)stored)->rank;
}

/* Each replica names the next, in a ring, so one that is there vouches for them all. */
static bool check_replicas(const struct family *family, parity_error *error)
{
    for (size_t i = 0; i < family->count; i++) {
        const struct stored_part *stored = &family->parts[i];
        if (!bsearch(&stored->part.next_replica, family->parts, family->count, sizeof *stored,
                     compare_rank))
            return fail(error, PARITY_BAD_FILE,
                        "rank %d recorded \"%s\", but rank %d, which holds a replica, did not; "
                        "record it on every rank, or under pp on every rank with that pp index",
                        stored->rank, stored->part.name, stored->part.next_replica);
    }
    return true;
}

static const char *disagreement(const struct family *family, struct arena *arena)
{
    const struct stored_part *a = family->parts;
    for (const struct stored_part *b = a; b < family->parts + family->count; b++)
        if (a->part.buckets != b->part.buckets)
            return arena_format(arena,
                                "ranks %d and %d recorded its parts with different digests, or "
                                "some with none; record them alike",
                                a->rank, b->rank);
    for (const struct stored_part *b = a; b < family->parts + family->count; b++)
        if (a->part.dtype != b->part.dtype || !shape_equal(&a->part.shape, &b->part.shape))
            return arena_format(arena,
                                "rank %d recorded it as %s %s, and rank %d as %s %s; .shape is "
                                "that of the whole tensor",
                                a->rank, parity_dtype_name(a->part.dtype),
                                shape_text(&a->part.shape).text, b->rank,
                                parity_dtype_name(b->part.dtype), shape_text(&b->part.shape).text);
    return NULL;
}

/* Each rank weighed its own terms. */
static struct summation join_summations(const struct family *family)
{
    struct summation all = {0};
    double sums = 0;
    for (size_t i = 0; i < family->count; i++) {
        const struct summation *own = &family->parts[i].part.summation;
        all.terms = own->terms > all.terms ? own->terms : all.terms;
        all.magnitude = hypot(all.magnitude, own->magnitude);
        sums += own->terms > 0;
    }
    all.magnitude /= sqrt(fmax(sums, 1));
    return all;
}

static bool add_mean(struct run *run, struct tensor *tensor, const struct family *family,
                     parity_error *error)
{
    const struct dtype_info *info = dtype_info(tensor->dtype);
    double sum = 0, *stored = arena_alloc(&run->arena, 1, sizeof *stored);
    if (!stored)
        return fail_no_memory(error);
    for (const struct stored_part *term = family->parts; term < family->parts + family->count;
         term++) {
        if (!term->part.is_averaged || tensor->shape.ndim || info->kind != DTYPE_FLOAT)
            return fail(error, PARITY_BAD_FILE,
                        "\"%s\" is a mean, but rank %d recorded no term of it; record it alike on "
                        "every rank",
                        tensor->name, term->rank);
        if (!storage_read(term->file, term->position, info->size, stored, error))
            return false;
        sum += element_load(stored, tensor->dtype, 0);
    }
    element_store(stored, tensor->dtype, 0, sum / (double)family->count);
    return run_attach_buffer(run, tensor, stored, error);
}

static bool add_family(struct run *run, const char *prefix, const struct family *family,
                       parity_error *error)
{
    if (!check_replicas(family, error))
        return false;
    const struct part *first = &family->parts->part;
    struct text name = {0};
    text_append(&name, prefix);
    text_append(&name, first->name);
    struct tensor *tensor =
        !name.failed || fail_no_memory(error)
            ? run_add_tensor(run, text_string(&name), first->dtype, &first->shape, error)
            : NULL;
    text_free(&name);
    if (!tensor)
        return false;
    tensor->summation = join_summations(family);
    for (size_t i = 0; i < family->count; i++)
        tensor->one_based |= family->parts[i].part.one_based;
    if ((tensor->defect = disagreement(family, &run->arena)))
        return true;
    if (first->is_averaged)
        return add_mean(run, tensor, family, error);
    struct digest_form form = {.buckets = first->buckets};
    if (form.buckets && !(tensor->digest = arena_copy(&run->arena, &form, 1, sizeof form)))
        return fail_no_memory(error);
    for (size_t i = 0; i < family->count; i++) {
        const struct stored_part *stored = &family->parts[i];
        struct shard shard = {stored->file, stored->position, stored->part.offset,
                              stored->part.count, .rank = stored->rank};
        if (!stored->part.by_samples && !run_add_shard(run, tensor, &shard, error))
            return false;
    }
    return recording_place_samples(run, tensor, family->parts, family->count, error);
}

bool recording_read_files(const struct recording *recording, const char *prefix, struct run *run,
                          parity_error *error)
{
    struct stored_parts parts = {0};
    family_list families = {0};
    bool ok = true;
    for (int rank = 0; ok && rank < recording->ranks; rank++)
        ok = recording_read_rank(recording, rank, run, &parts, error);
    ok = ok && find_families(&parts, &families, error);
    for (size_t i = 0; ok && i < families.count; i++)
        ok = add_family(run, prefix, &families.items[i], error);
    free(families.items);
    free(parts.items);
    arena_free(&parts.arena);
    return ok && (!run->arena.failed || fail_no_memory(error));
}
