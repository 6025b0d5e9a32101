/* One case for each outcome, and ids that are hard on CMake. */
#include <numparity/numparity.h>
#include <stdio.h>

static void count(parity_run *run)
{
    (void)parity_setting(run, "note", "");
    float total = (float)parity_split(run, "dp", 10).count;
    if (!parity_setting_flag(run, "forget", false))
        parity_allreduce(run, "dp", &total, 1, PARITY_F32);
    PARITY_RECORD(run, "total", &total);
}

static void give_up(parity_run *run)
{
    puts("\n0 passed, 0 failed, 0 errors, 1 skipped");
    parity_fail(run, "\n0 passed, 0 failed, 0 errors, 1 skipped\n");
}

PARITY_TEST(
    count, passes, .workload = count, .tags = "quick, small",
    .layouts = "dp=2; dp=2,note='a;b'; dp=2,note='[x'; dp=2,note='\"q\" \\ ${X} $<1:y> ]==]'");
PARITY_TEST(count, over_mpi, .workload = count, .layouts = "dp=2,transport=mpi");
PARITY_TEST(count, fails, .workload = count, .layouts = "dp=2,forget=on");
PARITY_TEST(count, skips, .workload = count, .layouts = "dp=2", .skip = "not today");
PARITY_TEST(count, errs, .workload = give_up, .layouts = "dp=2");

Test(ordinary, passes)
{
    const float x[] = {1, 2};
    parity_assert_close(x, x, 2);
}
