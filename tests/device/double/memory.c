#include "tests/device/double/memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_BLOCKS = 256, ALIGNMENT = 16, GARBAGE = 0xa5 };

/* Each ends as near as its alignment allows to a page that is never opened. */
static struct block {
    char *pages, *data;
    size_t mapped, bytes;
    int gpu;
} blocks[MOST_BLOCKS];

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static struct block *block_at(const void *data)
{
    for (struct block *block = blocks; block < blocks + MOST_BLOCKS; block++)
        if (block->data == data)
            return block;
    return NULL;
}

void *memory_allocate(size_t bytes, int gpu)
{
    struct block *block = block_at(NULL);
    size_t mapped = round_up(bytes, page_size());
    char *pages = block ? mmap(NULL, mapped + page_size(), PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                        : MAP_FAILED;
    if (pages == MAP_FAILED)
        return NULL;
    memset(pages, GARBAGE, mapped);
    mprotect(pages, mapped + page_size(), PROT_NONE);
    *block = (struct block){pages, pages + mapped - round_up(bytes, ALIGNMENT), mapped, bytes, gpu};
    return block->data;
}

bool memory_release(void *pointer)
{
    struct block *block = block_at(pointer);
    if (!block)
        return false;
    munmap(block->pages, block->mapped + page_size());
    *block = (struct block){0};
    return true;
}

size_t memory_in_use(int gpu)
{
    size_t bytes = 0;
    for (size_t i = 0; i < MOST_BLOCKS; i++)
        bytes += blocks[i].gpu == gpu ? blocks[i].bytes : 0;
    return bytes;
}

struct place memory_place(const void *pointer)
{
    for (size_t i = 0; i < MOST_BLOCKS; i++) {
        uintptr_t offset = (uintptr_t)pointer - (uintptr_t)blocks[i].data;
        if (offset < blocks[i].bytes)
            return (struct place){blocks[i].gpu, blocks[i].bytes - offset};
    }
    return (struct place){DEVICE_HOST, SIZE_MAX};
}

static void protect(int gpu, int protection)
{
    for (size_t i = 0; i < MOST_BLOCKS; i++)
        if (blocks[i].data && blocks[i].gpu == gpu)
            mprotect(blocks[i].pages, blocks[i].mapped, protection);
}

void memory_open(int gpu)
{
    protect(gpu, PROT_READ | PROT_WRITE);
}

void memory_close(int gpu)
{
    protect(gpu, PROT_NONE);
}
