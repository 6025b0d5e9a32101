#include "framework/digest/save.h"

#include "framework/base/files.h"
#include "framework/formats/format.h"
#include "framework/tensor/coverage.h"
#include "framework/tensor/dtype.h"
#include "framework/tensor/reader.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { VIEW_BYTES = 1 << 20 };

struct digest_saver {
    struct digests_writer writer;
    struct digest_options options;
    struct arena arena;
    struct digest *digest, *other;
};

static bool check_options(const struct digest_options *options, parity_error *error)
{
    return (!options->buckets || digest_check_buckets(options->buckets, error)) &&
           (digests_author_is_valid(options->author) ||
            fail(error, PARITY_BAD_ARGUMENT,
                 "there is no rank %d of %d; ranks count from 0, and there are at most %d",
                 options->author.rank, options->author.ranks, DIGESTS_MOST_RANKS));
}

/* Free the saver whether or not this succeeds. */
static bool begin(struct digest_saver *saver, FILE *stream, const struct run *origin,
                  const struct digest_options *options, parity_error *error)
{
    *saver = (struct digest_saver){.options = *options};
    const struct masks *masks = &options->request.masks;
    struct digest_form form = {options->buckets ? (uint32_t)options->buckets : DIGEST_USUAL_BUCKETS,
                               masks->count ? masks_text(masks, &saver->arena) : NULL};
    return check_options(options, error) && (!saver->arena.failed || fail_no_memory(error)) &&
           (saver->digest = digest_create(form.buckets, error)) &&
           (saver->other = digest_create(form.buckets, error)) &&
           digests_begin(&saver->writer, stream, origin, form, options->author, error);
}

static bool is_kept_whole(const struct digest_saver *saver, const struct tensor *tensor)
{
    return !tensor->digest && (!tensor_is_array(tensor) ||
                               tensor_bytes(tensor) <= digest_size(saver->digest->buckets));
}

static bool write_elements(FILE *stream, const struct tensor *tensor, size_t replica,
                           parity_error *error)
{
    struct reader *reader = reader_open(tensor, replica, error);
    size_t size = dtype_info(tensor->dtype)->size, step = VIEW_BYTES / size;
    bool ok = reader;
    for (uint64_t at = 0, end = shape_elements(&tensor->shape); ok && at < end; at += step) {
        size_t count = end - at < step ? (size_t)(end - at) : step;
        const void *view = reader_view(reader, at, count, error);
        if ((ok = view))
            (void)fwrite(view, size, count, stream);
    }
    return reader_close(reader, ok ? error : NULL) && ok;
}

static bool add_shard(struct digest_saver *saver, const struct tensor *tensor,
                      const struct shard *shard, parity_error *error)
{
    struct lone_shard lone;
    lone_shard_init(&lone, tensor, shard);
    if (!shape_elements(&lone.tensor.shape))
        return digests_add(&saver->writer, tensor, shard, NULL, error);
    if (is_kept_whole(saver, tensor))
        return digests_add(&saver->writer, tensor, shard, NULL, error) &&
               write_elements(saver->writer.stream, &lone.tensor, 0, error);
    return digest_take_shard(tensor, shard, &saver->options.request, saver->digest, error) &&
           digests_add(&saver->writer, tensor, shard, saver->digest, error);
}

/* The tensor with no box, so that its shards in other files, or else its defect, decide. */
static bool add_description(struct digest_saver *saver, const struct tensor *tensor,
                            parity_error *error)
{
    static const uint64_t none[PARITY_MAX_DIMS];
    struct tensor described = *tensor;
    if (!described.shape.ndim)
        described.shape = (struct shape){1, {0}};
    return digests_add(&saver->writer, &described, &(struct shard){.count = none, .rank = -1}, NULL,
                       error);
}

static bool add_shards(struct digest_saver *saver, const struct tensor *tensor, parity_error *error)
{
    bool ok = tensor->shards.count || add_description(saver, tensor, error);
    for (size_t i = 0; ok && i < tensor->shards.count; i++)
        ok = add_shard(saver, tensor, &tensor->shards.items[i], error);
    return ok;
}

