#include "framework/reduce/sums/vectors.h"

#include "framework/base/threads.h"
#include "framework/reduce/kernels/kernels.h"
#include "framework/reduce/sums/inexact.h"
#include "framework/reduce/sums/wide_range.h"

#include <math.h>
#include <pthread.h>

enum { FEW_TERMS = 4, TERMS_PER_WORKER = 1 << 19 };

/* Whether sums[0] + sums[1] is the block's exact sum. */
static bool sum_in_doubles(double sums[2], struct terms block)
{
    inexact_watch();
    kernels()->vector->sum(sums, block.x, block.dtype, block.count);
    return !inexact_seen() && isfinite(sums[0]) && isfinite(sums[1]);
}

/* `sums` is NULL if they are not exact. */
static void add_summed_block(parity_accumulator *total, struct terms block, const double *sums)
{
    if (!sums) {
        add_wide_block(total, block);
        return;
    }
    accumulator_add(total, sums[0]);
    if (sums[1] != 0)
        accumulator_add(total, sums[1]);
}

static void add_value_block(parity_accumulator *total, struct terms block)
{
    double sums[2];
    add_summed_block(total, block, sum_in_doubles(sums, block) ? sums : NULL);
}

static void add_product_strip(parity_accumulator *total, struct terms strip)
{
    _Alignas(32) double high[STRIP], low[STRIP];
    if (!kernels()->vector->multiply(high, low, strip.x, strip.y, strip.dtype, strip.count)) {
        add_one_by_one(total, strip);
        return;
    }
    add_value_block(total, (struct terms){high, NULL, PARITY_F64, strip.count});
    if (strip.dtype == PARITY_F64) {
        unsigned seen = total->seen; /* the low parts are no terms: their zeros must not count */
        add_value_block(total, (struct terms){low, NULL, PARITY_F64, strip.count});
        total->seen = seen;
    }
}

static void add_exactly(parity_accumulator *total, struct terms terms)
{
    if (terms.count <= FEW_TERMS)
        add_one_by_one(total, terms);
    else if (terms.y)
        for (size_t i = 0; i < terms.count; i += STRIP)
            add_product_strip(total, part_of(terms, i, STRIP));
    else
        for (size_t i = 0; i < terms.count; i += BLOCK)
            add_value_block(total, part_of(terms, i, BLOCK));
}

/* Returns a bound on the error of what it added. An exact zero is left to the exact way, which
 * knows its sign. */
static double add_roughly(parity_accumulator *total, struct terms terms)
{
    double error = 0;
    for (size_t i = 0; i < terms.count; i += BLOCK) {
        struct terms block = part_of(terms, i, BLOCK);
        struct estimate dot =
            kernels()->vector->estimate_dot(block.x, block.y, block.dtype, block.count);
        if ((dot.error > 0 || dot.high != 0) && isfinite(dot.high + dot.low + dot.error)) {
            accumulator_add(total, dot.high);
            accumulator_add(total, dot.low);
            error += dot.error;
        } else {
            add_exactly(total, block);
        }
    }
    return error;
}

struct shared_sum {
    parity_accumulator *total;
    struct terms terms;
    size_t share;
    bool roughly;
    double error;
    pthread_mutex_t lock;
};

static void add_share(void *context, unsigned worker)
{
    struct shared_sum *sum = context;
    struct terms share =
        part_of(sum->terms, least(worker * sum->share, sum->terms.count), sum->share);
    parity_accumulator own;
    accumulator_clear(&own);
    double error = 0;
    if (sum->roughly)
        error = add_roughly(&own, share);
    else
        add_exactly(&own, share);
    pthread_mutex_lock(&sum->lock);
    accumulator_merge(sum->total, &own);
    sum->error += error;
    pthread_mutex_unlock(&sum->lock);
}

static double add_on_threads(parity_accumulator *total, struct terms terms, bool roughly,
                             unsigned workers)
{
    size_t share = (terms.count / workers / BLOCK + 1) * BLOCK;
    struct shared_sum sum = {total, terms, share, roughly, 0, PTHREAD_MUTEX_INITIALIZER};
    threads_run(workers, add_share, &sum);
    return sum.error;
}

unsigned workers_for(size_t term_count)
{
    size_t worth = term_count / TERMS_PER_WORKER;
    return worth < 2 ? 1 : (unsigned)least(worth, threads_available());
}

void terms_add(parity_accumulator *total, struct terms terms, unsigned workers)
{
    if (workers > 1)
        add_on_threads(total, terms, false, workers);
    else
        add_exactly(total, terms);
}

/* Its error grows faster than a sum of mixed signs does, so it settles few long ones. */
static bool round_from_sketch(void *out, struct finish finish, struct terms terms)
{
    const struct vector_kernels *kernel = kernels()->vector;
    if (!kernel->sketch_dot || terms.dtype == PARITY_F64 || terms.count < LEAST_SKETCH ||
        terms.count > BLOCK)
        return false;
    struct estimate dot = kernel->sketch_dot(terms.x, terms.y, terms.dtype, terms.count);
    return double_round_if_certain(dot.high, dot.error, finish, out);
}

/* An estimate of narrow products has 53 bits, which can never settle an f64 result. The factor
 * on the error covers the rounding of the bounds' own sum. */
static bool round_from_estimate(void *out, struct finish finish, struct terms terms,
                                unsigned workers)
{
    if (!terms.y || terms.count <= FEW_TERMS ||
        (finish.dtype == PARITY_F64 && terms.dtype != PARITY_F64))
        return false;
    if (round_from_sketch(out, finish, terms))
        return true;
    parity_accumulator total;
    accumulator_clear(&total);
    double error =
        workers > 1 ? add_on_threads(&total, terms, true, workers) : add_roughly(&total, terms);
    return accumulator_round_if_certain(&total, error * 1.01, finish, out);
}

/* A sum that one double holds needs no accumulator. */
static void round_value_block(void *out, struct finish finish, struct terms block)
{
    double sums[2];
    bool exact = sum_in_doubles(sums, block);
    if (exact && sums[1] == 0 && finish.step == FINISH_SUM) {
        double_round(sums[0], finish.dtype, out);
        return;
    }
    parity_accumulator total;
    accumulator_clear(&total);
    add_summed_block(&total, block, exact ? sums : NULL);
    accumulator_round(&total, finish, out);
}

void terms_round(void *out, struct finish finish, struct terms terms, unsigned workers)
{
    if (!terms.y && terms.count > FEW_TERMS && terms.count <= BLOCK) {
        round_value_block(out, finish, terms);
        return;
    }
    if (round_from_estimate(out, finish, terms, workers))
        return;
    parity_accumulator total;
    accumulator_clear(&total);
    terms_add(&total, terms, workers);
    accumulator_round(&total, finish, out);
}
