#include "framework/tensor/strided.h"

#include <stdlib.h>
#include <string.h>

/* A read costs about as much as copying GAP_BYTES, so smaller gaps are read along. */
enum { SCRATCH_BYTES = 128 << 10, GAP_BYTES = 2048, CACHE_LINE = 64, LEAST_LINES = 16 };

static inline int64_t target_of(struct strided_axis axis, uint64_t steps)
{
    return (int64_t)steps * axis.to;
}

static inline bool is_contiguous(struct strided_axis axis, size_t size)
{
    return axis.from == size && axis.to == (int64_t)size;
}

/* Orders the axes as the storage does, slowest first, and joins those that continue another. */
static void arrange(struct strided_copy *copy)
{
    struct strided_axis *axes = copy->axes;
    int sorted = 0;
    for (int i = 0; i < copy->axis_count; i++) {
        struct strided_axis axis = axes[i];
        if (axis.count == 1)
            continue;
        int place = sorted++;
        for (; place && axes[place - 1].from < axis.from; place--)
            axes[place] = axes[place - 1];
        axes[place] = axis;
    }
    copy->axis_count = 0;
    for (int i = 0; i < sorted; i++) {
        struct strided_axis axis = axes[i];
        const struct strided_axis *outer = copy->axis_count ? &axes[copy->axis_count - 1] : NULL;
        if (outer && outer->from == axis.count * axis.from &&
            outer->to == target_of(axis, axis.count))
            axis.count *= axes[--copy->axis_count].count;
        axes[copy->axis_count++] = axis;
    }
    if (!copy->axis_count)
        axes[copy->axis_count++] =
            (struct strided_axis){1, copy->element_size, (int64_t)copy->element_size};
}

/* Inlined with constant sizes, so that an element is one load and one store. */
static inline void move_each(struct strided_axis axis, const unsigned char *from, unsigned char *to,
                             size_t size)
{
    for (uint64_t i = 0; i < axis.count; i++)
        memcpy(to + target_of(axis, i), from + i * axis.from, size);
}

static void move_line(struct strided_axis axis, const unsigned char *from, unsigned char *to,
                      size_t size)
{
    if (is_contiguous(axis, size))
        memcpy(to, from, axis.count * size);
    else if (size == 1)
        move_each(axis, from, to, 1);
    else if (size == 2)
        move_each(axis, from, to, 2);
    else if (size == 4)
        move_each(axis, from, to, 4);
    else if (size == 8)
        move_each(axis, from, to, 8);
    else
        move_each(axis, from, to, size);
}

/* Runs along whichever axis is nearer to contiguous in memory, since stores cost more than loads.
 */
static void move_plane(struct strided_axis outer, struct strided_axis inner,
                       const unsigned char *from, unsigned char *to, size_t size)
{
    bool turned = llabs(outer.to) < llabs(inner.to) && outer.count > 1;
    struct strided_axis across = turned ? inner : outer, along = turned ? outer : inner;
    for (uint64_t i = 0; i < across.count; i++)
        move_line(along, from + i * across.from, to + target_of(across, i), size);
}

static void scatter(const struct strided_copy *copy, int outer, const unsigned char *from,
                    unsigned char *to)
{
    struct strided_axis axis = copy->axes[outer];
    if (outer == copy->axis_count - 1)
        move_line(axis, from, to, copy->element_size);
    else if (outer == copy->axis_count - 2)
        move_plane(axis, copy->axes[outer + 1], from, to, copy->element_size);
    else
        for (uint64_t i = 0; i < axis.count; i++)
            scatter(copy, outer + 1, from + i * axis.from, to + target_of(axis, i));
}

/* The bytes from the box's first to its last, or 0 if they are too many or too sparse to read. */
static size_t readable_span(const struct strided_copy *copy, int outer)
{
    uint64_t span = copy->element_size;
    for (int i = copy->axis_count - 1; i >= outer; i--) {
        const struct strided_axis *axis = &copy->axes[i];
        if (axis->count > 1 && axis->from > span + GAP_BYTES)
            return 0;
        span += (axis->count - 1) * axis->from;
    }
    return span <= SCRATCH_BYTES ? (size_t)span : 0;
}

