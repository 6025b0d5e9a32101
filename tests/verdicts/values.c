/* Draws the values of both sides, with their faults where loops begin and end. */
#include "framework/tensor/element.h"
#include "tests/verdicts/scene.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum style { SAME, NOISE, NEIGHBOURS, SCALED, ZEROED, AT_THE_TOLERANCE, ANY_BITS };

/* These count the parts of complex elements. */
static size_t parts_of(const struct side *side)
{
    return dtype_info(side->dtype)->kind == DTYPE_COMPLEX ? 2 : 1;
}

static const struct dtype_info *part_info(const struct side *side)
{
    return dtype_info(dtype_info(side->dtype)->component);
}

static double get(const struct side *side, uint64_t element, size_t part)
{
    if (part >= parts_of(side))
        return 0;
    return element_load(side->copies[0], part_info(side)->component,
                        element * parts_of(side) + part);
}

/* `steps` on from the nearest value. */
static void put(const struct side *side, uint64_t element, size_t part, double value,
                uint64_t steps)
{
    const struct dtype_info *info = part_info(side);
    uint64_t bits = 0;
    if (info->fraction_bits)
        element_store(&bits, info->component, 0, value);
    else if (fabs(value) < 0x1p63)
        bits = (uint64_t)(int64_t)value;
    bits += steps;
    if (part < parts_of(side))
        memcpy(side->copies[0] + (element * parts_of(side) + part) * info->size, &bits, info->size);
}

static uint64_t awkward_place(struct scene *scene, uint64_t elements)
{
    const uint64_t anywhere = seeded_below(&scene->random, elements);
    const uint64_t places[] = {0,        elements - 1, elements - 1 - anywhere % 8, anywhere | 1023,
                               anywhere, anywhere,     anywhere & ~UINT64_C(1023)};
    return PICK(scene, places) % elements;
}

static double magnitude_for(struct scene *scene)
{
    const struct dtype_info *b = part_info(&scene->baseline), *c = part_info(&scene->candidate);
    if (!b->fraction_bits || !c->fraction_bits) {
        const double whole[] = {1, 4, 30, 0x1p30, 0x1p60};
        return PICK(scene, whole);
    }
    int top = 1 << ((one_in(scene, 4) ? b : c)->exponent_bits - 1);
    /* Where its limit overflows, `reduction` has no verdict. */
    int large = scene->terms.kind == REDUCTION && top > 1000 ? 900 : top - 2;
    const double sizes[] = {1, 1, 1, 1, 30, 1e-3, 1e-6, 0, ldexp(1, large), ldexp(1, -top - 1)};
    return PICK(scene, sizes);
}

static void draw_baseline(struct scene *scene)
{
    const struct side *baseline = &scene->baseline, *candidate = &scene->candidate;
    double magnitude = magnitude_for(scene), mean = one_in(scene, 4) ? 3 : 0;
    bool is_sparse = one_in(scene, 8), fits_both = !one_in(scene, 4), is_flat = one_in(scene, 12);
    for (uint64_t i = 0; i < side_elements(baseline); i++)
        for (size_t part = 0; part < 2; part++) {
            double spread = is_flat ? 0.01 : 1, x = mean + spread * seeded_normal(&scene->random);
            put(baseline, i, part, is_sparse && !one_in(scene, 50) ? 0 : magnitude * x, 0);
            if (!fits_both)
                continue;
            put(candidate, i, part, get(baseline, i, part), 0);
            put(baseline, i, part, get(candidate, i, part), 0);
        }
}

static void draw_candidate(struct scene *scene, enum style style, uint64_t i, double error)
{
    struct seeded *random = &scene->random;
    for (size_t part = 0; part < 2; part++) {
        double b = get(&scene->baseline, i, part), c = b;
        uint64_t steps = style == ANY_BITS ? seeded_bits(random) : 0;
        if (style == NOISE)
            c += b * error * seeded_normal(random);
        else if (style == SCALED || style == ZEROED)
            c *= style == SCALED ? 1 + error : 0;
        else if (style == AT_THE_TOLERANCE && part == 0)
            c -= fmax(scene->terms.atol, 0) + fmax(scene->terms.rtol, 0) * fabs(b);
        else if (style == NEIGHBOURS && b != 0)
            steps = seeded_below(random, 3);
        put(&scene->candidate, i, part, c, steps);
    }
}

