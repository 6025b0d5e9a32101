/* The suite that bench_cases times: many cases of one rank that do next to nothing. */
#include <numparity/numparity.h>

#define TEN(p) p "0;" p "1;" p "2;" p "3;" p "4;" p "5;" p "6;" p "7;" p "8;" p "9;"
#define FIFTY(p) TEN(p "1") TEN(p "2") TEN(p "3") TEN(p "4") TEN(p "5")

static void trivial(parity_run *run)
{
    (void)parity_setting(run, "case", "");
    double value = parity_normal(run, "x", parity_setting_size(run, "index", 0));
    PARITY_RECORD(run, "x", &value);
}

PARITY_TEST(sweep, of_200, .workload = trivial, .layouts = FIFTY("case="),
            .params = "index=0; index=1; index=2; index=3");
PARITY_TEST(sweep, of_2000, .workload = trivial, .layouts = FIFTY("case="),
            .params = TEN("index=1") TEN("index=2") TEN("index=3") TEN("index=4"));
