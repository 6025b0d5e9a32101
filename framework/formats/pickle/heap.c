#include "framework/formats/pickle/heap.h"

#include "framework/formats/pickle/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_RESIDENT = 32 << 20, BLOCK_BYTES = 16 << 20, ALIGNMENT = 8 };

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* The room is reserved first: a full disk under a mapping would raise SIGBUS. */
static bool map_block(struct pickle_heap *heap, size_t size, parity_error *error)
{
    errno = posix_fallocate(heap->file, (off_t)heap->file_size, (off_t)size);
    if (errno)
        return spill_fail(error);
    void *bytes =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, heap->file, (off_t)heap->file_size);
    struct mapped_block *block = bytes != MAP_FAILED ? ARRAY_PUSH(&heap->blocks) : NULL;
    if (!block) {
        if (bytes != MAP_FAILED)
            munmap(bytes, size);
        return fail_no_memory(error);
    }
    /* Or a look at one value would make megabytes around it resident. */
    (void)madvise(bytes, size, MADV_RANDOM);
    *block = (struct mapped_block){bytes, size, 0};
    heap->file_size += size;
    return true;
}

static bool make_room(struct pickle_heap *heap, size_t size, parity_error *error)
{
    size_t count = heap->blocks.count;
    if (count && heap->blocks.items[count - 1].size - heap->blocks.items[count - 1].used >= size)
        return true;
    if (!count && (heap->file = spill_open(error)) < 0)
        return false;
    heap_trim(heap);
    if (map_block(heap, round_up(size, BLOCK_BYTES), error))
        return true;
    if (!count)
        close(heap->file);
    return false;
}

void *heap_allocate(struct pickle_heap *heap, size_t size, parity_error *error)
{
    heap->bytes += size;
    if (!heap->may_spill || heap->bytes <= MOST_RESIDENT)
        return or_no_memory(arena_alloc(&heap->arena, size, 1), error);
    size = round_up(size, ALIGNMENT);
    if (!make_room(heap, size, error))
        return NULL;
    struct mapped_block *block = &heap->blocks.items[heap->blocks.count - 1];
    block->used += size;
    return block->bytes + block->used - size;
}

void heap_trim(const struct pickle_heap *heap)
{
    for (size_t i = 0; i < heap->blocks.count; i++)
        (void)madvise(heap->blocks.items[i].bytes, heap->blocks.items[i].size, MADV_DONTNEED);
}

void heap_free(struct pickle_heap *heap)
{
    for (size_t i = 0; i < heap->blocks.count; i++)
        munmap(heap->blocks.items[i].bytes, heap->blocks.items[i].size);
    if (heap->blocks.count)
        close(heap->file);
    free(heap->blocks.items);
    arena_free(&heap->arena);
}
