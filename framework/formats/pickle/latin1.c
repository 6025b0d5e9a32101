#include "framework/formats/pickle/pickle.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 8192 };

struct latin1 {
    struct storage storage;
    struct extent text;
    ARRAY_OF(uint64_t) starts; /* of each page of bytes, within the text */
};

struct page {
    unsigned char bytes[PAGE_BYTES];
    size_t size, text_size;
};

static bool decode_page(const struct extent *text, uint64_t start, struct page *page,
                        parity_error *error)
{
    unsigned char letters[2 * PAGE_BYTES];
    size_t count = text->size - start < sizeof letters ? text->size - start : sizeof letters;
    if (!storage_read(text->storage, text->position + start, count, letters, error))
        return false;
    size_t at = 0;
    for (page->size = 0; page->size < PAGE_BYTES && at < count; page->size++) {
        unsigned byte = letters[at++];
        if (byte >= 0x80 && ((byte | 1) != 0xc3 || at == count || (letters[at] & 0xc0) != 0x80))
            return fail(error, PARITY_BAD_FILE, "its bytes are damaged; copy or download it again");
        page->bytes[page->size] =
            (unsigned char)(byte < 0x80 ? byte : byte << 6 | (letters[at++] & 0x3fU));
    }
    page->text_size = at;
    return true;
}

static bool read_bytes(struct storage *storage, uint64_t offset, size_t size, void *into,
                       parity_error *error)
{
    const struct latin1 *latin1 = (const struct latin1 *)storage;
    for (size_t done = 0; done < size;) {
        struct page page;
        size_t skipped = (offset + done) % PAGE_BYTES;
        if (!decode_page(&latin1->text, latin1->starts.items[(offset + done) / PAGE_BYTES], &page,
                         error))
            return false;
        if (page.size <= skipped)
            return fail(error, PARITY_BAD_FILE, "a file changed while it was being read");
        size_t now = page.size - skipped < size - done ? page.size - skipped : size - done;
        memcpy((char *)into + done, page.bytes + skipped, now);
        done += now;
    }
    return true;
}

static void free_latin1(struct storage *storage)
{
    free(((struct latin1 *)storage)->starts.items);
}

bool latin1_decode(struct run *run, struct extent *extent, parity_error *error)
{
    static const struct storage_ops ops = {.read = read_bytes, .close = free_latin1};
    struct latin1 empty = {{&ops, .source = extent->storage}, .text = *extent};
    struct latin1 *latin1 = run_keep_storage(run, &empty, sizeof empty, error);
    if (!latin1)
        return false;
    struct page page;
    for (uint64_t at = 0; at < extent->size; at += page.text_size) {
        if (!ARRAY_APPEND(&latin1->starts, at))
            return fail_no_memory(error);
        if (!decode_page(extent, at, &page, error))
            return false;
        latin1->storage.size += page.size;
    }
    *extent = extent_of(&latin1->storage);
    return true;
}

bool latin1_read(struct extent text, void *into, size_t size)
{
    struct page page;
    bool fits = decode_page(&text, 0, &page, NULL) && page.size == size;
    if (fits)
        memcpy(into, page.bytes, size);
    return fits;
}
