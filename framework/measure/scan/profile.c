#include "framework/measure/scan/profile.h"

#include <stdlib.h>

/* The longest dimension has a bin for each index up to the size of a large vocabulary. */
enum { MOST_BINS = 1 << 18, FEWER_BINS = 1 << 14 };

static bool add_profile(struct profiles *profiles, int dim, uint64_t length, uint64_t stride,
                        uint64_t most_bins)
{
    uint64_t width = (length + most_bins - 1) / most_bins;
    size_t bin_count = (size_t)((length + width - 1) / width);
    struct energy *bins = calloc(bin_count, sizeof *bins);
    struct profile *profile = &profiles->items[profiles->count++];
    *profile = (struct profile){dim, length, stride, width, bin_count, bins};
    double slice = profiles->total.count / (double)length;
    for (size_t bin = 0; bins && bin < bin_count; bin++)
        bins[bin].count = slice * (double)(bin_start(profile, bin + 1) - bin_start(profile, bin));
    return bins;
}

bool profiles_start(struct profiles *profiles, const struct shape *shape)
{
    uint64_t elements = shape_elements(shape), stride = elements;
    *profiles = (struct profiles){.total.count = (double)elements};
    int longest = 0;
    for (int d = 0; d < shape->ndim; d++)
        longest = shape->dims[d] > shape->dims[longest] ? d : longest;
    for (int d = 0; d < shape->ndim; d++) {
        stride /= shape->dims[d];
        if (shape->dims[d] > 1 && !add_profile(profiles, d, shape->dims[d], stride,
                                               d == longest ? MOST_BINS : FEWER_BINS))
            return false;
    }
    return profiles->count == 1 || add_profile(profiles, FLATTENED, elements, 1, FEWER_BINS);
}

void profiles_free(struct profiles *profiles)
{
    for (size_t p = 0; p < profiles->count; p++)
        free(profiles->items[p].bins);
}

struct energy profile_sum(const struct profile *profile, size_t first_bin, size_t end_bin)
{
    struct energy sum = {0};
    for (size_t bin = first_bin; bin < end_bin; bin++)
        energy_add(&sum, profile->bins[bin]);
    return sum;
}
