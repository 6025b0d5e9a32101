#include "tests/kernels/trial.h"

#include <float.h>
#include <math.h>
#include <string.h>

TestSuite(whole, .init = need_gpu);

enum operation { SUM, DOT, NORM2 };

static struct buffer run(struct trial *trial, enum operation operation, struct buffer x,
                         struct buffer y)
{
    struct buffer out = trial_buffer(trial, trial->out_dtype, 1);
    trial_workspace(trial, parity_cuda_sum_workspace(x.dtype, x.count));
    const parity_cuda_options *options = &trial->options;
    parity_error *error = &trial->error;
    trial_succeeds(trial, operation == DOT
                              ? parity_cuda_dot(out.gpu, out.dtype, x.gpu, y.gpu, x.dtype, x.count,
                                                options, error)
                              : (operation == SUM ? parity_cuda_sum : parity_cuda_norm2)(
                                    out.gpu, out.dtype, x.gpu, x.dtype, x.count, options, error));
    download(out);
    return out;
}

static void check(struct trial *trial, enum operation operation, struct buffer x, struct buffer y)
{
    struct exact exact;
    exact_begin(&exact);
    for (size_t i = 0; i < x.count; i++)
        exact_add(&exact, value_at(x, i),
                  operation == SUM ? 1 : value_at(operation == DOT ? y : x, i));
    if (operation == NORM2)
        exact_take_root(&exact);
    exact_check(&exact, trial, run(trial, operation, x, y), 0);
}

/* Short, or long enough for each thread to take a few batches. */
static size_t pick_length(struct trial *trial)
{
    size_t threads = trial->options.threads ? trial->options.threads : 256;
    size_t batch = 64 / parity_dtype_size(trial->dtype);
    if (trial_below(trial, 4) == 0)
        return trial_below(trial, 12);
    return trial_below(trial, (threads < 64 ? 12 : 2) * (threads < 256 ? threads : 256) * batch) +
           (trial->number % 3 ? 0 : threads * batch);
}

static void check_trials(enum operation operation)
{
    for (unsigned number = 0; number < trial_count(180); number++) {
        struct trial trial = trial_begin(number);
        size_t n = pick_length(&trial);
        struct buffer x = trial_terms(&trial, trial.dtype, n);
        struct buffer y = operation == DOT ? trial_terms(&trial, trial.dtype, n) : x;
        if (operation == DOT && (trial.flavour == CANCELLING || trial.flavour == ZEROS)) {
            for (size_t i = 0; i < n; i++)
                element_store(y.host, y.dtype, i, fabs(value_at(y, i)));
            upload(y);
        }
        check(&trial, operation, x, y);
        trial_end(&trial);
    }
}

Test(whole, sums_match_mpfr)
{
    check_trials(SUM);
}

Test(whole, dots_match_mpfr)
{
    check_trials(DOT);
}

Test(whole, norms_match_mpfr)
{
    check_trials(NORM2);
}

static const struct edge {
    enum operation operation;
    parity_dtype dtype;
    double x[4], y[4], result;
} edges[] = {
    {SUM, PARITY_BF16, {256, 1, 1, 1}, .result = 260},
    {SUM, PARITY_F16, {2048, 1, 1, 1}, .result = 2052},
    {SUM, PARITY_F16, {65504, 16, -0x1p-24}, .result = 65504},
    {SUM, PARITY_F16, {65504, 16}, .result = INFINITY},
    {SUM, PARITY_F32, {0x1p24, 1, 1}, .result = 16777218},
    {SUM, PARITY_F32, {0x1p24, 1}, .result = 0x1p24},
    {SUM, PARITY_F32, {0x1p24, 1, 0x1p-149}, .result = 16777218},
    {SUM, PARITY_F64, {DBL_MAX, DBL_MAX, -DBL_MAX}, .result = DBL_MAX},
    {SUM, PARITY_F64, {-1, -0x1p-53, -0x1p-1074}, .result = -1 - 0x1p-52},
    {SUM, PARITY_F64, {1, 0x1p-53, 0x1p-140}, .result = 1 + 0x1p-52},
    {DOT, PARITY_F32, {1 + 0x1p-12, -1}, {1 + 0x1p-12, 1 + 0x1p-11}, 0x1p-24},
    {DOT, PARITY_F32, {0, 1}, {INFINITY, 1}, NAN},
    {DOT, PARITY_F64, {0x1p-600}, {-0x1p-600}, -0.0},
    {DOT, PARITY_F64, {0x1p-1074, 0x1p-1074}, {0.5, 0x1p-1074}, 0x1p-1074},
    {DOT, PARITY_F64, {1e300, 1e300, 3}, {1e300, -1e300, 1}, 3},
    /* The first product's last bit, 2^-1104, breaks the tie. */
    {DOT,
     PARITY_F64,
     {0x1.0000000000001p-500, 0x1.0000000000002p-500, 0x1p-1074},
     {0x1.0000000000001p-500, -0x1p-500, 0.5},
     0x1p-1074},
    {NORM2, PARITY_F64, {0x1p-2, 0x1p-28, 0x1p-55}, .result = 0.25}, /* a tie */
    {NORM2, PARITY_F64, {0x1p-2, 0x1p-28, 0x1p-55, 0x1p-62}, .result = 0.25 + 0x1p-54},
    {NORM2, PARITY_F64, {0x3p1000, 0x4p1000}, .result = 0x5p1000},
    {NORM2, PARITY_F64, {0x3p-1074, -0x4p-1074}, .result = 0x5p-1074},
    {NORM2, PARITY_BF16, {255, 32}, .result = 256}, /* 257: a tie */
    {NORM2, PARITY_BF16, {255, 32, 0x1p-100}, .result = 258},
};

/* The values open a whole batch, so that the common path meets them first. */
static struct buffer padded(struct trial *trial, const double values[4])
{
    struct buffer buffer = trial_buffer(trial, trial->dtype, 32);
    for (size_t i = 0; i < buffer.count; i++)
        element_store(buffer.host, buffer.dtype, i, i < 4 ? values[i] : 0);
    upload(buffer);
    return buffer;
}

Test(whole, edge_cases_have_their_known_results)
{
    for (unsigned i = 0; i < 2 * COUNT_OF(edges); i++) {
        const struct edge *edge = &edges[i / 2];
        struct trial trial = {.number = i, .dtype = edge->dtype, .out_dtype = edge->dtype};
        trial.options = (parity_cuda_options)PARITY_CUDA_OPTIONS(.threads = i % 2 ? 1 : 32);
        struct exact exact;
        exact_begin(&exact);
        exact_add(&exact, edge->result, 1);
        struct buffer x = padded(&trial, edge->x);
        exact_check(&exact, &trial, run(&trial, edge->operation, x, padded(&trial, edge->y)), 0);
        trial_end(&trial);
    }
}

Test(whole, long_inputs_match_mpfr_on_the_default_grid)
{
    for (unsigned number = 0; number < (is_brief() ? 2 : 12); number++) {
        struct trial trial = trial_begin(number);
        trial.options.blocks = trial.options.threads = 0;
        size_t n = is_brief() ? 50021 : 6000011;
        struct buffer x = trial_terms(&trial, trial.dtype, n);
        check(&trial, number % 3, x, trial_terms(&trial, trial.dtype, n));
        trial_end(&trial);
    }
}
