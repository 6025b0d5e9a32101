/* Exact reductions against the fastest plain ones, on one thread. An argument picks the rows whose
 * name contains it. */
#include "framework/base/isa.h"
#include "framework/base/threads.h"
#include "framework/reduce/sums/buffers.h"
#include "framework/tensor/element.h"
#include "tests/bench/support/plain.h"
#include "tests/bench/support/timing.h"

#include <Random123/philox.h>
#include <cblas.h>
#include <math.h>
#include <numparity/partials.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL = 4096, LARGE = 1 << 25, PATTERN = 1 << 21 };

enum data { NORMAL, WIDE, MASKED, TRIANGULAR };

struct operands {
    parity_dtype dtype;
    size_t n, k; /* a product is n x k times k x n */
    void *x, *y, *out;
    float *x_f32, *y_f32;
    parity_partials *sums;
};

struct row {
    const char *name;
    void (*ours)(void *operands), (*plain[2])(void *operands);
    parity_dtype dtype;
    size_t n, k;
    double target;
    enum data data;
};

static volatile double sink;

static void our_sum(void *context)
{
    const struct operands *o = context;
    parity_sum(o->out, o->dtype, o->x, o->dtype, o->n, NULL);
}

static void our_dot(void *context)
{
    const struct operands *o = context;
    parity_dot(o->out, o->dtype, o->x, o->y, o->dtype, o->n, NULL);
}

static void our_norm(void *context)
{
    const struct operands *o = context;
    parity_norm2(o->out, o->dtype, o->x, o->dtype, o->n, NULL);
}

static void our_pair(void *context)
{
    const struct operands *o = context;
    sum_buffers(o->y, o->dtype, (const void *[]){o->x, o->y}, 2, o->dtype, o->n);
}

static void our_gemm(void *context)
{
    const struct operands *o = context;
    parity_gemm(o->out, o->dtype, 0, (parity_matrix){.data = o->x, .dtype = o->dtype},
                (parity_matrix){.data = o->y, .dtype = o->dtype}, o->n, o->n, o->k, NULL);
}

static void our_partials(void *context)
{
    const struct operands *o = context;
    parity_partials_clear(o->sums);
    parity_partials_add_gemm(o->sums, 0, 0, (parity_matrix){.data = o->x, .dtype = o->dtype},
                             (parity_matrix){.data = o->y, .dtype = o->dtype}, o->n, o->n, o->k,
                             NULL);
    parity_partials_round(o->sums, 0, o->n * o->n, o->out, o->dtype, NULL);
}

static void loop_sum(void *context)
{
    const struct operands *o = context;
    sink = o->dtype == PARITY_F64 ? plain_sum_f64(o->x, o->n) : plain_sum_f32(o->x, o->n);
}

/* A sum of magnitudes costs what a sum does, and is the one that OpenBLAS has tuned. */
static void blas_sum(void *context)
{
    const struct operands *o = context;
    blasint n = (blasint)o->n;
    sink = o->dtype == PARITY_F64 ? cblas_dasum(n, o->x, 1) : cblas_sasum(n, o->x, 1);
}

static double blas_product(const struct operands *o, const void *y)
{
    blasint n = (blasint)o->n;
    return o->dtype == PARITY_F64 ? cblas_ddot(n, o->x, 1, y, 1) : cblas_sdot(n, o->x, 1, y, 1);
}

static void blas_dot(void *context)
{
    sink = blas_product(context, ((const struct operands *)context)->y);
}

/* Several times quicker than nrm2. */
static void blas_norm(void *context)
{
    sink = sqrt(blas_product(context, ((const struct operands *)context)->x));
}

static void blas_pair(void *context)
{
    const struct operands *o = context;
    cblas_saxpy((blasint)o->n, 1, o->x, 1, o->y, 1);
}

static void blas_gemm(void *context)
{
    const struct operands *o = context;
    blasint n = (blasint)o->n, k = (blasint)o->k;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, k, 1, o->x_f32, k, o->y_f32, n, 0,
                o->out, n);
}

