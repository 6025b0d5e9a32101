/* Ordinary Criterion tests that end in every way they can, and comparisons of buffers. */
#include <criterion/criterion.h>
#include <criterion/new/assert.h>
#include <criterion/parameterized.h>
#include <math.h>
#include <numparity/numparity.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void crash(void)
{
    (void)raise(SIGILL);
}

Test(ending, passes)
{
    puts("some output");
    cr_assert(true);
}

Test(ending, fails)
{
    cr_expect(eq(int, 41, 42), "a <message> & more");
}

Test(ending, skips)
{
    cr_skip("no such device");
}

Test(ending, skips_after_a_failure)
{
    cr_expect(false, "too late");
    cr_skip();
}

Test(ending, is_disabled, .disabled = true)
{
    crash();
}

Test(ending, crashes)
{
    (void)fputs("last words \x01\xff]]>\n", stderr);
    crash();
}

Test(ending, crashes_as_expected, .signal = SIGILL)
{
    crash();
}

Test(ending, crashes_in_fini, .fini = crash)
{
    cr_assert(true);
}

Test(ending, crashes_in_init, .init = crash)
{
    cr_assert(true);
}

Test(ending, exits_with_zero)
{
    exit(0);
}

Test(ending, exits_as_expected, .exit_code = 3)
{
    exit(3);
}

Test(ending, hangs, .timeout = 0.5)
{
    for (;;)
        pause();
}

Test(ending, leaves_a_daemon)
{
    pid_t daemon = fork();
    if (daemon == 0) {
        setsid();
        execlp("sleep", "sleep", "1000", (char *)NULL);
        _exit(1);
    }
    cr_assert(daemon > 0);
}

ParameterizedTestParameters(ending, fails_for_one_parameter)
{
    static int values[] = {1, 2, 3};
    return cr_make_param_array(int, values, 3);
}

ParameterizedTest(const int *value, ending, fails_for_one_parameter)
{
    cr_assert(ne(int, *value, 2), "value %d", *value);
}

static const float baseline[] = {1, 2, 3, 4}, near[] = {1, 2, 3, 4.000001F},
                   far[] = {1, 2, 3.5F, 4};

Test(close, passes_by_default)
{
    parity_assert_close(baseline, near, 4);
}

Test(close, expect_goes_on)
{
    parity_expect_close(baseline, far, 4, .name = "first", .shape = {2, 2});
    parity_expect_close(baseline, near, 4, .policy = "bitwise: {}", .name = "second");
}

Test(close, assert_ends_the_test)
{
    parity_assert_close(baseline, far, 4);
    crash();
}

Test(close, in_another_folder)
{
    cr_assert(chdir("/") == 0);
    parity_assert_close(baseline, far, 4);
}

Test(close, weak)
{
    parity_assert_close(baseline, near, 4, .policy = "fixed: {atol: 10, rtol: 0}");
}

Test(close, other_dtype)
{
    const double wide[] = {1, 2, 3, 4};
    parity_assert_close(wide, baseline, 4);
}

Test(close, bad_policy)
{
    parity_expect_close(baseline, baseline, 4, .policy = "nrom: {bound: 1}");
}

Test(close, bad_shape)
{
    parity_expect_close(baseline, baseline, 4, .shape = {3});
}

Test(close, untyped)
{
    parity_expect_close((const void *)baseline, baseline, 4);
}

Test(close, nothing)
{
    parity_expect_close(baseline, far, 0);
}
