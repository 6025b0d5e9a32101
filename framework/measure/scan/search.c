/* Statistics that find a tensor's values in other places. */
#include "framework/measure/scan/search.h"

#include "framework/base/float_bits.h"
#include "framework/measure/scan/block.h"
#include "framework/measure/scan/pair_scan.h"
#include "framework/measure/scan/ranking.h"

#include <stdlib.h>
#include <string.h>

/* A snippet that straddles two blocks has at most this many values in either. */
enum { OVERLAP = SNIPPET - 1, ROOM = BLOCK + 2 * SNIPPET };

struct search_part {
    struct snippets best;
    uint64_t first, count;
    double head[OVERLAP], tail[OVERLAP];
};

/* Each snippet is looked for by its largest value, which few others come near. */
struct search_pass {
    const struct snippets *wanted;
    double unit, least;
    struct anchor {
        size_t at;
        double value, reach;
    } anchors[MOST_SNIPPETS];
    struct search_part total;
};

static void try_place(struct snippet *snippet, const double *values, uint64_t place)
{
    double apart = statistics_kernels()->squared_distance(values, snippet->values, SNIPPET);
    if (apart < snippet->nearest && place != snippet->index) {
        snippet->nearest = apart;
        snippet->source = place;
        snippet->found = true;
    }
}

/* `values` has room for padding. */
static void search_in(const struct search_pass *pass, struct snippets *best, double *values,
                      size_t count, uint64_t first)
{
    uint16_t large[ROOM];
    size_t found =
        statistics_kernels()->find_large(values, pad_with_zeros(values, count), pass->least, large);
    for (const uint16_t *i = large; i < large + found; i++)
        for (size_t s = 0; s < best->count; s++) {
            const struct anchor *anchor = &pass->anchors[s];
            if (fabs(values[*i] - anchor->value) <= anchor->reach && *i >= anchor->at &&
                *i - anchor->at + SNIPPET <= count)
                try_place(&best->items[s], values + *i - anchor->at, first + *i - anchor->at);
        }
}

/* Between what the part has seen, and `count` more values that begin with `head`. */
static void search_seam(const struct search_pass *pass, struct search_part *part,
                        const double *head, uint64_t count)
{
    double seam[2 * SNIPPET];
    memcpy(seam, part->tail, sizeof part->tail);
    memcpy(seam + OVERLAP, head, sizeof part->head);
    if (part->count)
        search_in(pass, &part->best, seam, OVERLAP + least_of(count, OVERLAP),
                  part->first + part->count - OVERLAP);
}

static void add_search(const void *context, void *partial, const struct stretch *stretch)
{
    const struct search_pass *pass = context;
    struct search_part *part = partial;
    const struct pair_scan *scan = pass->wanted->scan;
    _Alignas(64) double values[ROOM];
    size_t end = stretch_values(stretch), edge = least_of(end, OVERLAP);
    if (part->count == 0)
        *part =
            (struct search_part){*pass->wanted, .first = stretch->first * (end / stretch->count)};
    double *head = part->count ? values : part->head;
    stretch_load(stretch, 0, 0, edge, pass->unit, head);
    search_seam(pass, part, head, end);
    for (size_t at = 0; at < end; at += BLOCK) {
        /* Most blocks have no value as large as an anchor, and need not be read. */
        if (scan &&
            scan->peaks[(part->first + part->count + at) / scan->peak_width] < (float)pass->least)
            continue;
        size_t from = at ? at - OVERLAP : 0, count = least_of(end, at + BLOCK + OVERLAP) - from;
        stretch_load(stretch, 0, from, count, pass->unit, values);
        search_in(pass, &part->best, values, count, part->first + part->count + from);
    }
    stretch_load(stretch, 0, end - edge, edge, pass->unit, part->tail);
    part->count += end;
}

static void merge_search(void *context, void *partial)
{
    struct search_pass *pass = context;
    struct search_part *part = partial, *total = &pass->total;
    search_seam(pass, total, part->head, part->count);
    for (size_t s = 0; s < total->best.count; s++)
        if (part->best.items[s].nearest < total->best.items[s].nearest)
            total->best.items[s] = part->best.items[s];
    memcpy(total->tail, part->tail, sizeof part->tail);
    total->count += part->count;
    part->count = 0;
}

static struct anchor anchor_of(const struct snippet *snippet)
{
    size_t at = 0;
    for (size_t i = 1; i < SNIPPET; i++)
        at = fabs(snippet->values[i]) > fabs(snippet->values[at]) ? i : at;
    return (struct anchor){at, snippet->values[at], sqrt(snippet->nearest)};
}

static bool run_pass(const struct operands *baseline, struct search_pass *pass, double least,
                     parity_error *error)
{
    pass->least = least;
    pass->total = (struct search_part){.best = *pass->wanted};
    return engine_run(baseline,
                      &(struct statistic){pass, sizeof pass->total, add_search, merge_search, NULL},
                      error);
}

bool cpu_search(const struct operands *baseline, double unit, struct snippets *snippets,
                parity_error *error)
{
    struct search_pass pass = {.wanted = snippets, .unit = unit};
    double least[MOST_SNIPPETS] = {0};
    for (size_t s = 0; s < snippets->count; s++) {
        pass.anchors[s] = anchor_of(&snippets->items[s]);
        least[s] = fabs(pass.anchors[s].value) - pass.anchors[s].reach;
    }
    qsort(least, snippets->count, sizeof *least, compare_doubles);
    /* Without one of the largest there are too few, and a pass for those skips nearly all. */
    bool ok = !snippets->needed || run_pass(baseline, &pass, least[snippets->needed - 1], error);
    bool is_promising = !snippets->needed;
    for (size_t s = 0; s < snippets->count; s++)
        is_promising |= pass.total.best.items[s].found;
    ok = ok && (!is_promising || run_pass(baseline, &pass, least[0], error));
    *snippets = pass.total.best;
    return ok;
}

static uint64_t sum_of_hashes(const double *values, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = bits_of(values[i]);
        for (int round = 0; round < 2; round++)
            bits = (bits ^ bits >> 32) * UINT64_C(0xd1342543de82ef95);
        sum += bits ^ bits >> 29;
    }
    return sum;
}

static void add_hashes(const void *context, void *partial, const struct stretch *stretch)
{
    (void)context;
    _Alignas(64) double values[BLOCK];
    for (size_t at = 0, end = stretch_values(stretch); at < end; at += BLOCK)
        for (size_t side = 0; side < 2; side++) {
            size_t count = least_of(end - at, BLOCK);
            stretch_load(stretch, side, at, count, 1, values);
            uint64_t sum = sum_of_hashes(values, count);
            *(uint64_t *)partial += side ? -sum : sum;
        }
}

static void merge_hashes(void *context, void *partial)
{
    *(uint64_t *)context += *(uint64_t *)partial;
    *(uint64_t *)partial = 0;
}

bool cpu_same_values(const struct operands *pair, bool *are_same, parity_error *error)
{
    uint64_t balance = 0;
    bool ok = engine_run(
        pair, &(struct statistic){&balance, sizeof balance, add_hashes, merge_hashes, NULL}, error);
    *are_same = balance == 0;
    return ok;
}
