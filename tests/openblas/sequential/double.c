/* Stands in for an OpenBLAS without threads, whose buffers have no lock. */
#include <stdatomic.h>
#include <threads.h>

atomic_int calls, overlaps;

const char *openblas_get_config(void)
{
    return "OpenBLAS 0.1 SINGLE_THREADED";
}

const char *openblas_get_corename(void)
{
    return "Double";
}

int openblas_get_parallel(void)
{
    return 0;
}

int openblas_get_num_threads(void)
{
    return 1;
}

void openblas_set_num_threads(int count)
{
    (void)count;
}

void cblas_dgemm(int order, int a_op, int b_op, int m, int n, int k, double alpha, const double *a,
                 int lda, const double *b, int ldb, double beta, double *c, int ldc)
{
    static atomic_int inside;
    (void)order, (void)a_op, (void)b_op, (void)m, (void)n, (void)k, (void)alpha, (void)lda;
    (void)ldb, (void)beta, (void)ldc;
    calls++;
    overlaps += inside++ > 0;
    (void)thrd_sleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    *c = *a * *b;
    inside--;
}
