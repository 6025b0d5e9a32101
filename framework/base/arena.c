#include "framework/base/arena.h"

#include "framework/base/text.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* ASan sees an overrun only at a block's end, so the fuzzers give each allocation its own. */
#ifdef PARITY_FUZZING
enum { SMALLEST_BLOCK = 0, LARGEST_BLOCK = 0 };
#else
enum { SMALLEST_BLOCK = 1024, LARGEST_BLOCK = 1 << 20 };
#endif

struct arena_block {
    struct arena_block *next;
    size_t used, size;
    alignas(max_align_t) unsigned char bytes[];
};

static struct arena_block *add_block(struct arena *arena, size_t needed)
{
    size_t size = arena->blocks ? 2 * arena->blocks->size : SMALLEST_BLOCK;
    if (size > LARGEST_BLOCK)
        size = LARGEST_BLOCK;
    if (size < needed)
        size = needed;
    struct arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        return NULL;
    block->next = arena->blocks;
    block->size = size;
    arena->blocks = block;
    return block;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 4 / size) {
        arena->failed = true;
        return NULL;
    }
    size_t needed = (count * size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    struct arena_block *block = arena->blocks;
    if (!block || block->size - block->used < needed)
        block = add_block(arena, needed);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->used += needed;
    return block->bytes + block->used - needed;
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(arena, count, size);
    if (copy && count)
        memcpy(copy, items, count * size);
    return copy;
}

char *arena_substring(struct arena *arena, const char *start, size_t length)
{
    char *copy = arena_alloc(arena, length + 1, 1);
    if (copy && length)
        memcpy(copy, start, length);
    return copy;
}

char *arena_string(struct arena *arena, const char *string)
{
    return string ? arena_substring(arena, string, strlen(string)) : NULL;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    struct text text = {0};
    TEXT_FORMAT_ARGUMENTS(&text, format);
    return text_move_to_arena(&text, arena);
}

void arena_adopt(struct arena *arena, struct arena *other)
{
    struct arena_block **end = &other->blocks;
    while (*end)
        end = &(*end)->next;
    *end = arena->blocks;
    *arena = (struct arena){other->blocks, arena->failed || other->failed};
    *other = (struct arena){0};
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->failed = false;
}
