#include "framework/judge/resolution.h"

#include "framework/base/listing.h"

static const char KEY[] = "resolution";

static const struct resolution *resolution_of(const struct tensor *tensor)
{
    return &tensor_annotations(tensor)->resolution;
}

void resolution_limit_pass(const struct pair *pair, struct tensor_result *result)
{
    if (result->status != VERDICT_PASS || !result->metrics || result->metrics->baseline_max == 0)
        return;
    double largest = result->metrics->baseline_max;
    double relative = fmax(resolution_at(resolution_of(pair->baseline), largest),
                           resolution_at(resolution_of(pair->candidate), largest)) /
                      largest;
    /* With all the digits of a double, nothing was lost. */
    if (relative > result->detectable_scale && relative > 0x1p-52)
        figures_add(&result->details, pair->arena,
                    (struct figure){KEY, FIGURE_NUMBER, relative, NULL});
    result->detectable_scale += relative;
}

void resolution_summarize(struct test_result *test)
{
    struct listing coarse = {.most = 8};
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct figure *figure = figures_find(&test->tensors.items[i].details, KEY);
        if (figure)
            listing_add(&coarse, "%s (%.2g)", test->tensors.items[i].name, figure->number);
    }
    test_note_listed(test,
                     "too few digits were printed or packed to show a relative difference below "
                     "these, whatever the rule",
                     &coarse);
}
