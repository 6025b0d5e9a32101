#include "framework/formats/recording/reuse.h"

#include "framework/base/files.h"
#include "framework/formats/recording/steps.h"
#include "framework/formats/source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Another rank may be writing the manifest just now, under a longer name. */
static bool holds_others(const struct source *folder)
{
    for (size_t i = 0; i < folder->names.count; i++)
        if (!string_starts_with(folder->names.items[i], RECORDING_MANIFEST))
            return true;
    return false;
}

/* The manifest is looked for last, since a rank writes it before anything else. */
static bool find_earlier(struct source *folder, struct recording *earlier, parity_error *error)
{
    bool is_sealed;
    char path[PATH_MAX];
    struct stat status;
    if (folder->file)
        return fail(error, PARITY_BAD_ARGUMENT, "it is a file; name a folder");
    if (!recording_path(path, error, "%s/" RECORDING_MANIFEST, earlier->folder))
        return false;
    if (stat(path, &status) == 0)
        return recording_read_manifest(earlier->folder, &folder->arena, earlier, &is_sealed, error);
    return !holds_others(folder) ||
           fail(error, PARITY_BAD_ARGUMENT, "it holds other files; name a new or empty folder");
}

/* Other ranks of this run may have ended a step by now, so a rank looks for its own files. A rank
 * that the earlier run lacked looks for those of rank 0. */
static bool check_no_steps(const struct recording *earlier, int rank, parity_error *error)
{
    char folder[PATH_MAX], path[PATH_MAX];
    struct step_numbers steps = {0};
    bool ok = recording_list_steps(earlier->folder, &steps, error);
    for (size_t i = steps.count; ok && i-- > 0;)
        ok = recording_step_folder(earlier->folder, steps.items[i], folder, error) &&
             recording_rank_path(folder, rank < earlier->ranks ? rank : 0, path, error) &&
             (access(path, F_OK) != 0 ||
              fail(error, PARITY_BAD_ARGUMENT,
                   "it holds steps up to %" PRIu64 ", and this run does not say where it starts; "
                   "name another folder, or give the first step, which is 1 to replace them all",
                   steps.items[i]));
    free(steps.items);
    return ok;
}

bool recording_take_folder(const struct recording *recording, int rank, bool refuses_steps,
                           parity_error *error)
{
    struct source folder = {0};
    struct recording earlier = *recording;
    bool ok = folder_create(recording->folder, error) &&
              source_open(&folder, recording->folder, NULL, error) &&
              find_earlier(&folder, &earlier, error) &&
              (!refuses_steps || check_no_steps(&earlier, rank, error)) &&
              recording_unseal(&earlier, error) &&
              recording_drop_file(recording->folder, rank, error);
    source_free(&folder);
    return ok;
}

static bool check_resume(const struct recording *recording, uint64_t first, parity_error *error)
{
    struct arena arena = {0};
    struct recording earlier;
    bool is_sealed;
    bool ok =
        recording_read_manifest(recording->folder, &arena, &earlier, &is_sealed, error) &&
        ((strcmp(earlier.layout, recording->layout) == 0 && earlier.seed == recording->seed) ||
         fail(error, PARITY_BAD_ARGUMENT,
              "its steps before step %" PRIu64 " come from %s, and this run has %s; resume "
              "into another folder",
              first, earlier.layout, recording->layout));
    arena_free(&arena);
    return ok;
}

bool recording_start_at(const struct recording *recording, int rank, uint64_t first,
                        parity_error *error)
{
    char folder[PATH_MAX];
    struct step_numbers steps = {0};
    bool ok = recording_list_steps(recording->folder, &steps, error) &&
              (!steps.count || *steps.items >= first || check_resume(recording, first, error));
    for (size_t i = steps.count; ok && i-- > 0 && steps.items[i] >= first;)
        ok = recording_step_folder(recording->folder, steps.items[i], folder, error) &&
             recording_drop_file(folder, rank, error);
    free(steps.items);
    return ok && recording_unseal(recording, error);
}

bool recording_seal_if_whole(const struct recording *recording, parity_error *error)
{
    int absent;
    return recording_count_files(recording->folder, recording->ranks, &absent) < recording->ranks ||
           recording_seal(recording, error);
}
