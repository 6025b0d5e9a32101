/* A bundle spells a folder as one input, in a way that survives mutation:
 *
 *     \n@@NAME\n       starts a file. The first is opened if there is no other, else the folder.
 *     \n@+NAME\n       starts a stored member of the ZIP archive that this file then is.
 *     \n@*NAME\n       starts a compressed member.
 *     @8 ... @)        in a file or member, puts the length of what is enclosed before it, in 8
 *                      bytes; @4 and @2 likewise.
 *
 * So lengths and checksums stay right when the fuzzer changes what they cover. A file's name may
 * begin with subfolders. */
#include "tests/fuzz/fuzz.h"

#include <string.h>
#include <sys/stat.h>
#include <zip.h>

enum { MOST_PIECES = 128, LONGEST_NAME = 64 };

struct piece {
    char kind;
    const char *name, *bytes;
    size_t size;
};

static const char *find_piece(const char *at, const char *end)
{
    while ((at = memmem(at, (size_t)(end - at), "\n@", 2)) && !(at[2] && strchr("@+*", at[2])))
        at++;
    return at ? at : end;
}

static void fill_in_length(struct piece *piece, struct arena *arena)
{
    const char *end = piece->bytes + piece->size,
               *close = memmem(piece->bytes, piece->size, "@)", 2);
    const char *open = close ? memchr(piece->bytes, '@', (size_t)(close - piece->bytes)) : NULL;
    if (!open || !open[1] || !strchr("248", open[1]))
        return;
    uint64_t length = (uint64_t)(close - open - 2);
    struct text bytes = {0};
    text_append_bytes(&bytes, piece->bytes, (size_t)(open - piece->bytes));
    text_append_bytes(&bytes, (const char *)&length, (size_t)(open[1] - '0'));
    text_append_bytes(&bytes, open + 2, length);
    text_append_bytes(&bytes, close + 2, (size_t)(end - close - 2));
    piece->size = bytes.length;
    piece->bytes = text_move_to_arena(&bytes, arena);
}

static size_t split(const struct text *bundle, struct piece pieces[MOST_PIECES],
                    struct arena *arena)
{
    const char *at = text_string(bundle), *end = at + bundle->length;
    size_t count = 0;
    for (at = find_piece(at, end); at < end && count < MOST_PIECES;) {
        size_t length = strcspn(at + 3, "\n");
        const char *start = at + 3 + length + (at + 3 + length < end);
        struct piece *piece = &pieces[count++];
        piece->kind = at[2];
        piece->name = arena_substring(arena, at + 3, length < LONGEST_NAME ? length : LONGEST_NAME);
        piece->bytes = start;
        at = find_piece(start, end);
        piece->size = (size_t)(at - start);
        fill_in_length(piece, arena);
    }
    return count;
}

static void write_archive(const char *path, const struct piece *members, size_t count)
{
    zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    REQUIRE(zip);
    for (size_t i = 0; i < count; i++) {
        zip_source_t *source = zip_source_buffer(zip, members[i].bytes, members[i].size, 0);
        zip_int64_t index = zip_file_add(zip, members[i].name, source, 0);
        if (index < 0)
            zip_source_free(source);
        else
            zip_set_file_compression(zip, (zip_uint64_t)index,
                                     members[i].kind == '*' ? ZIP_CM_DEFLATE : ZIP_CM_STORE, 1);
    }
    REQUIRE(zip_close(zip) == 0);
}

/* The fuzzer writes in its own folder and nowhere else. False if no file can have that name. */
static bool make_room(const char *name, struct arena *arena)
{
    struct stat found;
    for (const char *part = name;; part++) {
        size_t length = strcspn(part, "/");
        if (strspn(part, ".") == length)
            return false;
        part += length;
        const char *path = arena_substring(arena, name, (size_t)(part - name));
        if (!*part)
            return stat(path, &found) != 0;
        (void)mkdir(path, 0700);
        if (stat(path, &found) != 0 || !S_ISDIR(found.st_mode))
            return false;
    }
}

const char *bundle_unpack(const struct text *bundle, struct arena *arena)
{
    struct piece pieces[MOST_PIECES];
    size_t count = split(bundle, pieces, arena), files = 0;
    const char *path = ".";
    fuzz_clear_folder();
    for (size_t i = 0, members; i < count; i += 1 + members) {
        for (members = 0; i + 1 + members < count && pieces[i + 1 + members].kind != '@';)
            members++;
        const char *name = pieces[i].name;
        if (!make_room(name, arena))
            continue;
        if (members)
            write_archive(name, &pieces[i + 1], members);
        else
            fuzz_write(name, pieces[i].bytes, pieces[i].size);
        path = files++ ? "." : name;
    }
    return path;
}
