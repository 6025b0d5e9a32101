#include "framework/base/files.h"
#include "framework/base/number.h"
#include "framework/formats/recording/recording.h"

#include <inttypes.h>
#include <jansson.h>
#include <sys/stat.h>

enum { MOST_MANIFEST_BYTES = 1 << 20 };

static bool path_fits(int length, const char *folder, parity_error *error)
{
    return length < PATH_MAX || fail(error, PARITY_BAD_FILE,
                                     "the path %.200s... is too long; use a shorter one", folder);
}

bool recording_rank_path(const char *folder, int rank, char path[PATH_MAX], parity_error *error)
{
    return path_fits(snprintf(path, PATH_MAX, "%s/rank-%d.safetensors", folder, rank), folder,
                     error);
}

static bool manifest_path(const char *folder, char path[PATH_MAX], parity_error *error)
{
    return path_fits(snprintf(path, PATH_MAX, "%s/" RECORDING_MANIFEST, folder), folder, error);
}

static bool dump(FILE *stream, const void *manifest, parity_error *error)
{
    return (json_dumpf(manifest, stream, JSON_INDENT(2)) == 0 && fputc('\n', stream) != EOF) ||
           fail_no_memory(error);
}

/* The seed is a string, because JSON's readers do not keep 64 unsigned bits. */
static bool write_manifest(const struct recording *recording, bool complete, parity_error *error)
{
    char path[PATH_MAX], seed[24];
    if (!manifest_path(recording->folder, path, error))
        return false;
    (void)snprintf(seed, sizeof seed, "%" PRIu64, recording->seed);
    json_t *manifest =
        json_pack("{s:i, s:b, s:i, s:s, s:s}", "version", RECORDING_VERSION, "complete", complete,
                  "ranks", recording->ranks, "layout", recording->layout, "seed", seed);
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
    return write_manifest(recording, false, error);
}

bool recording_seal(const struct recording *recording, parity_error *error)
{
    return write_manifest(recording, true, error);
}

static bool unpack(json_t *manifest, const char *path, struct arena *arena,
                   struct recording *recording, parity_error *error)
{
    json_int_t version = json_integer_value(json_object_get(manifest, "version")), ranks;
    if (version > RECORDING_VERSION)
        return fail(error, PARITY_BAD_FILE,
                    "%s has version %lld, and numparity %s reads up to %d; update numparity", path,
                    (long long)version, parity_version(), RECORDING_VERSION);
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
    if (!complete)
        return fail(error, PARITY_BAD_FILE,
                    "the run in %s is incomplete: it failed, or has not ended; record it again",
                    recording->folder);
    recording->ranks = (int)ranks;
    return (recording->layout = arena_string(arena, layout)) || fail_no_memory(error);
}

bool recording_read_manifest(const char *folder, struct arena *arena, struct recording *recording,
                             parity_error *error)
{
    char path[PATH_MAX];
    struct text text = {0};
    *recording = (struct recording){.folder = folder};
    bool ok =
        manifest_path(folder, path, error) && file_read(path, MOST_MANIFEST_BYTES, &text, error);
    json_t *manifest = json_loadb(text_string(&text), text.length, JSON_REJECT_DUPLICATES, NULL);
    ok = ok && unpack(manifest, path, arena, recording, error);
    json_decref(manifest);
    text_free(&text);
    return ok;
}
