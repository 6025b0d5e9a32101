#include "tests/kernels/trial.h"

#include <math.h>
#include <string.h>

enum { EVERY_BIT = 4400 }; /* of any sum of products of doubles */

void exact_begin(struct exact *exact)
{
    mpfr_init2(exact->sum, EVERY_BIT);
    mpfr_init2(exact->term, 106);
    mpfr_set_zero(exact->sum, -1);
    exact->has_terms = false;
}

void exact_add(struct exact *exact, double x, double y)
{
    mpfr_set_d(exact->term, x, MPFR_RNDN);
    mpfr_mul_d(exact->term, exact->term, y, MPFR_RNDN);
    mpfr_add(exact->sum, exact->sum, exact->term, MPFR_RNDN);
    exact->has_terms = true;
}

/* An inexact root gets one more bit, set, so that it rounds as the true one does. */
void exact_take_root(struct exact *exact)
{
    if (mpfr_sqrt(exact->sum, exact->sum, MPFR_RNDZ) != 0) {
        mpfr_prec_round(exact->sum, EVERY_BIT + 1, MPFR_RNDN);
        mpfr_nextabove(exact->sum);
    }
}

/* For narrower dtypes the double is rounded to odd, which makes the second rounding harmless. */
static double to_double(const struct exact *exact, parity_dtype dtype)
{
    if (!exact->has_terms || mpfr_nan_p(exact->sum))
        return exact->has_terms ? NAN : 0;
    if (dtype == PARITY_F64)
        return mpfr_get_d(exact->sum, MPFR_RNDN);
    double value = mpfr_get_d(exact->sum, MPFR_RNDZ);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits |= mpfr_cmp_d(exact->sum, value) != 0;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

void exact_check(struct exact *exact, const struct trial *trial, struct buffer out, size_t index)
{
    unsigned char expected[8];
    size_t size = parity_dtype_size(out.dtype);
    element_store(expected, out.dtype, 0, to_double(exact, out.dtype));
    mpfr_clears(exact->sum, exact->term, (mpfr_ptr)NULL);
    if (memcmp(expected, (const char *)out.host + index * size, size) != 0)
        cr_assert_fail("trial %u (flavour %d, %s to %s, grid %u x %u): element %zu is %a, not %a",
                       trial->number, trial->flavour, parity_dtype_name(trial->dtype),
                       parity_dtype_name(out.dtype), trial->options.blocks, trial->options.threads,
                       index, value_at(out, index), element_load(expected, out.dtype, 0));
}
