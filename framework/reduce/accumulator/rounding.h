/* The one rounding that an exact sum gets. */
#ifndef FRAMEWORK_REDUCE_ACCUMULATOR_ROUNDING_H
#define FRAMEWORK_REDUCE_ACCUMULATOR_ROUNDING_H

#include "framework/reduce/accumulator/accumulator.h"

/* What is done to the exact sum before it is rounded to `dtype`. */
struct finish {
    parity_dtype dtype;
    enum { FINISH_SUM, FINISH_QUOTIENT, FINISH_ROOT } step;
    uint64_t divisor;
};

/* The result, if the dtype is f64. Otherwise the result rounded to odd, which rounds to any
 * narrower dtype as the exact value would. */
double accumulator_to_double(const parity_accumulator *total, struct finish finish);

void accumulator_round(const parity_accumulator *total, struct finish finish, void *out);

/* For a total that is only known to be within `error` of the exact sum. Writes nothing, and
 * returns false, unless every sum in that interval gives the same bits. */
bool accumulator_round_if_certain(const parity_accumulator *total, double error,
                                  struct finish finish, void *out);

/* The same two for a finite sum that is a double. The first applies no step, and the second no
 * quotient. */
void double_round(double sum, parity_dtype dtype, void *out);
bool double_round_if_certain(double sum, double error, struct finish finish, void *out);

#endif
