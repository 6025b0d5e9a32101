/* A suite that takes its user's locale, with layouts and policies as people type them. */
#include <locale.h>
#include <numparity/numparity.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH = 2000 };

__attribute__((constructor)) static void take_the_users_locale(void)
{
    (void)setlocale(LC_ALL, "");
}

/* DECIMAL_MARK says what the suite's own code must see, whatever numparity uses. */
static bool has_the_users_locale(void)
{
    const char *mark = getenv("DECIMAL_MARK");
    return !mark || strcmp(localeconv()->decimal_point, mark) == 0;
}

static void scaled(parity_run *run)
{
    parity_range part = parity_split(run, "dp", LENGTH);
    double scale = parity_setting_real(run, "scale", 1);
    int32_t id = parity_setting_dtype(run, "ids", PARITY_I32);
    float x[LENGTH], total = (float)part.count;
    parity_fill_normal(run, "x", part.first, x, part.count, PARITY_F32, 0, scale);
    parity_allreduce(run, "dp", &total, 1, PARITY_F32);
    PARITY_RECORD(run, "x", x, .shape = {LENGTH}, .split = {"dp"});
    PARITY_RECORD(run, "total", &total);
    PARITY_RECORD(run, "id", &id);
    if (parity_setting_flag(run, "give_up", false))
        parity_fail(run, "gave up at a scale of %g", scale);
    if (!has_the_users_locale())
        parity_fail(run, "the workload lost its locale");
}

PARITY_TEST(
    typed, passes, .workload = scaled, .tags = "quick", .memory = "1.5 GIB",
    .layouts = " DP = 2 , Order = RING , ids = torch.INT32 ;\n dp=2, Transport=MPI, scale=1.0",
    .policy = "- {MATCH: x, FIXED: {ATOL: 1E-5, RTOL: 0.5%}}\n- {match: total, BITWISE: {}}");
PARITY_TEST(typed, fails, .workload = scaled, .tags = "slow", .layouts = "dp=2,scale=1.25");
PARITY_TEST(typed, gives_up, .workload = scaled, .layouts = "scale=.5,give_up=ON");
PARITY_TEST(typed, comma, .workload = scaled, .layouts = "dp=2,scale=1,5");
PARITY_TEST(typed, quoted_comma, .workload = scaled, .layouts = "scale='1,5'");
PARITY_TEST(typed, command, .command = "test $NUMPARITY_DP = 2 && cp \"$TENSORS\" {out}",
            .baseline_command = "cp \"$TENSORS\" '{out}'", .layouts = "DP=2");

Test(typed, close)
{
    const double x[] = {1.5, 2.5}, y[] = {1.5, 2.75};
    parity_expect_close(x, y, 2, .policy = "FIXED: {ATOL: 0.5}");
    parity_expect_close(x, y, 2, .policy = "norm: {bound: 0.015}");
    cr_expect(has_the_users_locale(), "the test lost its locale");
}
