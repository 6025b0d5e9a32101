/* Tests against stored baselines. DRIFT in the environment stands for a change to the code. */
#include <math.h>
#include <numparity/numparity.h>

enum { LENGTH = 1024 };

static void model(parity_run *run)
{
    (void)parity_setting(run, "data", "");
    parity_range part = parity_split(run, "dp", LENGTH);
    float x[LENGTH];
    parity_fill_normal(run, "x", part.first, x, part.count, PARITY_F32, 0, 1);
    PARITY_RECORD(run, "input", x, .shape = {LENGTH}, .split = {"dp"});
    parity_fill_normal(run, "y", part.first, x, part.count, PARITY_F32, 0, getenv("DRIFT") ? 2 : 1);
    for (size_t i = 0; getenv("ROUND") && i < part.count; i++)
        x[i] = x[i] * 3 / 7 * 7 / 3;
    if (getenv("OVERFLOW") && part.first == 0)
        x[0] = INFINITY;
    if (getenv("GIVE_NAN") && part.first == 0)
        x[0] = NAN;
    PARITY_RECORD(run, "output", x, .shape = {LENGTH}, .split = {"dp"});
}

PARITY_TEST(stored, alone, .workload = model, .golden = "golden");
PARITY_TEST(stored, sharded, .workload = model, .golden = "golden", .layouts = "dp=3",
            .baseline = "dp=2", .params = "data=../a");
