/* Opens a recording: its steps, and then what belongs to none. */
#include "framework/formats/format.h"
#include "framework/formats/recording/parts.h"
#include "framework/formats/recording/steps.h"
#include "framework/tensor/step_name.h"

#include <stdio.h>
#include <stdlib.h>

/* An unfinished run ends before the first step that a rank lacks. */
static bool load_step(struct run *run, struct recording recording, uint64_t step, bool *goes_on,
                      parity_error *error)
{
    char folder[PATH_MAX], prefix[32];
    int absent;
    if (!recording_step_folder(recording.folder, step, folder, error))
        return false;
    if (!recording_count_files(folder, recording.ranks, &absent))
        return true; /* left by an earlier run */
    if (!(*goes_on = absent < 0))
        return (run->unfinished && run->tensors.count) ||
               fail(error, PARITY_BAD_FILE,
                    "the run is incomplete: rank %d lacks step %" PRIu64
                    "; record each step on every rank",
                    absent, step);
    if (!run->first_step)
        run->first_step = step;
    recording.folder = folder;
    (void)snprintf(prefix, sizeof prefix, STEP_FORMAT, step);
    return recording_read_files(&recording, prefix, run, error) ||
           fail_within(error, "step %" PRIu64 ": ", step);
}

static bool load_steps(struct run *run, const struct recording *recording, parity_error *error)
{
    struct step_numbers steps = {0};
    bool ok = recording_list_steps(recording->folder, &steps, error), goes_on = true;
    for (size_t i = 0; ok && goes_on && i < steps.count; i++)
        ok = load_step(run, *recording, steps.items[i], &goes_on, error);
    free(steps.items);
    return ok;
}

static bool recognises(const struct source *source)
{
    return !source->file && source_find(source, RECORDING_MANIFEST);
}

static bool load(struct run *run, const struct source *source, parity_error *error)
{
    struct recording recording;
    bool is_sealed;
    if (!recording_read_manifest(source->path, &run->arena, &recording, &is_sealed, error))
        return false;
    run->layout = recording.layout;
    run->seed = recording.seed;
    run->has_seed = run->ordered = true;
    run->unfinished = !is_sealed;
    if (!load_steps(run, &recording, error))
        return false;
    if (!is_sealed)
        return run->tensors.count ||
               fail(error, PARITY_BAD_FILE,
                    "the run in %s is incomplete: it failed, or has not ended; record it again",
                    recording.folder);
    hardware_free(&run->hardware); /* the last files know the most */
    return recording_read_files(&recording, "", run, error);
}

const struct format recording_format = {
    .name = "recording", .recognises = recognises, .load = load};
