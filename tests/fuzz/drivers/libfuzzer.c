/* Usage: selftest_fuzzer --target=NAME [libFuzzer's flags] CORPUS...   with absolute paths */
#include "tests/fuzz/fuzz.h"

#include <signal.h>
#include <string.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static fuzz_target *target;

/* libFuzzer takes SIGUSR1 as a request to finish. */
static void finish(int number)
{
    (void)number;
    (void)raise(SIGUSR1);
}

/* libFuzzer passes over flags with two dashes. */
int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    const char *equals = *argc > 1 ? strchr((*argv)[1], '=') : NULL;
    target = fuzz_start(equals ? equals + 1 : NULL);
    (void)sigaction(SIGXCPU, &(struct sigaction){.sa_handler = finish}, NULL);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct text input = {0};
    text_append_bytes(&input, (const char *)bytes, size);
    target(&input);
    text_free(&input);
    return 0;
}
