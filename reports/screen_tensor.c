#include "framework/tensor/dtype.h"
#include "reports/screen.h"

#include <string.h>

static void label(struct page *page, const char *words)
{
    page_put(page, STYLE_DIM, "  %-22s", words);
}

#define labelled(page, words, ...) (label(page, words), page_line(page, STYLE_PLAIN, __VA_ARGS__))

static void print_types(struct page *page, const struct tensor_result *tensor)
{
    const struct shape *other = tensor->candidate_shape;
    const struct shape *shapes[] = {&tensor->shape, other ? other : &tensor->shape};
    const parity_dtype dtypes[] = {tensor->dtype, tensor->candidate_dtype};
    bool alike = !other && dtypes[0] == dtypes[1];
    for (int side = 0; side < (alike ? 1 : 2); side++) {
        label(page, alike ? "tensor" : side ? "candidate" : "baseline");
        if (dtypes[side] == PARITY_NO_DTYPE)
            page_line(page, STYLE_PLAIN, "absent");
        else
            page_line(page, STYLE_PLAIN, "%s %s", dtype_info(dtypes[side])->name,
                      shape_text(shapes[side]).text);
    }
}

static void print_non_finite(struct page *page, const char *side, struct non_finite_counts counts)
{
    if (!counts.nan && !counts.infinite)
        return;
    labelled(page, side, "%s NaN, %s infinite", number_grouped(counts.nan).text,
             number_grouped(counts.infinite).text);
}

static void print_metrics(struct page *page, const struct tensor_result *tensor)
{
    const struct metrics *metrics = tensor->metrics;
    labelled(page, "elements", "%s, of which %s differ", number_grouped(metrics->elements).text,
             number_grouped(metrics->differing).text);
    if (metrics->mismatched && tensor->criterion != CRITERION_REL_NORM)
        labelled(page, "mismatched", "%s", number_grouped(metrics->mismatched).text);
    if (failing_element(tensor)) {
        label(page, "furthest outside");
        phrase_element(page, failing_element(tensor), tensor);
        page_end_line(page);
    }
    label(page, "max_abs");
    phrase_extreme(page, &metrics->max_abs, tensor);
    page_end_line(page);
    label(page, "max_rel");
    phrase_extreme(page, &metrics->max_rel, tensor);
    page_end_line(page);
    labelled(page, "max_ulp", "%s", number_grouped(metrics->max_ulp).text);
    labelled(page, "rel_norm", "%s", number_rounded(metrics->rel_norm, 4).text);
    labelled(page, "best-fit scale", "%s", number_pair(metrics->scale, 1, 4).first.text);
    print_non_finite(page, "in the baseline", metrics->baseline_non_finite);
    print_non_finite(page, "in the candidate", metrics->candidate_non_finite);
}

static void print_estimates(struct page *page, const struct metrics *metrics)
{
    labelled(page, "elements", "%s, judged by digests", number_grouped(metrics->elements).text);
    labelled(page, "rel_norm", "%s, estimated to within %.0f%%",
             number_rounded(metrics->rel_norm, 3).text, 100 * metrics->estimate.accuracy);
    labelled(page, "best-fit scale", "%s, estimated to within %s",
             number_pair(metrics->scale, 1, 4).first.text,
             number_rounded(metrics->estimate.scale_doubt, 2).text);
    print_non_finite(page, "in the baseline", metrics->baseline_non_finite);
    print_non_finite(page, "in the candidate", metrics->candidate_non_finite);
}

static void print_figures(struct page *page, const char *words, const struct figures *figures)
{
    if (!figures->count)
        return;
    label(page, words);
    phrase_figures(page, figures);
    page_end_line(page);
}

void screen_tensor(struct page *page, const struct tensor_result *tensor)
{
    page_line(page, STYLE_BOLD, "%s", or_else(tensor->name, ""));
    page_head(page, "  ", tensor->diagnosis.text, 3);
    page_head(page, "  ", tensor->diagnosis.hint, 3);
    if (strcmp(or_else(tensor->message, ""), or_else(tensor->diagnosis.text, "")) != 0)
        page_head(page, "  ", tensor->message, 3);
    if (tensor->criterion) {
        struct number_pair figures = deciding_figures(tensor);
        labelled(page, "decided by", "%s: measured %s, limit %s", criterion_name(tensor),
                 figures.first.text, figures.second.text);
    }
    label(page, "rule");
    phrase_rule_in_full(page, tensor->rule);
    page_end_line(page);
    print_types(page, tensor);
    if (tensor->metrics && tensor->metrics->estimate.is_made)
        print_estimates(page, tensor->metrics);
    else if (tensor->metrics)
        print_metrics(page, tensor);
    print_figures(page, "details", &tensor->details);
    print_figures(page, "evidence", &tensor->diagnosis.evidence);
}
