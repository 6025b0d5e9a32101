/* Opens a bundle as a run, reads its elements, and judges it against itself. A bundle that
 * starts with '*' is opened by that pattern, and one with 'r' may be raw binary. A file named
 * policy.yaml may describe the others. */
#include "framework/align/align.h"
#include "framework/formats/formats.h"
#include "framework/judge/judge.h"
#include "framework/tensor/reader.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { MOST_ELEMENTS = 1 << 14, MOST_TENSORS = 64 };

static void read_range(const struct tensor *tensor, size_t replica, uint64_t first, size_t count)
{
    static unsigned char copy[16 * MOST_ELEMENTS];
    parity_error error = {0};
    struct reader *reader = reader_open(tensor, replica, &error);
    const void *view = reader ? reader_view(reader, first, count, &error) : NULL;
    if (view)
        memcpy(copy, view, count * parity_dtype_size(tensor->dtype));
    else
        fuzz_refused(&error);
    reader_close(reader, NULL);
}

/* Returns whether all of it was read. */
static bool read_both_ends(const struct tensor *tensor)
{
    uint64_t elements = shape_elements(&tensor->shape);
    size_t count = elements < MOST_ELEMENTS ? elements : MOST_ELEMENTS;
    if (tensor->defect || !count)
        return true;
    read_range(tensor, 0, 0, count);
    read_range(tensor, tensor->replicas - 1, elements - (count + 1) / 2, (count + 1) / 2);
    return count == elements;
}

static void judge_against_itself(struct run *run)
{
    struct results results = {0};
    struct policy *policy = policy_create(NULL);
    struct test_result *test = test_result_create("fuzz", NULL);
    REQUIRE(policy && test && results_add(&results, test, NULL) &&
            policy_add_test(policy, "bitwise: {}", "fuzz", NULL));
    test->compares_files = true;
    parity_error error = {0};
    if (align_runs(policy_alignment(policy), &(struct compared_runs){.baseline = run}, test,
                   &error)) {
        judge(&(struct comparison){.baseline = run, .candidate = run, .policy = policy}, test);
        for (size_t i = 0; i < test->tensors.count; i++) {
            const struct tensor *tensor = run_find(run, test->tensors.items[i].name);
            enum verdict status = test->tensors.items[i].status;
            REQUIRE(tensor && !(tensor->defect && status == VERDICT_PASS));
            REQUIRE(tensor->defect || tensor->replicas > 1 || status != VERDICT_FAIL);
        }
    } else {
        fuzz_refused(&error);
    }
    results_free(&results);
    policy_free(policy);
}

void fuzz_use_run(struct run *run)
{
    bool is_small = run->tensors.count <= MOST_TENSORS;
    for (size_t i = 0; i < run->tensors.count && i < MOST_TENSORS; i++)
        is_small &= read_both_ends(&run->tensors.items[i]);
    if (is_small)
        judge_against_itself(run);
    run_free(run);
}

bool fuzz_files(const struct text *input)
{
    struct arena arena = {0};
    parity_error error = {0};
    const char *path = bundle_unpack(input, &arena), first = *text_string(input);
    struct open_options options = {.dtype = input->length % 2 ? PARITY_F8_E4M3 : PARITY_NO_DTYPE};
    const struct shape raw_shape = {2, {2, 3}};
    if (first == 'r')
        options =
            (struct open_options){PARITY_F32, &raw_shape, .column_major = true, .big_endian = true};
    struct policy *policy = policy_create(NULL);
    REQUIRE(policy);
    if (policy_add_file(policy, "policy.yaml", NULL))
        options.descriptions = policy_files(policy);
    struct run *run = run_open(first == '*' ? "*" : path, &options, &error);
    policy_free(policy);
    arena_free(&arena);
    if (!run)
        return fuzz_refused(&error);
    fuzz_use_run(run);
    return true;
}
