#include "runner/cases/scheduler.h"

#include "fixtures/launch/needs.h"
#include "fixtures/process/memory.h"
#include "fixtures/process/processes.h"
#include "framework/base/clock.h"
#include "runner/cases/linked_output.h"
#include "runner/cases/supervisor.h"
#include "runner/cases/tasks.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

/* How far past the first unfinished task to look for one that can start. */
enum { LOOKAHEAD = 4096 };

struct slot {
    struct task *task; /* NULL: free */
    struct job job;
    uint64_t memory; /* that the reports say it holds */
};

struct scheduler {
    struct tasks tasks;
    struct judging *judging;
    struct slot *slots;
    size_t slot_count, running;
    size_t first_unfinished;
    uint64_t memory; /* that was available at the start */
    double next_sample;
};

struct resources {
    uint64_t memory;
    bool gpus;
};

static struct resources resources_of(const struct scheduler *scheduler, const struct task *task)
{
    const struct planned_case *planned = task_case(&scheduler->tasks, task);
    if (!planned->group)
        return (struct resources){0};
    const struct needs *needs = &planned->group->needs;
    const struct layout *layout = task->is_baseline ? &planned->group->baseline : &planned->layout;
    return (struct resources){.memory = needs->memory,
                              .gpus = needs->gpus || needs->gpu_memory ||
                                      needs->compute_capability || layout_uses_gpu(layout)};
}

/* A task that is too large even alone starts when nothing else runs, and is then skipped. */
static bool fits(const struct scheduler *scheduler, const struct task *task)
{
    struct resources total = resources_of(scheduler, task);
    for (size_t i = 0; i < scheduler->slot_count; i++) {
        if (!scheduler->slots[i].task)
            continue;
        struct resources other = resources_of(scheduler, scheduler->slots[i].task);
        total.memory += other.memory;
        if ((total.gpus && other.gpus) || total.memory > scheduler->memory)
            return false;
    }
    return true;
}

static bool start_job(struct scheduler *scheduler, struct task *task, struct test_result *failure)
{
    struct slot *slot = scheduler->slots;
    while (slot->task)
        slot++;
    task_describe_job(&scheduler->tasks, task, &slot->job);
    slot->job.judging = scheduler->judging;
    live_results_mark_running(scheduler->tasks.live, task->case_index);
    live_results_tick(scheduler->tasks.live);
    parity_error error;
    if (!job_start(&slot->job, &error))
        return fail_test(failure, ERROR_SYSTEM, "%s", error.message);
    task->stage = TASK_RUNNING;
    slot->task = task;
    slot->memory = 0;
    scheduler->running++;
    return true;
}

static bool start_task(struct scheduler *scheduler, struct task *task, parity_error *error)
{
    struct test_result *result = test_result_create(task_case(&scheduler->tasks, task)->id, error);
    if (!result)
        return false;
    if (task_answer_at_once(&scheduler->tasks, task, result) || !start_job(scheduler, task, result))
        task_conclude(&scheduler->tasks, task, result);
    else
        test_result_free(result);
    return true;
}

static bool start_ready_tasks(struct scheduler *scheduler, parity_error *error)
{
    const struct tasks *tasks = &scheduler->tasks;
    for (size_t i = scheduler->first_unfinished; i < tasks->count; i++) {
        if (scheduler->running == scheduler->slot_count ||
            i - scheduler->first_unfinished > LOOKAHEAD)
            break;
        struct task *task = &tasks->items[i];
        bool ready =
            task->stage == TASK_WAITING && (!task->baseline || task->baseline->stage == TASK_DONE);
        if (ready && fits(scheduler, task) && !start_task(scheduler, task, error))
            return false;
        if (i == scheduler->first_unfinished && task->stage == TASK_DONE)
            scheduler->first_unfinished++;
    }
    return true;
}

static void check_output(struct task *task, const struct job *job, struct test_result *result)
{
    if (!job->planned->command)
        return;
    if (task->is_baseline)
        task->stamp = output_stamp(job->folder);
    else
        output_check_apart(job->baseline_folder, task->baseline->stamp, job->folder, result);
}

static bool collect_jobs(struct scheduler *scheduler, parity_error *error)
{
    for (size_t i = 0; i < scheduler->slot_count; i++) {
        struct slot *slot = &scheduler->slots[i];
        struct task *task = slot->task;
        int wait_status;
        if (!task || waitpid(slot->job.pid, &wait_status, WNOHANG) != slot->job.pid)
            continue;
        slot->task = NULL;
        /* What a job leaves running becomes our child, and cannot be told from another job's. */
        if (--scheduler->running == 0)
            supervisor_end_children();
        struct test_result *result = job_collect(&slot->job, wait_status, error);
        if (!result)
            return false;
        check_output(task, &slot->job, result);
        task_conclude(&scheduler->tasks, task, result);
    }
    return true;
}

/* Only growth by an eighth rewrites the reports. Sampling takes at most a fiftieth of the time. */
static void sample_memory(struct scheduler *scheduler)
{
    double start = clock_seconds();
    if (start < scheduler->next_sample)
        return;
    for (size_t i = 0; i < scheduler->slot_count; i++) {
        struct slot *slot = &scheduler->slots[i];
        uint64_t worth_noting = slot->memory + slot->memory / 8, held;
        if (!slot->task || processes_memory_quick(slot->job.pid) <= worth_noting ||
            (held = processes_memory_fair(slot->job.pid)) <= worth_noting)
            continue;
        slot->memory = held;
        live_results_note_memory(scheduler->tasks.live, slot->task->case_index, held,
                                 scheduler->memory);
    }
    scheduler->next_sample = start + 0.1 + 50 * (clock_seconds() - start);
}

/* Returns when a job may have ended or a tick has passed: with the signal to stop for, or 0. */
static int wait_for_event(void)
{
    static const struct timespec tick = {.tv_nsec = 50000000};
    sigset_t signals = supervisor_signals();
    int received = sigtimedwait(&signals, NULL, &tick);
    return received > 0 && received != SIGCHLD ? received : 0;
}

bool scheduler_run(struct live_results *live, struct judging *judging, const char *run_folder,
                   parity_error *error)
{
    struct scheduler scheduler = {.judging = judging,
                                  .slot_count = live->options->jobs,
                                  .memory = memory_read_state("").available};
    scheduler.slots = calloc(scheduler.slot_count, sizeof *scheduler.slots);
    if (!scheduler.slots)
        return fail_no_memory(error);
    bool ok = tasks_create(&scheduler.tasks, live, run_folder, error);
    while (ok && (ok = start_ready_tasks(&scheduler, error)) && scheduler.running) {
        sample_memory(&scheduler);
        live_results_tick(live);
        int stop_signal = wait_for_event();
        if (stop_signal) {
            live_results_interrupt(live, stop_signal);
            break;
        }
        ok = collect_jobs(&scheduler, error);
    }
    supervisor_end_children();
    for (size_t i = 0; i < scheduler.slot_count; i++)
        if (scheduler.slots[i].task)
            job_release(&scheduler.slots[i].job);
    tasks_free(&scheduler.tasks);
    free(scheduler.slots);
    return ok;
}