/* Keeps the first replica, and those that differ from it. */
static bool add_replicas(struct digest_saver *saver, const struct tensor *tensor,
                         parity_error *error)
{
    bool ok = true;
    for (size_t replica = 0; ok && replica < tensor->replicas; replica++) {
        struct digest *digest = replica ? saver->other : saver->digest;
        struct shard whole = {.rank = tensor->tile_count == 1 ? tensor->shards.items[replica].rank
                                      : tensor->replicas > 1  ? (int)replica
                                                              : -1};
        ok = digest_take((struct operand){tensor, replica}, &saver->options.request, digest, error);
        if (!ok || (replica && digest_has_same_bits(saver->digest, digest)))
            continue;
        ok = is_kept_whole(saver, tensor)
                 ? digests_add(&saver->writer, tensor, &whole, NULL, error) &&
                       write_elements(saver->writer.stream, tensor, replica, error)
                 : digests_add(&saver->writer, tensor, &whole, digest, error);
    }
    return ok;
}

static bool add_tensor(struct digest_saver *saver, const struct tensor *tensor, parity_error *error)
{
    if (tensor->unsupported)
        return fail(error, PARITY_BAD_FILE, "cannot read '%s': %s", tensor->name, tensor->defect);
    if (!tensor_is_array(tensor) || !shape_elements(&tensor->shape))
        return add_shards(saver, tensor, error);
    if (!tensor->defect)
        return is_kept_whole(saver, tensor) && tensor->tile_count == 1 && tensor->replicas == 1
                   ? add_shards(saver, tensor, error)
                   : add_replicas(saver, tensor, error);
    if (!tensor->shape.ndim ||
        !strings_equal(tensor->defect, coverage_defect(tensor, &saver->arena)))
        return add_description(saver, tensor, error);
    struct tensor partial = *tensor;
    partial.defect = NULL;
    return add_shards(saver, &partial, error);
}

static void free_saver(struct digest_saver *saver)
{
    digests_writer_free(&saver->writer);
    arena_free(&saver->arena);
    free(saver->digest);
    free(saver->other);
}

struct saving {
    const struct run *run;
    const struct digest_options *options;
};

static bool write_run(FILE *stream, const void *context, parity_error *error)
{
    const struct saving *saving = context;
    const struct run *run = saving->run;
    struct digest_saver saver;
    bool ok = begin(&saver, stream, run, saving->options, error);
    for (size_t i = 0; ok && i < run->tensors.count; i++)
        ok = add_tensor(&saver, &run->tensors.items[i], error);
    for (size_t i = 0; ok && i < run->files.count; i++)
        ok = storage_check(run->files.items[i], error);
    ok = ok && digests_end(&saver.writer, error);
    free_saver(&saver);
    return ok || fail_within(error, "cannot digest %s: ", run->source);
}

/* Digests cannot give back the tensors that they would replace. */
static bool may_replace(const char *path, parity_error *error)
{
    struct source old = {0};
    bool ok = file_is_stream(path) || !source_open(&old, path, NULL, NULL) || !old.file ||
              !old.file->size || digests_format.recognises(&old);
    source_free(&old);
    return ok || fail(error, PARITY_BAD_ARGUMENT,
                      "%s holds no digests, so it is not replaced; name another file", path);
}

/* With --include, what is written would be less than what it replaces. */
static bool is_no_input(const struct run *run, const char *path, parity_error *error)
{
    struct stat old;
    if (stat(path, &old) != 0)
        return true;
    for (size_t i = 0; i < run->files.count; i++) {
        struct file_identity input = storage_file_identity(run->files.items[i]);
        if (input.device == old.st_dev && input.inode == old.st_ino)
            return fail(error, PARITY_BAD_ARGUMENT,
                        "%s is an input, so it is not replaced; name another file", path);
    }
    return true;
}

bool run_save_digests(const struct run *run, const char *path, const struct digest_options *options,
                      parity_error *error)
{
    return run_may_be_copied(run, error) && may_replace(path, error) &&
           is_no_input(run, path, error) &&
           file_replace(path, write_run, &(struct saving){run, options}, error);
}
