/* A recording whose ranks have no launcher to prepare and to seal their folder. Each rank makes
 * each of these calls, whenever it gets there. */
#ifndef FRAMEWORK_FORMATS_RECORDING_REUSE_H
#define FRAMEWORK_FORMATS_RECORDING_REUSE_H

#include "framework/formats/recording/recording.h"

/* Takes a new or empty folder, or one with an earlier recording. That keeps its steps, and is no
 * longer sealed. With `refuses_steps`, one that has steps is refused and left as it is. */
bool recording_take_folder(const struct recording *recording, int rank, bool refuses_steps,
                           parity_error *error);

/* Removes this rank's files of the earlier recording's steps from `first` on. Any before that must
 * come from the same layout. */
bool recording_start_at(const struct recording *recording, int rank, uint64_t first,
                        parity_error *error);

/* After this rank's recorder has finished. The last rank to do so seals the folder. */
bool recording_seal_if_whole(const struct recording *recording, parity_error *error);

#endif
