#include <criterion/criterion.h>
#include <dlfcn.h>
#include <numparity/reduce.h>
#include <pthread.h>
#include <stdatomic.h>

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
    void *library = dlopen(SELFTEST_SEQUENTIAL_DOUBLE, RTLD_LAZY | RTLD_GLOBAL);
    cr_assert_not_null(library);
    pthread_t threads[THREADS];
    float numbers[THREADS] = {2, 3, 4, 5};
    for (int i = 0; i < THREADS; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, square, &numbers[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        cr_expect_eq(numbers[i], (i + 2) * (i + 2));
    }
    cr_expect_eq(*(atomic_int *)dlsym(library, "calls"), THREADS);
    cr_expect_eq(*(atomic_int *)dlsym(library, "overlaps"), 0);
}
