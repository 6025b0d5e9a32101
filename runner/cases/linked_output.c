#include "runner/cases/linked_output.h"

#include "framework/base/files.h"
#include "framework/base/hash.h"

/* A sum, because the files come in any order. */
static void add_file(const struct stat *file, void *stamp)
{
    const uint64_t facts[] = {file->st_dev, file->st_ino, (uint64_t)file->st_size,
                              (uint64_t)file->st_mtim.tv_sec, (uint64_t)file->st_mtim.tv_nsec};
    *(uint64_t *)stamp += hash_bytes(0, facts, sizeof facts);
}

uint64_t output_stamp(const char *path)
{
    uint64_t stamp = 0;
    files_visit(path, add_file, &stamp);
    return stamp;
}

void output_check_apart(const char *baseline, uint64_t stamp, const char *candidate,
                        struct test_result *result)
{
    if (!stamp || (result->status != VERDICT_PASS && result->status != VERDICT_FAIL))
        return;
    uint64_t now = output_stamp(baseline);
    bool same = now == output_stamp(candidate);
    if (!same && now == stamp)
        return;
    result->tensors.count = 0;
    result->diagnosis = (struct diagnosis){0};
    test_result_set_error(result, ERROR_INPUT,
                          "%s; make each command write or copy its tensors to {out}",
                          same ? "both commands linked {out} to the same file"
                               : "a file that the baseline linked {out} to changed after its "
                                 "command had ended");
}
