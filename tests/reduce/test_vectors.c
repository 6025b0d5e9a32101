#include "tests/reduce/trial.h"

#include <string.h>

static void add_to_oracle(struct trial *trial, const void *x, const void *y, size_t n)
{
    oracle_reset(&trial->oracle);
    for (size_t i = 0; i < n; i++)
        oracle_add(&trial->oracle, element_load(x, trial->dtype, i),
                   y ? element_load(y, trial->dtype, i) : 1);
}

static void check_every_reduction(struct trial *trial)
{
    parity_dtype in = trial->dtype, to = trial->out_dtype;
    size_t n = trial_size(trial, trial->number % 5 ? 300 : 10000);
    void *x = trial_input(trial, n), *y = trial_input(trial, n), *out = trial_output(trial, 1);
    add_to_oracle(trial, x, NULL, n);
    uint64_t sum = oracle_sum(&trial->oracle, to), mean = oracle_quotient(&trial->oracle, n, to);
    add_to_oracle(trial, x, y, n);
    uint64_t dot = oracle_sum(&trial->oracle, to);
    add_to_oracle(trial, x, x, n);
    for (int order = 0; order < 2; order++) {
        CALL(trial, parity_sum(out, to, x, in, n, NULL));
        trial_check(trial, "sum", out, 0, sum);
        CALL(trial, parity_mean(out, to, x, in, n, NULL));
        trial_check(trial, "mean", out, 0, mean);
        CALL(trial, parity_dot(out, to, x, y, in, n, NULL));
        trial_check(trial, "dot", out, 0, dot);
        CALL(trial, parity_sum_squares(out, to, x, in, n, NULL));
        trial_check(trial, "squares", out, 0, oracle_sum(&trial->oracle, to));
        CALL(trial, parity_norm2(out, to, x, in, n, NULL));
        trial_check(trial, "norm", out, 0, oracle_root(&trial->oracle, to));
        trial_shuffle(trial, x, y, n);
    }
}

Test(vectors, match_mpfr_in_any_order)
{
    trials_run(30 * TRIAL_ROUND, check_every_reduction);
}

/* A dot product that misses a tie by far less than any estimate can see. */
static void check_near_tie(struct trial *trial)
{
    size_t half = trial_size(trial, 3000), n = 2 * half + 3;
    trial->data = DATA_NORMAL;
    trial->out_dtype = trial->dtype;
    void *x = trial_input(trial, n), *y = trial_input(trial, n), *out = trial_output(trial, 1);
    for (size_t i = 0; i < half; i++) {
        element_store(x, trial->dtype, half + i, -element_load(x, trial->dtype, i));
        element_store(y, trial->dtype, half + i, element_load(y, trial->dtype, i));
    }
    double epsilon = dtype_epsilon(trial->dtype), side = (double)trial_below(trial, 3) - 1;
    const double last[3][2] = {{1 + (double)trial_below(trial, 2) * epsilon, 1},
                               {epsilon, 0.5},
                               {side * epsilon * epsilon, epsilon * epsilon}};
    for (size_t i = 0; i < 3; i++) {
        element_store(x, trial->dtype, 2 * half + i, last[i][0]);
        element_store(y, trial->dtype, 2 * half + i, last[i][1]);
    }
    trial_shuffle(trial, x, y, n);
    add_to_oracle(trial, x, y, n);
    uint64_t expected = oracle_sum(&trial->oracle, trial->dtype);
    CALL(trial, parity_dot(out, trial->dtype, x, y, trial->dtype, n, NULL));
    trial_check(trial, "dot", out, 0, expected);
    parity_matrix column = {x, trial->dtype, 1, true};
    CALL(trial, parity_gemv(out, trial->dtype, column, y, 1, n, NULL));
    trial_check(trial, "gemv", out, 0, expected);
}

Test(vectors, settle_near_ties)
{
    trials_run(400, check_near_tie);
}

static void add_piece(struct trial *trial, parity_accumulator *total, const void *x, const void *y,
                      size_t first, size_t count)
{
    x = trial_at(trial, x, first);
    CALL(trial, y ? parity_accumulator_add_products(total, x, trial_at(trial, y, first),
                                                    trial->dtype, count, NULL)
                  : parity_accumulator_add(total, x, trial->dtype, count, NULL));
}

