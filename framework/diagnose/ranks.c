#include "framework/diagnose/ranks.h"

#include "framework/base/number.h"

#include <math.h>

static const char *const axes[] = {"dp", "tp", "cp", "ep", "pp"};

static double fact(const struct hardware *hardware, const char *key)
{
    const char *value = hardware_get(hardware, key);
    double number;
    return value && number_parse(value, &number) ? number : 0;
}

static double ranks_with_shards(const struct run *run)
{
    int last = -1;
    for (size_t i = 0; run && i < run->tensors.count; i++) {
        const struct tensor *tensor = &run->tensors.items[i];
        for (size_t k = 0; k < tensor->shards.count; k++)
            last = tensor->shards.items[k].rank > last ? tensor->shards.items[k].rank : last;
    }
    return (double)last + 1;
}

struct known_ranks ranks_of(const struct hardware *hardware, const struct run *candidate)
{
    double count = fact(hardware, "ranks"), mesh = 1;
    for (size_t i = 0; i < COUNT_OF(axes); i++)
        mesh *= fmax(fact(hardware, axes[i]), 1);
    return (struct known_ranks){hardware, count > 0  ? count
                                          : mesh > 1 ? mesh
                                                     : ranks_with_shards(candidate)};
}

const char *ranks_group_of(const struct known_ranks *ranks, double size)
{
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(axes); i++)
        if (fact(ranks->hardware, axes[i]) == size)
            found = found ? "a mesh axis" : axes[i];
    return found ? found : ranks->count == size ? "ranks" : NULL;
}
