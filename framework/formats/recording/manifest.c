#include "framework/base/files.h"
#include "framework/base/number.h"
#include "framework/formats/recording/steps.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_MANIFEST_BYTES = 1 << 20 };

bool recording_path(char path[PATH_MAX], parity_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    return length < PATH_MAX ||
           fail(error, PARITY_BAD_FILE, "the path %.200s... is too long; use a shorter one", path);
}

bool recording_rank_path(const char *folder, int rank, char path[PATH_MAX], parity_error *error)
{
    return recording_path(path, error, "%s/rank-%d.safetensors", folder, rank);
}

bool recording_drop_file(const char *folder, int rank, parity_error *error)
{
    char path[PATH_MAX];
    return recording_rank_path(folder, rank, path, error) &&
           (unlink(path) == 0 || errno == ENOENT ||
            fail_errno(error, PARITY_SYSTEM_ERROR, "cannot remove %s", path));
}

static bool manifest_path(const char *folder, char path[PATH_MAX], parity_error *error)
{
    return recording_path(path, error, "%s/" RECORDING_MANIFEST, folder);
}

static bool dump(FILE *stream, const void *manifest, parity_error *error)
{
    return (json_dumpf(manifest, stream, JSON_INDENT(2)) == 0 && fputc('\n', stream) != EOF) ||
           fail_no_memory(error);
}

/* The seed is a string, because JSON's readers do not keep 64 unsigned bits. */
static bool write_manifest(const struct recording *recording, bool complete, parity_error *error)
{
    char path[PATH_MAX];
    if (!manifest_path(recording->folder, path, error))
        return false;
    int version =
        recording_has_steps(recording->folder) ? RECORDING_STEPS_VERSION : RECORDING_VERSION;
    json_t *manifest = json_pack("{s:i, s:b, s:i, s:s, s:o}", "version", version, "complete",
                                 complete, "ranks", recording->ranks, "layout", recording->layout,
                                 "seed", json_sprintf("%" PRIu64, recording->seed));
    if (!manifest)
        return fail(error, PARITY_BAD_LAYOUT, "cannot store the layout %s; is it valid UTF-8?",
                    recording->layout);
    bool ok = file_replace(path, dump, manifest, error);
    json_decref(manifest);
    return ok;
}

bool recording_begin(const struct recording *recording, parity_error *error)
{
    if (mkdir(recording->folder, 0777) != 0)
        return fail_errno(error, PARITY_SYSTEM_ERROR, "cannot create the folder %s",
                          recording->folder);
    return recording_unseal(recording, error);
}

bool recording_unseal(const struct recording *recording, parity_error *error)
{
    return write_manifest(recording, false, error);
}

bool recording_seal(const struct recording *recording, parity_error *error)
{
    return write_manifest(recording, true, error);
}

static bool unpack(json_t *manifest, const char *path, struct arena *arena,
                   struct recording *recording, bool *is_sealed, parity_error *error)
{
    json_int_t version = json_integer_value(json_object_get(manifest, "version")), ranks;
    if (version > RECORDING_STEPS_VERSION)
        return fail(error, PARITY_BAD_FILE,
                    "%s has version %lld, and numparity %s reads up to %d; update numparity", path,
                    (long long)version, parity_version(), RECORDING_STEPS_VERSION);
    const char *layout, *seed;
    int complete;
    if (version < 1 ||
        json_unpack(manifest, "{s:b, s:I, s:s, s:s}", "complete", &complete, "ranks", &ranks,
                    "layout", &layout, "seed", &seed) != 0 ||
        ranks < 1 || !number_parse_count(seed, &recording->seed))
        return fail(error, PARITY_BAD_FILE, "%s is damaged; record the run again", path);
    if (ranks > RECORDING_MOST_RANKS)
        return fail(error, PARITY_BAD_FILE, "%s is beyond the limit of %s ranks: it is damaged",
                    path, number_grouped(RECORDING_MOST_RANKS).text);
    if (complete && version == RECORDING_STEPS_VERSION && !recording_has_steps(recording->folder))
        return fail(error, PARITY_BAD_FILE, "its folder of steps is missing; copy the whole run");
    *is_sealed = complete;
    recording->ranks = (int)ranks;
    return (recording->layout = arena_string(arena, layout)) || fail_no_memory(error);
}

bool recording_read_manifest(const char *folder, struct arena *arena, struct recording *recording,
                             bool *is_sealed, parity_error *error)
{
    char path[PATH_MAX];
    struct text text = {0};
    *recording = (struct recording){.folder = folder};
    bool ok =
        manifest_path(folder, path, error) && file_read(path, MOST_MANIFEST_BYTES, &text, error);
    json_t *manifest = json_loadb(text_string(&text), text.length, JSON_REJECT_DUPLICATES, NULL);
    ok = ok && unpack(manifest, path, arena, recording, is_sealed, error);
    json_decref(manifest);
    text_free(&text);
    return ok;
}
