/* A workload that calls MPI itself, as existing code would. */
#include <numparity/mpi.h>
#include <numparity/numparity.h>

enum { ROWS = 7, COLUMNS = 50 };

static void row_sums(parity_run *run)
{
    parity_range rows = parity_split(run, "dp", ROWS), columns = parity_split(run, "tp", COLUMNS);
    MPI_Comm comm = parity_mpi_comm(run, "tp");
    int position = -1;
    if (comm == MPI_COMM_NULL || MPI_Comm_rank(comm, &position) != MPI_SUCCESS ||
        position != parity_axis_index(run, "tp") || comm != parity_mpi_comm(run, "tp")) {
        parity_fail(run, "the communicator is not that of the axis");
        return;
    }
    int64_t sums[ROWS] = {0};
    for (size_t i = 0; i < rows.count; i++)
        for (size_t j = columns.first; j < columns.first + columns.count; j++)
            sums[i] += (int64_t)(parity_bits(run, "x", (rows.first + i) * COLUMNS + j) >> 32);
    MPI_Op operation = parity_setting_flag(run, "bug", false) ? MPI_MAX : MPI_SUM;
    MPI_Allreduce(MPI_IN_PLACE, sums, (int)rows.count, MPI_INT64_T, operation, comm);
    PARITY_RECORD(run, "sums", sums, .shape = {ROWS}, .split = {"dp"});
}

PARITY_TEST(own_mpi, row_sums, .workload = row_sums,
            .layouts = "dp=2,tp=2,transport=mpi; tp=2,transport=mpi,bug=on");

static void gives_up(parity_run *run)
{
    MPI_Comm comm = parity_mpi_comm(run, "tp");
    if (parity_rank(run) == 1)
        MPI_Abort(comm, 3);
    row_sums(run);
}

PARITY_TEST(own_mpi, aborts, .workload = gives_up, .layouts = "tp=3,transport=mpi");
