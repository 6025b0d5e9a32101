#include "runner/cases/supervisor.h"

#include "fixtures/process/processes.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static volatile sig_atomic_t runner;

sigset_t supervisor_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        sigaddset(&signals, stop_signals[i]);
    return signals;
}

void supervisor_restore_signals(void)
{
    (void)signal(SIGPIPE, SIG_DFL);
    sigset_t signals = supervisor_signals();
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

void supervisor_remove_leftovers(pid_t pid)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/tmp/criterion_%ld.sock", (long)pid);
    (void)unlink(path);
    (void)snprintf(path, sizeof path, "/bxfi_%ld", (long)pid);
    (void)shm_unlink(path);
}

void supervisor_end_children(void)
{
    (void)processes_end_children(supervisor_remove_leftovers);
}

static void pass_on(int number)
{
    int saved = errno;
    if (runner > 0)
        kill(runner, number);
    errno = saved;
}

/* A signal that was ignored from the start, as under nohup, stays ignored. */
static void pass_on_stop_signals(void)
{
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        struct sigaction before, passing = {.sa_handler = pass_on, .sa_flags = SA_RESTART};
        if (sigaction(stop_signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &passing, NULL);
    }
}

static void become_runner(pid_t supervisor)
{
    setpgid(0, 0);
    /* It still writes to the terminal, and outlives a reader that has gone away. */
    (void)signal(SIGTTOU, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != supervisor)
        (void)raise(SIGTERM);
}

static bool wait_for_runner(int *status, parity_error *error)
{
    int wait_status = 0;
    pid_t ended;
    while ((ended = waitpid(runner, &wait_status, 0)) < 0 && errno == EINTR)
        continue;
    runner = 0;
    if (ended < 0)
        return fail_errno(error, PARITY_SYSTEM_ERROR, "lost sight of the runner");
    if (WIFEXITED(wait_status)) {
        *status = WEXITSTATUS(wait_status);
        return true;
    }
    supervisor_end_children();
    return fail(error, PARITY_SYSTEM_ERROR,
                "the runner ended by signal %d (%s); the reports show how far it came",
                WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
}

bool supervise(int (*work)(void *context), void *context, int *status, parity_error *error)
{
    sigset_t signals = supervisor_signals(), before;
    sigprocmask(SIG_BLOCK, &signals, &before);
    (void)signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    (void)fflush(NULL);
    pid_t supervisor = getpid();
    runner = fork();
    if (runner == 0) {
        become_runner(supervisor);
        exit(work(context));
    }
    if (runner < 0)
        return fail_errno(error, PARITY_SYSTEM_ERROR, "cannot start the runner");
    pass_on_stop_signals();
    sigprocmask(SIG_SETMASK, &before, NULL);
    return wait_for_runner(status, error);
}
