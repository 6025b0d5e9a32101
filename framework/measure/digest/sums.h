/* The digest of some values, while it is being made. */
#ifndef FRAMEWORK_MEASURE_DIGEST_SUMS_H
#define FRAMEWORK_MEASURE_DIGEST_SUMS_H

#include "framework/measure/kernels/kernels.h"
#include "framework/tensor/digest.h"

struct digest_config {
    const struct statistics_kernels *kernels;
    parity_dtype dtype; /* of a value, so never complex */
    size_t size;        /* likewise */
    uint32_t width;
    uint32_t word_weights[DIGEST_HASHED_WORDS];
};

void digest_config_init(struct digest_config *config, parity_dtype dtype, uint32_t buckets);

/* Starts as so many zeros, on a cache line's boundary. */
struct digest_sums;
size_t digest_sums_size(uint32_t buckets);

/* Consecutive values of the whole tensor, from `index` on. Masked ones are zeros. */
struct digested_values {
    const char *stored;
    uint64_t index;
    size_t count;
    const unsigned char *presence; /* as in struct stretch: for each element, or NULL */
    size_t per_element;
};

void digest_sums_add(struct digest_sums *sums, const struct digest_config *config,
                     const struct digested_values *values);

/* Adds them to `total`, and leaves them as they started. */
void digest_sums_move(struct digest_sums *sums, struct digest *total);

#endif
