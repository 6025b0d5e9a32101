/* The suite that bench_startup times: many ranks that do next to nothing. */
#include <numparity/numparity.h>

static void trivial(parity_run *run)
{
    int one = parity_rank(run) == 0;
    parity_allreduce(run, "dp", &one, 1, PARITY_I32);
    PARITY_RECORD(run, "one", &one);
}

PARITY_TEST(start, ranks, .workload = trivial, .layouts = "dp=32; dp=128");
