#include "tests/bench/support/plain.h"

#ifdef __x86_64__
#define FOR_EACH_ISA __attribute__((target_clones("avx2", "default")))
#else
#define FOR_EACH_ISA
#endif

typedef double doubles __attribute__((vector_size(32), may_alias));
typedef float floats __attribute__((vector_size(32), may_alias));

FOR_EACH_ISA static double sum_f64(const doubles *x, size_t count)
{
    doubles sums[8] = {0};
    for (size_t i = 0; i < count; i += 8)
        for (size_t v = 0; v < 8; v++)
            sums[v] += x[i + v];
    doubles all = sums[0] + sums[1] + sums[2] + sums[3] + (sums[4] + sums[5] + sums[6] + sums[7]);
    return all[0] + all[1] + (all[2] + all[3]);
}

FOR_EACH_ISA static float sum_f32(const floats *x, size_t count)
{
    floats sums[8] = {0};
    for (size_t i = 0; i < count; i += 8)
        for (size_t v = 0; v < 8; v++)
            sums[v] += x[i + v];
    floats all = sums[0] + sums[1] + sums[2] + sums[3] + (sums[4] + sums[5] + sums[6] + sums[7]);
    return all[0] + all[1] + all[2] + all[3] + (all[4] + all[5] + all[6] + all[7]);
}

double plain_sum_f64(const double *x, size_t n)
{
    return sum_f64((const doubles *)x, n / 4);
}

float plain_sum_f32(const float *x, size_t n)
{
    return sum_f32((const floats *)x, n / 8);
}
