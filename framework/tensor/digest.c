#include "framework/tensor/digest.h"

#include "framework/base/hash.h"
#include "framework/tensor/dtype.h"
#include "framework/tensor/tiling.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(struct digest) == 1152, "files hold this struct, so it has no padding");

bool digest_check_buckets(uint64_t buckets, parity_error *error)
{
    return (buckets >= DIGEST_FEWEST_BUCKETS && buckets <= DIGEST_MOST_BUCKETS &&
            !(buckets & (buckets - 1))) ||
           fail(error, PARITY_BAD_ARGUMENT,
                "the number of buckets is a power of two from %d to %d, not %" PRIu64,
                DIGEST_FEWEST_BUCKETS, DIGEST_MOST_BUCKETS, buckets);
}

bool digest_refuse_reading(const struct tensor *tensor, parity_error *error)
{
    return fail(error, PARITY_BAD_FILE,
                "'%s' is a digest, and this needs its elements; give the run in full",
                tensor->name);
}

struct digest *digest_create(uint32_t buckets, parity_error *error)
{
    struct digest *digest = or_no_memory(calloc(1, digest_size(buckets)), error);
    if (digest)
        digest->buckets = buckets;
    return digest;
}

void digest_clear(struct digest *digest)
{
    uint64_t buckets = digest->buckets;
    memset(digest, 0, digest_size(buckets));
    digest->buckets = buckets;
}

static void add_extremes(struct digest *sum, const struct digest *more)
{
    if (!more->finite)
        return;
    sum->least = sum->finite ? fmin(sum->least, more->least) : more->least;
    sum->greatest = sum->finite ? fmax(sum->greatest, more->greatest) : more->greatest;
}

void digest_add(struct digest *sum, const struct digest *more)
{
    add_extremes(sum, more);
    sum->finite += more->finite;
    sum->nan += more->nan;
    sum->infinite += more->infinite;
    sum->masked += more->masked;
    sum->hash += more->hash;
    sum->non_finite_places += more->non_finite_places;
    sum->mask_places += more->mask_places;
    sum->norm = hypot(sum->norm, more->norm);
    for (size_t i = 0; i < COUNT_OF(sum->seen); i++)
        sum->seen[i] |= more->seen[i];
    for (size_t i = 0; i < DIGEST_MAGNITUDES; i++)
        if (__builtin_add_overflow(sum->sampled[i], more->sampled[i], &sum->sampled[i]))
            sum->sampled[i] = UINT32_MAX;
    for (size_t i = 0; i < sum->buckets; i++)
        sum->sketch[i] += more->sketch[i];
}

bool digest_leaves_out_the_same(const struct digest *a, const struct digest *b)
{
    return a->mask_places == b->mask_places && a->non_finite_places == b->non_finite_places &&
           a->finite == b->finite;
}

bool digest_has_same_bits(const struct digest *a, const struct digest *b)
{
    return a->hash == b->hash && digest_leaves_out_the_same(a, b) && a->least == b->least &&
           a->greatest == b->greatest;
}

static uint64_t checksum_of(const struct digest *digest, uint64_t buckets)
{
    size_t skipped = sizeof digest->checksum;
    return hash_bytes(0, (const char *)digest + skipped, digest_size(buckets) - skipped);
}

void digest_seal(struct digest *digest)
{
    digest->checksum = checksum_of(digest, digest->buckets);
}

static bool is_sound(const struct digest *digest, uint32_t buckets, uint64_t values)
{
    return digest->buckets == buckets && digest->checksum == checksum_of(digest, buckets) &&
           digest->finite + digest->nan + digest->infinite + digest->masked == values &&
           digest->norm >= 0 && digest->least <= digest->greatest && isfinite(digest->least) &&
           isfinite(digest->greatest);
}

bool digest_read_shard(const struct tensor *tensor, const struct shard *shard,
                       struct digest *digest, parity_error *error)
{
    uint32_t buckets = tensor->digest->buckets;
    uint64_t parts = dtype_info(tensor->dtype)->kind == DTYPE_COMPLEX ? 2 : 1;
    bool ok = storage_read(shard->storage, shard->position, digest_size(buckets), digest, error) &&
              (is_sound(digest, buckets, parts * shard_elements(tensor, shard)) ||
               fail(error, PARITY_BAD_FILE,
                    "the digest of '%s' is damaged; copy the file again, or write it anew",
                    tensor->name));
    digest->buckets = buckets;
    return ok;
}

bool digest_read(const struct tensor *tensor, size_t replica, struct digest *digest,
                 parity_error *error)
{
    if (tensor->defect)
        return fail(error, PARITY_BAD_FILE, "cannot read '%s': %s", tensor->name, tensor->defect);
    if (tensor->tile_count == 1)
        return digest_read_shard(tensor, tile_shard(tensor, tensor->tiles, replica), digest, error);
    digest_clear(digest);
    struct digest *part = digest_create(tensor->digest->buckets, error);
    bool ok = part;
    for (size_t i = 0; ok && i < tensor->tile_count; i++) {
        ok = digest_read_shard(tensor, tile_shard(tensor, &tensor->tiles[i], replica), part, error);
        if (ok)
            digest_add(digest, part);
    }
    free(part);
    return ok;
}
