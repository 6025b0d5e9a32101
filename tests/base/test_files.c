#include "framework/base/files.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

static bool write_string(FILE *stream, const void *string, parity_error *error)
{
    (void)fputs(string, stream);
    return strcmp(string, "broken") != 0 || fail(error, PARITY_BAD_ARGUMENT, "gave up");
}

static void expect_content(const char *path, const char *expected)
{
    struct text text = {0};
    cr_expect(file_read(path, 100, &text, NULL));
    cr_expect_str_eq(text_string(&text), expected);
    text_free(&text);
}

Test(files, replacing_creates_folders_and_follows_links)
{
    const char *path = scratch_path("a/b/report"), *link = scratch_path("link");
    cr_assert(file_replace(path, write_string, "first", NULL));
    cr_assert(symlink(path, link) == 0);
    cr_assert(file_replace(link, write_string, "second", NULL));
    expect_content(path, "second");
}

Test(files, a_failed_replacement_keeps_the_old_file)
{
    const char *path = scratch_text("policy", "old");
    cr_expect(!file_replace(path, write_string, "broken", NULL));
    expect_content(path, "old");
}

Test(files, a_full_disk_names_the_path)
{
    parity_error error;
    cr_assert(!file_replace("/dev/full", write_string, "x", &error));
    cr_expect(strstr(error.message, "/dev/full") && strstr(error.message, "No space"));
}

Test(files, reading_stops_at_the_limit)
{
    struct text text = {0};
    parity_error error;
    cr_expect(!file_read(scratch_text("long", "12345"), 4, &text, &error));
    cr_expect(strstr(error.message, "limit"));
    text_free(&text);
}
