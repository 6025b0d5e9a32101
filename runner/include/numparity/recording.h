/* Records the steps of a run that no suite has started, such as a trainer's, in a folder that
 * `numparity compare` reads. Each rank writes its own files, and none waits for another.
 *
 * One thread at a time may use a recording. Once a call has failed, so does every later one, with
 * the same error. It is therefore enough to check parity_recording_finish.
 *
 * No call waits for a GPU's view that has a `stream`: the work goes on that stream, whose later
 * work may change the memory. A later call writes the result, and may report its failure. */
#ifndef NUMPARITY_RECORDING_H
#define NUMPARITY_RECORDING_H

#include <numparity/compare.h>

PARITY_BEGIN_DECLS

typedef struct parity_recording parity_recording;

typedef struct parity_recording_options {
    size_t size_;
    int rank;  /* from 0 */
    int ranks; /* 0 means 1 */

    /* A digest stands in for each tensor that is larger than one, unless `whole` is set. */
    size_t buckets; /* a power of two from 128 to 65536; 0 for 1024 */
    bool whole;

    /* A folder that holds steps is refused, and left as it is. This is for a caller that cannot
     * tell a resumed run from a new one, and so would replace those steps. */
    bool refuses_steps;
} parity_recording_options;

#define PARITY_RECORDING_OPTIONS(...) PARITY_SIZED_(parity_recording_options, __VA_ARGS__)

/* The folder must be new, empty or a recording, which counts as unfinished from now on. `options`
 * may be NULL. Returns NULL on failure. */
PARITY_API parity_recording *parity_recording_open(const char *folder,
                                                   const parity_recording_options *options,
                                                   parity_error *error);

/* Writes what this rank holds of a tensor. The arguments are as in
 * parity_set_add_shard. */
PARITY_API parity_status parity_recording_add(parity_recording *recording, const char *name,
                                              const parity_view *view, const size_t *shape,
                                              const size_t *offset, parity_error *error);

/* The same for the difference of two stored tensors, such as a weight's update. `magnitude` views
 * one number: the root mean square of this rank's part of those, whose rounding `calibrated` then
 * allows for. */
PARITY_API parity_status parity_recording_add_change(parity_recording *recording, const char *name,
                                                     const parity_view *view, const size_t *shape,
                                                     const size_t *offset,
                                                     const parity_view *magnitude,
                                                     parity_error *error);

/* Writes a number that differs between ranks, such as the loss of each one's samples. The run holds
 * its mean over the ranks that gave one. */
PARITY_API parity_status parity_recording_add_mean(parity_recording *recording, const char *name,
                                                   const parity_view *number, parity_error *error);

/* Ends a step: what was added since the last call is named step/N/NAME, and once written stays
 * readable if the run is killed. Steps count from 1 and must rise. The first call removes the
 * folder's steps from that one on, and keeps the earlier ones, as a resumed run needs. */
PARITY_API parity_status parity_recording_step(parity_recording *recording, uint64_t step,
                                               parity_error *error);

/* Says that this rank has come to its end. A run can pass only once every rank has. What was added
 * after the last step keeps its plain name. */
PARITY_API parity_status parity_recording_finish(parity_recording *recording, parity_error *error);

/* Writes the steps that have ended, if a GPU still owes some. Takes NULL. */
PARITY_API void parity_recording_destroy(parity_recording *recording);

PARITY_END_DECLS

#endif