static void check_rounding(struct trial *trial, const parity_accumulator *total)
{
    parity_dtype to = trial->out_dtype;
    void *out = trial_output(trial, 1);
    uint64_t divisor = seeded_bits(&trial->random) >> trial_below(trial, 64) | 1;
    CALL(trial, parity_accumulator_round(total, out, to, NULL));
    trial_check(trial, "sum", out, 0, oracle_sum(&trial->oracle, to));
    CALL(trial, parity_accumulator_round_quotient(total, divisor, out, to, NULL));
    trial_check(trial, "quotient", out, 0, oracle_quotient(&trial->oracle, divisor, to));
    CALL(trial, parity_accumulator_round_sqrt(total, out, to, NULL));
    trial_check(trial, "root", out, 0, oracle_root(&trial->oracle, to));
}

static void check_splits(struct trial *trial)
{
    size_t n = trial_size(trial, 2500);
    void *x = trial_input(trial, n), *y = trial_below(trial, 2) ? trial_input(trial, n) : NULL;
    parity_accumulator *whole = parity_accumulator_create(), *joined = parity_accumulator_create();
    parity_accumulator *piece = parity_accumulator_create();
    unsigned char bytes[PARITY_ACCUMULATOR_BYTES], other[PARITY_ACCUMULATOR_BYTES];
    add_piece(trial, whole, x, y, 0, n);
    for (size_t end = n, count; end > 0; end -= count) {
        count = trial_below(trial, end + 1);
        parity_accumulator_clear(piece);
        add_piece(trial, piece, x, y, end - count, count);
        size_t size = parity_accumulator_serialize(piece, bytes);
        CALL(trial, parity_accumulator_deserialize(piece, bytes, size, NULL));
        parity_accumulator_merge(joined, piece);
    }
    size_t size = parity_accumulator_serialize(whole, bytes);
    cr_assert(size == parity_accumulator_serialize(joined, other) && !memcmp(bytes, other, size),
              "trial %u", trial->number);
    add_to_oracle(trial, x, y, n);
    check_rounding(trial, joined);
    parity_accumulator_destroy(whole);
    parity_accumulator_destroy(joined);
    parity_accumulator_destroy(piece);
}

Test(accumulator, gives_the_same_bytes_and_bits_for_any_split)
{
    trials_run(10 * TRIAL_ROUND, check_splits);
}

/* A pattern repeated, so that the oracle can multiply where we add. */
static void check_threads(struct trial *trial)
{
    enum { PATTERN = 1009, REPEATS = 2048, N = PATTERN * REPEATS };
    size_t size = PATTERN * parity_dtype_size(trial->dtype);
    trial->data = trial->number < 8 ? DATA_NORMAL : DATA_HEAVY_TAILED;
    parity_dtype in = trial->dtype, to = trial->out_dtype;
    char *pattern = trial_input(trial, PATTERN), *x = malloc(size * REPEATS);
    void *out = trial_output(trial, PATTERN);
    for (size_t r = 0; r < REPEATS; r++)
        memcpy(x + r * size, pattern, size);
    add_to_oracle(trial, pattern, NULL, PATTERN);
    CALL(trial, parity_mean(out, to, x, in, N, NULL));
    trial_check(trial, "mean", out, 0, oracle_quotient(&trial->oracle, PATTERN, to));
    add_to_oracle(trial, pattern, pattern, PATTERN);
    mpfr_mul_ui(trial->oracle.sum, trial->oracle.sum, REPEATS, MPFR_RNDN);
    CALL(trial, parity_norm2(out, to, x, in, N, NULL));
    trial_check(trial, "norm", out, 0, oracle_root(&trial->oracle, to));
    CALL(trial, parity_sum_axis(out, to, x, in, 1, REPEATS, PATTERN, NULL));
    for (size_t i = 0; i < PATTERN; i++) {
        oracle_reset(&trial->oracle);
        oracle_add(&trial->oracle, element_load(pattern, in, i), REPEATS);
        trial_check(trial, "axis sum", out, i, oracle_sum(&trial->oracle, to));
    }
    free(x);
}

Test(vectors, match_mpfr_on_several_threads)
{
    trials_run(12, check_threads);
}
