/* Ranks that go wrong in every way. */
#include <numparity/numparity.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

static _Noreturn void wait_for_ever(void)
{
    for (;;)
        pause();
}

static void leave_pid(const char *path, pid_t pid)
{
    FILE *file = fopen(path, "a");
    if (file) {
        (void)fprintf(file, "%d\n", (int)pid);
        (void)fclose(file);
    }
}

static void start_daemon(void)
{
    if (fork() != 0)
        return;
    setsid();
    if (fork() != 0)
        _exit(0);
    (void)signal(SIGTERM, SIG_IGN);
    leave_pid("daemon", getpid());
    wait_for_ever();
}

static void take_memory(parity_run *run, size_t bytes)
{
    char *block = parity_alloc(run, bytes, 1);
    if (block)
        memset(block, 1, bytes);
}

static bool has(const char *fault, const char *word)
{
    return strstr(fault, word) != NULL;
}

static void misbehave(parity_run *run, const char *fault)
{
    printf("last words of %s\n", fault);
    if (has(fault, "daemon")) {
        start_daemon();
        while (access("daemon", F_OK) != 0)
            usleep(1000);
    }
    if (has(fault, "grow"))
        take_memory(run, (size_t)160 * MIB);
    if (has(fault, "fail"))
        parity_fail(run, "the answer is %d", 41);
    if (has(fault, "disk"))
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
    if (has(fault, "abort"))
        abort();
    if (has(fault, "exit"))
        exit(has(fault, "exit3") ? 3 : 0);
    if (has(fault, "kill"))
        (void)raise(SIGKILL);
    if (has(fault, "late"))
        (void)atexit(abort);
    while (has(fault, "chatter"))
        (void)fwrite("and on\0and on\n", 1, 14, stdout);
    if (has(fault, "hang")) {
        leave_pid("parent", getppid());
        wait_for_ever();
    }
}

static void workload(parity_run *run)
{
    const char *fault = parity_setting(run, "fault", "");
    float x = parity_rank(run) == 0 ? 1 : 0;
    parity_barrier(run, "dp");
    if (parity_rank(run) == 1)
        misbehave(run, fault);
    parity_allreduce(run, "dp", &x, 1, PARITY_F32);
    PARITY_RECORD(run, "x", &x);
}

static void tear_down(parity_run *run)
{
    if (parity_run_status(run) != PARITY_OK)
        puts("torn down");
}

PARITY_TEST(fault, ends, .workload = workload, .teardown = tear_down,
            .layouts = "dp=3,fault=abort; dp=3,fault=exit0; dp=3,fault=exit3; dp=3,fault=kill;"
                       "dp=3,fault=fail; dp=3,fault=fail-abort; dp=3,fault=fail-hang;"
                       "dp=3,fault=disk; dp=3,fault=late; dp=3,fault=grow; dp=3");
PARITY_TEST(fault, on_mpi, .workload = workload, .layouts = "dp=3,transport=mpi,fault=exit3");
PARITY_TEST(fault, stalls, .workload = workload, .timeout = 3,
            .layouts = "dp=3,fault=hang; dp=3,fault=chatter");
PARITY_TEST(fault, spawns, .workload = workload,
            .layouts = "dp=2,fault=daemon; dp=2,fault=daemon-abort; dp=2,fault=daemon-hang");
PARITY_TEST(memory, declared, .workload = workload, .memory = "128 MiB",
            .layouts = "dp=2,fault=grow-hang; dp=2,fault=grow; dp=2");
PARITY_TEST(memory, absent, .workload = workload, .memory = "1000 TiB", .layouts = "dp=2");
PARITY_TEST(gpu, absent, .workload = workload,
            .layouts = "device=cuda,env.CUDA_VISIBLE_DEVICES=''");
