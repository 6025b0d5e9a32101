/* The engine's digests against the sum of their terms, one value at a time. */
#include "framework/base/float_bits.h"
#include "framework/base/isa.h"
#include "framework/base/threads.h"
#include "framework/measure/digest/take.h"
#include "framework/measure/digest/terms.h"
#include "framework/tensor/convert.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { ROWS = 61, COLUMNS = 203, BUCKETS = 256, FILL = -7 };

struct sample {
    struct tensor tensor;
    struct storage *storage;
    void *bytes;
    double *values; /* as stored */
    size_t count, size;
};

static void fill(struct sample *sample, parity_dtype dtype, struct shape shape, bool has_specials)
{
    struct seeded random = seeded_start(dtype);
    parity_dtype component = dtype_info(dtype)->component;
    size_t elements = shape_elements(&shape), bytes = elements * dtype_info(dtype)->size;
    *sample = (struct sample){.tensor = {.name = "x", .dtype = dtype, .shape = shape},
                              .size = dtype_info(component)->size};
    sample->count = bytes / sample->size;
    unsigned char *stored = sample->bytes = malloc(bytes);
    sample->values = malloc(sample->count * sizeof(double));
    if (!stored || !sample->values)
        abort();
    const double specials[] = {NAN, INFINITY, -INFINITY, -0.0, 0, FILL};
    for (size_t i = 0; i < sample->count; i++)
        sample->values[i] = has_specials && i % 2000 > 1900
                                ? specials[seeded_below(&random, COUNT_OF(specials))]
                                : seeded_uniform(&random) * 5 - 2;
    if (dtype_epsilon(dtype) > 0)
        elements_store(stored, component, sample->values, sample->count);
    else
        for (size_t i = 0; i < bytes; i++)
            stored[i] = (unsigned char)seeded_bits(&random);
    elements_load(sample->values, stored, component, sample->count);
    sample->storage = storage_from_memory(stored, bytes, NULL);
}

static void release(struct sample *sample)
{
    free(sample->bytes);
    storage_close(sample->storage);
    free(sample->values);
}

static void add_hash_terms(struct digest *digest, const struct sample *sample, size_t index)
{
    for (size_t done = 0; done < sample->size; done += 4) {
        uint32_t bits = 0;
        size_t position = index * sample->size + done;
        memcpy(&bits, sample->storage->bytes + position, sample->size < 4 ? sample->size : 4);
        digest->hash += digest_hash_term(bits, position);
    }
}

static void add_finite_terms(struct digest *digest, double value, size_t index)
{
    uint32_t width = (uint32_t)digest->buckets / 2;
    struct digest_stretch stretch = digest_stretch_at(index / width);
    uint32_t within = (uint32_t)(index % width), place = digest_place(&stretch, within);
    for (int row = 0; row < 2; row++)
        digest->sketch[(uint32_t)row * width + digest_bucket(&stretch, place, row, width)] +=
            digest_signs(&stretch, place) >> place % DIGEST_SIGNED_PLACES & 1 ? -value : value;
    digest->sampled[digest_magnitude_class(bits_of(value))] += digest_is_sampled(&stretch, within);
    digest->least = digest->finite ? fmin(digest->least, value) : value;
    digest->greatest = digest->finite++ ? fmax(digest->greatest, value) : value;
    digest->norm = hypot(digest->norm, value);
}

static struct digest *sum_of_terms(const struct sample *sample, uint32_t buckets, bool masks)
{
    struct digest *digest = digest_create(buckets, NULL);
    for (size_t i = 0; i < sample->count; i++) {
        double value = sample->values[i];
        if (masks && value == FILL) {
            digest->masked++;
            digest->mask_places += digest_draw(DIGEST_STREAM_MASKED, i);
            continue;
        }
        add_hash_terms(digest, sample, i);
        if (isfinite(value)) {
            add_finite_terms(digest, value, i);
            continue;
        }
        ++*(isnan(value) ? &digest->nan : &digest->infinite);
        digest->non_finite_places += digest_draw(isnan(value) ? DIGEST_STREAM_NAN
                                                 : value > 0  ? DIGEST_STREAM_PLUS_INFINITY
                                                              : DIGEST_STREAM_MINUS_INFINITY,
                                                 i);
    }
    return digest;
}

static struct digest *digest_of_box(struct sample *sample, const uint64_t offset[2],
                                    const uint64_t count[2], uint32_t buckets, bool masks)
{
    const uint64_t stride[] = {sample->tensor.shape.dims[1], 1};
    struct shard shard = {sample->storage,
                          (offset[0] * stride[0] + offset[1]) *
                              dtype_info(sample->tensor.dtype)->size,
                          offset, count, .stride = stride};
    struct digest_request request = {.masks = {.count = masks, .values = {FILL}}};
    struct digest *digest = digest_create(buckets, NULL);
    parity_error error;
    cr_assert(digest_take_shard(&sample->tensor, &shard, &request, digest, &error), "%s",
              error.message);
    return digest;
}

