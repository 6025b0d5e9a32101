/* What only headers define, so that no library's interface holds it. */
#include <complex>
#include <numparity/gtest.h>
#include <numparity/mpi.h>
#include <vector>

parity_status (*const merge)(parity_accumulator *, MPI_Comm,
                             parity_error *) = parity_mpi_allreduce_accumulator;
parity_status (*const sum)(void *, parity_dtype, const void *, parity_dtype, size_t, MPI_Comm,
                           parity_error *) = parity_mpi_sum;
parity_status (*const dot)(void *, parity_dtype, const void *, const void *, parity_dtype, size_t,
                           MPI_Comm, parity_error *) = parity_mpi_dot;
parity_status (*const allreduce)(void *, parity_dtype, size_t, MPI_Comm,
                                 parity_error *) = parity_mpi_allreduce;
MPI_Comm (*const communicator)(parity_run *, const char *) = parity_mpi_comm;
void (*const use_world)(parity_run *) = parity_mpi_use_world;

TEST(Released, Matches)
{
    const std::vector<std::complex<float>> values(2);
    const parity_view view =
        PARITY_VIEW(.data = values.data(), .dtype = PARITY_C64, .ndim = 1, .shape = {2});
    EXPECT_THAT(values, numparity::IsCloseTo(values));
    EXPECT_THAT(values, numparity::IsCloseTo(view, "bitwise: {}"));
    EXPECT_THAT(view, numparity::IsCloseTo(values, PARITY_COMPARE_OPTIONS(.cast = true)));
}
