#include "runner/cases/execute.h"

#include "framework/base/files.h"
#include "runner/cases/fingerprint.h"
#include "runner/cases/scheduler.h"
#include "runner/cases/supervisor.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

struct execution {
    struct live_results live;
    struct judging judging;
    char run_folder[PATH_MAX];
};

/* A new folder each time, so that neither an earlier run nor one beside it can interfere. */
static bool create_run_folder(const char *parent, char folder[PATH_MAX], parity_error *error)
{
    enum { ROOM_FOR_NAMES = 256 };
    char absolute[PATH_MAX];
    if (folder_create(parent, NULL) && realpath(parent, absolute) &&
        snprintf(folder, PATH_MAX, "%s/numparity-XXXXXX", absolute) < PATH_MAX - ROOM_FOR_NAMES &&
        mkdtemp(folder))
        return true;
    return fail_errno(error, PARITY_SYSTEM_ERROR,
                      "cannot record runs in %s (choose another folder with --run-dir)", parent);
}

static int run_plan(void *context)
{
    struct execution *execution = context;
    struct live_results *live = &execution->live;
    if (live->plan->part.count)
        live->results.part.fingerprint =
            plan_fingerprint(live->plan, live->options, &execution->judging);
    parity_error error;
    bool ok = scheduler_run(live, &execution->judging, execution->run_folder, &error) &&
              (live->plan->is_partial ||
               policy_warn_unused(execution->judging.policy, &live->results, &error));
    (void)rmdir(execution->run_folder); /* stays if it holds the runs of a failed case */
    int status = live_results_finish(live);
    return reporting_flush(ok ? status : reporting_give_up(NULL, NULL, &error));
}

int plan_execute(const char *name, const struct plan *plan, struct run_options *options)
{
    struct execution execution = {0};
    parity_error error;
    int status;
    if (!judging_load(&options->judging, &execution.judging, &error) ||
        !live_results_open(&execution.live, name, plan, options, &error) ||
        !create_run_folder(run_options_parent_folder(options), execution.run_folder, &error)) {
        status = reporting_give_up(&options->reporting, name, &error);
    } else if (!supervise(run_plan, &execution, &status, &error)) {
        (void)folder_remove(execution.run_folder);
        status = reporting_give_up(NULL, NULL, &error);
    }
    results_free(&execution.live.results);
    judging_free(&execution.judging);
    return status;
}
