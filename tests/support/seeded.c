#include "tests/support/seeded.h"

#include <Random123/philox.h>
#include <math.h>
#include <stdlib.h>

struct seeded seeded_start(uint64_t stream)
{
    const char *seed = getenv("SELFTEST_SEED");
    return (struct seeded){.seed = seed ? strtoull(seed, NULL, 10) : 0, .stream = stream};
}

uint64_t seeded_bits(struct seeded *random)
{
    philox2x64_ctr_t counter = {{random->drawn++, random->stream}};
    return philox2x64(counter, (philox2x64_key_t){{random->seed}}).v[0];
}

uint64_t seeded_below(struct seeded *random, uint64_t bound)
{
    return seeded_bits(random) % bound;
}

double seeded_uniform(struct seeded *random)
{
    return ((double)(seeded_bits(random) >> 12) + 0.5) * 0x1p-52;
}

double seeded_normal(struct seeded *random)
{
    double radius = sqrt(-2 * log(seeded_uniform(random)));
    return radius * cos(2 * M_PI * seeded_uniform(random));
}
