/* How often fresh seeds will fail a policy although nothing is wrong. */
#include "framework/tune/steps.h"

#include <math.h>
#include <stdlib.h>

/* A tensor that passes, but would fail this often, is covered along with its machine's failures. */
static const double TOO_OFTEN = 1.0 / 500;

/* Above this for a whole run, more seeds are worth their time. */
static const double TOLERABLE = 1.0 / 200;

enum { ADVISED_SEEDS = 10 };

static double chance_of_failing(const struct needed_limit *need, const struct rule *rule)
{
    bool is_count = rule->kind->parameters[0].type == PARAMETER_COUNT;
    return prediction_chance_above(&need->prediction, limit_of(rule) + (is_count ? 0.5 : 0));
}

static bool machine_has_failures(const struct tuner *tuner, size_t failures,
                                 const struct scope *scope)
{
    const struct needed_limit *needs = tuner->needs.items;
    for (size_t i = 0; i < failures; i++)
        if ((!i || needs[i].scope != needs[i - 1].scope) &&
            scope_same_hardware(needs[i].scope, scope))
            return true;
    return false;
}

/* Results that are all green never loosen anything, or each tuning would raise some limit. */
bool cover_near_misses(struct tuner *tuner, parity_error *error)
{
    size_t failures = tuner->needs.count, kept = 0;
    for (size_t i = 0; i < tuner->passing.count; i++) {
        const struct needed_limit *need = &tuner->passing.items[i];
        bool is_covered = need->prediction.seeds >= FEWEST_SEEDS &&
                          chance_of_failing(need, &need->old) > TOO_OFTEN &&
                          limit_of(&need->rule) > limit_of(&need->old) &&
                          machine_has_failures(tuner, failures, need->scope) &&
                          !refusal_of_tensor(tuner, need->tensor) && !refusal_of_limit(tuner, need);
        if (!is_covered)
            tuner->passing.items[kept++] = *need;
        else if (!ARRAY_APPEND(&tuner->needs, *need))
            return fail_no_memory(error);
    }
    tuner->passing.count = kept;
    return true;
}

/* The chances of a machine's tensors are added up, which is too much where they fail together. */
struct machine_risk {
    double total, greatest;
    const struct needed_limit *riskiest;
};

struct risks {
    ARRAY_OF(struct machine_risk) machines;
    const struct needed_limit *thinnest; /* of those that get an override, and have other inputs */
    bool failed;
};

static void add_risk(struct risks *risks, const struct needed_limit *need, const struct rule *rule)
{
    struct machine_risk *risk = NULL;
    for (size_t i = 0; !risk && i < risks->machines.count; i++)
        if (scope_same_hardware(risks->machines.items[i].riskiest->scope, need->scope))
            risk = &risks->machines.items[i];
    if (!risk && !(risk = ARRAY_PUSH(&risks->machines))) {
        risks->failed = true;
        return;
    }
    double chance = chance_of_failing(need, rule);
    risk->total += chance;
    if (!risk->riskiest || chance > risk->greatest) {
        risk->greatest = chance;
        risk->riskiest = need;
    }
}

static void gather_risks(const struct tuner *tuner, struct risks *risks)
{
    for (size_t i = 0; i < tuner->proposals.count; i++) {
        const struct proposal *proposal = &tuner->proposals.items[i];
        for (size_t j = 0; j < proposal->need_count; j++) {
            const struct needed_limit *need = &proposal->needs[j];
            if (need->scope->inputs == INPUTS_FIXED)
                continue;
            if (!risks->thinnest || need->prediction.seeds < risks->thinnest->prediction.seeds)
                risks->thinnest = need;
            if (need->prediction.seeds > 1)
                add_risk(risks, need, &proposal->needs->rule);
        }
    }
    for (size_t i = 0; i < tuner->passing.count; i++)
        add_risk(risks, &tuner->passing.items[i], &tuner->passing.items[i].old);
}

static const char *name_of(const struct needed_limit *need, struct arena *arena)
{
    const char *test = need->scope->test;
    return test ? arena_format(arena, "%s in %s", need->tensor->name, test) : need->tensor->name;
}

static void state_risk(struct tuning *tuning, const struct machine_risk *risk, size_t machines)
{
    double runs = 1 / fmin(fmax(risk->total, 1e-6), 1), unit = pow(10, floor(log10(runs)));
    lines_add(&tuning->outlook, &tuning->arena,
              "Expect %s 1 in %.0f runs on fresh seeds to fail%s, most often at %s.",
              risk->total < 1e-6 ? "fewer than" : "up to about", floor(runs / unit) * unit,
              machines > 1 ? " on the worst machine" : "", name_of(risk->riskiest, &tuning->arena));
}

static void ask_for_seeds(struct tuning *tuning, const struct needed_limit *need)
{
    size_t seeds = need->prediction.seeds;
    size_t advised = 2 * seeds > ADVISED_SEEDS ? 2 * seeds : ADVISED_SEEDS;
    const char *name = name_of(need, &tuning->arena);
    const char *ending = seeds == 1 ? ", which says nothing of others" : "s";
    if (need->scope->inputs == INPUTS_BY_SEED)
        lines_add(&tuning->outlook, &tuning->arena,
                  "The evidence is thin: %s differs on %zu seed%s. Run with --seeds %zu, and tune "
                  "on that.",
                  name, seeds, ending, advised);
    else
        lines_add(&tuning->outlook, &tuning->arena,
                  "%s differs on %zu input%s. If its inputs vary, tune on the results of %zu.",
                  name, seeds, ending, advised);
}

void foresee_false_alarms(struct tuner *tuner)
{
    struct risks risks = {0};
    gather_risks(tuner, &risks);
    const struct machine_risk *worst = risks.machines.items;
    for (size_t i = 1; i < risks.machines.count; i++)
        worst = risks.machines.items[i].total > worst->total ? &risks.machines.items[i] : worst;
    size_t fewest = risks.thinnest ? risks.thinnest->prediction.seeds : SIZE_MAX;
    if (worst && fewest > 1)
        state_risk(tuner->tuning, worst, risks.machines.count);
    if (fewest < FEWEST_SEEDS)
        ask_for_seeds(tuner->tuning, risks.thinnest);
    else if (worst && worst->total > TOLERABLE)
        ask_for_seeds(tuner->tuning, worst->riskiest);
    tuner->tuning->arena.failed |= risks.failed;
    free(risks.machines.items);
}
