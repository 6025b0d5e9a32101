/* Each test has a process of its own, which starts without OpenBLAS. */
#include "framework/hardware/hardware.h"
#include "framework/hardware/openblas.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>
#include <dlfcn.h>
#include <math.h>
#include <numparity/reduce.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define CALL(library, type, name) ((type)dlsym(library, name))

static const char SONAME[] = "libopenblas.so.0";

static int own_blas_calls;

PARITY_API void dgemm_(void)
{
    own_blas_calls++;
}

PARITY_API void dgemv_(void)
{
    own_blas_calls++;
}

static void *loaded(void)
{
    return dlopen(SONAME, RTLD_LAZY | RTLD_NOLOAD);
}

static int threads_of(void *library)
{
    return CALL(library, int (*)(void), "openblas_get_num_threads")();
}

/* Against dot products, which use no BLAS. */
static void check_a_product(void)
{
    enum { M = 9, K = 67 };
    float x[M][K], c[M][M];
    struct seeded random = seeded_start(0);
    for (int i = 0; i < M * K; i++)
        x[i / K][i % K] = (float)ldexp(seeded_normal(&random), i % 23);
    parity_matrix a = {.data = x, .dtype = PARITY_F32}, b = a;
    b.transposed = true;
    cr_assert_eq(parity_gemm(c, PARITY_F32, 0, a, b, M, M, K, NULL), PARITY_OK);
    for (int i = 0; i < M * M; i++)
        cr_assert_eq(c[i / M][i % M], parity_dot_f32(x[i / M], x[i % M], K));
}

Test(openblas, is_loaded_by_the_first_product_and_stays_out_of_the_global_scope)
{
    cr_assert_eq(parity_sum_f32((float[]){1, 2}, 2), 3);
    cr_assert_null(loaded());
    check_a_product();
    cr_assert_not_null(loaded());
    cr_expect_null(dlsym(RTLD_DEFAULT, "cblas_dgemm"));
    cr_expect_eq(own_blas_calls, 0);
}

/* LAPACK's dlarf calls dgemv. A sanitizer allows no private binding. */
Test(openblas, calls_itself_and_not_the_blas_of_the_program)
{
    typedef void (*reflect)(const char *, int *, int *, double *, int *, double *, double *, int *,
                            double *, size_t);
    check_a_product();
    int one = 1;
    double v = 1, tau = 2, c = 3, work = 0;
    CALL(loaded(), reflect, "dlarf_")("L", &one, &one, &v, &one, &tau, &c, &one, &work, 1);
    cr_expect_eq(own_blas_calls, dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path") != NULL);
}

Test(openblas, of_the_program_keeps_its_threads)
{
    void *library = dlopen(SONAME, RTLD_LAZY | RTLD_GLOBAL);
    CALL(library, void (*)(int), "openblas_set_num_threads")(3);
    int before = threads_of(library);
    struct openblas_facts facts;
    check_a_product();
    cr_assert(openblas_describe(&facts));
    cr_expect_eq(facts.threads, before);
    cr_expect_eq(threads_of(library), before);
}

Test(openblas, is_done_without_where_its_buffers_would_not_fit, .timeout = 120)
{
    char pages[64];
    FILE *sizes = fopen("/proc/self/statm", "r");
    cr_assert(sizes && fgets(pages, sizeof pages, sizes) && fclose(sizes) == 0);
    rlim_t most = strtoul(pages, NULL, 10) * (rlim_t)getpagesize() + (100 << 20);
    cr_assert_eq(setrlimit(RLIMIT_AS, &(struct rlimit){most, most}), 0);
    check_a_product();
    cr_expect_null(loaded());
}

/* Overrides and stored baselines hold the values that a program linked to OpenBLAS sees. */
static void check_facts_with(const char *variable, const char *value)
{
    cr_assert(unsetenv("OPENBLAS_NUM_THREADS") == 0 && setenv(variable, value, 1) == 0);
    struct hardware hardware = {0};
    cr_assert(hardware_probe(&hardware, NULL));
    cr_assert_null(loaded());

    void *library = dlopen(SONAME, RTLD_LAZY);
    char version[32], expected[96];
    const char *config = CALL(library, char *(*)(void), "openblas_get_config")();
    cr_assert_eq(sscanf(config, "OpenBLAS %31s", version), 1);
    (void)snprintf(expected, sizeof expected, "OpenBLAS %s %s", version,
                   CALL(library, char *(*)(void), "openblas_get_corename")());
    cr_expect_str_eq(hardware_get(&hardware, "blas"), expected);
    cr_expect_eq(strtol(hardware_get(&hardware, "threads"), NULL, 10), threads_of(library));
    hardware_free(&hardware);
}

Test(facts, are_those_of_a_linked_openblas_with_other_kernels)
{
    check_facts_with("OPENBLAS_CORETYPE", "Nehalem");
}

Test(facts, are_those_of_a_linked_openblas_with_one_thread)
{
    check_facts_with("OMP_NUM_THREADS", "1");
}

Test(facts, are_those_of_a_linked_openblas_with_more_threads_than_cpus)
{
    check_facts_with("OPENBLAS_NUM_THREADS", "9999");
}

Test(facts, follow_the_threads_of_a_layout_before_and_after_a_product)
{
    struct openblas_facts before, after;
    openblas_use_threads(5);
    cr_assert(openblas_describe(&before));
    cr_assert_null(loaded());
    check_a_product();
    cr_assert(openblas_describe(&after));
    cr_expect_eq(before.threads, after.threads);
    cr_expect_str_eq(before.name, after.name);
}
