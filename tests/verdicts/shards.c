/* Cuts a side into pieces, and stores them as ranks and files would. */
#include "framework/tensor/dtype.h"
#include "tests/verdicts/scene.h"

#include <criterion/criterion.h>
#include <string.h>

static uint64_t box_elements(const struct box *box)
{
    return box->count[0] * box->count[1] * box->count[2];
}

static void add_piece(struct side *side, struct box box, size_t copy)
{
    int rank = (int)side->piece_count++;
    side->pieces[rank] = (struct piece){box, rank, side->copies[copy]};
}

/* Each part is cut again on its own, so edges need not line up. A part may be empty. */
static void cut(struct scene *scene, struct side *side, struct box box, int depth, size_t copies)
{
    if (depth == 0 || side->ndim == 0) {
        size_t held = one_in(scene, 8) ? 1 + seeded_below(&scene->random, copies) : copies;
        for (size_t copy = 0; copy < held; copy++)
            add_piece(side, box, copy);
        return;
    }
    size_t dim = DIMS - 1 - seeded_below(&scene->random, side->ndim);
    uint64_t left = box.count[dim];
    for (int parts = one_in(scene, 3) ? 3 : 2; parts > 0; parts--) {
        box.count[dim] = parts == 1 ? left : seeded_below(&scene->random, left + 1);
        cut(scene, side, box, depth - 1, copies);
        box.offset[dim] += box.count[dim];
        left -= box.count[dim];
    }
}

void shards_draw(struct scene *scene, struct side *side, size_t most_copies)
{
    struct box whole = {.count = {side->dims[0], side->dims[1], side->dims[2]}};
    side->piece_count = 0;
    cut(scene, side, whole, (int)seeded_below(&scene->random, 4),
        one_in(scene, 2) ? 1 : most_copies);
    for (size_t i = side->piece_count; i > 1; i--) {
        struct piece *other = &side->pieces[seeded_below(&scene->random, i)], moved = *other;
        *other = side->pieces[i - 1];
        side->pieces[i - 1] = moved;
    }
}

/* Often a gap or an overlap, or both with the right total. Whether it is, the oracle decides. */
void shards_spoil(struct scene *scene, struct side *side)
{
    struct piece *piece = &side->pieces[seeded_below(&scene->random, side->piece_count)];
    size_t dim = side->ndim ? DIMS - 1 - seeded_below(&scene->random, side->ndim) : 0;
    uint64_t *offset = &piece->box.offset[dim], *count = &piece->box.count[dim];
    bool has_room = *offset + *count < side->dims[dim];
    uint64_t how = seeded_below(&scene->random, 5);
    if (how == 0 && has_room)
        ++*count;
    else if (how == 1 && has_room)
        ++*offset;
    else if (how == 2 && *count && side->ndim)
        --*count;
    else if (how == 3)
        side->pieces[side->piece_count++] = *piece;
    else
        *piece = side->pieces[--side->piece_count];
}

/* Can only be read, as an archive can. */
struct remote {
    struct storage storage;
    const unsigned char *bytes;
};

static bool read_remote(struct storage *storage, uint64_t offset, size_t size, void *into,
                        parity_error *error)
{
    if (offset + size > storage->size)
        return fail(error, PARITY_BAD_FILE, "a read beyond the storage");
    memcpy(into, ((struct remote *)storage)->bytes + offset, size);
    return true;
}

static void close_remote(struct storage *storage)
{
    (void)storage;
}

static struct storage *storage_of(struct scene *scene, const unsigned char *bytes, size_t size)
{
    static const struct storage_ops ops = {.read = read_remote, .close = close_remote};
    if (one_in(scene, 2))
        return storage_from_memory(bytes, size, NULL);
    struct remote *remote = scene_alloc(scene, 1, sizeof *remote);
    *remote = (struct remote){{.ops = &ops, .size = size}, bytes};
    return &remote->storage;
}

/* Dense, or with the dimensions in any order and with padding. Returns the elements spanned. */
static uint64_t draw_strides(struct scene *scene, const struct box *box, uint64_t stride[DIMS])
{
    static const int orders[][DIMS] = {{2, 1, 0}, {2, 1, 0}, {1, 2, 0}, {0, 1, 2}, {2, 0, 1}};
    bool is_dense = !one_in(scene, 3);
    const int *order = is_dense ? orders[0] : PICK(scene, orders);
    uint64_t span = !is_dense && one_in(scene, 4) ? 2 : 1;
    for (int i = 0; i < DIMS; i++) {
        stride[order[i]] = span;
        span *= box->count[order[i]];
        if (!is_dense && one_in(scene, 3))
            span += box_elements(box) < 200 && one_in(scene, 2) ? 2500 : 3;
    }
    return span;
}

static void copy_element(unsigned char *to, const unsigned char *from, parity_dtype dtype,
                         bool big_endian)
{
    size_t part = parity_dtype_size(dtype_info(dtype)->component), size = parity_dtype_size(dtype);
    for (size_t i = 0; i < size; i++)
        to[i] = from[big_endian ? i ^ (part - 1) : i];
}

static void store_piece(struct scene *scene, const struct side *side, const struct piece *piece,
                        struct run *run, struct tensor *tensor)
{
    const uint64_t *offset = piece->box.offset, *count = piece->box.count;
    uint64_t stride[DIMS] = {0}, size = parity_dtype_size(side->dtype);
    struct shard shard = {.position = seeded_below(&scene->random, 9),
                          .offset = offset + DIMS - side->ndim,
                          .count = count + DIMS - side->ndim,
                          .stride = stride + DIMS - side->ndim,
                          .rank = piece->rank,
                          .big_endian = one_in(scene, 8)};
    size_t total = shard.position + draw_strides(scene, &piece->box, stride) * size;
    unsigned char *bytes = memset(scene_alloc(scene, total, 1), 0x7f, total);
    for (uint64_t n = 0; n < box_elements(&piece->box); n++) {
        uint64_t i = n / count[2] / count[1], j = n / count[2] % count[1], k = n % count[2];
        uint64_t from =
            ((offset[0] + i) * side->dims[1] + offset[1] + j) * side->dims[2] + offset[2] + k;
        copy_element(bytes + shard.position +
                         (i * stride[0] + j * stride[1] + k * stride[2]) * size,
                     piece->whole + from * size, side->dtype, shard.big_endian);
    }
    shard.storage = storage_of(scene, bytes, total);
    parity_error error;
    if (!run_adopt_storage(run, shard.storage, &error) ||
        !run_add_shard(run, tensor, &shard, &error))
        cr_assert_fail("%s", error.message);
}

void shards_store(struct scene *scene, const struct side *side, struct run *run)
{
    struct shape shape = {.ndim = side->ndim};
    memcpy(shape.dims, side->dims + DIMS - side->ndim, side->ndim * sizeof *shape.dims);
    struct tensor *tensor = run_add_tensor(run, TENSOR_NAME, side->dtype, &shape, NULL);
    for (size_t i = 0; i < side->piece_count; i++)
        store_piece(scene, side, &side->pieces[i], run, tensor);
}
