/* Parity tests for the runner's own behaviour. Ranks leave traces in the current folder. */
#include <numparity/numparity.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { LENGTH = 2048 };

static void trace(const char *word)
{
    FILE *file = fopen("trace", "a");
    if (file) {
        (void)fprintf(file, "%s\n", word);
        (void)fclose(file);
    }
}

static void record_scaled(parity_run *run, double factor)
{
    parity_range part = parity_split(run, "dp", LENGTH);
    float x[LENGTH];
    parity_fill_normal(run, "x", part.first, x, part.count, PARITY_F32, 0, factor);
    PARITY_RECORD(run, "x", x, .shape = {LENGTH}, .split = {"dp"});
}

static bool is_baseline(parity_run *run)
{
    return parity_axis_size(run, "dp") == 1;
}

static void right(parity_run *run)
{
    (void)parity_setting(run, "label", "");
    trace(is_baseline(run) ? "baseline" : "candidate");
    record_scaled(run, 1);
}

static void wrong(parity_run *run)
{
    trace(is_baseline(run) ? "baseline" : "candidate");
    record_scaled(run, parity_axis_size(run, "dp"));
}

static void crashes(parity_run *run)
{
    record_scaled(run, 1);
    if (parity_setting_flag(run, "crash", false))
        (void)raise(SIGILL);
}

static void killed_once(parity_run *run)
{
    if (parity_axis_index(run, "dp") == 1 && access("trace", F_OK) != 0) {
        trace("killed");
        (void)raise(SIGKILL);
    }
    record_scaled(run, 1);
}

static void hangs(parity_run *run)
{
    record_scaled(run, 1);
    if (is_baseline(run))
        return;
    trace("hanging");
    for (;;)
        pause();
}

/* Overlapping cases show in the trace as two "in" lines in a row. */
static void dwells(parity_run *run)
{
    (void)parity_setting(run, "label", "");
    trace("in");
    nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    trace("out");
    record_scaled(run, 1);
}

PARITY_TEST(verdict, right, .workload = right, .layouts = "dp=2; dp = 3",
            .params = "label=a; label=[b]", .tags = "quick");
PARITY_TEST(verdict, wrong, .workload = wrong, .layouts = "dp=2", .policy = "norm: {bound: 1e-3}",
            .tags = "slow, broken");
PARITY_TEST(verdict, skipped, .workload = wrong, .layouts = "dp=2", .skip = "not today");
PARITY_TEST(verdict, baseline_crashes, .workload = crashes, .layouts = "dp=2; dp=3",
            .baseline = "crash=on");
PARITY_TEST(verdict, killed_once, .workload = killed_once, .layouts = "dp=2");
PARITY_TEST(verdict, needs_cuda, .workload = right, .layouts = "device=cuda", .gpus = 4096);

PARITY_TEST(expected, mismatch, .workload = wrong, .layouts = "dp=2", .expect_failure = "a sum");
PARITY_TEST(expected, pass, .workload = right, .layouts = "dp=2", .expect_failure = "a sum");
PARITY_TEST(expected, crash, .workload = crashes, .layouts = "crash=on", .expect_failure = "a sum");
PARITY_TEST(expected, other_kind, .workload = wrong, .layouts = "dp=2", .expect_failure = "a sum",
            .expect_diagnosis = "transposed");

PARITY_TEST(mistake, layout, .workload = right, .layouts = "dp=two");
PARITY_TEST(mistake, no_layout, .workload = right);
PARITY_TEST(mistake, no_workload, .layouts = "dp=2");
PARITY_TEST(mistake, memory, .workload = right, .layouts = "dp=2", .memory = "a lot");
PARITY_TEST(mistake, policy, .workload = right, .layouts = "dp=2", .policy = "norm: {bond: 1}");

PARITY_TEST(three, first, .workload = right, .layouts = "dp=2");
PARITY_TEST(three, second, .workload = hangs, .layouts = "dp=2");
PARITY_TEST(three, third, .workload = right, .layouts = "dp=2");