static const struct row ROWS[] = {
    {"sum f64, 2^25", our_sum, {loop_sum, blas_sum}, PARITY_F64, LARGE, 1, 1.2, NORMAL},
    {"sum f32, 2^25", our_sum, {loop_sum, blas_sum}, PARITY_F32, LARGE, 1, 1.2, NORMAL},
    {"sum f64, 4096", our_sum, {loop_sum, blas_sum}, PARITY_F64, SMALL, 1, 5, NORMAL},
    {"sum f32, 4096", our_sum, {loop_sum, blas_sum}, PARITY_F32, SMALL, 1, 5, NORMAL},
    {"dot f64, 2^25", our_dot, {blas_dot}, PARITY_F64, LARGE, 1, 1.3, NORMAL},
    {"dot f32, 2^25", our_dot, {blas_dot}, PARITY_F32, LARGE, 1, 1.3, NORMAL},
    {"dot f64, 4096", our_dot, {blas_dot}, PARITY_F64, SMALL, 1, 3.2, NORMAL},
    {"dot f32, 4096", our_dot, {blas_dot}, PARITY_F32, SMALL, 1, 3.2, NORMAL},
    {"2-norm f64, 2^25", our_norm, {blas_norm}, PARITY_F64, LARGE, 1, 1.3, NORMAL},
    {"2-norm f32, 2^25", our_norm, {blas_norm}, PARITY_F32, LARGE, 1, 1.3, NORMAL},
    {"2-norm f64, 4096", our_norm, {blas_norm}, PARITY_F64, SMALL, 1, 3.2, NORMAL},
    {"2-norm f32, 4096", our_norm, {blas_norm}, PARITY_F32, SMALL, 1, 3.2, NORMAL},
    {"sum f64, 2^25, 200 binades", our_sum, {loop_sum, blas_sum}, PARITY_F64, LARGE, 1, 6, WIDE},
    {"sum f32, 2^25, 200 binades", our_sum, {loop_sum, blas_sum}, PARITY_F32, LARGE, 1, 6, WIDE},
    {"dot f64, 2^25, 200 binades", our_dot, {blas_dot}, PARITY_F64, LARGE, 1, 6, WIDE},
    {"dot f32, 2^25, 200 binades", our_dot, {blas_dot}, PARITY_F32, LARGE, 1, 6, WIDE},
    {"two buffers f32, 2^24", our_pair, {blas_pair}, PARITY_F32, LARGE / 2, 1, 0, NORMAL},
    {"gemm f32, 1024^3", our_gemm, {blas_gemm}, PARITY_F32, 1024, 1024, 2.4, NORMAL},
    {"gemm bf16, 1024^3", our_gemm, {blas_gemm}, PARITY_BF16, 1024, 1024, 0, NORMAL},
    {"gemm f32, 1024^3, half the rows zero",
     our_gemm,
     {blas_gemm},
     PARITY_F32,
     1024,
     1024,
     0,
     MASKED},
    {"gemm f32, 1024^3, both triangular",
     our_gemm,
     {blas_gemm},
     PARITY_F32,
     1024,
     1024,
     0,
     TRIANGULAR},
    {"gemm bf16, 1024 x 1024 x 4", our_gemm, {blas_gemm}, PARITY_BF16, 1024, 4, 0, NORMAL},
    {"gemm f32, 128^3", our_gemm, {blas_gemm}, PARITY_F32, 128, 128, 0, NORMAL},
    {"gemm f32, 32^3", our_gemm, {blas_gemm}, PARITY_F32, 32, 32, 0, NORMAL},
    {"partials f32, 256^3", our_partials, {blas_gemm}, PARITY_F32, 256, 256, 0, NORMAL},
    {"partials bf16, 256^3", our_partials, {blas_gemm}, PARITY_BF16, 256, 256, 0, NORMAL},
};

static double draw(const struct row *row, uint64_t stream, size_t i)
{
    philox2x64_ctr_t counter = {{i, stream}}, bits = philox2x64(counter, (philox2x64_key_t){{0}});
    double normal = sqrt(-2 * log(((double)(bits.v[0] >> 11) + 1) * 0x1p-53)) *
                    cos((double)(bits.v[1] >> 11) * 0x1p-52 * M_PI);
    if (row->data == MASKED && stream == 0 && i / row->k % 2)
        return 0;
    if (row->data == TRIANGULAR && i % row->k > i / row->k)
        return 0;
    /* Only x is wide, so that the plain f32 dot product neither overflows nor underflows. */
    return row->data == WIDE && stream == 0 ? ldexp(normal, (int)(bits.v[0] % 200) - 100) : normal;
}

static void *allocate(size_t size)
{
    void *memory = aligned_alloc(64, (size / 64 + 1) * 64);
    if (!memory)
        abort();
    return memory;
}

static void *make_input(const struct row *row, parity_dtype dtype, uint64_t stream)
{
    size_t count = row->n * row->k, size = parity_dtype_size(dtype);
    char *x = allocate(count * size);
    for (size_t i = 0; i < count && i < PATTERN; i++)
        element_store(x, dtype, i, draw(row, stream, i));
    for (size_t i = PATTERN; i < count; i += PATTERN)
        memcpy(x + i * size, x, PATTERN * size);
    return x;
}

static void run_row(const struct row *row)
{
    bool product = row->k > 1;
    size_t results = product ? row->n * row->n : 1;
    struct operands o = {.dtype = row->dtype,
                         .n = row->n,
                         .k = row->k,
                         .x = make_input(row, row->dtype, 0),
                         .y = make_input(row, row->dtype, 1),
                         .out = allocate(results * sizeof(double)),
                         .x_f32 = product ? make_input(row, PARITY_F32, 0) : NULL,
                         .y_f32 = product ? make_input(row, PARITY_F32, 1) : NULL,
                         .sums = parity_partials_create(results)};
    struct contender all[] = {{.run = row->ours, .context = &o},
                              {.run = row->plain[0], .context = &o},
                              {.run = row->plain[1], .context = &o, .seconds = INFINITY}};
    time_interleaved(all, row->plain[1] ? 3 : 2, row->n * row->k >= 1 << 20 ? 11 : 60);
    print_ratio(row->name, all[0].seconds, fmin(all[1].seconds, all[2].seconds), row->target);
    void *buffers[] = {o.x, o.y, o.out, o.x_f32, o.y_f32};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        free(buffers[i]);
    parity_partials_destroy(o.sums);
}

int main(int argc, char **argv)
{
    threads_force(1);
    openblas_set_num_threads(1);
    printf("our kernels: %s; OpenBLAS core: %s\n", isa_name(isa_level()), openblas_get_corename());
    print_ratio_heading();
    for (size_t i = 0; i < COUNT_OF(ROWS); i++)
        if (argc < 2 || strstr(ROWS[i].name, argv[1]))
            run_row(&ROWS[i]);
    return 0;
}
