#include "framework/formats/recording/steps.h"

#include "framework/base/number.h"
#include "framework/formats/source.h"
#include "framework/tensor/step_name.h"

#include <errno.h>
#include <unistd.h>

bool recording_step_folder(const char *folder, uint64_t step, char path[PATH_MAX],
                           parity_error *error)
{
    return recording_path(path, error, "%s/" STEP_PREFIX "%" PRIu64, folder, step);
}

bool recording_has_steps(const char *folder)
{
    char path[PATH_MAX];
    return recording_path(path, NULL, "%s/" STEP_PREFIX, folder) && access(path, F_OK) == 0;
}

bool recording_list_steps(const char *folder, struct step_numbers *steps, parity_error *error)
{
    char path[PATH_MAX];
    struct source listed = {0};
    bool ok = recording_path(path, error, "%s/" STEP_PREFIX, folder) &&
              ((access(path, F_OK) != 0 && errno == ENOENT) ||
               source_open(&listed, path, NULL, error) || fail_within(error, "%s: ", path));
    for (size_t i = 0; ok && i < listed.names.count; i++) {
        const char *name = listed.names.items[i];
        uint64_t step;
        if (*name != '0' && number_parse_count(name, &step) && step <= STEP_LAST)
            ok = ARRAY_APPEND(steps, step) || fail_no_memory(error);
    }
    source_free(&listed);
    return ok;
}

/* A file that cannot be looked at counts, so that reading it says what is wrong. */
int recording_count_files(const char *folder, int ranks, int *absent)
{
    char path[PATH_MAX];
    int count = ranks;
    *absent = -1;
    for (int rank = ranks - 1; rank >= 0; rank--) {
        if (recording_rank_path(folder, rank, path, NULL) && access(path, F_OK) != 0 &&
            errno == ENOENT) {
            *absent = rank;
            count--;
        }
    }
    return count;
}