PARITY_TEST(jobs, side_by_side, .workload = dwells, .layouts = "label=a; label=b; label=c");

static char most_of_memory[32] = "1 GiB";

__attribute__((constructor)) static void read_most_of_memory(void)
{
    const char *given = getenv("MOST_OF_MEMORY");
    if (given)
        (void)snprintf(most_of_memory, sizeof most_of_memory, "%s", given);
}

PARITY_TEST(jobs, large, .workload = dwells, .layouts = "label=a; label=b; label=c",
            .memory = most_of_memory);
PARITY_TEST(jobs, too_large, .workload = dwells, .layouts = "label=a", .memory = "1000 TiB");
PARITY_TEST(jobs, on_a_gpu, .workload = dwells, .params = "device=cuda",
            .layouts = "label=a; label=b; label=c");

static void suite_init(void)
{
    trace("init");
}

static void suite_fini(void)
{
    trace("fini");
}

static void set_up(parity_run *run)
{
    (void)run;
    trace("setup");
}

static void tear_down(parity_run *run)
{
    (void)run;
    trace("teardown");
}

PARITY_TEST(fixtures, in_order, .workload = right, .layouts = "label=a", .setup = set_up,
            .teardown = tear_down);
TestSuite(fixtures, .init = suite_init, .fini = suite_fini);

TestSuite(disabled, .disabled = true);
PARITY_TEST(disabled, by_its_suite, .workload = wrong, .layouts = "dp=2");

static void forgets_the_shape(parity_run *run)
{
    float y[] = {1, (float)parity_axis_size(run, "dp")};
    PARITY_RECORD(run, "y", y);
}

static void asserts(parity_run *run)
{
    cr_assert(run == NULL);
}

static void skips(parity_run *run)
{
    record_scaled(run, 1);
    cr_skip_test("not here");
}

static void compares(parity_run *run)
{
    const float y[] = {1};
    parity_assert_close(y, y, 1);
    record_scaled(run, 1);
}

static void never_reduces(parity_run *run)
{
    float y[] = {1 + (float)parity_axis_index(run, "dp")};
    PARITY_RECORD(run, "y", y);
}

PARITY_TEST(slip, no_shape, .workload = forgets_the_shape, .layouts = "dp=2");
PARITY_TEST(slip, asserts, .workload = asserts, .layouts = "dp=2");
PARITY_TEST(slip, skips, .workload = skips, .layouts = "dp=2");
PARITY_TEST(slip, compares, .workload = compares, .layouts = "dp=2");
PARITY_TEST(slip, same_layout, .workload = right, .layouts = "dp=1; dp=2");
PARITY_TEST(slip, same_twice, .workload = never_reduces, .layouts = "dp=2",
            .invariant = PARITY_SAME_ON_RERUN);

static void logs_its_rank(parity_run *run)
{
    float one = 1;
    printf("rank %d\n", parity_rank(run));
    parity_allreduce(run, "cp", &one, 1, PARITY_F32);
    record_scaled(run, 1);
}

PARITY_TEST(slip, doubtful, .workload = logs_its_rank, .baseline = "order=exact",
            .layouts = "dp=2,tp=2; dp=2,order=tree; cp=2,order=tree");

static void drifts(parity_run *run)
{
    float noise = 1, y = parity_axis_size(run, "dp") == 1 ? 1 : 1.0000001F;
    PARITY_RECORD(run, "noise", &noise);
    PARITY_RECORD(run, "y", &y);
}

PARITY_TEST(kept, bitwise, .workload = drifts, .layouts = "dp=2",
            .invariant = PARITY_SAME_FOR_ANY_THREADS,
            .policy = "{match: noise, ignore: {reason: it is a timing}}");

PARITY_TEST(raw, zeros, .command = "head -c 48 /dev/zero >{out}", .layouts = "threads=2");

PARITY_TEST(stored, command, .command = "sh write.sh {out}", .golden = "golden");
