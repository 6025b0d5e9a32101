/* Workloads on GPUs, for test_gpu.py, which gives them the test doubles. */
#include <dlfcn.h>
#include <numparity/numparity.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { N = 1003 };

static bool uses_gpu(parity_run *run)
{
    return strcmp(parity_setting(run, "device", "cpu"), "cuda") == 0;
}

/* The buffer itself, or with device=cuda a copy on the GPU. */
static void *place(parity_run *run, void *host, size_t bytes)
{
    void *gpu = host;
    parity_error error;
    if (uses_gpu(run) &&
        (parity_cuda_allocate(&gpu, bytes, &error) || parity_cuda_copy(gpu, host, bytes, &error)))
        parity_fail(run, "%s", error.message);
    return gpu;
}

static float *normal(parity_run *run, size_t first, size_t count)
{
    float *x = parity_alloc(run, count, sizeof *x);
    parity_fill_normal(run, "x", first, x, count, PARITY_F32, 0, 1);
    return x;
}

static void sharded(parity_run *run)
{
    parity_range part = parity_split(run, "dp", N);
    float *x = normal(run, part.first, part.count);
    if (parity_setting_flag(run, "bug", false))
        x[0] += 1;
    float *placed = place(run, x, part.count * sizeof *x);
    PARITY_RECORD(run, "x", placed, .shape = {N}, .split = {"dp"});

    float *matrix = place(run, normal(run, 0, 35), 35 * sizeof *x);
    PARITY_RECORD(run, "window", matrix + 29, .shape = {4, 3}, .strides = {-7, 2});

    parity_record_digests(run, 128);
    PARITY_RECORD(run, "digested", placed, .shape = {N}, .split = {"dp"});
}

static void greedy(parity_run *run)
{
    void *memory;
    parity_error error;
    if (parity_rank(run) == 1 && parity_cuda_allocate(&memory, (size_t)5 << 30, &error))
        parity_fail(run, "%s", error.message);
    sharded(run);
}

#define BITWISE .policy = "bitwise: {}"

PARITY_TEST(device, records, .workload = sharded, BITWISE,
            .layouts = "device=cuda; dp=2,device=cuda; dp=3,device=cuda");
PARITY_TEST(device, bug, .workload = sharded, BITWISE, .layouts = "device=cuda,bug=on");
PARITY_TEST(device, greedy, .workload = greedy, .layouts = "dp=2,device=cuda");
PARITY_TEST(needs, gpus, .workload = sharded, .layouts = "device=cuda", .gpus = 4);
PARITY_TEST(needs, memory, .workload = sharded, .layouts = "device=cuda", .gpu_memory = "2 GiB");
PARITY_TEST(needs, sm, .workload = sharded, .layouts = "device=cuda", .compute_capability = 90);

/* Both sides have the same mesh and order, so only the transport and the device differ. */
static void sums(parity_run *run)
{
    size_t rank = (size_t)parity_rank(run), ranks = (size_t)parity_world_size(run);
    parity_bf16 *terms = parity_alloc(run, N, sizeof *terms);
    parity_fill_normal(run, "x", rank * N, terms, N, PARITY_BF16, 0, 1);
    parity_bf16 *sum = place(run, terms, N * sizeof *sum);
    parity_allreduce(run, "dp", sum, N, PARITY_BF16);
    PARITY_RECORD(run, "sum", sum, .shape = {ranks, N}, .offset = {rank}, .count = {1});

    parity_range part = parity_split(run, "tp,dp", N);
    float *whole = place(run, normal(run, rank * N, N), N * sizeof *whole);
    parity_reduce_scatter(run, "tp,dp", whole, N, whole + part.first, part.count, PARITY_F32);
    parity_allgather(run, "tp,dp", whole + part.first, part.count, whole, N, PARITY_F32);
    PARITY_RECORD(run, "gathered", whole, .shape = {N});
}

PARITY_TEST(nccl, orders, .workload = sums, BITWISE, .baseline = "dp=3,tp=2",
            .layouts = "dp=3,tp=2,transport=nccl,device=cuda",
            .params = "order=exact; order=ring; order=tree; order=chain");

static void total(parity_run *run)
{
    parity_range part = parity_split(run, "dp", N);
    float *ones = parity_alloc(run, N, sizeof *ones);
    for (size_t i = 0; i < part.count; i++)
        ones[part.first + i] = 1;
    parity_allreduce(run, "dp", ones, N, PARITY_F32);
    PARITY_RECORD(run, "ones", ones, .shape = {N});
}

PARITY_TEST(nccl, total, .workload = total, BITWISE,
            .layouts = "dp=2,transport=nccl; dp=2,transport=nccl,order=exact");

/* With rank 0's link broken, rank 1 is seen to die only after rank 0 has reported that. */
static void dies_slowly(parity_run *run)
{
    total(run);
    if (parity_world_size(run) == 1)
        return;
    while (parity_rank(run) == 0)
        pause();
    usleep(50 * 1000);
    abort();
}

PARITY_TEST(fault, slow_death, .workload = dies_slowly, .layouts = "dp=2,transport=nccl");

/* Whole numbers, so that NCCL's own order cannot matter, in pieces of equal size. */
static void even_pieces(parity_run *run)
{
    enum { EVEN = 600 };
    parity_range part = parity_split(run, "dp", EVEN);
    float terms[EVEN];
    for (size_t i = 0; i < EVEN; i++)
        terms[i] = (float)(i * part.count);
    float *whole = place(run, terms, sizeof terms);
    float *piece =
        place(run, parity_alloc(run, part.count, sizeof *piece), part.count * sizeof *piece);
    parity_reduce_scatter(run, "dp", whole, EVEN, piece, part.count, PARITY_F32);
    PARITY_RECORD(run, "pieces", piece, .shape = {EVEN}, .split = {"dp"});
    parity_allgather(run, "dp", piece, part.count, whole, EVEN, PARITY_F32);
    PARITY_RECORD(run, "whole", whole, .shape = {EVEN});
}

PARITY_TEST(nccl, even_pieces, .workload = even_pieces, BITWISE,
            .layouts = "dp=2,transport=nccl; dp=3,transport=nccl,device=cuda");

/* Existing code, which calls the library itself. */
static void own_calls(parity_run *run)
{
    enum { NCCL_FLOAT = 7, NCCL_SUM = 0 };
    struct ncclComm *comm = parity_nccl_comm(run, "dp");
    int (*allreduce)(const void *, void *, size_t, int, int, struct ncclComm *, void *);
    *(void **)&allreduce = dlsym(dlopen("libnccl.so.2", RTLD_LAZY | RTLD_NOLOAD), "ncclAllReduce");
    parity_range part = parity_split(run, "tp", 2);
    float shares[2];
    for (size_t i = 0; i < part.count; i++)
        shares[i] = (float)(parity_split(run, "dp", N).count * (1 + part.first + i));
    float *sums = place(run, shares, sizeof shares);
    if (!comm || allreduce(sums, sums, part.count, NCCL_FLOAT, NCCL_SUM, comm, NULL) != 0)
        parity_fail(run, "ncclAllReduce failed");
    PARITY_RECORD(run, "sums", sums, .shape = {2}, .split = {"tp"});
}

PARITY_TEST(nccl, own_calls, .workload = own_calls, BITWISE, .params = "device=cuda",
            .layouts = "dp=2,tp=2,transport=nccl");
PARITY_TEST(mistake, no_nccl, .workload = own_calls, .params = "device=cuda", .layouts = "dp=2");