static void expect_alike(const struct digest *a, const struct digest *b, const char *what)
{
    cr_expect(digest_has_same_bits(a, b), "%s", what);
    cr_expect(a->nan == b->nan && a->infinite == b->infinite && a->masked == b->masked, "%s", what);
    cr_expect_arr_eq(a->sampled, b->sampled, sizeof a->sampled, "%s", what);
    cr_expect_leq(fabs(a->norm - b->norm), 1e-13 * a->norm, "%s", what);
    double worst = 0;
    for (size_t i = 0; i < a->buckets; i++)
        worst = fmax(worst, fabs(a->sketch[i] - b->sketch[i]));
    cr_expect_leq(worst, 1e-15 * a->norm, "%s", what);
}

/* The boxes divide words, stretches and vectors at odd places. */
static void expect_shards_to_add_up(parity_dtype dtype, uint32_t buckets, bool specials, bool masks)
{
    static const uint64_t boxes[][2][2] = {{{0, 0}, {7, COLUMNS}},
                                           {{7, 0}, {ROWS - 7, 1}},
                                           {{7, 1}, {ROWS - 7, 130}},
                                           {{7, 131}, {ROWS - 7, COLUMNS - 131}}};
    struct sample sample;
    fill(&sample, dtype, (struct shape){2, {ROWS, COLUMNS}}, specials);
    struct digest *expected = sum_of_terms(&sample, buckets, masks);
    struct digest *whole =
        digest_of_box(&sample, boxes[0][0], sample.tensor.shape.dims, buckets, masks);
    expect_alike(expected, whole, parity_dtype_name(dtype));
    digest_clear(whole);
    for (size_t i = 0; i < COUNT_OF(boxes); i++) {
        struct digest *part = digest_of_box(&sample, boxes[i][0], boxes[i][1], buckets, masks);
        digest_add(whole, part);
        free(part);
    }
    expect_alike(expected, whole, parity_dtype_name(dtype));
    free(expected);
    free(whole);
    release(&sample);
}

Test(digest, is_the_sum_of_its_terms_however_it_is_sharded)
{
    for (parity_dtype dtype = PARITY_F64; dtype < (parity_dtype)DTYPE_COUNT; dtype++) {
        expect_shards_to_add_up(dtype, BUCKETS, false, false);
        expect_shards_to_add_up(dtype, DIGEST_FEWEST_BUCKETS, true, false);
        if (dtype_info(dtype)->kind == DTYPE_FLOAT && dtype_info(dtype)->size > 1)
            expect_shards_to_add_up(dtype, 4096, true, true);
    }
}

Test(digest, has_the_same_bits_on_any_isa_and_any_number_of_threads)
{
    const parity_dtype dtypes[] = {PARITY_F64, PARITY_F32, PARITY_F16, PARITY_BF16};
    const uint64_t origin[2] = {0};
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        struct sample sample;
        fill(&sample, dtypes[i], (struct shape){2, {dtypes[i] == PARITY_F32 ? 4201 : 40, 1003}},
             true);
        isa_force(ISA_SCALAR);
        threads_force(1);
        struct digest *plain =
            digest_of_box(&sample, origin, sample.tensor.shape.dims, 1024, false);
        threads_force(3);
        for (enum isa isa = ISA_SIMD; isa <= ISA_AVX512; isa++) {
            isa_force(isa);
            struct digest *fast =
                digest_of_box(&sample, origin, sample.tensor.shape.dims, 1024, false);
            cr_expect_arr_eq(plain, fast, digest_size(1024), "%s", parity_dtype_name(dtypes[i]));
            free(fast);
        }
        free(plain);
        release(&sample);
    }
}

Test(digest, has_a_norm_where_squares_would_overflow_or_vanish)
{
    const uint64_t origin[2] = {0};
    for (int exponent = -1000; exponent <= 1000; exponent += 250) {
        struct sample sample;
        fill(&sample, PARITY_F64, (struct shape){2, {30, 30}}, false);
        for (size_t i = 0; i < sample.count; i++)
            ((double *)sample.bytes)[i] = ldexp(i % 2 ? 1 : -1, exponent);
        struct digest *digest =
            digest_of_box(&sample, origin, sample.tensor.shape.dims, 128, false);
        cr_expect_eq(digest->norm, ldexp(30, exponent));
        free(digest);
        release(&sample);
    }
}

Test(digest, gives_each_word_of_a_block_its_own_weight)
{
    for (uint64_t a = 0; a < DIGEST_HASHED_WORDS; a++)
        for (uint64_t b = 0; b < a; b++)
            cr_assert_neq(digest_word_weight(a), digest_word_weight(b));
}
