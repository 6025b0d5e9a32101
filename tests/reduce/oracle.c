#include "tests/reduce/oracle.h"

#include <math.h>
#include <string.h>

enum { EXACT_BITS = 4400, TERM_BITS = 128 };

void oracle_start(struct oracle *oracle)
{
    mpfr_init2(oracle->sum, EXACT_BITS);
    mpfr_init2(oracle->term, TERM_BITS);
    oracle_reset(oracle);
}

void oracle_reset(struct oracle *oracle)
{
    mpfr_set_zero(oracle->sum, 1);
    oracle->has_terms = false;
}

void oracle_end(struct oracle *oracle)
{
    mpfr_clears(oracle->sum, oracle->term, NULL);
}

void oracle_add(struct oracle *oracle, double x, double y)
{
    mpfr_set_d(oracle->term, x, MPFR_RNDN);
    mpfr_mul_d(oracle->term, oracle->term, y, MPFR_RNDN);
    if (oracle->has_terms)
        mpfr_add(oracle->sum, oracle->sum, oracle->term, MPFR_RNDN);
    else
        mpfr_set(oracle->sum, oracle->term, MPFR_RNDN);
    oracle->has_terms = true;
}

uint64_t bits_at(const void *data, parity_dtype dtype, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)data + index * parity_dtype_size(dtype), parity_dtype_size(dtype));
    return bits;
}

/* The term holds the result cut towards zero. Setting its last bit if that lost anything keeps
 * it on the right side of every tie. */
static uint64_t round_term(mpfr_t term, int lost, parity_dtype dtype)
{
    const struct dtype_info *info = dtype_info(dtype);
    if (lost && mpfr_min_prec(term) < TERM_BITS)
        (lost < 0 ? mpfr_nextabove : mpfr_nextbelow)(term);
    if (mpfr_regular_p(term)) {
        long lowest = 2 - (1L << (info->exponent_bits - 1)) - info->fraction_bits;
        long last_place = mpfr_get_exp(term) - 1 - info->fraction_bits;
        last_place = last_place > lowest ? last_place : lowest;
        mpfr_mul_2si(term, term, -last_place, MPFR_RNDN);
        mpfr_rint(term, term, MPFR_RNDN);
        mpfr_mul_2si(term, term, last_place, MPFR_RNDN);
    }
    uint64_t bits = 0;
    element_store(&bits, dtype, 0, mpfr_nan_p(term) ? NAN : mpfr_get_d(term, MPFR_RNDN));
    return bits;
}

uint64_t oracle_sum(struct oracle *oracle, parity_dtype dtype)
{
    return round_term(oracle->term, mpfr_set(oracle->term, oracle->sum, MPFR_RNDZ), dtype);
}

uint64_t oracle_quotient(struct oracle *oracle, uint64_t divisor, parity_dtype dtype)
{
    return round_term(oracle->term, mpfr_div_ui(oracle->term, oracle->sum, divisor, MPFR_RNDZ),
                      dtype);
}

uint64_t oracle_root(struct oracle *oracle, parity_dtype dtype)
{
    return round_term(oracle->term, mpfr_sqrt(oracle->term, oracle->sum, MPFR_RNDZ), dtype);
}
