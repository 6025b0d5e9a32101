/* One failing tensor, as the detectors see it. To add a kind, write a detector in a file of its
 * own and list it in tensor.c. */
#ifndef FRAMEWORK_DIAGNOSE_DETECTOR_CONTEXT_H
#define FRAMEWORK_DIAGNOSE_DETECTOR_CONTEXT_H

#include "framework/base/text.h"
#include "framework/diagnose/tensor.h"
#include "framework/diagnose/value_reader.h"
#include "framework/measure/scan/pair_scan.h"
#include "framework/measure/statistics.h"
#include "framework/results/results.h"

struct detector_context {
    const struct tensor *baseline, *candidate;
    size_t replica;       /* the candidate's farthest from the baseline */
    bool replicas_differ; /* on either side */
    struct operands pair; /* those two, with the masks that they were judged by */
    struct value_reader baseline_values, candidate_values; /* of the pair */
    const struct metrics *metrics;
    const struct pair_scan *scan;
    struct usual_noise noise;
    const struct diagnosis_input *input;

    struct tensor_result *result;
    struct arena *arena; /* the result's */
    parity_error error;
    bool failed; /* a read did, so that nothing found counts */
};

/* Returns true after set_diagnosis, if its kind accounts for the failure. */
typedef bool detector(struct detector_context *context);

detector detect_mask, detect_non_finite, detect_unreduced, detect_unequal_replicas, detect_flushed,
    detect_other_mask, detect_zeroed, detect_lost_bits, detect_scale, detect_shard_edge,
    detect_outlier, detect_shard_scale, detect_scaled_box, detect_transposed,
    detect_permuted_slices, detect_moved_elements, detect_scaled_scalar, detect_other_tensor,
    detect_truncated, detect_negated, detect_tile_edges, detect_spread_edges, detect_offset,
    detect_tf32, detect_last_digit, detect_rounding, detect_fine_factor, detect_nothing;

/* For a tensor that was judged by digests. Its context has no scan. */
void diagnose_estimates(struct detector_context *context);

/* For shapes that differ. NULL unless they do so in one dimension alone. */
const char *hint_at_length(const struct detector_context *context);

/* Looks for a reshape or a transpose, where both shapes have as many elements. */
void examine_shapes(struct detector_context *context);

/* Sets the diagnosis, and returns true. The hint may be NULL. */
bool set_diagnosis(struct detector_context *context, enum diagnosis_kind kind, const char *hint,
                   const char *format, ...) PRINTF_LIKE(4, 5);

/* Evidence, after the conclusion. Texts are copied. */
void add_evidence(struct detector_context *context, const char *key, double number);
void add_evidence_text(struct detector_context *context, const char *key, const char *text);

/* Noise fits a factor or a place now and then, so each such pattern ends here. It covers `place`
 * and leaves `rest` of the dd. If it does not stand out, a later detector replaces it. */
bool stands_out(struct detector_context *context, struct energy place, double rest);

/* `count` elements were lost. */
bool conclude_all_zero(struct detector_context *context, uint64_t count);

/* Returns `ok`, the answer of a statistic. If it is false, the context has failed. */
static inline bool succeeded(struct detector_context *context, bool ok)
{
    context->failed |= !ok;
    return ok;
}

/* NULL, and the context has failed, without memory. */
void *context_calloc(struct detector_context *context, size_t count, size_t size);

/* Whether `dd`, left over by an explanation, is noise or a small part of the whole difference. */
bool rest_is_quiet(const struct detector_context *context, double dd);

/* Ends a sentence truthfully about such a `dd`: "the rest agrees". */
const char *describe_rest(const struct detector_context *context, double dd);

/* The first text if the candidate is known to come from several ranks. */
static inline const char *by_ranks(const struct detector_context *context, const char *with,
                                   const char *without)
{
    return context->input->ranks.count > 1 ? with : without;
}

/* Whether a bin differs by far more than noise, both for its own size and for the tensor's. */
bool bin_is_hot(const struct detector_context *context, struct energy bin);

/* How many pairs stand far out from all others; 0 if there are none, or SPIKES or more. */
size_t count_spikes(const struct detector_context *context);

/* The dd of all pairs but the first few spikes. */
double dd_without_spikes(const struct detector_context *context, size_t spikes);

/* Whether the candidate could be the baseline's values in other places. */
bool may_be_rearranged(const struct detector_context *context);

/* The scan's probes that differ by far more than noise, in order. Returns their number. */
size_t hot_probes(const struct detector_context *context, struct extreme probes[PROBES]);

#endif
