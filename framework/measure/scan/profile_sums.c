#include "framework/measure/scan/profile_sums.h"

/* In doubles. It keeps a profile's arrays from sharing their cache sets. */
enum { STAGGER = 136 };

struct profile_table profile_table_for(const struct profiles *profiles, uint64_t part_values)
{
    struct profile_table table = {.profiles = profiles};
    for (size_t p = 0; p < profiles->count; p++) {
        const struct profile *profile = &profiles->items[p];
        size_t bins = profile->bin_count;
        table.wraps[p] = (double)(profile->stride * profile->length) < profiles->total.count;
        if (!table.wraps[p])
            bins = least_of(part_values / profile->stride / profile->width + 2, bins);
        table.start[p] = table.size;
        table.pitch[p] = (bins + LANES - 1) / LANES * LANES + (bins > STAGGER ? STAGGER : 0);
        table.size += PRODUCTS * table.pitch[p];
    }
    return table;
}

static bool is_elementwise(const struct profile *profile)
{
    return profile->stride == 1 && profile->width == 1;
}

/* A place lasts for one bin, or for one row of an elementwise profile. Only a part's first one
 * takes divisions, since each later one begins where a bin does. */
static void move_to(struct profile_place *place, const struct profile *profile, bool wraps,
                    uint64_t first)
{
    uint64_t index, passed = 0;
    if (place->end) {
        place->bin =
            is_elementwise(profile) || place->bin + 1 == profile->bin_count ? 0 : place->bin + 1;
        index = bin_start(profile, place->bin);
    } else {
        index = first / profile->stride % profile->length;
        passed = first % profile->stride;
        place->bin = (size_t)(index / profile->width);
        place->low = wraps ? 0 : place->bin;
    }
    uint64_t end = is_elementwise(profile) ? profile->length : bin_start(profile, place->bin + 1);
    place->left = (end - index) * profile->stride - passed;
}

static void advance(struct profile_place *place, const struct profile *profile, size_t count)
{
    size_t end = place->bin + (is_elementwise(profile) ? count : 1);
    place->end = end > place->end ? end : place->end;
    place->bin = is_elementwise(profile) ? end : place->bin;
    place->left -= count;
}

/* Values that stay within every profile's place. */
static struct energy add_piece(struct profile_sums *sums, double *table,
                               const struct profile_table *layout, struct block *block,
                               struct observations *noted, size_t first, size_t count)
{
    const struct profiles *profiles = layout->profiles;
    double *at[MOST_PROFILES], *each[2] = {0};
    size_t pitch[2] = {0}, elementwise = 0;
    for (size_t p = 0; p < profiles->count; p++) {
        at[p] = table + layout->start[p] + (sums->places[p].bin - sums->places[p].low);
        if (is_elementwise(&profiles->items[p])) {
            each[elementwise] = at[p];
            pitch[elementwise++] = layout->pitch[p];
        }
    }
    struct products piece = statistics_kernels()->observe(noted, first, count, each[0], pitch[0]);
    if (each[1]) { /* The flattened profile of a small tensor is a second such one. */
        block_fill(block);
        statistics_kernels()->add_products(block->b + first, block->c + first, count, each[1],
                                           pitch[1]);
    }
    for (size_t p = 0; p < profiles->count; p++) {
        for (size_t k = 0; k < PRODUCTS && !is_elementwise(&profiles->items[p]); k++)
            at[p][k * layout->pitch[p]] += piece.of[k];
        advance(&sums->places[p], &profiles->items[p], count);
    }
    return energy_from(piece.of, 1, 0);
}

struct energy profile_sums_add(struct profile_sums *sums, double *table,
                               const struct profile_table *layout, struct block *block,
                               struct observations *noted)
{
    struct energy sum = {0};
    for (size_t at = 0, count; at < block->count; at += count) {
        count = block->count - at;
        for (size_t p = 0; p < layout->profiles->count; p++) {
            struct profile_place *place = &sums->places[p];
            if (place->left == 0)
                move_to(place, &layout->profiles->items[p], layout->wraps[p], block->first + at);
            count = least_of(place->left, count);
        }
        energy_add(&sum, add_piece(sums, table, layout, block, noted, at, count));
    }
    energy_add(&sums->total, sum);
    return sum;
}

void profile_sums_merge(struct profiles *profiles, struct profile_sums *sums, double *table,
                        const struct profile_table *layout)
{
    for (size_t p = 0; p < profiles->count; p++) {
        double *at = table + layout->start[p];
        for (size_t bin = sums->places[p].low; bin < sums->places[p].end; bin++, at++) {
            energy_add(&profiles->items[p].bins[bin], energy_from(at, layout->pitch[p], 0));
            for (size_t k = 0; k < PRODUCTS; k++)
                at[k * layout->pitch[p]] = 0;
        }
    }
    energy_add(&profiles->total, sums->total);
    *sums = (struct profile_sums){0};
}
