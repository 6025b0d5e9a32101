/* One cause for a whole test. */
#include "framework/diagnose/chart.h"

#include "framework/base/text.h"
#include "framework/diagnose/diagnose.h"
#include "framework/diagnose/factor.h"

#include <string.h>

enum { MOST_KINDS = 32 };

static const char CALIBRATE[] =
    "The `calibrated` rule measures the noise of this very computation.";

struct census {
    struct kind_count {
        size_t count;
        struct tensor_result *largest;
    } kinds[MOST_KINDS];
    size_t kind_count, suspects, failing, rounding, healthy, borderline;
    struct tensor_result *first, *largest; /* of the suspects */
};

static double size_of(const struct tensor_result *result)
{
    return result->metrics && !result->metrics->non_finite_mismatched ? result->metrics->rel_norm
                                                                      : INFINITY;
}

static struct tensor_result *larger(struct tensor_result *a, struct tensor_result *b)
{
    return a && size_of(a) >= size_of(b) ? a : b;
}

static void count_suspect(struct census *census, struct tensor_result *result)
{
    size_t k = 0;
    while (k < census->kind_count && k + 1 < MOST_KINDS &&
           census->kinds[k].largest->diagnosis.kind != result->diagnosis.kind)
        k++;
    census->kind_count += k == census->kind_count;
    census->kinds[k].count++;
    census->kinds[k].largest = larger(census->kinds[k].largest, result);
    census->first = census->suspects++ ? census->first : result;
    census->largest = larger(census->largest, result);
}

static struct census take_census(const struct chart *chart)
{
    struct census census = {0};
    for (size_t i = 0; i < chart->count; i++) {
        census.failing += chart->tensors[i].status == VERDICT_FAIL;
        census.rounding += has_kind(&chart->tensors[i], DIAGNOSIS_ROUNDING);
        census.healthy += chart->standings[i] == STANDING_HEALTHY;
        census.borderline += chart->standings[i] == STANDING_SUSPECT &&
                             chart_is_borderline(chart, &chart->tensors[i]);
        if (chart->standings[i] == STANDING_SUSPECT)
            count_suspect(&census, &chart->tensors[i]);
    }
    return census;
}

/* These are facts that need no majority. */
static bool is_certain(const struct tensor_result *result)
{
    return !result->metrics || has_kind(result, DIAGNOSIS_NON_FINITE) ||
           has_kind(result, DIAGNOSIS_UNREDUCED);
}

static bool dwarfs_the_others(const struct census *census)
{
    for (const struct kind_count *kind = census->kinds; kind < census->kinds + census->kind_count;
         kind++)
        if (kind->largest != census->largest &&
            size_of(kind->largest) > size_of(census->largest) / 10)
            return false;
    return true;
}

/* Without an execution order, a defect is the cause if half of the suspects show it, or if it
 * dwarfs all other differences. */
static struct tensor_result *choose_leader(const struct census *census, bool ordered)
{
    if (ordered)
        return census->first;
    struct tensor_result *leader = NULL, *unexplained = NULL;
    for (const struct kind_count *kind = census->kinds; kind < census->kinds + census->kind_count;
         kind++) {
        if (is_certain(kind->largest))
            return kind->largest;
        if (!diagnosis_is_bug(kind->largest->diagnosis.kind))
            unexplained = kind->largest;
        else if (2 * kind->count >= census->suspects)
            leader = larger(leader, kind->largest);
    }
    if (leader)
        return leader;
    return unexplained && !dwarfs_the_others(census) ? unexplained : census->largest;
}

static void add_text(struct test_result *test, const char *key, const char *text)
{
    if (text)
        figures_add(&test->diagnosis.evidence, &test->arena,
                    (struct figure){.key = key, .kind = FIGURE_TEXT, .text = text});
}

