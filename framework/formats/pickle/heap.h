/* Memory for a pickle's values, which may go on in a temporary file once it grows large. */
#ifndef FRAMEWORK_FORMATS_PICKLE_HEAP_H
#define FRAMEWORK_FORMATS_PICKLE_HEAP_H

#include "framework/base/arena.h"
#include "framework/base/array.h"

struct mapped_block {
    unsigned char *bytes;
    size_t size, used;
};

/* Starts as {0}, or as {.may_spill = true}. */
struct pickle_heap {
    bool may_spill;
    size_t bytes; /* asked for so far */
    struct arena arena;
    ARRAY_OF(struct mapped_block) blocks;
    int file; /* if there are blocks */
    size_t file_size;
};

/* Zeroed. */
void *heap_allocate(struct pickle_heap *heap, size_t size, parity_error *error);

/* Takes the file's pages out of resident memory. The values stay valid. */
void heap_trim(const struct pickle_heap *heap);

void heap_free(struct pickle_heap *heap);

#endif
