#include "tests/bench/support/reading.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WINDOW = 8 << 20, BUFFER = 128 << 10, LINE_WORDS = 8, WORDS_AHEAD = 512 };

static volatile uint64_t sink;

static void require(bool ok, const char *path)
{
    if (ok)
        return;
    perror(path);
    exit(2);
}

/* One load from each cache line, which is all that memory notices. */
static void touch(const uint64_t *a, const uint64_t *b, size_t size)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < size / sizeof *a; i += LINE_WORDS) {
        __builtin_prefetch(a + i + WORDS_AHEAD, 0, 2);
        __builtin_prefetch(b + i + WORDS_AHEAD, 0, 2);
        sum += a[i] ^ b[i];
    }
    sink = sum;
}

static size_t open_both(const char *const *paths, int files[2])
{
    for (int i = 0; i < 2; i++)
        require((files[i] = open(paths[i], O_RDONLY)) >= 0, paths[i]);
    return (size_t)lseek(files[0], 0, SEEK_END);
}

void read_both_mapped(void *paths)
{
    int files[2];
    size_t size = open_both(paths, files);
    for (size_t at = 0; at < size; at += WINDOW) {
        size_t length = size - at < WINDOW ? size - at : WINDOW;
        void *windows[2];
        for (int i = 0; i < 2; i++) {
            windows[i] =
                mmap(NULL, length, PROT_READ, MAP_SHARED | MAP_POPULATE, files[i], (off_t)at);
            require(windows[i] != MAP_FAILED, ((const char **)paths)[i]);
        }
        touch(windows[0], windows[1], length);
        munmap(windows[0], length);
        munmap(windows[1], length);
    }
    close(files[0]);
    close(files[1]);
}

void read_both_copied(void *paths)
{
    static char buffer[BUFFER];
    int files[2];
    size_t size = open_both(paths, files);
    for (size_t at = 0; at < size; at += BUFFER)
        for (int i = 0; i < 2; i++)
            require(pread(files[i], buffer, BUFFER, (off_t)at) > 0, ((const char **)paths)[i]);
    close(files[0]);
    close(files[1]);
}