/* The median, if every suspect is scaled and nearly all by about as much; else 0. */
static double shared_factor(struct chart *chart, size_t suspects)
{
    size_t count = 0, near = 0;
    for (size_t i = 0; i < chart->count; i++)
        if (chart->standings[i] == STANDING_SUSPECT &&
            has_kind(&chart->tensors[i], DIAGNOSIS_SCALE))
            chart->scratch[count++] = chart->tensors[i].metrics->scale;
    double factor = median_of(chart->scratch, count);
    for (size_t i = 0; i < count; i++)
        near += fabs(chart->scratch[i] - factor) <= fmin(fabs(factor - 1) / 2, fabs(factor) / 16);
    return count > 1 && 4 * near >= 3 * suspects ? factor : 0;
}

/* The scaled tensor that speaks best for the others. */
static const struct tensor_result *nearest_to(const struct chart *chart, double factor)
{
    const struct tensor_result *best = NULL;
    for (const struct tensor_result *result = chart->tensors;
         result < chart->tensors + chart->count; result++)
        if (figures_find(&result->diagnosis.evidence, "residual") &&
            has_kind(result, DIAGNOSIS_SCALE) &&
            (!best || fabs(result->metrics->scale - factor) < fabs(best->metrics->scale - factor)))
            best = result;
    return best;
}

static void take_over(struct test_result *test, const struct diagnosis *from, double factor)
{
    test->diagnosis = (struct diagnosis){
        .kind = from->kind, .later_kind = from->later_kind, .text = from->text, .hint = from->hint};
    for (size_t i = 0; i < from->evidence.count; i++) {
        struct figure figure = from->evidence.items[i];
        figure.number = factor != 0 && strcmp(figure.key, "factor") == 0 ? factor : figure.number;
        figures_add(&test->diagnosis.evidence, &test->arena, figure);
    }
}

static void append_suspects(struct text *text, size_t count, const char *pattern,
                            const char *layers)
{
    if (pattern && strcmp(pattern, "*grad*") == 0)
        text_append(text, "Gradients");
    else if (pattern)
        text_format(text, "%zu tensors named %s", count, pattern);
    else
        text_format(text, "%zu tensors", count);
    if (layers)
        text_format(text, " (%s)", layers);
}

static void append_healthy(struct text *text, const struct chart *chart,
                           const struct census *census)
{
    const char *names = healthy_names(chart), *how = census->rounding ? " up to rounding" : "";
    if (names)
        text_format(text, "; %s %s%s", names, census->healthy > 1 ? "match" : "matches", how);
    else if (census->healthy)
        text_format(text, "; %zu others match%s", census->healthy, how);
    text_append(text, ".");
}

static void conclude_from_suspects(struct chart *chart, const struct census *census,
                                   const struct tensor_result *leader)
{
    struct test_result *test = chart->patient->test;
    double factor = has_kind(leader, DIAGNOSIS_SCALE) ? shared_factor(chart, census->suspects) : 0;
    const struct tensor_result *speaker = factor != 0 ? nearest_to(chart, factor) : NULL;
    take_over(test, &(speaker ? speaker : leader)->diagnosis, factor);
    if (census->borderline == census->suspects && census->rounding > census->suspects) {
        test->diagnosis.text = arena_format(
            &test->arena,
            "%zu tensors differ as rounding would, and %zu by a little more, in no known pattern.",
            census->rounding, census->suspects);
        test->diagnosis.hint = CALIBRATE;
        return;
    }
    if (census->suspects == 1) {
        if (chart->count > 1 && leader->diagnosis.text)
            test->diagnosis.text =
                arena_format(&test->arena, "Only %s differs%s%c %s", leader->name,
                             census->failing > 1 ? " by more than noise" : "",
                             leader->metrics ? '.' : ':', leader->diagnosis.text);
        return;
    }
    const char *pattern = suspects_pattern(chart, leader), *layers = suspects_layers(chart, leader);
    struct text text = {0};
    append_suspects(&text, census->suspects, pattern, layers);
    if (factor != 0)
        text_format(&text, " are %#.*g × the baseline", factor_digits(factor), factor);
    else
        text_append(&text, " differ");
    append_healthy(&text, chart, census);
    if (factor == 0 && leader->diagnosis.text)
        text_format(&text, "\n%s %s: %s",
                    test->ordered                                  ? "First to diverge is"
                    : leader == census->largest && leader->metrics ? "The largest difference is in"
                                                                   : "In",
                    leader->name, leader->diagnosis.text);
    test->diagnosis.text = text_move_to_arena(&text, &test->arena);
    add_text(test, "names", pattern);
    add_text(test, "layers", layers);
}

