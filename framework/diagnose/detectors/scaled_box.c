/* One factor in a box that is narrow in several dimensions: one rank's tile in a 2-D split. */
#include "framework/diagnose/factor.h"
#include "framework/diagnose/places.h"

struct box {
    const struct profile *profiles[PARITY_MAX_DIMS];
    uint64_t first[PARITY_MAX_DIMS], end[PARITY_MAX_DIMS];
    size_t count; /* of the dimensions in which it is narrow */
};

static struct box hot_box(const struct inquiry *inquiry)
{
    const struct profiles *profiles = &inquiry->survey->profiles;
    struct box box = {0};
    for (const struct profile *profile = profiles->items;
         profile < profiles->items + profiles->count; profile++) {
        size_t first = 0, end = profile->dim == FLATTENED ? 0 : profile->bin_count;
        while (first < end && !inquiry_is_hot(inquiry, profile->bins[first]))
            first++;
        while (first < end && !inquiry_is_hot(inquiry, profile->bins[end - 1]))
            end--;
        if (end - first < 2 || end - first == profile->bin_count)
            continue;
        box.profiles[box.count] = profile;
        box.first[box.count] = bin_start(profile, first);
        box.end[box.count++] = bin_start(profile, end);
    }
    return box;
}

static bool holds(const struct box *box, uint64_t element)
{
    for (size_t k = 0; k < box->count; k++) {
        uint64_t index = element / box->profiles[k]->stride % box->profiles[k]->length;
        if (index < box->first[k] || index >= box->end[k])
            return false;
    }
    return true;
}

/* Outside the box, then inside. */
static void sum_both(struct inquiry *inquiry, const struct box *box, struct energy sums[2])
{
    const struct survey *survey = inquiry->survey;
    struct cursor baseline = inquiry_open_baseline(inquiry),
                  candidate = inquiry_open_candidate(inquiry);
    for (uint64_t first = 0; first < survey->elements; first += CHUNK) {
        double b[CHUNK], c[CHUNK];
        size_t count = chunk_from(first, survey->elements);
        cursor_read(&baseline, first, count, b);
        cursor_read(&candidate, first, count, c);
        for (size_t i = 0; i < count; i++)
            if (isfinite(b[i]) && isfinite(c[i]))
                energy_add(&sums[holds(box, first + i)],
                           energy_of(survey_scaled(survey, b[i]), survey_scaled(survey, c[i])));
    }
    inquiry_close(inquiry, &baseline);
    inquiry_close(inquiry, &candidate);
}

bool detect_scaled_box(struct inquiry *inquiry)
{
    struct box box = hot_box(inquiry);
    struct energy sums[2] = {{0}}, total = inquiry->survey->profiles.total;
    double share = 1;
    for (size_t k = 0; k < box.count; k++)
        share *= (double)(box.end[k] - box.first[k]) / (double)box.profiles[k]->length;
    if (box.count < 2 || share > 0.5 || share * total.count < 64 || inquiry_spikes(inquiry))
        return false;
    sum_both(inquiry, &box, sums);
    double residual = energy_residual(sums[1]), factor = 1 + energy_bias(sums[1]);
    if (relative(residual, sums[1].cc) > fmax(inquiry->noise.scatter, 1e-6) ||
        relative(energy_fitted(sums[1]), residual) < 5 ||
        !inquiry_rest_is_quiet(inquiry, sums[0].dd))
        return false;
    struct text text = {0};
    for (size_t k = 0; k < box.count; k++)
        text_format(&text, "%s%s", k ? " and " : "",
                    place_range(inquiry, box.profiles[k], box.first[k], box.end[k]));
    const char *where = text_move_to_arena(&text, inquiry->arena);
    inquiry_conclude(inquiry, DIAGNOSIS_SHARD_SCALE,
                     "Likely: one rank scales its shard differently, or adds its part twice.",
                     "The candidate is %#.*g × the baseline in %s; the rest agrees.",
                     factor_digits(factor), factor, where);
    inquiry_number(inquiry, "factor", factor);
    inquiry_text(inquiry, "where", where);
    return true;
}
