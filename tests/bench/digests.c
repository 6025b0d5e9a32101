/* Times the digests of two files of 90,177,536 elements against reading both once. */
#include "framework/base/files.h"
#include "framework/base/isa.h"
#include "framework/base/number.h"
#include "framework/base/threads.h"
#include "framework/measure/digest/take.h"
#include "framework/tensor/convert.h"
#include "framework/tensor/window.h"
#include "tests/bench/support/normal.h"
#include "tests/bench/support/reading.h"
#include "tests/bench/support/timing.h"

#include <math.h>
#include <stdlib.h>

enum { ELEMENTS = 90177536, BATCH = 4096, ROUNDS = 9, FILES = 2 };

static const double TARGET = 2.5;
static parity_error failure;

static void require(bool ok)
{
    if (ok)
        return;
    (void)fprintf(stderr, "bench_digests: %s\n", failure.message);
    exit(2);
}

static bool write_elements(FILE *stream, const void *context, parity_error *error)
{
    (void)error;
    parity_dtype dtype = *(const parity_dtype *)context;
    double values[BATCH];
    char stored[sizeof values];
    uint64_t state = 1;
    for (size_t at = 0; at < ELEMENTS; at += BATCH) {
        for (size_t i = 0; i < BATCH; i++)
            values[i] = next_normal(&state);
        elements_store(stored, dtype, values, BATCH);
        (void)fwrite(stored, parity_dtype_size(dtype), BATCH, stream);
    }
    return true;
}

static const char *add_file(struct run *run, const char *folder, int number, parity_dtype dtype)
{
    const char *path = arena_format(&run->arena, "%s/%d", folder, number);
    require(path ? file_replace(path, write_elements, &dtype, &failure) : fail_no_memory(&failure));
    struct storage *storage = storage_from_file(path, &failure);
    require(storage && run_adopt_storage(run, storage, &failure));
    struct tensor *tensor =
        run_add_tensor(run, path, dtype, &(struct shape){1, {ELEMENTS}}, &failure);
    require(tensor && run_add_shard(run, tensor, &(struct shard){.storage = storage}, &failure));
    return path;
}

static void digest_both(void *context)
{
    const struct run *run = context;
    struct digest *digest = digest_create(DIGEST_USUAL_BUCKETS, &failure);
    for (size_t i = 0; i < FILES; i++)
        require(digest && digest_take((struct operand){&run->tensors.items[i], 0},
                                      &(struct digest_request){0}, digest, &failure));
    free(digest);
}

static void time_dtype(parity_dtype dtype, const char *folder)
{
    struct run *run = run_create(folder, &failure);
    require(run);
    const char *paths[FILES];
    for (int i = 0; i < FILES; i++)
        paths[i] = add_file(run, folder, i, dtype);
    require(run_finish(run, &failure));
    struct contender contenders[] = {{"digest", digest_both, run, 0},
                                     {"mmap", read_both_mapped, paths, 0},
                                     {"read", read_both_copied, paths, 0}};
    time_interleaved(contenders, COUNT_OF(contenders), ROUNDS);
    print_ratio(parity_dtype_name(dtype), contenders[0].seconds,
                fmin(contenders[1].seconds, contenders[2].seconds), TARGET);
    run_free(run);
}

int main(void)
{
    static const parity_dtype dtypes[] = {PARITY_F64, PARITY_F32, PARITY_BF16, PARITY_F16};
    char folder[] = P_tmpdir "/bench_digests.XXXXXX";
    require(mkdtemp(folder) ||
            fail_errno(&failure, PARITY_SYSTEM_ERROR, "cannot create %s", folder));
    threads_force(1);
    window_allow_mapping(); /* as the command does */
    printf("%s elements, one thread, %s; the baseline reads the files once\n",
           number_grouped(ELEMENTS).text, isa_name(isa_level()));
    print_ratio_heading();
    for (size_t i = 0; i < COUNT_OF(dtypes); i++)
        time_dtype(dtypes[i], folder);
    return folder_remove(folder) ? 0 : 2;
}
