/* Workloads that use the collectives wrongly. Each must end as an error, long before its limit. */
#include <numparity/numparity.h>
#include <stdlib.h>
#include <unistd.h>

static float x[8], y[8];

static void disagree_on_operation(parity_run *run, int me)
{
    (me ? parity_allreduce_max : parity_allreduce)(run, "dp", x, 4, PARITY_F32);
}

static void disagree_on_count(parity_run *run, int me)
{
    parity_allreduce(run, "dp", x, me ? 5 : 4, PARITY_F32);
}

static void disagree_on_dtype(parity_run *run, int me)
{
    parity_allreduce(run, "dp", x, 4, me ? PARITY_I32 : PARITY_F32);
}

static void disagree_on_root(parity_run *run, int me)
{
    parity_broadcast(run, "dp", x, 4, PARITY_F32, me);
}

static void disagree_on_axis(parity_run *run, int me)
{
    parity_barrier(run, me ? "tp,dp" : "dp,tp");
}

static void disagree_on_pieces(parity_run *run, int me)
{
    parity_allgather(run, "dp", x, me ? 3 : 4, y, 8, PARITY_F32);
}

static void disagree_in_alltoall(parity_run *run, int me)
{
    const size_t out[] = {1, 2}, in[] = {me ? 3 : 1, me ? 2 : 1};
    parity_alltoall(run, "dp", x, out, y, in, PARITY_F32);
}

static void disagree_on_message(parity_run *run, int me)
{
    if (me)
        parity_receive(run, "dp", x, 5, PARITY_F32, 0);
    else
        parity_send(run, "dp", x, 4, PARITY_F32, 1);
}

static void finish_early(parity_run *run, int me)
{
    for (int step = 0; step < 2 - me; step++)
        parity_barrier(run, "dp");
}

static void never_receive(parity_run *run, int me)
{
    if (me == 0)
        parity_send(run, "dp", x, 4, PARITY_F32, 1);
    parity_barrier(run, "dp");
}

static void never_send(parity_run *run, int me)
{
    if (me == 0)
        parity_receive(run, "dp", x, 4, PARITY_F32, 1);
}

static void receive_first(parity_run *run, int me)
{
    parity_receive(run, "dp", x, 4, PARITY_F32, 1 - me);
    parity_send(run, "dp", x, 4, PARITY_F32, 1 - me);
}

static void receive_from_self(parity_run *run, int me)
{
    if (me)
        parity_receive(run, "dp", x, 4, PARITY_F32, me);
}

static void pass_null(parity_run *run, int me)
{
    parity_allreduce(run, "dp", me ? NULL : x, 4, PARITY_F32);
}

static void pass_negative_count(parity_run *run, int me)
{
    parity_allreduce(run, "dp", x, (size_t)-me, PARITY_F32);
}

static void pass_bad_peer(parity_run *run, int me)
{
    parity_send(run, "dp", x, 4, PARITY_F32, me + 1);
}

static void overlap(parity_run *run, int me)
{
    parity_allgather(run, "dp", x + me, 4, x, 8, PARITY_F32);
}

static void ask_for_mpi(parity_run *run, int me)
{
    void *handle;
    (void)me;
    parity_communicator(run, "dp", "mpi", &handle, sizeof handle);
}

static void crash(parity_run *run, int me)
{
    parity_barrier(run, "dp");
    if (me == 1)
        abort();
    parity_allreduce(run, "dp", x, 4, PARITY_F32);
}

static void hang(parity_run *run, int me)
{
    parity_barrier(run, "dp");
    if (me == 1)
        pause();
    parity_allreduce(run, "dp", x, 4, PARITY_F32);
}

static void commit(parity_run *run, void (*mistake)(parity_run *, int))
{
    if (parity_world_size(run) > 1)
        mistake(run, parity_rank(run));
    PARITY_RECORD(run, "y", y, .shape = {8});
}

#define MISUSE(name, layout)                                                                       \
    static void name##_workload(parity_run *run)                                                   \
    {                                                                                              \
        commit(run, name);                                                                         \
    }                                                                                              \
    PARITY_TEST(misuse, name, .workload = name##_workload,                                         \
                .layouts = layout "; " layout ",transport=mpi")

MISUSE(disagree_on_operation, "dp=2");
MISUSE(disagree_on_count, "dp=2");
MISUSE(disagree_on_dtype, "dp=2");
MISUSE(disagree_on_root, "dp=2");
MISUSE(disagree_on_axis, "dp=2,tp=2");
MISUSE(disagree_on_pieces, "dp=2");
MISUSE(disagree_in_alltoall, "dp=2");
MISUSE(disagree_on_message, "dp=2");
MISUSE(finish_early, "dp=2");
MISUSE(never_receive, "dp=2");
MISUSE(never_send, "dp=2");
MISUSE(receive_first, "dp=2");
MISUSE(receive_from_self, "dp=2");
MISUSE(pass_null, "dp=2");
MISUSE(pass_negative_count, "dp=2");
MISUSE(pass_bad_peer, "dp=2");
MISUSE(overlap, "dp=2");
MISUSE(ask_for_mpi, "dp=2");
MISUSE(crash, "dp=3");
MISUSE(hang, "dp=3");
