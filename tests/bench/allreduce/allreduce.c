/* A 64 MiB all-reduce of f32 with order=exact, against MPI_Allreduce between the same processes.
 * Without arguments it starts itself under mpiexec on 2, 4 and 8 ranks. */
#include "fixtures/collectives/comm.h"
#include "fixtures/run/state.h"
#include "fixtures/transport/mpi.h"
#include "framework/base/clock.h"
#include "tests/bench/support/timing.h"

#include <math.h>
#include <mpi.h>
#include <numparity/collectives.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 16 << 20, ROUNDS = 5, SHORT_CALLS = 1000 };
enum contender_kind { NATIVE_IN_PLACE, NATIVE_APART, EXACT_LOCAL, EXACT_MPI, KINDS };

struct bench {
    struct parity_run local, mpi;
    float *input, *buffer;
};

static void require(bool succeeded, const parity_error *error)
{
    if (!succeeded) {
        (void)fprintf(stderr, "error: %s\n", error->message);
        exit(2);
    }
}

static const struct layout *layout_of(int ranks, const char *transport, struct arena *arena)
{
    parity_error error = {.message = "out of memory"};
    struct layout *layout = arena_alloc(arena, 1, sizeof *layout);
    const char *text = arena_format(arena, "dp=%d,order=exact,transport=%s", ranks, transport);
    require(layout && text && layout_parse(text, arena, layout, &error), &error);
    return layout;
}

static void join(struct parity_run *run, const struct layout *layout, int rank, const char *hub)
{
    parity_error error;
    run_state_init(run, layout, rank, 0);
    run->comm = comm_join(layout, rank, hub, &error);
    require(run->comm != NULL, &error);
}

static void leave(struct parity_run *run)
{
    parity_error error;
    require(run->status == PARITY_OK, &run->error);
    require(comm_finish(run->comm, &error), &error);
    comm_close(run->comm);
    run_state_free(run);
}

/* The barriers sleep, so that a rank that has finished takes no core from the others. */
static double time_once(struct bench *bench, enum contender_kind kind)
{
    memcpy(bench->buffer, bench->input, COUNT * sizeof(float));
    parity_barrier(&bench->local, "dp");
    double start = clock_seconds();
    if (kind == EXACT_LOCAL || kind == EXACT_MPI)
        parity_allreduce(kind == EXACT_MPI ? &bench->mpi : &bench->local, "dp", bench->buffer,
                         COUNT, PARITY_F32);
    else
        MPI_Allreduce(kind == NATIVE_APART ? bench->input : MPI_IN_PLACE, bench->buffer, COUNT,
                      MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    double span[] = {-start, clock_seconds()};
    parity_allreduce_max(&bench->local, "dp", span, 2, PARITY_F64);
    return span[1] + span[0];
}

static void print_rows(int ranks, const double seconds[KINDS])
{
    double baseline = fmin(seconds[NATIVE_IN_PLACE], seconds[NATIVE_APART]);
    for (enum contender_kind kind = EXACT_LOCAL; kind < KINDS; kind++) {
        char what[64];
        (void)snprintf(what, sizeof what, "%d ranks, exact, transport=%s", ranks,
                       kind == EXACT_MPI ? "mpi" : "local");
        print_ratio(what, seconds[kind], baseline, ranks == 2 ? 1.5 : 0);
    }
}

/* What it costs that ranks compare their calls, and sleep while they wait. */
static void time_short_calls(struct bench *bench, int rank, int ranks)
{
    double seconds[2] = {INFINITY, INFINITY};
    for (int round = 0; round < 2 * ROUNDS; round++) {
        float x = 0;
        MPI_Barrier(MPI_COMM_WORLD);
        double start = clock_seconds();
        for (int call = 0; call < SHORT_CALLS; call++) {
            if (round % 2)
                MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
            else
                parity_allreduce(&bench->local, "dp", &x, 1, PARITY_F32);
        }
        seconds[round % 2] = fmin(seconds[round % 2], clock_seconds() - start);
    }
    char what[64];
    (void)snprintf(what, sizeof what, "%d ranks, %d calls on one element, local", ranks,
                   SHORT_CALLS);
    if (rank == 0)
        print_ratio(what, seconds[0], seconds[1], 0);
}

static int run_rank(const char *hub)
{
    int rank, ranks;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    struct arena arena = {0};
    struct bench bench;
    join(&bench.local, layout_of(ranks, "local", &arena), rank, hub);
    join(&bench.mpi, layout_of(ranks, "mpi", &arena), rank, hub);
    bench.input = parity_alloc(&bench.local, COUNT, sizeof(float));
    bench.buffer = parity_alloc(&bench.local, COUNT, sizeof(float));
    require(bench.input && bench.buffer, &bench.local.error);
    parity_fill_normal(&bench.local, "x", (uint64_t)rank * COUNT, bench.input, COUNT, PARITY_F32, 0,
                       1);

    double seconds[KINDS] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (int round = 0; round < ROUNDS; round++)
        for (enum contender_kind kind = 0; kind < KINDS; kind++)
            seconds[kind] = fmin(seconds[kind], time_once(&bench, kind));
    if (rank == 0)
        print_rows(ranks, seconds);
    if (ranks == 2)
        time_short_calls(&bench, rank, ranks);
    leave(&bench.mpi);
    leave(&bench.local);
    arena_free(&arena);
    return MPI_Finalize();
}

static bool start_ranks(const char *program, int ranks)
{
    struct arena arena = {0};
    parity_error error;
    const struct mpi_plugin *plugin = mpi_plugin(&error);
    struct hub *hub = plugin ? hub_open(NULL, ranks, &error) : NULL;
    require(hub != NULL, &error);
    (void)fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        /* MPI is fastest spinning where each rank has a core, and yielding where not. */
        bool crowded = ranks > sysconf(_SC_NPROCESSORS_ONLN);
        setenv("OMPI_MCA_mpi_yield_when_idle", crowded ? "1" : "0", 0);
        mpi_prepare_environment(NULL);
        execlp(plugin->mpiexec, plugin->mpiexec, "-n", arena_format(&arena, "%d", ranks), program,
               hub->shared.address, NULL);
        _exit(127);
    }
    int status = 1;
    waitpid(child, &status, 0);
    hub_close(hub);
    arena_free(&arena);
    return status == 0;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return run_rank(argv[1]);
    puts("all-reduce of 64 MiB of f32; the baseline is MPI_Allreduce, in place or not, whichever "
         "is faster");
    print_ratio_heading();
    for (int ranks = 2; ranks <= 8; ranks *= 2)
        if (!start_ranks(argv[0], ranks))
            return 2;
    return 0;
}
