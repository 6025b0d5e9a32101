/* Draws a rule, brings it and the values to where the verdict turns, and writes it as a policy. */
#include "tests/verdicts/oracle.h"

#include <math.h>

static const double ABSENT = -1;

static void draw_arguments(struct scene *scene, struct terms *terms)
{
    static const double atols[] = {ABSENT, ABSENT, 0, 1e-42, 1e-5, 0x1p-10, 0.25, 40, 1e39};
    static const double rtols[] = {ABSENT, ABSENT, 0, 1e-40, 1.3e-6, 0x1p-7, 0.016, 0.5, 1, 2};
    static const double shares[] = {ABSENT, ABSENT, ABSENT, ABSENT, 1e-3, 0.03, 0.5, 0.99};
    static const double steps[] = {0, 1, 2, 5, 300, 1e9}, bounds[] = {0, 1e-6, 0.01, 0.99, 1.01};
    static const double counts[] = {1, 2, 8, 32, 1000}, magnitudes[] = {ABSENT, ABSENT, 0.01, 0.3};
    static const parity_dtype dtypes[] = {PARITY_NO_DTYPE, PARITY_BF16, PARITY_F16, PARITY_F32};
    if (terms->kind == FIXED && !one_in(scene, 5)) {
        terms->atol = PICK(scene, atols);
        terms->rtol = PICK(scene, rtols);
        terms->outliers = PICK(scene, shares);
    } else if (terms->kind == ULP) {
        terms->max = PICK(scene, steps);
    } else if (terms->kind == NORM && !one_in(scene, 3)) {
        terms->bound = PICK(scene, bounds);
    } else if (terms->kind == NORM) {
        terms->k = 8 * seeded_uniform(&scene->random);
        terms->growth = one_in(scene, 2) ? 1.25 : ABSENT;
        terms->layers = terms->growth > 0 ? 2 * LAYER : ABSENT;
        terms->dtype = PICK(scene, dtypes);
    } else if (terms->kind == REDUCTION) {
        terms->terms = PICK(scene, counts);
        terms->magnitude = PICK(scene, magnitudes);
        terms->dtype = PICK(scene, dtypes);
    }
}

void terms_draw(struct scene *scene, enum kind kind)
{
    struct terms *terms = &scene->terms;
    *terms = (struct terms){.kind = kind};
    terms->atol = terms->rtol = terms->outliers = terms->max = terms->bound = terms->k = ABSENT;
    terms->growth = terms->layers = terms->terms = terms->magnitude = ABSENT;
    draw_arguments(scene, terms);
    if (kind == IGNORE)
        return;
    bool same_dtype = scene->baseline.dtype == scene->candidate.dtype;
    terms->cast = one_in(scene, 10) == same_dtype;
    terms->equal_nan = one_in(scene, 2);
    terms->each_replica = one_in(scene, 3);
    terms->strict = one_in(scene, 4);
}

/* The figure itself, or a little less or more. */
static double beside(struct scene *scene, double figure, double least_step)
{
    const double steps[] = {-1e-7, -1e-10, -least_step, -least_step, 0, least_step, 1e-10};
    return figure * (1 + PICK(scene, steps));
}

/* The default tolerances and the derived limits cannot move, so the differences do. */
static void stretch_to_the_limit(struct scene *scene, double figure)
{
    const double factors[] = {0.97, 0.9999, 1.0001, 1.03};
    values_stretch_differences(scene, PICK(scene, factors) / figure);
}

void terms_move_to_the_edge(struct scene *scene)
{
    struct terms *terms = &scene->terms;
    double figure = (double)oracle_rule(scene, HARSH).figure;
    if (!(figure > 0 && figure < 1e290))
        return;
    if (terms->outliers > 0 && figure < 0.99)
        terms->outliers = beside(scene, figure, 0x1p-52);
    else if (terms->outliers < 0 && (terms->atol >= 0 || terms->rtol >= 0))
        terms->atol = beside(scene, figure, 0x1p-52);
    else if (terms->max >= 0 && figure < 1e15)
        terms->max = figure - one_in(scene, 2);
    else if (terms->bound >= 0)
        terms->bound = beside(scene, figure, 1e-9);
    else if (terms->k >= 0)
        terms->k = beside(scene, figure, 1e-9);
    else if (terms->outliers < 0)
        stretch_to_the_limit(scene, figure);
}

const char *terms_text(struct scene *scene)
{
    static const char *const kinds[] = {"fixed", "bitwise", "ulp", "norm", "reduction", "ignore"};
    const struct terms *terms = &scene->terms;
    const struct {
        const char *key;
        double value;
    } numbers[] = {{"atol", terms->atol},     {"rtol", terms->rtol},
                   {"max", terms->max},       {"outliers", terms->outliers},
                   {"bound", terms->bound},   {"k", terms->k},
                   {"growth", terms->growth}, {"layers", terms->layers},
                   {"terms", terms->terms},   {"magnitude", terms->magnitude}};
    struct text text = {0};
    text_format(&text, "{match: 'layers.*', %s: {", kinds[terms->kind]);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (numbers[i].value >= 0)
            text_format(&text, "%s: %.17g, ", numbers[i].key, numbers[i].value);
    if (terms->dtype)
        text_format(&text, "%s: %s, ", terms->kind == NORM ? "dtype" : "accumulator",
                    parity_dtype_name(terms->dtype));
    text_format(&text, "%s%s%sreason: drawn}}", terms->cast ? "cast: true, " : "",
                terms->equal_nan ? "equal_nan: true, " : "",
                terms->each_replica ? "replicas: each, " : "");
    return text_move_to_arena(&text, &scene->arena);
}
