#include "runner/cases/tasks.h"

#include "framework/formats/recording/steps.h"
#include "runner/cases/noise_runs.h"
#include "runner/cases/parity_job.h"

#include <stdlib.h>

/* Those from `first` on that share its baseline; 0 if it needs none. */
static size_t count_sharing(const struct plan *plan, size_t first)
{
    const struct planned_case *cases = plan->cases.items;
    size_t end = first;
    while (end < plan->cases.count && cases[end].group && cases[end].run &&
           cases[end].group == cases[first].group)
        end++;
    return end - first;
}

/* Returns how many cases that covers. */
static size_t add_runs(struct tasks *tasks, size_t first)
{
    const struct plan *plan = tasks->live->plan;
    size_t sharing = count_sharing(plan, first), cases = sharing ? sharing : 1;
    for (size_t run = 0; run < tasks->live->ended[first].expected; run++) {
        struct task *baseline = sharing ? &tasks->items[tasks->count++] : NULL;
        if (baseline)
            *baseline =
                (struct task){.case_index = first, .run = run, .is_baseline = true, .users = cases};
        for (size_t i = first; i < first + cases; i++)
            tasks->items[tasks->count++] =
                (struct task){.case_index = i, .run = run, .baseline = baseline};
    }
    return cases;
}

bool tasks_create(struct tasks *tasks, struct live_results *live, const char *run_folder,
                  parity_error *error)
{
    *tasks = (struct tasks){.live = live, .run_folder = run_folder};
    tasks->items = calloc(2 * live->run_count + 1, sizeof *tasks->items);
    if (!tasks->items)
        return fail_no_memory(error);
    for (size_t i = 0; i < live->plan->cases.count;)
        i += add_runs(tasks, i);
    return true;
}

const struct planned_case *task_case(const struct tasks *tasks, const struct task *task)
{
    return &tasks->live->plan->cases.items[task->case_index];
}

static void name_folder(const struct tasks *tasks, const struct task *task, char folder[PATH_MAX])
{
    char run[24] = "";
    if (task->run)
        (void)snprintf(run, sizeof run, ".%zu", task->run + 1);
    (void)snprintf(folder, PATH_MAX, "%s/%zu%s-%s", tasks->run_folder, task->case_index + 1, run,
                   task->is_baseline ? "baseline" : "candidate");
}

static void remove_folder(const struct tasks *tasks, const struct task *task)
{
    char folder[PATH_MAX];
    name_folder(tasks, task, folder);
    launch_remove_folder(folder);
    if (task->is_baseline)
        noise_runs_remove(folder);
}

void task_describe_job(const struct tasks *tasks, const struct task *task, struct job *job)
{
    const struct planned_case *planned = task_case(tasks, task);
    job->planned = planned;
    job->options = tasks->live->options;
    job->seed = run_options_seed(job->options, task->run);
    job->case_count = task->users;
    job->function = task->is_baseline ? parity_job_baseline : planned->run;
    job->timeout = planned->timeout > 0 ? planned->timeout : job->options->timeout;
    job->baseline_unchecked = task->baseline ? task->baseline->result->unchecked : NULL;
    name_folder(tasks, task, job->folder);
    if (task->baseline)
        name_folder(tasks, task->baseline, job->baseline_folder);
}

static void copy_outcome(struct test_result *to, const struct test_result *from)
{
    to->status = from->status;
    to->error_kind = from->error_kind;
    to->other_error = arena_string(&to->arena, from->other_error);
    to->message = arena_string(&to->arena, from->message);
    to->output = arena_string(&to->arena, from->output);
    for (size_t i = 0; i < from->peak_memory.count; i++)
        (void)ARRAY_APPEND(&to->peak_memory, from->peak_memory.items[i]);
}

bool task_answer_at_once(const struct tasks *tasks, const struct task *task,
                         struct test_result *result)
{
    const struct planned_case *planned = task_case(tasks, task);
    if (planned->refusal) {
        test_result_set_error(result, ERROR_INPUT, "%s", planned->refusal);
    } else if (planned->skip) {
        result->status = VERDICT_SKIP;
        result->message = planned->skip;
    } else if (task->baseline && task->baseline->result->status != VERDICT_PASS) {
        copy_outcome(result, task->baseline->result);
    } else {
        return false;
    }
    return true;
}

static void add_attempt(struct test_result *to, struct attempt from)
{
    (void)ARRAY_APPEND(&to->attempts,
                       (struct attempt){.error_kind = arena_string(&to->arena, from.error_kind),
                                        .message = arena_string(&to->arena, from.message),
                                        .output = arena_string(&to->arena, from.output)});
}

static void copy_attempts(struct test_result *to, const struct test_result *from)
{
    for (size_t i = 0; i < from->attempts.count; i++)
        add_attempt(to, from->attempts.items[i]);
}

static void take_over_from_baseline(struct test_result *to, const struct test_result *baseline,
                                    bool is_first_case)
{
    copy_attempts(to, baseline);
    lines_add_all(&to->warnings, &to->arena, &baseline->warnings);
    if (!is_first_case)
        return;
    lines_add_all(&to->notes, &to->arena, &baseline->notes);
    to->seconds += baseline->seconds;
}

/* A case that was cut short may have gone wrong before. One that filled the disk keeps nothing. */
static bool keep_finished_steps(const struct tasks *tasks, const struct task *task,
                                struct test_result *result)
{
    char candidate[PATH_MAX], baseline[PATH_MAX];
    name_folder(tasks, task, candidate);
    name_folder(tasks, task->baseline, baseline);
    if (result->status != VERDICT_ERROR || result->error_kind == ERROR_SYSTEM ||
        !recording_has_steps(candidate))
        return false;
    test_note(result, "its finished steps are kept in %s, and the baseline in %s", candidate,
              baseline);
    return true;
}

static void settle_case(struct tasks *tasks, const struct task *task, struct test_result *result)
{
    struct task *baseline = task->baseline;
    bool keep = baseline && (run_options_keep(tasks->live->options, result->status) ||
                             keep_finished_steps(tasks, task, result));
    if (!keep)
        remove_folder(tasks, task);
    if (baseline) {
        take_over_from_baseline(result, baseline->result, baseline->case_index == task->case_index);
        baseline->keep |= keep;
        if (--baseline->users == 0 && !baseline->keep)
            remove_folder(tasks, baseline);
    }
    live_results_settle(tasks->live, task->case_index, task->run, result);
}

void task_conclude(struct tasks *tasks, struct task *task, struct test_result *result)
{
    struct test_result *before = task->result;
    if (before) {
        copy_attempts(result, before);
        add_attempt(result, (struct attempt){.error_kind = error_kind_name(before),
                                             .message = before->message,
                                             .output = before->output});
        result->seconds += before->seconds;
        test_result_free(before);
    }
    bool repeat = task->stage == TASK_RUNNING && result->status == VERDICT_ERROR &&
                  result->attempts.count < tasks->live->options->retries &&
                  launch_error_is_infrastructure(result);
    task->stage = repeat ? TASK_WAITING : TASK_DONE;
    task->result = repeat || task->is_baseline ? result : NULL;
    if (repeat)
        remove_folder(tasks, task);
    else if (!task->is_baseline)
        settle_case(tasks, task, result);
}

void tasks_free(struct tasks *tasks)
{
    for (size_t i = 0; i < tasks->count; i++) {
        struct task *task = &tasks->items[i];
        if (task->is_baseline ? task->users > 0 && !task->keep : task->stage == TASK_RUNNING)
            remove_folder(tasks, task);
        test_result_free(task->result);
    }
    free(tasks->items);
}
