/* A range of partial sums as bytes, all little-endian:
 *
 *   the header below
 *   `planes` arrays of `count` doubles; planes left out are zero
 *   `count` bytes: 1 if the element has terms, else 0
 *   up to the end, by rising index: a spill's header, then its serialised accumulator */
#include "framework/reduce/partials/packing.h"

#include "framework/base/float_env.h"
#include "framework/reduce/accumulator/accumulator.h"
#include "framework/reduce/kernels/kernels.h"

#include <inttypes.h>

enum { VERSION = 1 };

struct header {
    char magic[3];
    uint8_t version;
    uint32_t planes;
    uint64_t count, size;
};

struct spill_header {
    uint64_t index, size;
};

static uint32_t planes_in_use(const parity_partials *sums, struct range range)
{
    for (uint32_t planes = PLANE_COUNT; planes > 1; planes--)
        for (size_t i = 0; i < range.count; i++)
            if (bits_of(sums->cells.planes[planes - 1][range.first + i]))
                return planes;
    return 1;
}

static size_t size_before_spills(uint32_t planes, size_t count)
{
    return sizeof(struct header) + (planes * sizeof(double) + 1) * count;
}

/* Returns their size. `bytes` may be NULL. */
static size_t pack_spills(const parity_partials *sums, struct range range, unsigned char *bytes)
{
    size_t size = 0;
    for (size_t i = 0; sums->spills && i < range.count; i++) {
        if (!sums->spills[range.first + i])
            continue;
        unsigned char spill[PARITY_ACCUMULATOR_BYTES];
        struct spill_header header = {
            i, parity_accumulator_serialize(sums->spills[range.first + i], spill)};
        if (bytes) {
            memcpy(bytes + size, &header, sizeof header);
            memcpy(bytes + size + sizeof header, spill, header.size);
        }
        size += sizeof header + header.size;
    }
    return size;
}

size_t partials_packed_size(const parity_partials *sums, struct range range)
{
    return size_before_spills(planes_in_use(sums, range), range.count) +
           pack_spills(sums, range, NULL);
}

bool partials_pack(const parity_partials *sums, struct range range, unsigned char *bytes,
                   parity_error *error)
{
    if (!partials_are_whole(sums, error))
        return false;
    struct header header = {{'N', 'P', 'P'}, VERSION, planes_in_use(sums, range), range.count, 0};
    unsigned char *at = bytes + sizeof header;
    for (uint32_t p = 0; p < header.planes; p++, at += range.count * sizeof(double))
        memcpy(at, sums->cells.planes[p] + range.first, range.count * sizeof(double));
    memcpy(at, sums->has_terms + range.first, range.count);
    header.size =
        size_before_spills(header.planes, range.count) + pack_spills(sums, range, at + range.count);
    memcpy(bytes, &header, sizeof header);
    return true;
}

/* Only checks them if `sums` is NULL. */
static bool merge_spills(parity_partials *sums, struct range range, const unsigned char *bytes,
                         size_t size)
{
    for (size_t at = 0, next_index = 0; at < size;) {
        struct spill_header header;
        parity_accumulator spill;
        if (size - at < sizeof header)
            return false;
        memcpy(&header, bytes + at, sizeof header);
        at += sizeof header;
        if (header.index < next_index || header.index >= range.count || header.size > size - at ||
            !accumulator_read(&spill, bytes + at, header.size, NULL))
            return false;
        if (sums)
            partials_add_spill(sums, range.first + header.index, &spill);
        next_index = header.index + 1;
        at += header.size;
    }
    return true;
}

static bool is_well_formed(const struct header *header, struct range range,
                           const unsigned char *bytes, size_t size)
{
    if (header->size != size || header->planes < 1 || header->planes > PLANE_COUNT)
        return false;
    size_t spills_at = size_before_spills(header->planes, range.count);
    if (spills_at > size)
        return false;
    unsigned char flags = 0;
    for (size_t i = spills_at - range.count; i < spills_at; i++)
        flags |= bytes[i];
    return flags <= 1 && merge_spills(NULL, range, bytes + spills_at, size - spills_at);
}

static bool read_header(struct header *header, struct range range, const unsigned char *bytes,
                        size_t size, parity_error *error)
{
    if (size < sizeof *header || memcmp(bytes, "NPP", sizeof header->magic) != 0)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "these %zu bytes are no partial sums; use the same numparity on both sides",
                    size);
    memcpy(header, bytes, sizeof *header);
    if (header->version != VERSION)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "the partial sums have format version %d, and this library reads %d; use the "
                    "same numparity on both sides",
                    header->version, VERSION);
    if (header->count != range.count)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "%" PRIu64 " partial sums were packed, but %zu are expected; use the same "
                    "count on both sides",
                    header->count, range.count);
    return is_well_formed(header, range, bytes, size) ||
           fail(error, PARITY_BAD_ARGUMENT,
                "the %zu bytes of partial sums were damaged between ranks; try another transport",
                size);
}

bool partials_merge_packed(parity_partials *sums, struct range range, const unsigned char *bytes,
                           size_t size, parity_error *error)
{
    struct header header;
    if (!read_header(&header, range, bytes, size, error))
        return false;
    struct float_env caller = float_env_enter();
    const unsigned char *at = bytes + sizeof header;
    for (uint32_t p = 0; p < header.planes; p++, at += range.count * sizeof(double)) {
        for (size_t done = 0; done < range.count; done += STRIP) {
            _Alignas(32) double values[STRIP];
            size_t n = least(STRIP, range.count - done);
            memcpy(values, at + done * sizeof(double), n * sizeof(double));
            cells_add(&sums->cells, range.first + done, p ? PART_LESSER : PART_LEADING, values, n);
        }
    }
    uint8_t *has_terms = sums->has_terms + range.first;
    for (size_t i = 0; i < range.count; i++)
        has_terms[i] |= at[i];
    at += range.count;
    merge_spills(sums, range, at, size - (size_t)(at - bytes));
    float_env_leave(caller);
    return partials_are_whole(sums, error);
}
