/* The energy of a pair of tensors by index along one dimension, or along the flattened tensor. */
#ifndef FRAMEWORK_MEASURE_SCAN_PROFILE_H
#define FRAMEWORK_MEASURE_SCAN_PROFILE_H

#include "framework/measure/scan/energy.h"
#include "framework/tensor/shape.h"

enum { FLATTENED = -1, MOST_PROFILES = PARITY_MAX_DIMS + 1 };

struct profile {
    int dim;         /* or FLATTENED */
    uint64_t length; /* of that dimension */
    uint64_t stride; /* elements from one index to the next */
    uint64_t width;  /* indices in a bin: 1, unless the dimension is very long */
    size_t bin_count;
    struct energy *bins;
};

/* One for each dimension longer than 1, outermost first; then the flattened one, if it is another.
 * They take less than 24 MiB. */
struct profiles {
    struct profile items[MOST_PROFILES];
    size_t count;
    struct energy total;
};

/* Sets only the counts. False without memory. Free them either way. */
bool profiles_start(struct profiles *profiles, const struct shape *shape);
void profiles_free(struct profiles *profiles);

/* The first index of a bin; for bin_count, the length. */
static inline uint64_t bin_start(const struct profile *profile, size_t bin)
{
    return bin < profile->bin_count ? bin * profile->width : profile->length;
}

/* A line is the elements that differ only in their index along the dimension. */
static inline uint64_t line_through(const struct profile *profile, uint64_t element)
{
    return element / profile->stride / profile->length * profile->stride +
           element % profile->stride;
}

static inline uint64_t line_start(const struct profile *profile, uint64_t line)
{
    return line / profile->stride * profile->stride * profile->length + line % profile->stride;
}

struct energy profile_sum(const struct profile *profile, size_t first_bin, size_t end_bin);

#endif
