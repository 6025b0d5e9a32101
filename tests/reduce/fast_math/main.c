/* Compiled and linked with -ffast-math, which flushes subnormals from start-up on. Values are
 * given and compared as bits, since this file's own arithmetic cannot be trusted. */
#include <numparity/partials.h>
#include <stdio.h>
#include <string.h>

enum { N = 100 };

static int failures;

static void expect(const char *what, const void *result, uint32_t expected)
{
    uint32_t bits;
    memcpy(&bits, result, sizeof bits);
    if (bits != expected) {
        printf("%s gave %#x, not %#x\n", what, bits, expected);
        failures++;
    }
}

static void fill(float *x, uint32_t bits)
{
    for (size_t i = 0; i < N; i++)
        memcpy(&x[i], &bits, sizeof bits);
}

static void expect_flushing(const char *when, const float *least)
{
    volatile float term = *least;
    expect(when, &(float){term + term}, 0);
}

int main(void)
{
    const parity_dtype f32 = PARITY_F32;
    float least[N], halves[N], out[N];
    fill(least, 1);
    fill(halves, 0x3f000000);
    expect_flushing("a plain sum, before", least);

    expect("sum", &(float){parity_sum_f32(least, N)}, N);
    expect("dot", &(float){parity_dot_f32(least, halves, N)}, N / 2);
    parity_norm2(out, f32, least, f32, N, NULL);
    expect("2-norm", out, 10);
    parity_sum_axis(out, f32, least, f32, 1, 4, N / 4, NULL);
    expect("axis sum", out, 4);

    parity_matrix a = {.data = least, .dtype = f32}, b = {.data = halves, .dtype = f32};
    parity_gemm(out, f32, 0, a, b, 10, 10, 10, NULL);
    expect("gemm", out, 5);
    parity_partials *sums = parity_partials_create(N);
    parity_partials_add_gemm(sums, 0, 0, a, b, 10, 10, 3, NULL);
    parity_partials_add_gemm(sums, 0, 0, a, b, 10, 10, 3, NULL);
    parity_partials_round(sums, 0, N, out, f32, NULL);
    parity_partials_destroy(sums);
    expect("partial sums", out, 3);

    expect_flushing("a plain sum, after", least);
    return failures != 0;
}
