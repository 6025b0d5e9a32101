/* One seeded trial: its dtypes, its kind of data, and the conditions under which we compute. */
#ifndef TESTS_REDUCE_TRIAL_H
#define TESTS_REDUCE_TRIAL_H

#include "tests/reduce/oracle.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>
#include <numparity/partials.h>

enum data {
    DATA_NORMAL,
    DATA_POSITIVE,
    DATA_HEAVY_TAILED,
    DATA_ANY_EXPONENT,
    DATA_TINY,
    DATA_HUGE,
    DATA_TIES,
    DATA_CANCELLING,
    DATA_MASKED,
    DATA_ZEROS,
    DATA_SPECIAL,
    DATA_COUNT
};

struct trial {
    struct seeded random;
    unsigned number;
    enum data data;
    parity_dtype dtype, out_dtype;
    struct oracle oracle;
    void *blocks[16];
    size_t block_count;
};

/* Every 88 trials cover each kind of data in each dtype, on each ISA level. */
enum { TRIAL_ROUND = DATA_COUNT * 8 };

void trials_run(unsigned count, void (*run)(struct trial *trial));

size_t trial_below(struct trial *trial, size_t bound);

/* Mostly small, and never above `most`. */
size_t trial_size(struct trial *trial, size_t most);

/* Both are unaligned, end where their allocation does, and are freed after the trial. */
void *trial_output(struct trial *trial, size_t count);
void *trial_input(struct trial *trial, size_t count);

void trial_shuffle(struct trial *trial, void *x, void *y, size_t count);

void *trial_at(const struct trial *trial, const void *input, size_t index);

void trial_check(const struct trial *trial, const char *what, const void *out, size_t index,
                 uint64_t expected);

/* Two trials in three make the call with flush-to-zero and a directed rounding mode. */
void trial_before_call(const struct trial *trial);
void trial_after_call(parity_status status);
#define CALL(trial, call) trial_after_call((trial_before_call(trial), (call)))

#endif
