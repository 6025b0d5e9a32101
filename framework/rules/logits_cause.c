#include "framework/rules/logits_cause.h"

#include "framework/base/number.h"

enum { FEWEST_POSITIONS = 4 };

/* A shift loses one position of each sequence. */
static bool explains(uint64_t matches, const struct divergence *own)
{
    return own->judged >= FEWEST_POSITIONS && 4 * matches >= 3 * own->judged &&
           2 * own->same_choice < own->judged;
}

static struct diagnosis find_shift(const struct divergence *own, struct arena *arena)
{
    static const char POSITIONS[] =
        "Likely: logits or labels were shifted by one token, once too often or not at all.";
    static const char IDS[] = "Likely: token ids that are off by one, as after a special token.";
    const struct {
        uint64_t matches;
        const char *what, *hint;
    } shifts[] = {{own->previous_choice, "the baseline's at the previous position", POSITIONS},
                  {own->next_choice, "the baseline's at the next position", POSITIONS},
                  {own->lower_choice, "one index below the baseline's", IDS},
                  {own->higher_choice, "one index above the baseline's", IDS}};
    for (size_t i = 0; i < COUNT_OF(shifts); i++)
        if (explains(shifts[i].matches, own))
            return (struct diagnosis){
                .kind = DIAGNOSIS_SHIFTED,
                .text =
                    arena_format(arena, "At %s of %s positions, the candidate's top choice is %s.",
                                 number_grouped(shifts[i].matches).text,
                                 number_grouped(own->judged).text, shifts[i].what),
                .hint = shifts[i].hint};
    return (struct diagnosis){0};
}

/* One factor on the scores must leave under a twentieth of the difference's variance. Two choices
 * at one position would fit any difference. */
static struct diagnosis find_temperature(const struct trial *trial, const struct divergences *seen,
                                         const struct divergence *own)
{
    double slope = own->covariance / seen->variance, factor = 1 + slope;
    bool has_freedom = own->judged >= FEWEST_POSITIONS || seen->variance >= 2;
    if (!has_freedom || !(factor > 0.01) || !(slope * own->covariance >= 0.95 * own->variance))
        return (struct diagnosis){0};
    struct diagnosis diagnosis = {
        .kind = DIAGNOSIS_TEMPERATURE,
        .text = arena_format(trial->arena,
                             "The candidate's scores are %#.4g × the baseline's, which is a "
                             "temperature of %#.4g.",
                             factor, 1 / factor),
        .hint = "Likely: a temperature or a logit scale that only one side applies."};
    figures_add(&diagnosis.evidence, trial->arena,
                (struct figure){"temperature", .number = 1 / factor});
    return diagnosis;
}

struct diagnosis logits_cause(const struct trial *trial, const struct divergences *seen,
                              const struct divergence *own, const char *message)
{
    struct diagnosis diagnosis = find_shift(own, trial->arena);
    if (!diagnosis.kind && isfinite(own->sum))
        diagnosis = find_temperature(trial, seen, own);
    /* The plain values tell only of gross faults. They would blame a constant or an infinity, which
     * do no harm here, and scores far from 0 make any change look like a factor. */
    bool is_gross = 2 * own->same_choice < own->judged && own->offset <= 100 * own->variance;
    if (!diagnosis.kind && (!is_gross || trial->metrics->non_finite_mismatched))
        diagnosis = (struct diagnosis){.kind = DIAGNOSIS_UNEXPLAINED, .text = message};
    return diagnosis;
}
