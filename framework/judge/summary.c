#include "framework/judge/summary.h"

#include "framework/base/listing.h"
#include "framework/base/number.h"
#include "framework/judge/digests.h"
#include "framework/judge/resolution.h"
#include "framework/tensor/dtype.h"

struct counts {
    size_t by_status[VERDICT_SKIP + 1];
    size_t compared;    /* passed, with at least one element */
    size_t informative; /* and with a finite one that is not zero */
    size_t numbers;     /* among those compared */
};

/* ZeRO-3 and FSDP leave a weight that other ranks hold as floats of shape [0]. */
static bool is_placeholder(const struct tensor_result *tensor)
{
    return tensor->shape.ndim == 1 && dtype_epsilon(tensor->dtype) > 0;
}

void summarize_empty(struct test_result *test, bool are_meant)
{
    struct listing placeholders = {.most = 8}, others = {.most = 8};
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_result *tensor = &test->tensors.items[i];
        if (tensor->status == VERDICT_PASS && shape_elements(&tensor->shape) == 0)
            listing_add(!are_meant && is_placeholder(tensor) ? &placeholders : &others, "%s",
                        tensor->name);
    }
    test_note_listed(test, "empty on both sides", &others);
    if (placeholders.count)
        test->unchecked = arena_format(&test->arena,
                                       "empty on both sides, like the placeholders that ZeRO-3 "
                                       "saves for weights, so no value was compared: %s",
                                       listing_finish(&placeholders));
    if (placeholders.count && test->unchecked)
        test_warn(test, "%s", test->unchecked);
    text_free(&placeholders.text);
}

void summarize_masks(struct test_result *test, bool is_whole)
{
    struct listing masked = {.most = 8}, large = {.most = 8}, small = {.most = 8};
    const struct figure *stated = NULL;
    bool matched = false;
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_result *tensor = &test->tensors.items[i];
        const struct metrics *metrics = tensor->metrics;
        if (!metrics)
            continue;
        stated = stated ? stated : figures_find(&tensor->rule->parameters, "mask");
        matched |= metrics->masked_beyond == 0 && (metrics->masked || metrics->mask_mismatched);
        if (metrics->masked_beyond > 0)
            listing_add(&large, "%s (%s of %s, beyond %.3g)", tensor->name,
                        number_grouped(metrics->masked).text,
                        number_grouped(metrics->elements).text, metrics->masked_beyond);
        else if (metrics->masked)
            listing_add(&masked, "%s (%s of %s)", tensor->name,
                        number_grouped(metrics->masked).text,
                        number_grouped(metrics->elements).text);
        if (figures_find(&tensor->details, SUMMARY_SMALL_KEY))
            listing_add(&small, "%s", tensor->name);
    }
    if (stated && !matched && is_whole)
        test_warn(test, "no element has a mask's value (%s); give it with all its digits",
                  stated->text);
    resolution_summarize(test);
    test_note_listed(test, "masked elements were not compared", &masked);
    test_note_listed(
        test,
        "fill values or other huge elements would hide the rest, which were judged without them",
        &large);
    test_note_listed(
        test, "large elements carry the norm, and the rest disagree, as rounding noise would",
        &small);
}

static struct counts count_tensors(struct test_result *test)
{
    enum { MOST_NAMED = 4 };
    struct counts counts = {0};
    size_t all_nan = 0;
    struct listing infinite = {.most = MOST_NAMED};
    for (size_t i = 0; i < test->tensors.count; i++) {
        const struct tensor_result *tensor = &test->tensors.items[i];
        counts.by_status[tensor->status]++;
        if (tensor->status != VERDICT_PASS || !tensor->metrics)
            continue;
        counts.compared++;
        bool is_number = figures_find(&tensor->details, SUMMARY_NUMBER_KEY) != NULL;
        counts.numbers += is_number;
        counts.informative += !is_number && tensor->metrics->baseline_max > 0;
        if (tensor->metrics->elements > 1 &&
            tensor->metrics->baseline_non_finite.infinite == tensor->metrics->elements)
            listing_add(&infinite, "%s", tensor->name);
        if (tensor->metrics->nan_pairs == tensor->metrics->elements && all_nan++ < MOST_NAMED)
            test_warn(test, "%s is all NaN on both sides", tensor->name);
    }
    if (all_nan > MOST_NAMED)
        test_warn(test, "%s more tensors are all NaN on both sides",
                  number_grouped(all_nan - MOST_NAMED).text);
    test_warn_listed(test, "all infinite on both sides", &infinite);
    return counts;
}

void summarize(struct test_result *test)
{
    const struct tensor_result *undecided = summarize_estimates(test);
    struct counts counts = count_tensors(test);
    if (undecided) {
        test_result_set_error(
            test, ERROR_UNDECIDED, "digests give no verdict on %zu of %zu tensors; %s: %s",
            counts.by_status[VERDICT_ERROR], test->tensors.count,
            undecided->name ? undecided->name : "", undecided->message ? undecided->message : "");
    } else if (counts.by_status[VERDICT_ERROR]) {
        test_result_set_error(test, ERROR_INPUT, "%zu tensors got no verdict",
                              counts.by_status[VERDICT_ERROR]);
    } else if (counts.by_status[VERDICT_FAIL]) {
        test->status = VERDICT_FAIL;
    } else if (counts.compared > counts.numbers ||
               (counts.compared && counts.compared == counts.by_status[VERDICT_PASS])) {
        test->status = VERDICT_PASS;
        if (counts.compared == counts.numbers)
            test_warn(test, "only numbers were compared, and no tensor");
        else if (!counts.informative)
            test_warn(test,
                      "no tensor of the baseline holds a finite value other than zero, so this "
                      "pass proves little");
    } else if (counts.by_status[VERDICT_PASS] == 0) {
        test_result_set_error(test, ERROR_INPUT,
                              "nothing to compare: the policy ignores every tensor");
    } else {
        test_result_set_error(test, ERROR_INPUT, "nothing to compare: every tensor is empty%s",
                              counts.by_status[VERDICT_SKIP] ? " or ignored" : "");
    }
}

void summarize_part(struct test_result *test)
{
    struct counts counts = count_tensors(test);
    if (counts.by_status[VERDICT_ERROR] || counts.by_status[VERDICT_FAIL]) {
        summarize(test);
    } else if (counts.compared) {
        (void)summarize_estimates(test);
        test->status = VERDICT_PASS;
    } else {
        test->status = VERDICT_SKIP;
        test->message = "nothing to compare fell to this job; divide the work among fewer";
    }
}
