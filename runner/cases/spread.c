#include "runner/cases/spread.h"

#include "framework/base/text.h"
#include "framework/measure/scan/ranking.h"
#include "runner/cases/repeats.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_TENSORS_NOTED = 3 };

static double share_of_limit(const struct tensor_result *tensor)
{
    if (tensor->headroom > 0)
        return 1 / tensor->headroom;
    return tensor->criterion && tensor->measured > 0 ? tensor->measured / tensor->limit : 0;
}

struct severity {
    int kind;
    double share;
};

/* By the verdict; then a bug before rounding, and a doubtful pass before a sound one. */
static struct severity severity_of(const struct test_result *run)
{
    static const int weights[] = {
        [VERDICT_SKIP] = 0, [VERDICT_PASS] = 2, [VERDICT_FAIL] = 4, [VERDICT_ERROR] = 6};
    bool is_weak = run->unchecked;
    double share = 0;
    for (size_t i = 0; i < run->tensors.count; i++) {
        is_weak |= run->tensors.items[i].weak;
        share = fmax(share, share_of_limit(&run->tensors.items[i]));
    }
    bool is_graver = run->status == VERDICT_PASS ? is_weak : diagnosis_is_bug(run->diagnosis.kind);
    return (struct severity){weights[run->status] + is_graver, share};
}

static size_t find_worst(struct test_result *const *runs, size_t count)
{
    size_t worst = 0;
    struct severity most = {.kind = -1};
    for (size_t i = 0; i < count; i++) {
        struct severity its = severity_of(runs[i]);
        if (its.kind > most.kind || (its.kind == most.kind && its.share > most.share)) {
            most = its;
            worst = i;
        }
    }
    return worst;
}

static void absorb(struct test_result *worst, const struct test_result *other)
{
    worst->seconds += other->seconds;
    lines_add_all(&worst->warnings, &worst->arena, &other->warnings);
    lines_add_all(&worst->matched_rules, &worst->arena, &other->matched_rules);
    for (size_t i = 0; i < other->attempts.count; i++)
        worst->arena.failed |= !ARRAY_APPEND(&worst->attempts, other->attempts.items[i]);
}

static void note_verdicts(struct test_result *worst, struct test_result *const *runs, size_t count,
                          size_t repeats)
{
    static const char *const words[] = {[VERDICT_ERROR] = "had no verdict",
                                        [VERDICT_PASS] = "passed",
                                        [VERDICT_FAIL] = "failed",
                                        [VERDICT_SKIP] = "skipped"};
    size_t tally[COUNT_OF(words)] = {0};
    for (size_t i = 0; i < count; i++)
        tally[runs[i]->status]++;
    struct text note = {0};
    text_format(&note, "the worst of %zu runs", count);
    if (count > repeats)
        text_format(&note, " on seeds %" PRIu64 " to %" PRIu64 " is seed %" PRIu64, runs[0]->seed,
                    runs[count - 1]->seed, worst->seed);
    for (size_t status = 0, named = 0; status < COUNT_OF(words); status++)
        if (tally[status])
            text_format(&note, "%s%zu %s", named++ ? ", " : ": ", tally[status], words[status]);
    test_note(worst, "%s", text_string(&note));
    worst->arena.failed |= note.failed;
    text_free(&note);
}

static void note_tensor(struct test_result *worst, const char *name,
                        struct test_result *const *runs, size_t count)
{
    double *norms = arena_alloc(&worst->arena, count, sizeof *norms);
    size_t found = 0;
    for (size_t run = 0; norms && run < count; run++)
        for (size_t i = 0; i < runs[run]->tensors.count; i++) {
            const struct tensor_result *tensor = &runs[run]->tensors.items[i];
            if (tensor->metrics && strings_equal(tensor->name, name)) {
                norms[found++] = tensor->metrics->rel_norm;
                break;
            }
        }
    if (found < 2)
        return;
    qsort(norms, found, sizeof *norms, compare_doubles);
    test_note(worst, "spread of %s: rel_norm from %.2g to %.2g, median %.2g", name, norms[0],
              norms[found - 1], (norms[(found - 1) / 2] + norms[found / 2]) / 2);
}

/* Of the tensors that differ, those nearest to their limits or farthest beyond. */
static void note_tensors(struct test_result *worst, struct test_result *const *runs, size_t count)
{
    const struct tensor_result *noted[MOST_TENSORS_NOTED + 1] = {0};
    for (size_t i = 0; i < worst->tensors.count; i++) {
        const struct tensor_result *tensor = &worst->tensors.items[i];
        if (!tensor->name || !tensor->metrics || !tensor->metrics->differing)
            continue;
        size_t at = MOST_TENSORS_NOTED;
        for (; at && (!noted[at - 1] || share_of_limit(noted[at - 1]) < share_of_limit(tensor));
             at--)
            noted[at] = noted[at - 1];
        noted[at] = tensor;
    }
    for (size_t i = 0; i < MOST_TENSORS_NOTED && noted[i]; i++)
        note_tensor(worst, noted[i]->name, runs, count);
}

size_t spread_summarise(struct test_result *const *runs, size_t count, size_t repeats)
{
    size_t index = find_worst(runs, count);
    struct test_result *worst = runs[index];
    worst->runs = count;
    repeats_check(worst, runs, count, repeats);
    for (size_t i = 0; i < count; i++)
        if (i != index)
            absorb(worst, runs[i]);
    if (worst->status != VERDICT_SKIP)
        note_verdicts(worst, runs, count, repeats);
    note_tensors(worst, runs, count);
    return index;
}
