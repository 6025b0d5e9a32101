#include "framework/base/listing.h"
#include "framework/judge/digest_trial.h"
#include "framework/tensor/step_name.h"

static bool is_estimated(const struct tensor_result *tensor)
{
    return tensor->metrics && tensor->metrics->estimate.is_made;
}

static bool is_undecided(const struct tensor_result *tensor)
{
    return tensor->status == VERDICT_ERROR && is_estimated(tensor);
}

static void add_notes(struct test_result *test)
{
    struct listing carried = {.most = 8};
    double accuracy = -1;
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_result *tensor = &test->tensors.items[i];
        if (is_estimated(tensor))
            accuracy = fmax(accuracy, tensor->metrics->estimate.accuracy);
        if (figures_find(&tensor->details, DIGESTS_CARRIED_KEY))
            listing_add(&carried, "%s", tensor->name);
    }
    if (accuracy > 0)
        test_note(test,
                  "digests stand in for tensors: their figures are estimates, to within %.0f%%, "
                  "and no row or element of them was judged by itself",
                  100 * accuracy);
    else if (accuracy == 0)
        test_note(test, "digests stand in for tensors: equal hashes are taken for equal bits");
    test_note_listed(test, "a few large elements carry the norm, so digests say little of the rest",
                     &carried);
}

const struct tensor_result *summarize_estimates(struct test_result *test)
{
    add_notes(test);
    const struct tensor_result *undecided = NULL, *failing = NULL;
    for (size_t i = test->tensors.count; i-- > 0;) {
        const struct tensor_result *tensor = &test->tensors.items[i];
        undecided = is_undecided(tensor) ? tensor : undecided;
        failing = tensor->status == VERDICT_FAIL ? tensor : failing;
    }
    if (!undecided || !failing)
        return undecided;
    if (undecided < failing && (test->ordered || step_name_of(undecided->name).step != NO_STEP))
        test_warn(test,
                  "digests give no verdict on %s, which comes before the first tensor to fail",
                  undecided->name);
    for (size_t i = 0; i < test->tensors.count; i++) {
        struct tensor_result *tensor = &test->tensors.items[i];
        if (is_undecided(tensor)) {
            tensor->status = VERDICT_SKIP;
            tensor->message = "digests give no verdict on it, and others fail in any case";
        }
    }
    return NULL;
}
