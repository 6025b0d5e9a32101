#include "tests/reduce/trial.h"

#include "framework/base/isa.h"
#include "framework/base/threads.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static const parity_dtype DTYPES[] = {PARITY_F64, PARITY_F32, PARITY_F16, PARITY_BF16};

static void run_trial(unsigned number, enum isa level, void (*run)(struct trial *trial))
{
    isa_force(level);
    if (isa_level() != level && level == ISA_AVX512)
        return;
    struct trial trial = {.random = seeded_start(number),
                          .number = number,
                          .data = number / 8 % DATA_COUNT,
                          .dtype = DTYPES[number % 4]};
    trial.out_dtype = trial_below(&trial, 2) ? trial.dtype : DTYPES[trial_below(&trial, 4)];
    threads_force(1 + (unsigned)trial_below(&trial, 5));
    oracle_start(&trial.oracle);
    run(&trial);
    oracle_end(&trial.oracle);
    while (trial.block_count)
        free(trial.blocks[--trial.block_count]);
}

void trials_run(unsigned count, void (*run)(struct trial *trial))
{
    for (unsigned number = 0; number < count; number++) {
        bool scalar = number / 4 % 2;
        run_trial(number, scalar ? ISA_SCALAR : ISA_AVX2, run);
        if (!scalar)
            run_trial(number, ISA_AVX512, run);
    }
    mpfr_free_cache();
}

size_t trial_below(struct trial *trial, size_t bound)
{
    return seeded_below(&trial->random, bound);
}

size_t trial_size(struct trial *trial, size_t most)
{
    return (size_t)pow((double)most + 2, sqrt(seeded_uniform(&trial->random))) - 1;
}

static void *allocate(struct trial *trial, size_t size)
{
    size_t offset = 1 + trial_below(trial, 8);
    char *block = malloc(offset + size);
    if (!block || trial->block_count == COUNT_OF(trial->blocks))
        abort();
    trial->blocks[trial->block_count++] = memset(block, 0x5a, offset + size);
    return block + offset;
}

void *trial_output(struct trial *trial, size_t count)
{
    return allocate(trial, count * parity_dtype_size(trial->out_dtype));
}

static double draw(struct trial *trial, size_t count)
{
    const struct dtype_info *info = dtype_info(trial->dtype);
    int top = (1 << (info->exponent_bits - 1)) - 1, bottom = 1 - top - info->fraction_bits;
    double normal = seeded_normal(&trial->random), sign = copysign(1, normal);
    double unit = sign * (1 + seeded_uniform(&trial->random) * 0.99);
    int any_exponent = bottom + (int)trial_below(trial, (size_t)(top - bottom) + 1);
    bool rare = trial_below(trial, count) < 2;
    switch (trial->data) {
    case DATA_POSITIVE:
        return fabs(normal);
    case DATA_HEAVY_TAILED:
        return ldexp(normal, -(int)trial_below(trial, 40));
    case DATA_ANY_EXPONENT:
    case DATA_CANCELLING:
        return ldexp(unit, any_exponent);
    case DATA_TINY:
        return ldexp(normal, trial->number % 3 ? bottom + 3 : bottom / 2);
    case DATA_HUGE:
        return ldexp(unit, trial->number % 3 ? top : top / 2);
    case DATA_TIES:
        return rare ? ldexp(sign, any_exponent < 0 ? any_exponent : 0)
                    : ldexp(sign, trial_below(trial, 2) ? 0 : -1 - info->fraction_bits);
    case DATA_MASKED:
        return trial_below(trial, 8) ? 0 * normal : normal;
    case DATA_ZEROS:
        return (trial->block_count % 2 != 0) != (rare && trial->number % 3 == 0) ? -0.0 : 0.0;
    case DATA_SPECIAL:
        return !rare ? trunc(normal) : sign * (trial_below(trial, 4) ? INFINITY : NAN);
    default:
        return normal;
    }
}

void *trial_input(struct trial *trial, size_t count)
{
    void *x = allocate(trial, count * parity_dtype_size(trial->dtype));
    for (size_t i = 0; i < count; i++)
        element_store(x, trial->dtype, i, draw(trial, count));
    /* The first input of a trial repeats itself negated, the second as it is: so that sums and
     * dot products both cancel, but for an element or two. */
    for (size_t i = 1; trial->data == DATA_CANCELLING && i < count / 2; i++)
        element_store(x, trial->dtype, count / 2 + i,
                      (trial->block_count % 2 ? -1 : 1) * element_load(x, trial->dtype, i));
    return x;
}

void *trial_at(const struct trial *trial, const void *input, size_t index)
{
    return (char *)input + index * parity_dtype_size(trial->dtype);
}

static void swap(const struct trial *trial, void *x, size_t i, size_t j)
{
    uint64_t kept = bits_at(x, trial->dtype, i);
    memmove(trial_at(trial, x, i), trial_at(trial, x, j), parity_dtype_size(trial->dtype));
    memcpy(trial_at(trial, x, j), &kept, parity_dtype_size(trial->dtype));
}

void trial_shuffle(struct trial *trial, void *x, void *y, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        size_t j = trial_below(trial, i + 1);
        swap(trial, x, i, j);
        swap(trial, y, i, j);
    }
}

void trial_check(const struct trial *trial, const char *what, const void *out, size_t index,
                 uint64_t expected)
{
    uint64_t got = bits_at(out, trial->out_dtype, index);
    if (got != expected)
        cr_assert_fail("%s[%zu] is %#" PRIx64 ", not %#" PRIx64 " (seed %" PRIu64
                       ", trial %u, data %d, %s to %s, %s)",
                       what, index, got, expected, trial->random.seed, trial->number, trial->data,
                       parity_dtype_name(trial->dtype), parity_dtype_name(trial->out_dtype),
                       isa_name(isa_level()));
}

void trial_before_call(const struct trial *trial)
{
    static const int MODES[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    if (trial->number % 3 == 0)
        return;
    fesetround(MODES[trial->number / 3 % 3]);
#ifdef __x86_64__
    enum { FLUSH_INPUTS_AND_RESULTS = 0x8040 };
    _mm_setcsr(_mm_getcsr() | FLUSH_INPUTS_AND_RESULTS);
#endif
}

void trial_after_call(parity_status status)
{
    fesetenv(FE_DFL_ENV);
    if (status != PARITY_OK)
        cr_assert_fail("a call failed with status %d", status);
}