static bool read_scratch(struct strided_copy *copy, uint64_t position, size_t size, size_t at,
                         parity_error *error)
{
    if (!copy->scratch && !(copy->scratch = malloc(SCRATCH_BYTES)))
        return fail_no_memory(error);
    return copy->storage->ops->read(copy->storage, position, size, copy->scratch + at, error);
}

/* Transposes a plane whose lines lie far apart, as many at a time as the scratch holds. The padding
 * keeps them out of each other's cache sets. */
static bool copy_lines(struct strided_copy *copy, uint64_t position, unsigned char *into,
                       parity_error *error)
{
    struct strided_axis lines = copy->axes[copy->axis_count - 2];
    struct strided_axis line = copy->axes[copy->axis_count - 1];
    size_t size = line.count * line.from, pitch = size + CACHE_LINE, most = SCRATCH_BYTES / pitch;
    for (uint64_t done = 0; done < lines.count; done += most) {
        struct strided_axis batch = {lines.count - done < most ? lines.count - done : most, pitch,
                                     lines.to};
        for (uint64_t i = 0; i < batch.count; i++)
            if (!read_scratch(copy, position + (done + i) * lines.from, size, i * pitch, error))
                return false;
        move_plane(batch, line, copy->scratch, into + target_of(lines, done), copy->element_size);
    }
    return true;
}

static bool is_sparse_transpose(const struct strided_copy *copy, int outer)
{
    const struct strided_axis *line = &copy->axes[copy->axis_count - 1];
    uint64_t size = line->count * line->from;
    return outer == copy->axis_count - 2 && line->from == copy->element_size &&
           line->to != (int64_t)line->from && size <= SCRATCH_BYTES / LEAST_LINES &&
           copy->axes[outer].from > size + GAP_BYTES;
}

static bool copy_box(struct strided_copy *copy, int outer, uint64_t position, unsigned char *into,
                     parity_error *error)
{
    while (outer < copy->axis_count - 1 && copy->axes[outer].count == 1)
        outer++;
    struct strided_axis whole = copy->axes[outer];
    struct storage *storage = copy->storage;
    size_t size = copy->element_size;
    if (outer == copy->axis_count - 1 && is_contiguous(whole, size))
        return storage->ops->read(storage, position, whole.count * size, into, error);

    if (is_sparse_transpose(copy, outer))
        return copy_lines(copy, position, into, error);
    size_t span = readable_span(copy, outer);
    if (span) {
        if (!read_scratch(copy, position, span, 0, error))
            return false;
        scatter(copy, outer, copy->scratch, into);
        return true;
    }
    uint64_t half = copy->axes[outer].count = whole.count / 2;
    bool ok = copy_box(copy, outer, position, into, error);
    copy->axes[outer].count = whole.count - half;
    ok = ok &&
         copy_box(copy, outer, position + half * whole.from, into + target_of(whole, half), error);
    copy->axes[outer] = whole;
    return ok;
}

static inline void reverse_each(struct strided_axis axis, unsigned char *bytes, size_t size)
{
    for (uint64_t i = 0; i < axis.count; i++) {
        uint64_t number = 0;
        memcpy(&number, bytes + target_of(axis, i), size);
        number = __builtin_bswap64(number) >> (64 - 8 * size);
        memcpy(bytes + target_of(axis, i), &number, size);
    }
}

static void swap_box(const struct strided_copy *copy, int outer, unsigned char *bytes)
{
    struct strided_axis axis = copy->axes[outer];
    if (outer < copy->axis_count - 1) {
        for (uint64_t i = 0; i < axis.count; i++)
            swap_box(copy, outer + 1, bytes + target_of(axis, i));
        return;
    }
    for (size_t part = 0; part < copy->element_size; part += copy->swap_size) {
        if (copy->swap_size == 2)
            reverse_each(axis, bytes + part, 2);
        else if (copy->swap_size == 4)
            reverse_each(axis, bytes + part, 4);
        else
            reverse_each(axis, bytes + part, 8);
    }
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the host must be little-endian");

bool strided_copy(struct strided_copy *copy, uint64_t position, unsigned char *into,
                  parity_error *error)
{
    arrange(copy);
    if (copy->storage->bytes)
        scatter(copy, 0, copy->storage->bytes + position, into);
    else if (!copy_box(copy, 0, position, into, error))
        return false;
    if (copy->swap_size > 1)
        swap_box(copy, 0, into);
    return true;
}
