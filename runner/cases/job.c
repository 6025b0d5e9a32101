#include "runner/cases/job.h"

#include "framework/base/clock.h"
#include "runner/cases/result_file.h"
#include "runner/cases/supervisor.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void run_in_child(const struct job *job, pid_t scheduler)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != scheduler)
        _exit(EXIT_NO_VERDICT);
    supervisor_restore_signals();
    struct test_result *result = test_result_create(job->planned->id, job->last_words);
    if (!result)
        _exit(EXIT_NO_VERDICT);
    job->function(job, result);
    if (result->arena.failed)
        test_result_set_error(result, ERROR_MEMORY,
                              "out of memory while the result was put together");
    _exit(test_result_save(result, job->result_path, job->last_words) ? 0 : EXIT_NO_VERDICT);
}

bool job_start(struct job *job, parity_error *error)
{
    job->last_words = mmap(NULL, sizeof *job->last_words, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (job->last_words == MAP_FAILED)
        return fail_no_memory(error);
    (void)snprintf(job->result_path, sizeof job->result_path, "%s.json", job->folder);
    (void)fflush(NULL);
    pid_t scheduler = getpid();
    job->started = clock_seconds();
    job->pid = fork();
    if (job->pid == 0)
        run_in_child(job, scheduler);
    if (job->pid > 0)
        return true;
    error_set_errno(error, PARITY_SYSTEM_ERROR, "cannot start a process for %s", job->planned->id);
    munmap(job->last_words, sizeof *job->last_words);
    return false;
}

static void explain_death(const struct job *job, int wait_status, struct test_result *result)
{
    static const char who[] = "the process that ran and judged this case";
    if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGALRM)
        test_result_set_error(result, ERROR_TIMEOUT, "%s hung past the time-out of %g s", who,
                              job->timeout);
    else if (WIFSIGNALED(wait_status))
        test_result_set_error(
            result, launch_signal_is_a_kill(WTERMSIG(wait_status)) ? ERROR_KILLED : ERROR_CRASH,
            "%s ended by signal %d (%s)", who, WTERMSIG(wait_status),
            strsignal(WTERMSIG(wait_status)));
    else if (job->last_words->status != PARITY_OK)
        test_result_set_error(result, ERROR_SYSTEM, "%s", job->last_words->message);
    else
        test_result_set_error(result, ERROR_EXIT, "%s exited with status %d before its verdict",
                              who, WEXITSTATUS(wait_status));
}

struct test_result *job_collect(struct job *job, int wait_status, parity_error *error)
{
    struct test_result *result =
        wait_status ? NULL : test_result_load(job->result_path, job->last_words);
    if (!result && (result = test_result_create(job->planned->id, error)))
        explain_death(job, wait_status, result);
    if (result)
        result->seconds = clock_seconds() - job->started;
    if (wait_status)
        supervisor_remove_leftovers(job->pid);
    job_release(job);
    return result;
}

void job_release(struct job *job)
{
    (void)unlink(job->result_path);
    munmap(job->last_words, sizeof *job->last_words);
}
