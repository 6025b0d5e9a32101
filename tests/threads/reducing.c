/* The reductions' threads, and callers on several. */
#include "framework/base/threads.h"
#include "tests/threads/checks.h"

#include <numparity/reduce.h>
#include <stdlib.h>

/* Enough terms for three workers. */
enum { WORKERS = 3, ROWS = 128, COLUMNS = 3 << 12, TERMS = ROWS * COLUMNS };

static float x[TERMS];

/* Column j holds j % 4 throughout. */
static void start(void)
{
    for (size_t i = 0; i < TERMS; i++)
        x[i] = (float)(i % 4);
    threads_force(WORKERS);
}

static void sum_and_dot(void *context, unsigned caller)
{
    float *results = context;
    results[caller] = caller ? parity_dot_f32(x, x, TERMS) : parity_sum_f32(x, TERMS);
}

static void two_callers_at_once(void)
{
    float results[2];
    threads_run(2, sum_and_dot, results);
    REQUIRE(results[0] == 1.5F * TERMS && results[1] == 3.5F * TERMS);
}

static void sums_along_an_axis(void)
{
    static float sums[COLUMNS];
    REQUIRE(parity_sum_axis(sums, PARITY_F32, x, PARITY_F32, 1, ROWS, COLUMNS, NULL) == PARITY_OK);
    size_t right = 0;
    for (size_t j = 0; j < COLUMNS; j++)
        right += sums[j] == ROWS * x[j];
    REQUIRE(right == COLUMNS);
}

static void expect_product(parity_matrix a, size_t side, size_t k)
{
    double *c = calloc(side * side, sizeof *c), right = 0;
    REQUIRE(parity_gemm(c, PARITY_F64, 0, a, (parity_matrix){a.data, a.dtype, 0, true}, side, side,
                        k, NULL) == PARITY_OK);
    for (size_t i = 0; i < side * side; i++)
        right += c[i] == 3.5 * (double)k;
    REQUIRE(right == side * side);
    free(c);
}

/* f32 is estimated by OpenBLAS and then rounded; f64 is one dot product for each element. */
static void products(void)
{
    enum { SIDE = 32, DEPTH = 2048 };
    static double wide[SIDE * DEPTH];
    for (size_t i = 0; i < sizeof wide / sizeof *wide; i++)
        wide[i] = x[i];
    expect_product((parity_matrix){.data = x, .dtype = PARITY_F32}, 640, 16);
    expect_product((parity_matrix){.data = wide, .dtype = PARITY_F64}, SIDE, DEPTH);
}

void check_reducing(void)
{
    start();
    two_callers_at_once();
    sums_along_an_axis();
    products();
}
