#include "framework/judge/share.h"

#include "framework/base/hash.h"
#include "framework/rules/evidence.h"
#include "framework/tensor/content_hash.h"
#include "framework/tensor/step_name.h"

#include <stdlib.h>

/* What it costs to judge a tensor at all, counted as bytes. */
enum { OVERHEAD_BYTES = 4096 };

static uint64_t bytes_of(const struct tensor *tensor)
{
    return tensor ? tensor_bytes(tensor) : 0;
}

static void add_name(const struct comparison *comparison, const struct step_span *span,
                     const char *name, struct assignments *share)
{
    if (!step_span_admits(span, comparison, name))
        return;
    const struct tensor *baseline = run_find(comparison->baseline, name);
    share->items[share->count] =
        (struct assignment){name, 0, share->count, baseline ? shape_elements(&baseline->shape) : 0,
                            bytes_of(baseline) + bytes_of(run_find(comparison->candidate, name))};
    share->count++;
}

static int by_position(const void *left, const void *right)
{
    const struct assignment *a = left, *b = right;
    return (a->position > b->position) - (a->position < b->position);
}

static int by_step(const void *left, const void *right)
{
    const struct assignment *a = left, *b = right;
    uint64_t x = step_name_of(a->name).step, y = step_name_of(b->name).step;
    return x == y ? by_position(a, b) : x < y ? -1 : 1;
}

/* What belongs to no step comes last, unless it is known to come before them all. */
static void sort_by_step(struct assignments *share)
{
    size_t before = 0;
    while (before < share->count && step_name_of(share->items[before].name).step == NO_STEP)
        before++;
    if (before == share->count)
        return;
    before = share->ordered ? before : 0;
    qsort(share->items + before, share->count - before, sizeof *share->items, by_step);
    for (size_t i = before; i < share->count; i++)
        share->items[i].position = i;
}

static int largest_first(const void *left, const void *right)
{
    const struct assignment *a = left, *b = right;
    return a->bytes == b->bytes ? by_position(a, b) : a->bytes > b->bytes ? -1 : 1;
}

/* Each tensor, largest first, goes to the job that has the least: within 4/3 of the best split. */
static bool assign_jobs(struct assignments *share, const struct results_part *part,
                        parity_error *error)
{
    size_t jobs = part->count < share->count ? (size_t)part->count : share->count;
    uint64_t *loads = calloc(jobs + 1, sizeof *loads);
    if (!loads)
        return fail_no_memory(error);
    qsort(share->items, share->count, sizeof *share->items, largest_first);
    for (size_t i = 0; i < share->count; i++) {
        size_t lightest = 0;
        for (size_t job = 1; job < jobs; job++)
            if (loads[job] < loads[lightest])
                lightest = job;
        loads[lightest] += share->items[i].bytes + OVERHEAD_BYTES;
        share->items[i].job = lightest + 1;
    }
    qsort(share->items, share->count, sizeof *share->items, by_position);
    free(loads);
    return true;
}

/* The baseline, the candidate, and then the evidence. NULL after the last. */
static const struct run *input_run(const struct comparison *comparison, size_t number)
{
    const struct evidence *evidence = comparison->evidence;
    if (number < 2)
        return number ? comparison->candidate : comparison->baseline;
    struct run *runs[EVIDENCE_MOST_RUNS + 1];
    return number - 2 < evidence_list(evidence, runs) ? runs[number - 2] : NULL;
}

static uint64_t hash_share(const struct comparison *comparison, const struct assignments *all,
                           uint64_t job)
{
    uint64_t hash = 0;
    const struct run *run;
    for (size_t i = 0; i < all->count; i++)
        for (size_t k = 0; all->items[i].job == job && (run = input_run(comparison, k)); k++)
            hash = tensor_hash(hash, run_find(run, all->items[i].name));
    return fingerprint_number(hash);
}

/* Hashing everything in every job would undo the division. So each share is hashed whole by its
 * own job and by the one before, which exposes a stale part whose predecessor is fresh, and every
 * job samples all tensors. */
static void take_fingerprint(const struct comparison *comparison, const struct assignments *all)
{
    struct results_part *part = comparison->part;
    uint64_t samples = 0, names = 0;
    const struct run *run;
    for (size_t k = 0; (run = input_run(comparison, k)); k++)
        samples = run_hash_samples(samples, run);
    for (size_t i = 0; i < all->count; i++)
        names = hash_string(names, all->items[i].name);
    part->fingerprint.inputs = fingerprint_number(samples);
    part->fingerprint.selection = fingerprint_number(names);
    if (part->count == 1)
        return;
    part->fingerprint.share = hash_share(comparison, all, part->index);
    part->fingerprint.next_share = hash_share(comparison, all, part->index % part->count + 1);
}

static bool keep_own(const struct comparison *comparison, struct assignments *share,
                     parity_error *error)
{
    struct results_part *part = comparison->part;
    if (!assign_jobs(share, part, error))
        return false;
    take_fingerprint(comparison, share);
    part->total = share->count;
    share->count = 0;
    for (size_t i = 0; i < part->total; i++)
        if (share->items[i].job == part->index)
            share->items[share->count++] = share->items[i];
    return true;
}

/* In the order of whichever run knows its execution order, then what only the other has. */
bool share_names(const struct comparison *comparison, const struct step_span *span,
                 struct assignments *share, parity_error *error)
{
    const struct run *baseline = comparison->baseline, *candidate = comparison->candidate;
    const struct run *leader = candidate->ordered && !baseline->ordered ? candidate : baseline;
    const struct run *other = leader == baseline ? candidate : baseline;
    *share = (struct assignments){
        .items = calloc(leader->tensors.count + other->tensors.count + 1, sizeof *share->items),
        .ordered = leader->ordered};
    if (!share->items)
        return fail_no_memory(error);
    for (size_t i = 0; i < leader->tensors.count; i++)
        add_name(comparison, span, leader->tensors.items[i].name, share);
    for (size_t i = 0; i < other->tensors.count; i++)
        if (!run_find(leader, other->tensors.items[i].name))
            add_name(comparison, span, other->tensors.items[i].name, share);
    sort_by_step(share);
    return !comparison->part || keep_own(comparison, share, error);
}