static void plant_special(struct scene *scene, uint64_t i)
{
    static const double pairs[][2] = {{NAN, NAN},
                                      {NAN, NAN},
                                      {NAN, -NAN},
                                      {NAN, 1},
                                      {1, NAN},
                                      {INFINITY, NAN},
                                      {INFINITY, INFINITY},
                                      {-INFINITY, -INFINITY},
                                      {INFINITY, INFINITY},
                                      {1, INFINITY},
                                      {INFINITY, -INFINITY},
                                      {INFINITY, FLT_MAX},
                                      {0.0, -0.0},
                                      {-0.0, 0.0},
                                      {0, FLT_TRUE_MIN},
                                      {-FLT_MAX, FLT_MAX}};
    const double *pair = PICK(scene, pairs);
    size_t part = seeded_below(&scene->random, parts_of(&scene->baseline));
    put(&scene->baseline, i, part, pair[0], 0);
    put(&scene->candidate, i, part, pair[1], 0);
    /* The other half of such an element must count for nothing. */
    if (isfinite(pair[0]) || one_in(scene, 2))
        return;
    put(&scene->baseline, i, 1 - part, 1e4, 0);
    if (parts_of(&scene->baseline) == 2)
        put(&scene->candidate, i, 1 - part, one_in(scene, 2) ? 1e4 : -1e4, 0);
}

void values_draw(struct scene *scene)
{
    static const enum style usual[] = {SAME,   SAME,   SAME,       NOISE,           NOISE,
                                       SCALED, ZEROED, NEIGHBOURS, AT_THE_TOLERANCE};
    static const enum style odd[] = {NOISE, NEIGHBOURS, SCALED, ZEROED, AT_THE_TOLERANCE, ANY_BITS};
    struct side *baseline = &scene->baseline, *candidate = &scene->candidate;
    uint64_t elements = side_elements(baseline);
    baseline->copies[0] = scene_alloc(scene, elements, parity_dtype_size(baseline->dtype));
    candidate->copies[0] = scene_alloc(scene, elements, parity_dtype_size(candidate->dtype));
    draw_baseline(scene);
    bool is_exact = scene->terms.kind == BITWISE || !part_info(baseline)->fraction_bits ||
                    !part_info(candidate)->fraction_bits;
    enum style style = is_exact ? SAME : PICK(scene, usual);
    double error = exp2(-24 * seeded_uniform(&scene->random));
    for (uint64_t i = 0; i < elements; i++)
        draw_candidate(scene, style, i, error);
    while (elements && one_in(scene, 2))
        draw_candidate(scene, PICK(scene, odd), awkward_place(scene, elements), 30 * error);
    while (elements && one_in(scene, 5))
        plant_special(scene, awkward_place(scene, elements));
}

void values_stretch_differences(struct scene *scene, double factor)
{
    for (uint64_t i = 0; i < side_elements(&scene->baseline); i++)
        for (size_t part = 0; part < 2; part++) {
            double b = get(&scene->baseline, i, part), c = get(&scene->candidate, i, part);
            if (isfinite(c - b))
                put(&scene->candidate, i, part, b + factor * (c - b), 0);
        }
}

/* One bit of one element: the lowest, or any. */
void values_draw_strays(struct scene *scene, struct side *side)
{
    size_t size = parity_dtype_size(side->dtype), elements = side_elements(side);
    for (size_t copy = 1; copy < MOST_COPIES; copy++) {
        side->copies[copy] = scene_alloc(scene, elements, size);
        memcpy(side->copies[copy], side->copies[0], elements * size);
        if (!elements || !one_in(scene, side == &scene->baseline ? 12 : 4))
            continue;
        uint64_t bit = one_in(scene, 2) ? 0 : seeded_below(&scene->random, 8 * size);
        side->copies[copy][awkward_place(scene, elements) * size + bit / 8] ^= 1U << bit % 8;
    }
}
