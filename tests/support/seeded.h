/* Random numbers for property tests: the same on every run, unless SELFTEST_SEED is set. */
#ifndef TESTS_SUPPORT_SEEDED_H
#define TESTS_SUPPORT_SEEDED_H

#include <stdint.h>

struct seeded {
    uint64_t seed, stream, drawn;
};

struct seeded seeded_start(uint64_t stream);
uint64_t seeded_bits(struct seeded *random);
uint64_t seeded_below(struct seeded *random, uint64_t bound);
double seeded_uniform(struct seeded *random); /* in (0, 1) */
double seeded_normal(struct seeded *random);

#endif
