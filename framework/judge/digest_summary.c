#include "framework/base/listing.h"
#include "framework/judge/digest_trial.h"

static bool is_estimated(const struct tensor_result *tensor)
{
    return tensor->metrics && tensor->metrics->estimate.is_made;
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
        lines_add(&test->notes, &test->arena,
                  "digests stand in for tensors: their figures are estimates, to within %.0f%%, "
                  "and no row or element of them was judged by itself",
                  100 * accuracy);
    else if (accuracy == 0)
        lines_add(&test->notes, &test->arena,
                  "digests stand in for tensors: equal hashes are taken for equal bits");
    lines_add_listing(&test->notes, &test->arena,
                      "a few large elements carry the norm, so digests say little of the rest",
                      &carried);
}

const struct tensor_result *summarize_estimates(struct test_result *test)
{
    add_notes(test);
    bool any_fails = false;
    for (size_t i = 0; i < test->tensors.count; i++)
        any_fails |= test->tensors.items[i].status == VERDICT_FAIL;
    for (size_t i = 0; i < test->tensors.count; i++) {
        struct tensor_result *tensor = &test->tensors.items[i];
        if (tensor->status != VERDICT_ERROR || !is_estimated(tensor))
            continue;
        if (!any_fails)
            return tensor;
        tensor->status = VERDICT_SKIP;
        tensor->message = "digests give no verdict on it, and others fail in any case";
    }
    return NULL;
}
