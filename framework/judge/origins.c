#include "framework/judge/origins.h"

#include "framework/base/listing.h"

#include <stdlib.h>

enum { MOST_LISTED = 5 };

static int compare_identities(const void *left, const void *right)
{
    const struct file_identity *a = left, *b = right;
    return a->device != b->device ? order_of(a->device, b->device) : order_of(a->inode, b->inode);
}

static bool warn_of_shared_files(const struct run *baseline, const struct run *candidate,
                                 struct test_result *test, parity_error *error)
{
    size_t count = baseline->files.count;
    struct file_identity *known = calloc(count + 1, sizeof *known);
    if (!known)
        return fail_no_memory(error);
    for (size_t i = 0; i < count; i++)
        known[i] = storage_file_identity(baseline->files.items[i]);
    qsort(known, count, sizeof *known, compare_identities);
    struct listing shared = {.most = MOST_LISTED};
    for (size_t i = 0; i < candidate->files.count; i++) {
        struct file_identity own = storage_file_identity(candidate->files.items[i]);
        if (bsearch(&own, known, count, sizeof own, compare_identities))
            listing_add(&shared, "%s", own.path);
    }
    free(known);
    test_warn_listed(test, "both sides read the same file, which cannot differ from itself",
                     &shared);
    return true;
}

static void warn_of_writers(const struct run *run, struct test_result *test)
{
    struct listing open = {.most = MOST_LISTED};
    for (size_t i = 0; i < run->files.count; i++) {
        struct file_identity file = storage_file_identity(run->files.items[i]);
        if (file.has_writer)
            listing_add(&open, "%s", file.path);
    }
    test_warn_listed(test, "still open for writing, so perhaps unfinished", &open);
}

static bool share_memory(const struct tensor *a, const struct tensor *b)
{
    if (a->shards.count != 1 || b->shards.count != 1 || a->kind != TENSOR_PLAIN ||
        !shape_elements(&a->shape))
        return false;
    const struct shard *x = a->shards.items, *y = b->shards.items;
    return x->storage->bytes && y->storage->bytes && !x->stride == !y->stride &&
           x->storage->bytes + x->position == y->storage->bytes + y->position;
}

static void warn_of_pairs(const struct run *baseline, const struct run *candidate,
                          struct test_result *test)
{
    struct listing shared = {.most = MOST_LISTED}, uneven = shared, as_bytes = shared;
    for (size_t i = 0; i < baseline->tensors.count; i++) {
        const struct tensor *own = &baseline->tensors.items[i],
                            *other = run_find(candidate, own->name);
        if (!other)
            continue;
        if (share_memory(own, other))
            listing_add(&shared, "%s", own->name);
        if (own->in_parts && other->in_parts && !own->defect && !other->defect &&
            own->replicas != other->replicas)
            listing_add(&uneven, "%s (%zu and %zu)", own->name, own->replicas, other->replicas);
        if (own->foreign_dtype)
            listing_add(&as_bytes, "%s (%s)", own->name, own->foreign_dtype);
    }
    test_warn_listed(test, "both sides are the same memory, which cannot differ from itself",
                     &shared);
    test_warn_listed(
        test,
        "the baseline and the candidate have different numbers of files with a replica; check "
        "that no rank's is missing",
        &uneven);
    test_warn_listed(
        test,
        "compared as bytes, with no tolerance and no check for NaN, since their packing is not "
        "known",
        &as_bytes);
}

bool origins_warn(const struct run *baseline, const struct run *candidate, struct test_result *test,
                  parity_error *error)
{
    warn_of_writers(baseline, test);
    warn_of_writers(candidate, test);
    warn_of_pairs(baseline, candidate, test);
    return warn_of_shared_files(baseline, candidate, test, error);
}

bool origins_unchanged(const struct run *run, parity_error *error)
{
    for (size_t i = 0; i < run->files.count; i++)
        if (!storage_check(run->files.items[i], error))
            return false;
    return true;
}
