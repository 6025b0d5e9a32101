/* This program stands in for an OpenBLAS without threads, whose buffers have no lock. */
#include <cblas.h>
#include <criterion/criterion.h>
#include <numparity/reduce.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int inside, calls, overlaps;

int openblas_get_parallel(void)
{
    return OPENBLAS_SEQUENTIAL;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void cblas_dgemm(CBLAS_ORDER order, CBLAS_TRANSPOSE a_op, CBLAS_TRANSPOSE b_op, blasint m,
                 blasint n, blasint k, double alpha, const double *a, blasint lda, const double *b,
                 blasint ldb, double beta, double *c, blasint ldc)
{
    (void)order, (void)a_op, (void)b_op, (void)m, (void)n, (void)k, (void)alpha, (void)lda;
    (void)ldb, (void)beta, (void)ldc;
    calls++;
    overlaps += inside++ > 0;
    usleep(20 * 1000);
    *c = *a * *b;
    inside--;
}

static void *square(void *number)
{
    float factor = *(float *)number;
    parity_matrix matrix = {.data = &factor, .dtype = PARITY_F32};
    parity_gemm(number, PARITY_F32, 0, matrix, matrix, 1, 1, 1, NULL);
    return NULL;
}

Test(openblas, one_without_threads_is_called_by_one_thread_at_a_time)
{
    enum { THREADS = 4 };
    pthread_t threads[THREADS];
    float numbers[THREADS] = {2, 3, 4, 5};
    for (int i = 0; i < THREADS; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, square, &numbers[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        cr_expect_eq(numbers[i], (i + 2) * (i + 2));
    }
    cr_expect_eq(calls, THREADS);
    cr_expect_eq(overlaps, 0);
}
