/* Tests for `numparity tune`, under tuning.yaml. OpenBLAS has kernels for many CPUs, and
 * OPENBLAS_CORETYPE=Prescott or the like picks among them, so one x86-64 machine can play several.
 * TUNING_BUG=1 plants a bug of 0.01%. */
#include <cblas.h>
#include <complex.h> /* makes fftw_complex C's own type */
#include <fftw3.h>
#include <numparity/numparity.h>
#include <stdlib.h>

enum { N = 32, SIDES = 4, INNER = 512, SAMPLES = 1000 };

/* LAPACK's Fortran interface, in which each string's length follows the other arguments. */
void dgesv_(const int *n, const int *sides, double *a, const int *lda, int *pivots, double *b,
            const int *ldb, int *info);
void dsyev_(const char *job, const char *triangle, const int *n, double *a, const int *lda,
            double *values, double *work, const int *work_size, int *info, size_t job_length,
            size_t triangle_length);

/* The baseline stands for the machine on which the limits were first set. */
#define ON_NEHALEM .baseline = "env.OPENBLAS_CORETYPE=Nehalem,env.TUNING_BUG=0"

/* The error follows the matrix's condition number, which varies widely between seeds. */
static void solve(parity_run *run)
{
    double a[N * N], x[SIDES * N];
    int n = N, sides = SIDES, pivots[N], info;
    parity_fill_normal(run, "a", 0, a, (size_t)N * N, PARITY_F64, 0, 1);
    parity_fill_normal(run, "b", 0, x, (size_t)SIDES * N, PARITY_F64, 0, 1);
    dgesv_(&n, &sides, a, &n, pivots, x, &n, &info);
    if (info != 0)
        parity_fail(run, "the matrix is singular");
    PARITY_RECORD(run, "x", x, .shape = {SIDES, N});
}

PARITY_TEST(lapack, dgesv, .workload = solve, ON_NEHALEM);

static void decompose(parity_run *run)
{
    double vectors[N * N], values[N], work[3 * N];
    int n = N, work_size = 3 * N, info;
    parity_fill_normal(run, "a", 0, vectors, (size_t)N * N, PARITY_F64, 0, 1);
    dsyev_("V", "U", &n, vectors, &n, values, work, &work_size, &info, 1, 1);
    if (info != 0)
        parity_fail(run, "the eigenvalues did not converge");
    PARITY_RECORD(run, "values", values, .shape = {N});
    PARITY_RECORD(run, "vectors", vectors, .shape = {N, N});
}

PARITY_TEST(lapack, dsyev, .workload = decompose, ON_NEHALEM);

static void multiply(parity_run *run)
{
    float a[N * INNER], b[INNER * N], c[N * N];
    parity_fill_normal(run, "a", 0, a, (size_t)N * INNER, PARITY_F32, 0, 1);
    parity_fill_normal(run, "b", 0, b, (size_t)INNER * N, PARITY_F32, 0, 1);

    /* A bug to plant: the candidate comes out 0.01% too large. */
    const char *bug = getenv("TUNING_BUG");
    float scale = bug && *bug == '1' ? 1.0001F : 1;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, N, N, INNER, scale, a, INNER, b, N, 0, c,
                N);
    PARITY_RECORD(run, "c", c, .shape = {N, N});
}

PARITY_TEST(blas, sgemm, .workload = multiply, ON_NEHALEM);

/* FFTW calls no BLAS. Its baseline does without the CPU's vector instructions. */
static void transform(parity_run *run)
{
    static fftw_complex signal[SAMPLES], spectrum[SAMPLES];
    unsigned flags = FFTW_ESTIMATE | (parity_setting_flag(run, "simd", true) ? 0 : FFTW_NO_SIMD);
    fftw_plan plan = fftw_plan_dft_1d(SAMPLES, signal, spectrum, FFTW_FORWARD, flags);
    parity_fill_normal(run, "signal", 0, signal, (size_t)2 * SAMPLES, PARITY_F64, 0, 1);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    fftw_cleanup();
    PARITY_RECORD(run, "spectrum", spectrum, .shape = {SAMPLES});
}

PARITY_TEST(fftw, dft, .workload = transform, .baseline = "simd=off");
