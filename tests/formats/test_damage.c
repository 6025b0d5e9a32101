/* A damaged file may open or be refused, but whatever opens must be readable within bounds. */
#include "framework/base/files.h"
#include "framework/formats/formats.h"
#include "framework/tensor/dtype.h"
#include "framework/tensor/reader.h"
#include "tests/support/scratch.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#define DATA SELFTEST_SOURCE_DIR "/tests/data/formats/"

static struct text read_sample(const char *path)
{
    struct text bytes = {0};
    cr_assert(file_read(path, 1 << 20, &bytes, NULL), "cannot read %s", path);
    return bytes;
}

static void copy_sample(const char *path)
{
    struct text bytes = read_sample(path);
    scratch_bytes(strrchr(path, '/') + 1, bytes.bytes, bytes.length);
    text_free(&bytes);
}

static void read_start(const struct tensor *tensor)
{
    unsigned char copy[4096];
    size_t size = dtype_info(tensor->dtype)->size, count = sizeof copy / size;
    if (count > shape_elements(&tensor->shape))
        count = shape_elements(&tensor->shape);
    struct reader *reader = reader_open(tensor, 0, NULL);
    const void *view = reader ? reader_view(reader, 0, count, NULL) : NULL;
    if (view)
        memcpy(copy, view, count * size);
    reader_close(reader, NULL);
}

static bool opens(const char *path)
{
    parity_error error = {0};
    struct run *run = run_open(path, NULL, &error);
    if (!run && (!error.status || strlen(error.message) <= strlen(path) + 2))
        cr_assert_fail("%s was refused without a cause", path);
    for (size_t i = 0; run && i < run->tensors.count; i++)
        read_start(&run->tensors.items[i]);
    run_free(run);
    return run != NULL;
}

/* SELFTEST_ROUNDS asks for more than the usual number of rounds. */
static void damage(const char *path)
{
    const char *asked = getenv("SELFTEST_ROUNDS"), *name = strrchr(path, '/') + 1;
    long rounds = asked ? strtol(asked, NULL, 10) : 150, refused = 0;
    struct text sample = read_sample(path);
    struct seeded random = seeded_start(sample.length);
    cr_assert(opens(scratch_bytes(name, sample.bytes, sample.length)));
    for (long round = 0; round < rounds; round++) {
        char *a = sample.bytes + seeded_below(&random, sample.length);
        char *b = sample.bytes + seeded_below(&random, sample.length);
        char was_a = *a, was_b = *b;
        *a = (char)(round % 2 ? seeded_bits(&random) : (uint64_t)(*a ^ 1 << round / 2 % 8));
        if (round % 3 == 0)
            *b = was_a;
        refused += !opens(scratch_bytes(name, sample.bytes, sample.length));
        *b = was_b;
        *a = was_a;
    }
    cr_assert(refused > 0, "no damage to %s was noticed", name);
    text_free(&sample);
}

Test(damage, to_single_files)
{
    static const char *const paths[] = {
        DATA "model.safetensors", DATA "compressed.npz",   DATA "npy_edge/bf16.npy",
        DATA "torch_flat.pt",     DATA "torch_legacy.pt",  DATA "torch_objects.pt",
        DATA "torch_module.pt",   DATA "dtensor/rank0.pt", DATA "torch_unreadable.pt"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        damage(paths[i]);
}

Test(damage, to_metadata)
{
    copy_sample(DATA "dcp_1rank/__0_0.distcp");
    damage(DATA "dcp_1rank/.metadata");
}

Test(damage, to_an_index)
{
    copy_sample(DATA "sharded/model-00001-of-00002.safetensors");
    copy_sample(DATA "sharded/model-00002-of-00002.safetensors");
    damage(DATA "sharded/model.safetensors.index.json");
}
