/* Collectives on buffers that are out of the ordinary, and the order that messages give a run. */
#include <numparity/cuda.h>
#include <numparity/numparity.h>

static void expect(parity_run *run, bool holds, const char *what)
{
    if (!holds)
        parity_fail(run, "%s is wrong", what);
}

static float *on_device(parity_run *run, const float values[4])
{
    void *memory = NULL;
    expect(run,
           parity_cuda_allocate(&memory, 4 * sizeof *values, NULL) == PARITY_OK &&
               parity_cuda_copy(memory, values, 4 * sizeof *values, NULL) == PARITY_OK,
           "the device's buffer");
    return memory;
}

static void expect_on_device(parity_run *run, const float *memory, float first, float last,
                             const char *what)
{
    float values[4] = {0};
    parity_cuda_copy(values, memory, sizeof values, NULL);
    expect(run, values[0] == first && values[3] == last, what);
}

static void on_gpu(parity_run *run)
{
    int me = parity_axis_index(run, "dp");
    if (parity_axis_size(run, "dp") == 2) {
        float *x = on_device(run, (float[]){(float)me + 1, 2, 3, 4});
        float *y = on_device(run, (float[4]){0});
        parity_send(run, "dp", x, 4, PARITY_F32, 1 - me);
        parity_receive(run, "dp", y, 4, PARITY_F32, 1 - me);
        expect_on_device(run, y, (float)(2 - me), 4, "receive");
        parity_allreduce(run, "dp", x, 4, PARITY_F32);
        expect_on_device(run, x, 3, 8, "allreduce");
        parity_allgather(run, "dp", x, 2, y, 4, PARITY_F32);
        expect_on_device(run, y, 3, 4, "allgather");
        parity_cuda_free(x);
        parity_cuda_free(y);
    }
    float done = 1;
    PARITY_RECORD(run, "done", &done);
}

PARITY_TEST(buffers, on_gpu, .workload = on_gpu,
            .layouts = "dp=2,device=cuda; dp=2,device=cuda,transport=mpi");

/* The last stage records first, which neither the ranks' order nor the names' would suggest. */
static void backwards(parity_run *run)
{
    static const char *const names[] = {"x", "y", "z"};
    int stage = parity_axis_index(run, "pp");
    float value = 1;
    if (stage < 2)
        parity_receive(run, "pp", &value, 1, PARITY_F32, stage + 1);
    PARITY_RECORD(run, names[stage], &value);
    if (stage > 0)
        parity_send(run, "pp", &value, 1, PARITY_F32, stage - 1);
}

PARITY_TEST(buffers, backwards, .workload = backwards, .baseline = "pp=3",
            .layouts = "pp=3,threads=1");

static void huge(parity_run *run)
{
    enum { ONE = 0x3f80, TWO = 0x4000, FOUR = 0x4080 };
    const size_t count = ((size_t)1 << 31) + 6, last = count - 1;
    int me = parity_axis_index(run, "dp");
    parity_bf16 *x = parity_axis_size(run, "dp") == 2 ? parity_alloc(run, count, sizeof *x) : NULL;
    if (x) {
        x[last].bits = me ? TWO : ONE;
        parity_broadcast(run, "dp", x, count, PARITY_BF16, 1);
        expect(run, x[last].bits == TWO, "broadcast");
        parity_allreduce(run, "dp", x, count, PARITY_BF16);
        expect(run, x[last].bits == FOUR, "allreduce");
        if (me)
            parity_send(run, "dp", x + count / 2, count, PARITY_U8, 0);
        else
            parity_receive(run, "dp", x, count, PARITY_U8, 1);
        expect(run, me || x[count / 2 - 1].bits == FOUR, "receive");
    }
    float done = 1;
    PARITY_RECORD(run, "done", &done);
}

PARITY_TEST(buffers, huge, .workload = huge, .layouts = "dp=2; dp=2,transport=mpi");