/* A bug a little above the noise also leaves each tensor looking like rounding, but lifts them all.
 */
static void conclude_from_rounding(struct chart *chart, const struct census *census,
                                   const struct tensor_result *leader)
{
    struct test_result *test = chart->patient->test;
    size_t count = 0;
    for (const struct tensor_result *result = chart->tensors;
         result < chart->tensors + chart->count; result++)
        if (has_kind(result, DIAGNOSIS_ROUNDING))
            chart->scratch[count++] =
                result->metrics->rel_norm / tensor_noise(chart->patient, result).scatter;
    bool lifted = count >= 16 && median_of(chart->scratch, count) > 0.4;
    take_over(test, &leader->diagnosis, 0);
    if (lifted || 2 * census->rounding < census->failing)
        test->diagnosis =
            (struct diagnosis){.kind = DIAGNOSIS_UNEXPLAINED,
                               .text = lifted ? "No tensor shows a pattern, but most differ by "
                                                "more than rounding usually does."
                                              : "No tensor shows a pattern, but most that fail are "
                                                "tiny and unlike the baseline.",
                               .hint = CALIBRATE};
    else if (census->failing > 1)
        test->diagnosis.text = arena_format(
            &test->arena, "%zu tensors differ as rounding would, by up to %.2g of the norm%s.",
            census->rounding, size_of(leader),
            census->failing > census->rounding
                ? arena_format(&test->arena, "; %zu more hold little but noise",
                               census->failing - census->rounding)
                : "");
}

/* A wrong loss can be off by less than a tensor's noise, and one number shows no pattern. If it is
 * the very first to fail and something unexplained follows, it is not cleared as rounding. */
static void suspect_early_scalar(struct chart *chart)
{
    struct test_result *test = chart->patient->test;
    struct census census = take_census(chart);
    size_t i = 0;
    while (i < chart->count && chart->tensors[i].status != VERDICT_FAIL)
        i++;
    if (!test->ordered || census.borderline == census.suspects ||
        !has_kind(census.first, DIAGNOSIS_UNEXPLAINED) ||
        !has_kind(&chart->tensors[i], DIAGNOSIS_ROUNDING) ||
        chart->tensors[i].metrics->elements > 1)
        return;
    struct tensor_result *scalar = &chart->tensors[i];
    struct noise stored = noise_of(scalar->dtype);
    if (scalar->metrics->rel_norm <= stored.scatter)
        return;
    chart->standings[i] = STANDING_SUSPECT;
    scalar->diagnosis = (struct diagnosis){
        .kind = DIAGNOSIS_UNEXPLAINED,
        .text = arena_format(&test->arena,
                             "The difference is %.2g of its value; one number cannot tell why.",
                             scalar->metrics->rel_norm)};
}

struct tensor_result *chart_conclude(struct chart *chart)
{
    struct test_result *test = chart->patient->test;
    suspect_early_scalar(chart);
    struct census census = take_census(chart);
    struct tensor_result *leader = NULL, *first = NULL;
    for (struct tensor_result *result = chart->tensors; result < chart->tensors + chart->count;
         result++) {
        first = first || result->status != VERDICT_FAIL ? first : result;
        leader = has_kind(result, DIAGNOSIS_ROUNDING) ? larger(leader, result) : leader;
    }
    if (!first)
        return NULL;
    if (census.suspects) {
        first = leader = choose_leader(&census, test->ordered);
        conclude_from_suspects(chart, &census, leader);
    } else if (leader) {
        conclude_from_rounding(chart, &census, leader);
    } else {
        take_over(test, &(leader = first)->diagnosis, 0);
    }
    add_text(test, test->ordered ? "first_to_diverge" : "tensor",
             test->ordered ? first->name : leader->name);
    return leader;
}
