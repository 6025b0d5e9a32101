/* The right answers, from MPFR alone. */
#ifndef TESTS_REDUCE_ORACLE_H
#define TESTS_REDUCE_ORACLE_H

#include "framework/tensor/element.h"

#include <mpfr.h>

/* Holds any sum of products of doubles exactly. */
struct oracle {
    mpfr_t sum, term;
    bool has_terms;
};

void oracle_start(struct oracle *oracle);
void oracle_reset(struct oracle *oracle);
void oracle_end(struct oracle *oracle);

/* Adds x * y. */
void oracle_add(struct oracle *oracle, double x, double y);

/* Each gives the bits of the result in `dtype`. */
uint64_t oracle_sum(struct oracle *oracle, parity_dtype dtype);
uint64_t oracle_quotient(struct oracle *oracle, uint64_t divisor, parity_dtype dtype);
uint64_t oracle_root(struct oracle *oracle, parity_dtype dtype);

uint64_t bits_at(const void *data, parity_dtype dtype, size_t index);

#endif
