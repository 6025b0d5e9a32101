/* The verdicts of docs/policies.md, worked out slowly. It shares no code with the framework. */
#ifndef TESTS_VERDICTS_ORACLE_H
#define TESTS_VERDICTS_ORACLE_H

#include "tests/verdicts/scene.h"

/* Rules are evaluated "in double precision or better", which leaves a hair's breadth open. */
enum lean { HARSH = -1, LENIENT = 1 };

struct ruling {
    enum verdict status; /* before --strict */
    bool weak;
    long double figure; /* what was held against the rule's limit; 0 if it came to nothing */
    bool has_gap;  /* between large or equal values and the rest, which may then pass weakly, */
    bool may_fail; /* or fail, if they would fail by themselves */
};

struct ruling oracle_rule(struct scene *scene, enum lean lean);

/* Between the oracle's own files. */

struct number {
    long double real, imaginary;
};

struct format {
    int size, parts; /* bytes of an element; 2 parts if it is complex */
    int fraction_bits, least_exponent;
    long double largest;
    double atol, rtol;
};

const struct format *format_of(parity_dtype dtype);
struct number number_at(const unsigned char *bytes, parity_dtype dtype, uint64_t index);

/* The finite pairs of two floating-point tensors. */
struct pairs {
    const struct format *baseline, *candidate, *narrower;
    const struct number *b, *c;
    size_t count;
    enum lean lean;
};

/* Each sets `weak` only for reasons of its own. */
struct ruling oracle_fixed(const struct terms *terms, const struct pairs *pairs);
struct ruling oracle_ulp(const struct terms *terms, const struct pairs *pairs);
struct ruling oracle_norm(const struct terms *terms, const struct pairs *pairs);
struct ruling oracle_reduction(const struct terms *terms, const struct pairs *pairs);

#endif
