/* A mask cannot be applied to a digest that was made without it. */
#include "framework/judge/digest_trial.h"

static bool may_hold(const struct digest *digest, double value)
{
    if (!isfinite(value))
        return isnan(value) ? digest->nan : digest->infinite;
    return digest->finite && value >= digest->least && value <= digest->greatest;
}

/* Whether a stored digest may hold as data what these masks leave out. */
static bool lacks_masks(const struct tensor *tensor, const struct digest *digest,
                        const struct masks *masks)
{
    struct masks own;
    if (!tensor->digest || !digest_masks(tensor, &own, NULL))
        return false;
    own = masks_for_tensor(&own, tensor);
    struct masks wanted = masks_as_stored(masks, tensor->dtype);
    for (size_t i = 0; i < wanted.count; i++)
        if (!masks_contain(&own, wanted.values[i]) && may_hold(digest, wanted.values[i]))
            return true;
    return false;
}

static bool either_lacks(const struct digest_trial *digests, const struct masks *masks)
{
    return lacks_masks(digests->trial.baseline, digests->baseline, masks) ||
           lacks_masks(digests->trial.candidate, digests->candidate, masks);
}

/* Places that differ may be due to the masks with which the digests were made. */
bool digests_have_masks(struct digest_trial *digests)
{
    const struct trial *trial = &digests->trial;
    const struct metrics *metrics = trial->metrics;
    const struct masks *needed =
        metrics->mask_mismatched ? &digests->estimator.request.masks : &trial->rule->masks;
    if (!(metrics->differing || digests->baseline->nan) || !either_lacks(digests, needed))
        return true;
    const char *text = masks_text(needed, trial->arena);
    return !leave_undecided(digests,
                            "a digest was made without the mask %s, which cannot be applied "
                            "later; give `numparity digest` the same --mask",
                            text ? text : "");
}
