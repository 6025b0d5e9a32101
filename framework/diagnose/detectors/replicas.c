/* Ranks that should hold the same values, and do not. */
#include "framework/diagnose/inquiry.h"

#include <stdlib.h>

struct replica_sums {
    struct energy mean; /* of the replicas, against the baseline */
    double spread;      /* the mean dd between the first replica and another */
};

static void add_chunk(const struct inquiry *inquiry, struct cursor *cursors, size_t replicas,
                      uint64_t first, struct replica_sums *sums)
{
    const struct survey *survey = inquiry->survey;
    double values[CHUNK], leader[CHUNK], total[CHUNK] = {0};
    size_t count = chunk_from(first, survey->elements);
    for (size_t r = 0; r < replicas; r++) {
        cursor_read(&cursors[r], first, count, values);
        for (size_t i = 0; i < count; i++) {
            double value = isfinite(values[i]) ? survey_scaled(survey, values[i]) : 0;
            leader[i] = r ? leader[i] : value;
            total[i] += value;
            sums->spread += energy_of(leader[i], value).dd / (double)(replicas - 1);
        }
    }
    cursor_read(&cursors[replicas], first, count, values);
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            energy_add(&sums->mean,
                       energy_of(survey_scaled(survey, values[i]), total[i] / (double)replicas));
}

/* False unless the replicas were found to differ. */
static bool sum_replicas(struct inquiry *inquiry, const struct tensor *tensor,
                         struct replica_sums *sums)
{
    size_t replicas = tensor->replicas;
    struct cursor *cursors =
        replicas < 2 ? NULL : inquiry_calloc(inquiry, replicas + 1, sizeof *cursors);
    if (!cursors)
        return false;
    *sums = (struct replica_sums){0};
    for (size_t r = 0; r < replicas; r++)
        cursors[r] = cursor_open(tensor, r, &inquiry->error);
    cursors[replicas] = inquiry_open_baseline(inquiry);
    for (uint64_t first = 0; first < inquiry->survey->elements; first += CHUNK)
        add_chunk(inquiry, cursors, replicas, first, sums);
    for (size_t r = 0; r <= replicas; r++)
        inquiry_close(inquiry, &cursors[r]);
    free(cursors);
    return sums->spread > 0;
}

/* How many replicas add up to the baseline: 1 if it is their mean, 0 if no whole number fits. With
 * a second mesh axis, each part may be held several times. */
static size_t parts_in(struct energy mean, size_t replicas, double doubt)
{
    double parts = 1 / (1 + energy_bias(mean)), whole = round(parts);
    bool fits = whole >= 1 && whole <= (double)replicas && fabs(parts - whole) <= doubt * whole;
    return fits && replicas % (size_t)whole == 0 ? (size_t)whole : 0;
}

bool detect_unreduced(struct inquiry *inquiry)
{
    size_t replicas = inquiry->candidate->replicas;
    struct replica_sums sums;
    if (!sum_replicas(inquiry, inquiry->candidate, &sums) || sums.mean.cc == 0)
        return false;
    double scatter = relative(energy_residual(sums.mean), sums.mean.cc);
    double spread = relative(sums.spread, sums.mean.cc);
    size_t parts = parts_in(sums.mean, replicas, inquiry->noise.scatter + scatter + 1e-9);
    /* The mean of honest replicas is the baseline too, but not much nearer to it than they are. */
    if (parts == 0 || scatter > 0.15 ||
        (parts == 1 &&
         spread < fmax(3 * inquiry->noise.scatter, 4 * sqrt((double)replicas) * scatter)))
        return false;
    inquiry_conclude(
        inquiry, DIAGNOSIS_UNREDUCED,
        "Likely: a missing all-reduce over the ranks that hold this tensor.",
        "The %zu replicas differ, and %s.", replicas,
        parts == 1 ? "their mean is the baseline"
        : parts == replicas
            ? "add up to the baseline"
            : arena_format(inquiry->arena, "add up to the baseline in groups of %zu", parts));
    inquiry_number(inquiry, "replicas", (double)replicas);
    inquiry_text(inquiry, "reduction", parts == 1 ? "mean" : "sum");
    inquiry_number(inquiry, "residual", scatter);
    return true;
}

static bool conclude_unequal(struct inquiry *inquiry, const char *side,
                             const struct replica_sums *sums)
{
    double spread = relative(sums->spread, sums->mean.cc);
    inquiry_conclude(
        inquiry, DIAGNOSIS_NONDETERMINISTIC,
        "Likely: each rank computes or sums its own copy, in its own order. Reduce once and "
        "broadcast, or say `replicas: each` in the rule.",
        "The %s's replicas differ from each other by %.2g of their norm, as rounding would.", side,
        spread);
    inquiry_number(inquiry, "spread", spread);
    return true;
}

bool detect_unequal_replicas(struct inquiry *inquiry)
{
    struct energy total = inquiry->survey->profiles.total;
    if (inquiry->result->criterion != CRITERION_REPLICAS_DIFFERING ||
        relative(total.dd, total.bb) > inquiry->noise.scatter || inquiry_spikes(inquiry))
        return false;
    struct replica_sums sums;
    if (sum_replicas(inquiry, inquiry->candidate, &sums))
        return conclude_unequal(inquiry, "candidate", &sums);
    return sum_replicas(inquiry, inquiry->baseline, &sums) &&
           relative(sums.spread, sums.mean.cc) <= inquiry->noise.scatter &&
           conclude_unequal(inquiry, "baseline", &sums);
}
