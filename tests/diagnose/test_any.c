/* Whatever the dtype, the shape and the bits, a failing tensor gets a kind and a text. */
#include "framework/tensor/dtype.h"
#include "framework/tensor/element.h"
#include "tests/diagnose/plants.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { MOST_BYTES = 16 * 12 * 12 * 12 };

static void fill(char *data, parity_dtype dtype, size_t count, struct seeded *random)
{
    const struct dtype_info *info = dtype_info(dtype);
    size_t size = parity_dtype_size(info->component);
    uint64_t style = seeded_below(random, 4);
    double magnitude = ldexp(1, style == 1 ? 0 : (int)seeded_below(random, 2100) - 1076);
    for (size_t i = 0; i < count * info->size / size; i++) {
        uint64_t bits = style == 3 && seeded_below(random, 8) ? 0 : seeded_bits(random);
        if (info->fraction_bits && (style == 1 || style == 2))
            element_store(&bits, info->component, 0, magnitude * (seeded_uniform(random) - 0.3));
        memcpy(data + i * size, &bits, size);
    }
}

/* Overwrites a stretch with zeros, with another stretch of the baseline, or with anything. */
static void spoil(char *c, const char *b, parity_dtype dtype, size_t count, struct seeded *random)
{
    size_t size = parity_dtype_size(dtype),
           length = 1 + seeded_below(random, 1 + seeded_below(random, count));
    char *to = c + seeded_below(random, count - length + 1) * size;
    uint64_t how = seeded_below(random, 3);
    if (how == 0)
        memset(to, 0, length * size);
    else if (how == 1)
        memcpy(to, b + seeded_below(random, count - length + 1) * size, length * size);
    else
        fill(to, dtype, length, random);
}

static struct run *run_of(parity_dtype dtype, const struct shape *shape, const char *data)
{
    struct run *run = run_create("anything", NULL);
    cr_assert(run && run_add_buffer(run, "x", dtype, shape, data, NULL) && run_finish(run, NULL));
    return run;
}

Test(any, failing_tensor_gets_a_kind)
{
    static char b[MOST_BYTES], c[MOST_BYTES];
    size_t failed = 0, undiagnosed = 0;
    for (uint64_t stream = 0; stream < 1500; stream++) {
        struct seeded random = seeded_start(stream);
        parity_dtype dtype = PARITY_F64 + stream % (DTYPE_COUNT - 1);
        struct shape shape = {.ndim = (int)seeded_below(&random, 4)};
        for (int d = 0; d < shape.ndim; d++)
            shape.dims[d] = 1 + seeded_below(&random, shape.ndim == 3 ? 12 : 40);
        size_t count = shape_elements(&shape);
        fill(b, dtype, count, &random);
        memcpy(c, b, count * parity_dtype_size(dtype));
        spoil(c, b, dtype, count, &random);
        struct run *baseline = run_of(dtype, &shape, b), *candidate = run_of(dtype, &shape, c);
        struct test_result *test = judge_runs(baseline, candidate, "bitwise: {}");
        cr_assert(test && test->status != VERDICT_ERROR);
        const struct diagnosis *own = &test->tensors.items[0].diagnosis;
        failed += test->status == VERDICT_FAIL;
        undiagnosed += test->status == VERDICT_FAIL &&
                       (!own->kind || !own->text || !test->diagnosis.text ||
                        strstr(own->text, "(null)") || strstr(own->text, "No diagnosis"));
        test_result_free(test);
        run_free(baseline);
        run_free(candidate);
    }
    cr_expect(failed > 900 && undiagnosed == 0, "%zu of %zu", undiagnosed, failed);
}
