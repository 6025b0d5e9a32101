/* One failing tensor, as the detectors see it. To add a kind, write a detector in a file of its
 * own and list it in tensor.c. */
#ifndef FRAMEWORK_DIAGNOSE_INQUIRY_H
#define FRAMEWORK_DIAGNOSE_INQUIRY_H

#include "framework/base/text.h"
#include "framework/diagnose/noise.h"
#include "framework/diagnose/survey.h"
#include "framework/results/results.h"

struct inquiry {
    const struct tensor *baseline, *candidate;
    size_t replica;       /* the candidate's farthest from the baseline */
    bool replicas_differ; /* on either side */
    const struct metrics *metrics;
    const struct survey *survey;
    struct noise noise;
    const struct hardware *hardware;

    struct tensor_result *result;
    struct arena *arena; /* the result's */
    parity_error error;
    bool failed; /* a read did, so that nothing found counts */
};

/* Returns true after inquiry_conclude, if its kind accounts for the failure. */
typedef bool detector(struct inquiry *inquiry);

detector detect_non_finite, detect_unreduced, detect_unequal_replicas, detect_flushed,
    detect_other_mask, detect_zeroed, detect_lost_bits, detect_scale, detect_shard_edge,
    detect_outlier, detect_shard_scale, detect_scaled_box, detect_transposed,
    detect_permuted_slices, detect_moved_elements, detect_tf32, detect_rounding, detect_nothing;

/* Sets the diagnosis, and returns true. The hint may be NULL. */
bool inquiry_conclude(struct inquiry *inquiry, enum diagnosis_kind kind, const char *hint,
                      const char *format, ...) PRINTF_LIKE(4, 5);

/* Evidence, after the conclusion. Texts are copied. */
void inquiry_number(struct inquiry *inquiry, const char *key, double number);
void inquiry_text(struct inquiry *inquiry, const char *key, const char *text);

struct cursor inquiry_open_baseline(struct inquiry *inquiry);
struct cursor inquiry_open_candidate(struct inquiry *inquiry);
void inquiry_close(struct inquiry *inquiry, struct cursor *cursor);

/* NULL, and the inquiry has failed, without memory. */
void *inquiry_calloc(struct inquiry *inquiry, size_t count, size_t size);

/* Whether `dd`, left over by an explanation, is noise or a small part of the whole difference. */
bool inquiry_rest_is_quiet(const struct inquiry *inquiry, double dd);

/* Whether a bin differs by far more than noise, both for its own size and for the tensor's. */
bool inquiry_is_hot(const struct inquiry *inquiry, struct energy bin);

/* How many pairs stand far out from all others; 0 if there are none, or SPIKES or more. */
size_t inquiry_spikes(const struct inquiry *inquiry);

/* The dd of all pairs but the first few spikes. */
double inquiry_dd_without(const struct inquiry *inquiry, size_t spikes);

/* Whether the candidate could be the baseline's values in other places. */
bool inquiry_may_be_rearranged(const struct inquiry *inquiry);

/* The survey's probes that differ by far more than noise, in order. Returns their number. */
size_t inquiry_probes(const struct inquiry *inquiry, struct extreme probes[PROBES]);

#endif
