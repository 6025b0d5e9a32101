/* Usage: selftest_replay TARGET FILE...   with absolute paths. Prints the files that are refused.
 */
#include "framework/base/files.h"
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
    fuzz_target *target = fuzz_start(argc > 1 ? argv[1] : NULL);
    for (int i = 2; i < argc; i++) {
        struct text input = {0};
        REQUIRE(file_read(argv[i], 1 << 24, &input, NULL));
        if (!target(&input))
            puts(argv[i]);
        text_free(&input);
    }
    return 0;
}
