#include "framework/judge/step_noise.h"

#include "framework/measure/measure.h"
#include "framework/policy/entry.h"
#include "framework/tensor/dtype.h"
#include "framework/tensor/step_name.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

/* So many steps on each side count: more as the run goes on, and runs drift apart in time. */
enum { LEAST_REACH = 2, MOST_REACH = 16, STEPS_PER_REACH = 8 };
enum { FEW_ELEMENTS = 4 };
enum { EARLIER, LATER };

struct noise_link {
    size_t neighbours[2]; /* one more than the index of this name in the next step that has it */
    size_t age;           /* how many steps had it before */
    bool is_measured;
};

static bool link_name(struct step_noise *noise, json_t *latest, const char *rest, size_t index)
{
    json_t *known = json_object_get(latest, rest);
    if (!known)
        return json_object_set_new_nocheck(latest, rest, json_integer((json_int_t)index)) == 0;
    size_t earlier = (size_t)json_integer_value(known);
    noise->links[earlier].neighbours[LATER] = index + 1;
    noise->links[index].neighbours[EARLIER] = earlier + 1;
    noise->links[index].age = noise->links[earlier].age + 1;
    return json_integer_set(known, (json_int_t)index) == 0;
}

bool step_noise_start(struct step_noise *noise, const struct comparison *comparison,
                      const struct assignments *names, parity_error *error)
{
    if (!comparison->evidence->count)
        return true;
    *noise = (struct step_noise){
        comparison, names, calloc(names->count + 1, sizeof *noise->links),
        calloc(names->count + 1, comparison->evidence->count * sizeof *noise->levels), 0};
    json_t *latest = json_object();
    bool ok = latest && noise->links && noise->levels;
    uint64_t previous = NO_STEP;
    for (size_t i = 0; ok && i < names->count; i++) {
        struct step_name name = step_name_of(names->items[i].name);
        noise->steps += name.step != NO_STEP && name.step != previous;
        previous = name.step;
        ok = name.step == NO_STEP || link_name(noise, latest, name.rest, i);
    }
    json_decref(latest);
    return ok || fail_no_memory(error);
}

/* The root mean square of each run's difference. What cannot be measured is left to judging. */
static void measure_levels(const struct comparison *comparison, const char *name, double *levels)
{
    const struct tensor *baseline = run_find(comparison->baseline, name);
    const struct tensor *found[EVIDENCE_MOST_RUNS];
    if (!baseline || baseline->defect || dtype_epsilon(baseline->dtype) == 0 ||
        !shape_elements(&baseline->shape) ||
        !evidence_find(comparison->evidence, baseline, baseline->dtype, found, NULL))
        return;
    struct measure_request request = {.baseline = baseline,
                                      .masks = comparison->policy->masks,
                                      .progress = progress_uncounted(comparison->progress)};
    double values = (double)(shape_elements(&baseline->shape) * values_per_element(baseline));
    for (size_t k = 0; k < comparison->evidence->count; k++) {
        struct metrics metrics;
        request.candidate = found[k];
        if (measure(&request, &metrics, NULL) && isfinite(metrics.difference_norm))
            levels[k] = metrics.difference_norm / sqrt(values);
    }
}

static void add_levels(struct step_noise *noise, size_t index, struct among_steps *among)
{
    size_t runs = noise->comparison->evidence->count;
    double *levels = noise->levels + index * runs;
    if (!noise->links[index].is_measured)
        measure_levels(noise->comparison, noise->names->items[index].name, levels);
    noise->links[index].is_measured = true;
    for (size_t k = 0; k < runs; k++)
        among->nearby_noise[k] = fmax(among->nearby_noise[k], levels[k]);
}

/* An update is the difference of two weights, so it moves by their steps rather than its own. A
 * few of them may round the other way in the candidate and in no other run. */
static double rounding_of_terms(const struct tensor *tensor)
{
    if (!tensor || !shape_elements(&tensor->shape))
        return 0;
    double share = fmin(FEW_ELEMENTS / (double)shape_elements(&tensor->shape), 1);
    return dtype_epsilon(tensor->dtype) * tensor->summation.magnitude * sqrt(share);
}

struct among_steps step_noise_at(struct step_noise *noise, size_t index)
{
    struct among_steps among = {.steps = noise->steps};
    if (!noise->steps)
        return among;
    double least =
        rounding_of_terms(run_find(noise->comparison->baseline, noise->names->items[index].name));
    for (size_t k = 0; k < noise->comparison->evidence->count; k++)
        among.nearby_noise[k] = least;
    size_t reach = LEAST_REACH + noise->links[index].age / STEPS_PER_REACH;
    for (int side = EARLIER; side <= LATER; side++) {
        size_t next = noise->links[index].neighbours[side];
        for (size_t taken = 0; next && taken < reach && taken < MOST_REACH; taken++) {
            add_levels(noise, next - 1, &among);
            next = noise->links[next - 1].neighbours[side];
        }
    }
    return among;
}

void step_noise_free(struct step_noise *noise)
{
    free(noise->links);
    free(noise->levels);
    *noise = (struct step_noise){0};
}
