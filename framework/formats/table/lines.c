#include "framework/formats/table/lines.h"

#include <inttypes.h>
#include <string.h>

static bool read_more(struct lines *lines, parity_error *error)
{
    char block[32 << 10];
    struct text *buffer = &lines->buffer;
    uint64_t left = lines->file->size - lines->buffered_to;
    size_t size = left < sizeof block ? (size_t)left : sizeof block;
    if (buffer->length - lines->next > LINE_MOST_BYTES)
        return fail(error, PARITY_BAD_FILE, "line %" PRIu64 " is longer than 16 MiB; divide it",
                    lines->number + 1);
    if (!storage_read(lines->file, lines->buffered_to, size, block, error))
        return false;
    if (memchr(block, 0, size))
        return fail(error, PARITY_BAD_FILE,
                    "it holds zero bytes after line %" PRIu64
                    ", as a crash may leave; write it again",
                    lines->number);
    if (lines->next)
        memmove(buffer->bytes, buffer->bytes + lines->next, buffer->length -= lines->next);
    text_append_bytes(buffer, block, size);
    bool has_mark = lines->buffered_to == 0 && size >= 3 && memcmp(block, "\xef\xbb\xbf", 3) == 0;
    lines->next = has_mark ? 3 : 0;
    lines->buffered_to += size;
    return !buffer->failed || fail_no_memory(error);
}

bool lines_next(struct lines *lines, struct span *line, parity_error *error)
{
    for (size_t length = 0;;) {
        const char *start = text_string(&lines->buffer) + lines->next;
        size_t held = lines->buffer.length - lines->next;
        length += strcspn(start + length, "\r\n");
        /* A carriage return may be the first half of a line's end. */
        if (length + 1 >= held && lines->buffered_to < lines->file->size) {
            if (!read_more(lines, error))
                return false;
            continue;
        }
        *line = (struct span){held ? start : NULL, length};
        lines->next += length + (length < held) + (strncmp(start + length, "\r\n", 2) == 0);
        lines->number += held > 0;
        return true;
    }
}
