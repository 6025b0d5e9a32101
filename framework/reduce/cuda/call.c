#include "framework/reduce/cuda/call.h"

#include "framework/base/options.h"

#include <stdarg.h>
#include <stdio.h>

enum { DEFAULT_THREADS = 256, MOST_BLOCKS = 1 << 20, MOST_TOTALS_BYTES = 8 << 20 };

static bool read_options(struct call *call, const parity_cuda_options *given)
{
    if (!given)
        return true;
    if (given->size < offsetof(parity_cuda_options, threads) + sizeof given->threads)
        return fail(&call->error, PARITY_BAD_ARGUMENT,
                    "the options have no valid size; fill them with PARITY_CUDA_OPTIONS");
    if (!options_copy(&call->options, sizeof call->options, given, given->size))
        return fail(&call->error, PARITY_BAD_ARGUMENT,
                    "an option is set that numparity %s lacks; update it", parity_version());
    if (given->blocks > MOST_BLOCKS || given->threads > MOST_THREADS)
        return fail(&call->error, PARITY_BAD_ARGUMENT,
                    "a grid of %u blocks of %u threads is too large; ask for at most %d of %d",
                    given->blocks, given->threads, MOST_BLOCKS, MOST_THREADS);
    return true;
}

bool call_begin(struct call *call, const char *name, parity_dtype dtype,
                const parity_cuda_options *options)
{
    call->name = name;
    call->dtype = dtype;
    call->options = (parity_cuda_options){0};
    int gpus = 0;
    return device_count(&gpus, &call->error) && read_options(call, options);
}

parity_status call_end(struct call *call, bool succeeded, parity_error *error, const char *sizes,
                       ...)
{
    if (succeeded)
        return PARITY_OK;
    char text[160];
    va_list arguments;
    va_start(arguments, sizes);
    (void)vsnprintf(text, sizeof text, sizes, arguments);
    va_end(arguments);
    return refuse(error, call->error.status, "%s of %s, %s: %s", call->name,
                  parity_dtype_name(call->dtype), text, call->error.message);
}

bool call_check_buffer(struct call *call, const char *name, const void *data, parity_dtype dtype,
                       size_t rows, size_t columns)
{
    if (dtype != PARITY_F64 && dtype != PARITY_F32 && dtype != PARITY_F16 && dtype != PARITY_BF16)
        return fail(&call->error, PARITY_BAD_ARGUMENT,
                    "%s has the dtype %s; use f64, f32, f16 or bf16", name,
                    parity_dtype_name(dtype));
    size_t size = parity_dtype_size(dtype);
    if (rows == 0 || columns == 0)
        return true;
    if (rows > PTRDIFF_MAX / size / columns)
        return fail(&call->error, PARITY_BAD_ARGUMENT,
                    "%s would be larger than any memory; check the sizes", name);
    if (!data)
        return fail(&call->error, PARITY_BAD_ARGUMENT, "%s is NULL; pass GPU memory", name);
    if ((uintptr_t)data % size != 0)
        return fail(&call->error, PARITY_BAD_ARGUMENT,
                    "%s is misaligned; a GPU needs %s at a multiple of %zu bytes", name,
                    parity_dtype_name(dtype), size);
    return true;
}

bool call_check_terms(struct call *call, const char *name, size_t count)
{
    return count <= MOST_TERMS ||
           fail(&call->error, PARITY_BAD_ARGUMENT,
                "%s is above 2^30, the limit on a GPU; use the CPU's function", name);
}

bool call_check_workspace(struct call *call, size_t bytes, const char *query)
{
    size_t given = call->options.workspace ? call->options.workspace_bytes : 0;
    if (given < bytes)
        return fail(&call->error, PARITY_BAD_ARGUMENT,
                    "the workspace has %zu bytes but needs %zu; size it with %s", given, bytes,
                    query);
    if (bytes > 0 && (uintptr_t)call->options.workspace % sizeof(total_word) != 0)
        return fail(&call->error, PARITY_BAD_ARGUMENT,
                    "the workspace is misaligned; put it at a multiple of 8 bytes");
    return true;
}

bool call_clear_workspace(struct call *call, size_t bytes)
{
    return device_check(
        device_backend(NULL)->clear(call->options.workspace, bytes, call->options.stream),
        &call->error, "cudaMemsetAsync of the workspace's %zu bytes", bytes);
}

static unsigned threads_for(const struct call *call, enum kernel kernel)
{
    unsigned asked = call->options.threads ? call->options.threads : DEFAULT_THREADS;
    if (!kernel_has_teams(kernel))
        return asked;
    return (unsigned)least(parts_of(asked, WARP_LANES) * WARP_LANES, TEAM_THREADS);
}

bool call_launch(struct call *call, struct work work)
{
    parity_dtype dtype = work.dtype ? work.dtype : call->dtype;
    struct kernel_launch launch = {
        .function = kernel_address(work.kernel, dtype),
        .kernel = (int)work.kernel,
        .dtype = dtype,
        .job = work.job,
        .blocks = call->options.blocks,
        .threads = threads_for(call, work.kernel),
        .stream = call->options.stream,
    };
    if (work.items == 0)
        return true;
    if (launch.blocks == 0 &&
        !device_fit_blocks(&launch, parts_of(work.items, launch.threads), &call->error))
        return false;
    size_t blocks = greatest(launch.blocks, work.least_blocks);
    call->blocks = launch.blocks =
        (unsigned)least(blocks, work.most_blocks ? work.most_blocks : blocks);
    return device_launch(&launch, &call->error);
}

bool rows_are_packs(const void *data, parity_dtype dtype, size_t width)
{
    return ((uintptr_t)data | width * size_of(dtype)) % PACK_BYTES == 0;
}

unsigned team_for(size_t loads)
{
    unsigned members = 1;
    while (members < WARP_LANES && loads / members / 2 >= PACKS_AT_ONCE)
        members *= 2;
    return members;
}

struct totals totals_for(parity_dtype dtype, bool products, void *words)
{
    int factors = products ? 2 : 1;
    if (dtype == PARITY_F64)
        return (struct totals){words, TOTAL_WORDS(factors * WIDE_BITS), factors * WIDE_LOWEST};
    return (struct totals){words, TOTAL_WORDS(factors * NARROW_BITS), factors * NARROW_LOWEST};
}

size_t totals_bytes(struct totals totals, size_t count)
{
    return count * (size_t)totals.words_each * sizeof(total_word);
}

size_t totals_that_fit(struct totals totals)
{
    return MOST_TOTALS_BYTES / totals_bytes(totals, 1);
}
