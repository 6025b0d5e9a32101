#include "framework/rules/calibrated/shared_noise.h"

#include "framework/measure/scan/ranking.h"
#include "framework/rules/calibrated/whole_run.h"
#include "framework/rules/rule.h"

#include <math.h>
#include <stdlib.h>

/* One criterion for one run, against the evidence without another. */
struct question {
    enum criterion criterion;
    size_t subject, left_out;
};

static double noise_without(const struct evidence *evidence,
                            const struct tensor_noise_summary *memo, size_t left_out)
{
    double noise = memo->rounding;
    for (size_t k = 0; k < evidence->count; k++)
        if (k != left_out)
            noise = fmax(noise, memo->runs[k].noise);
    return noise;
}

/* The tensor's share of its limit for noise, or its scale error in steps. NaN is no vote: a tensor
 * with the baseline's values would hide the others. */
static double vote_of(const struct shared_tally *tally, size_t tensor, struct question question)
{
    const struct tensor_noise_summary *memo = tally->test->tensors.items[tensor].memo;
    double level = memo ? memo->runs[question.subject].level : 0;
    if (!memo || level == 0 || memo->values < FEWEST)
        return NAN;
    bool is_scale = question.criterion == CRITERION_SHARED_SCALE;
    double scale = memo->runs[question.subject].scale / memo->factors.margin;
    double vote = is_scale ? scale / memo->step
                           : level / noise_without(tally->evidence, memo, question.left_out) /
                                 memo->factors.run;
    bool is_blameless = question.subject == tally->evidence->count &&
                        (memo->is_nearer || (is_scale && fabs(scale) <= memo->harmless_scale));
    return is_blameless ? copysign(fmin(fabs(vote), 1), vote) : vote;
}

/* Scale errors have signs, so their median counts. Noise counts where an eighth of the tensors and
 * two more reach it. */
static size_t deciding_vote(enum criterion criterion, size_t count)
{
    return criterion == CRITERION_SHARED_SCALE ? count / 2 : count - count / 8 - 2;
}

/* 0 for too few votes. */
static double outcome_of(const struct shared_tally *tally, struct question question)
{
    size_t count = 0;
    for (size_t i = 0; i < tally->test->tensors.count; i++) {
        tally->votes[count] = vote_of(tally, i, question);
        if (!isnan(tally->votes[count]))
            count++;
    }
    qsort(tally->votes, count, sizeof *tally->votes, compare_doubles);
    return count < FEWEST ? 0 : tally->votes[deciding_vote(question.criterion, count)];
}

/* A factor such as 1/3, rounded to the dtype, is an honest bias of up to half a step. */
static double limit_for(const struct shared_tally *tally, struct question question)
{
    double limit = 1, factor = factors_for(USUAL_FALSE_ALARMS, 1).place;
    if (question.criterion != CRITERION_SHARED_SCALE)
        return limit;
    for (question.subject = 0; question.subject < tally->evidence->count; question.subject++)
        if (question.subject != question.left_out)
            limit = fmax(limit, factor * fabs(outcome_of(tally, question)));
    return limit;
}

/* Many estimates from digests are together this much better than one. */
static const double SHARED_ACCURACY = 0.25;

static double shared_doubt(const struct tensor_result *tensor)
{
    return tensor->metrics ? SHARED_ACCURACY * tensor->metrics->estimate.accuracy : 0;
}

static bool is_in_doubt(const struct tensor_result *tensor, double outcome, double limit)
{
    return fabs(fabs(outcome) / limit - 1) < shared_doubt(tensor);
}

/* Leaves those without a verdict that an error in the estimates could put on either side. */
static void doubt_estimates(const struct shared_tally *tally, struct question question,
                            double outcome, double limit)
{
    for (size_t i = 0; i < tally->test->tensors.count; i++) {
        struct tensor_result *tensor = &tally->test->tensors.items[i];
        if (tensor->status == VERDICT_PASS && is_in_doubt(tensor, outcome, limit) &&
            vote_of(tally, i, question) * copysign(1, outcome) >
                limit * (1 - shared_doubt(tensor))) {
            tensor->status = VERDICT_ERROR;
            tensor->message = "what many tensors share is too near its limit to call from digests; "
                              "digest with more --buckets, or compare in full";
        }
    }
}

/* Fails the tensors that carry the outcome past its limit, also those that digests left open. */
static void hold_to_limit(const struct shared_tally *tally, struct question question)
{
    struct test_result *test = tally->test;
    double outcome = outcome_of(tally, question), limit = limit_for(tally, question);
    bool is_scale = question.criterion == CRITERION_SHARED_SCALE;
    doubt_estimates(tally, question, outcome, limit);
    for (size_t i = 0; fabs(outcome) > limit && i < test->tensors.count; i++) {
        struct tensor_result *tensor = &test->tensors.items[i];
        if (tensor->status == VERDICT_FAIL || is_in_doubt(tensor, outcome, limit) ||
            !(vote_of(tally, i, question) * copysign(1, outcome) > limit))
            continue;
        const struct tensor_noise_summary *memo = tensor->memo;
        double unit = is_scale ? memo->step * memo->factors.margin : memo->factors.run;
        rule_decide(tensor, question.criterion, fabs(outcome) * unit, limit * unit);
        tensor->message = arena_format(
            &test->arena,
            is_scale ? "most tensors share a scale error: the median is %.3g, above %.3g"
                     : "many tensors are noisy: they reach %.3g times the noise, above %.3g",
            tensor->measured, tensor->limit);
        tensor->weak = tensor->loosened = false;
    }
}

/* Whether the candidate is beyond its limit, or too near to it for digests to tell. */
static bool is_exceeded(const struct shared_tally *tally, struct question question)
{
    double outcome = outcome_of(tally, question), limit = limit_for(tally, question);
    for (size_t i = 0; i < tally->test->tensors.count; i++)
        if (is_in_doubt(&tally->test->tensors.items[i], outcome, limit))
            return true;
    return fabs(outcome) > limit;
}

static bool is_excused_by(const struct shared_tally *tally, enum criterion criterion, size_t run)
{
    struct question candidate = {criterion, tally->evidence->count, run};
    double outcome = fabs(outcome_of(tally, candidate));
    if (outcome <= 1)
        return false;
    double own = fabs(outcome_of(tally, (struct question){criterion, run, run}));
    return fmin(outcome, own) > limit_for(tally, candidate);
}

static const enum criterion CRITERIA[] = {CRITERION_SHARED_SCALE, CRITERION_SHARED_NOISE};

unsigned shared_noise_find(const struct shared_tally *tally)
{
    size_t runs = tally->evidence->count;
    unsigned found = 0;
    for (size_t i = 0; i < COUNT_OF(CRITERIA); i++) {
        found |= (unsigned)is_exceeded(tally, (struct question){CRITERIA[i], runs, runs}) << runs;
        for (size_t k = 0; runs > 1 && k < runs; k++)
            found |= (unsigned)is_excused_by(tally, CRITERIA[i], k) << k;
    }
    return found;
}

void shared_noise_fail(const struct shared_tally *tally)
{
    size_t runs = tally->evidence->count;
    for (size_t i = 0; i < COUNT_OF(CRITERIA); i++)
        hold_to_limit(tally, (struct question){CRITERIA[i], runs, runs});
}
