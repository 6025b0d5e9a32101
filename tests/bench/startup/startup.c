/* A whole suite of one case, with its baseline and its verdict, against starting as many MPI ranks.
 */
#include "framework/base/text.h"
#include "tests/bench/support/timing.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

/* Open MPI starts fastest on one host when it probes no network. Other MPIs ignore these. */
#define OPEN_MPI_SETTINGS                                                                          \
    "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "                                   \
    "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none "                 \
    "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo "                     \
    "OMPI_MCA_mpi_yield_when_idle=1 "

static void run_command(void *command)
{
    if (system(text_string(command)) != 0) {
        (void)fprintf(stderr, "this failed: %s\n", text_string(command));
        exit(1);
    }
}

static struct text suite_command(const char *programs, int ranks)
{
    struct text command = {0};
    text_append_shell_word(&command, "", programs);
    text_format(&command, "/bench_startup_suite --filter start/ranks/dp=%d >/dev/null", ranks);
    return command;
}

int main(int argc, char **argv)
{
    (void)argc;
    const char *programs = dirname(argv[0]);
    struct text few = suite_command(programs, 32), many = suite_command(programs, 128), mpi = {0};
    text_append_shell_word(&mpi, OPEN_MPI_SETTINGS BENCH_MPIEXEC " -n 32 ", programs);
    text_append(&mpi, "/bench_empty_mpi");
    struct contender contenders[] = {{"32 ranks", run_command, &few, 0},
                                     {"mpiexec", run_command, &mpi, 0},
                                     {"128 ranks", run_command, &many, 0}};
    time_interleaved(contenders, COUNT_OF(contenders), 3);
    print_ratio_heading();
    print_ratio("32 ranks against mpiexec -n 32", contenders[0].seconds, contenders[1].seconds,
                0.5);
    print_ratio("128 ranks against 32", contenders[2].seconds, contenders[0].seconds, 0);
    text_free(&few);
    text_free(&many);
    text_free(&mpi);
    return 0;
}
