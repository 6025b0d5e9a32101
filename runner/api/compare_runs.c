#include "runner/api/compare_runs.h"

#include "framework/align/align.h"
#include "framework/formats/format.h"
#include "framework/judge/judge.h"

static bool line_up(const struct run_comparison *comparison, struct test_result *test,
                    parity_error *error)
{
    struct alignment *alignment = policy_alignment(comparison->judging->policy);
    if (comparison->is_case &&
        strings_equal(comparison->candidate->format, recording_format.name) &&
        !judging_align_by_flags_alone(comparison->judging, error))
        return false;
    struct run *companions[EVIDENCE_MOST_RUNS + 1];
    struct compared_runs runs = {comparison->baseline, comparison->candidate, companions,
                                 evidence_list(comparison->evidence, companions)};
    return align_runs(alignment, &runs, test, error);
}

/* Messages count as the baseline does, and a file does not know that it came from Fortran. One that
 * describes its dimensions keeps its own way. */
static void share_index_base(const struct run *candidate, struct run *baseline)
{
    for (size_t i = 0; i < candidate->tensors.count; i++) {
        const struct tensor *own = &candidate->tensors.items[i];
        struct tensor *twin = own->one_based ? run_find(baseline, own->name) : NULL;
        if (twin && !twin->annotations)
            twin->one_based = true;
    }
}

bool compare_runs(const struct run_comparison *comparison, struct test_result *test,
                  parity_error *error)
{
    if (!judging_check_evidence(comparison->candidate, comparison->evidence, error) ||
        !line_up(comparison, test, error))
        return false;
    share_index_base(comparison->candidate, comparison->baseline);
    judge(&(struct comparison){.baseline = comparison->baseline,
                               .candidate = comparison->candidate,
                               .policy = comparison->judging->policy,
                               .evidence = comparison->evidence,
                               .stated_hardware = &comparison->judging->stated_hardware,
                               .strict = comparison->judging->strict,
                               .part = comparison->part,
                               .progress = comparison->progress},
          test);
    if (!comparison->of_one_program)
        align_propose(comparison->baseline, comparison->candidate, test);
    return true;
}
