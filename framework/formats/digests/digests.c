/* Digests as one file, or as the files of several ranks or steps, in a folder or by a pattern. */
#include "framework/formats/digests/file.h"
#include "framework/formats/folder/folder.h"

#include <stdlib.h>

struct joining {
    struct run *run;
    int files, ranks;
    size_t *files_of_rank;
    int naming_rank; /* whose file brought the last new name */
};

static bool recognises(const struct source *source)
{
    return source_starts_with(source, DIGESTS_MAGIC, sizeof DIGESTS_MAGIC - 1);
}

static bool load(struct run *run, const struct source *source, parity_error *error)
{
    struct digests_origin origin;
    if (!digests_load(run, source->file, -1, &origin, error))
        return false;
    run->ordered = origin.ordered;
    run->first_step = origin.first_step;
    return origin.author.ranks < 2 ||
           run_warn(run, error, "this is the file of rank %d of %d; name the folder of them all",
                    origin.author.rank, origin.author.ranks);
}

static bool count_author(struct joining *joining, struct digests_author author, parity_error *error)
{
    if (joining->files++ == 0) {
        joining->ranks = author.ranks;
        if (!(joining->files_of_rank = calloc((size_t)author.ranks + 1, sizeof(size_t))))
            return fail_no_memory(error);
    }
    if (author.ranks != joining->ranks)
        return fail(error, PARITY_BAD_FILE,
                    "it is from a run of %d ranks, and the files before it from one of %d; give "
                    "each run a folder of its own",
                    author.ranks, joining->ranks);
    joining->files_of_rank[author.rank]++;
    return true;
}

/* Nothing says in which order the tensors of different ranks were made. */
static bool join_file(struct joining *joining, struct source *file, parity_error *error)
{
    struct run *run = joining->run;
    struct digests_origin origin;
    size_t had = run->tensors.count;
    if (!(file->file || fail(error, PARITY_BAD_FILE, "a file of digests is needed here")) ||
        !source_give_file(file, run, error) ||
        !digests_load(run, file->file, joining->files, &origin, error))
        return false;
    int rank = origin.author.ranks ? origin.author.rank : joining->files;
    bool brings_names = run->tensors.count > had;
    run->ordered = origin.ordered && (!joining->files || run->ordered) &&
                   (!brings_names || !had || rank == joining->naming_rank);
    joining->naming_rank = brings_names ? rank : joining->naming_rank;
    if (!joining->files || origin.first_step < run->first_step)
        run->first_step = origin.first_step;
    return count_author(joining, origin.author, error);
}

/* A lost file leaves no gap if it held only replicas. */
static bool check_ranks(const struct joining *joining, const struct strings *names,
                        parity_error *error)
{
    const size_t *files = joining->files_of_rank;
    if (!joining->ranks)
        return rank_numbers_check(joining->run, names, error);
    for (int rank = 0; rank < joining->ranks; rank++)
        if (!files[rank])
            return fail(error, PARITY_BAD_FILE,
                        "no file holds the digests of rank %d of %d; copy it here", rank,
                        joining->ranks);
    for (int rank = 1; rank < joining->ranks; rank++)
        if (files[rank] != files[0])
            return run_warn(joining->run, error,
                            "rank 0 wrote %zu files and rank %d wrote %zu, so some replicas may "
                            "be missing",
                            files[0], rank, files[rank]);
    return true;
}

static bool load_folder(struct run *run, struct folder *folder, parity_error *error)
{
    const struct strings *names = &folder->chosen;
    struct joining joining = {.run = run};
    bool ok = true;
    for (size_t i = 0; ok && i < names->count; i++) {
        const char *name = names->items[i];
        struct source file;
        ok = folder_open_listed(folder, name, &file, error) &&
             (join_file(&joining, &file, error) || fail_within(error, "%s: ", name));
        source_free(&file);
    }
    ok = ok && check_ranks(&joining, names, error);
    free(joining.files_of_rank);
    return ok;
}

const struct format digests_format = {"digests", recognises, load, load_folder};
