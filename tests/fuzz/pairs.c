/* Compares a bundle's "a" with its "b" through the public calls, under its policy.yaml, and with
 * its "noise" and "initial" if it has them. Then "a" must equal a copy and a digest of itself. */
#include "runner/api/result.h"
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

static bool is_small(void *context, uint64_t done, uint64_t total)
{
    (void)done;
    return *(bool *)context = total <= 1 << 14;
}

static int compare(const parity_set *a, const parity_set *b, parity_compare_options options)
{
    parity_error error = {0};
    options.progress = is_small;
    options.context = &(bool){0};
    parity_result *result = parity_compare(a, b, &options, &error);
    if (result)
        fuzz_render(&result->results);
    else
        fuzz_refused(&error);
    int status = parity_result_exit_status(result);
    parity_result_destroy(result);
    return status;
}

static void check_copy(const parity_set *set, bool digests)
{
    parity_compare_options exact = PARITY_COMPARE_OPTIONS(.policy = "bitwise: {}");
    parity_error error = {0};
    if (compare(set, set, exact) != 0)
        return;
    parity_save_options options =
        PARITY_SAVE_OPTIONS(.digests = digests, .buckets = digests ? 128 : 0);
    if (parity_set_save(set, "copy", &options, &error) != PARITY_OK) {
        fuzz_refused(&error);
        return;
    }
    parity_set *copy = parity_set_open("copy", NULL, NULL);
    REQUIRE(copy && compare(set, copy, exact) != 1);
    parity_set_destroy(copy);
}

bool fuzz_pairs(const struct text *input)
{
    struct arena arena = {0};
    bundle_unpack(input, &arena);
    arena_free(&arena);
    const char *policy = access("policy.yaml", F_OK) == 0 ? "policy.yaml" : NULL;
    parity_open_options opening = PARITY_OPEN_OPTIONS(.policy_file = policy);
    parity_error error = {0};
    parity_set *a = parity_set_open("a", &opening, &error);
    parity_set *b = a ? parity_set_open("b", &opening, &error) : NULL;
    if (b) {
        parity_set *noise = parity_set_open("noise", &opening, NULL);
        parity_set *initial = parity_set_open("initial", &opening, NULL);
        compare(a, b,
                PARITY_COMPARE_OPTIONS(.policy_file = policy, .initial = initial,
                                       .noise = (const parity_set *[]){noise, NULL}));
        check_copy(a, input->length % 2);
        parity_set_destroy(noise);
        parity_set_destroy(initial);
    }
    bool is_accepted = b || fuzz_refused(&error);
    parity_set_destroy(a);
    parity_set_destroy(b);
    return is_accepted;
}
