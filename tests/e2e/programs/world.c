/* A suite for mpirun, srun and torchrun. Each rank prints where it runs. */
#include <numparity/numparity.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TERMS = 1001 };
enum fault { NONE, CRASH, HANG, UNREDUCED, KILL };

static void say_where(parity_run *run)
{
    char host[64] = "";
    const char *mark = getenv("WORLD_MARK");
    (void)gethostname(host, sizeof host - 1);
    if (getenv("SLURM_STEP_NUM_TASKS") || getenv("RANK") || getenv("MASTER_PORT"))
        puts("a launcher's variable is set");
    printf("rank %d: host %s, mark %s\n", parity_rank(run), host, mark ? mark : "none");
}

static void total(parity_run *run)
{
    say_where(run);
    parity_range part = parity_split(run, "dp", TERMS);
    int64_t sum = 0;
    for (size_t i = part.first; i < part.first + part.count; i++)
        sum += (int64_t)(parity_bits(run, "x", i) >> 40);
    parity_barrier(run, "dp");

    static const char *const faults[] = {"none", "crash", "hang", "unreduced", "kill", NULL};
    int fault = parity_setting_choice(run, "fault", faults);
    if (fault == CRASH && parity_rank(run) == 1)
        abort();
    if (fault == KILL && parity_rank(run) == 1)
        (void)raise(SIGKILL);
    if (fault == HANG && parity_rank(run) == 1) {
        FILE *sign = fopen("hanging", "w");
        if (sign)
            (void)fclose(sign);
        pause();
    }
    if (fault != UNREDUCED)
        parity_allreduce(run, "dp", &sum, 1, PARITY_I64);
    PARITY_RECORD(run, "sum", &sum);
}

PARITY_TEST(world, a_sound, .workload = total, .layouts = "dp=2; dp=3; dp=4");
PARITY_TEST(world, b_mpi, .workload = total, .layouts = "dp=2,transport=mpi; dp=3,transport=mpi");
PARITY_TEST(world, c_settings, .workload = total,
            .layouts = "dp=2,env.WORLD_MARK=set; dp=2,transport=local; "
                       "dp=2,transport=mpi,env.WORLD_MARK=set");
PARITY_TEST(world, d_mismatch, .workload = total, .layouts = "dp=2,fault=unreduced");
PARITY_TEST(world, e_crash, .workload = total, .layouts = "dp=2,fault=crash");
PARITY_TEST(world, e_kill, .workload = total, .layouts = "dp=2,fault=kill");
PARITY_TEST(world, f_hang, .workload = total, .layouts = "dp=2,fault=hang");
PARITY_TEST(world, g_afterwards, .workload = total, .layouts = "dp=2; dp=2,transport=mpi");
