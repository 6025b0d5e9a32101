#include "framework/reduce/partials/packing.h"
#include "tests/reduce/trial.h"

#include <math.h>
#include <string.h>

static parity_error error;

static void expect_refusal(parity_status status, const char *words)
{
    cr_expect_eq(status, PARITY_BAD_ARGUMENT, "for: %s", words);
    cr_expect(strstr(error.message, words), "'%s' lacks '%s'", error.message, words);
}

Test(refusals, name_the_argument_and_change_nothing)
{
    const parity_dtype f32 = PARITY_F32;
    float x[6] = {1, 2, 3, 4, 5, 6}, out[6] = {9};
    parity_matrix a = {.data = x, .dtype = f32}, narrow = {.data = x, .dtype = f32, .ld = 2};
    expect_refusal(parity_sum(out, f32, x, PARITY_I32, 6, &error), "the dtype of x is i32");
    expect_refusal(parity_mean(out, PARITY_C64, x, f32, 6, &error), "the dtype of out is c64");
    expect_refusal(parity_dot(out, f32, x, NULL, f32, 6, &error), "parity_dot: y is NULL");
    expect_refusal(parity_norm2(out, f32, x, f32, (size_t)-1, &error), "larger than any memory");
    expect_refusal(parity_sum_axis(out, f32, x, f32, 1, SIZE_MAX / 2 + 1, 2, &error), "larger");
    expect_refusal(parity_scatter_add(out, f32, 2, x, f32, (int64_t[]){0, 2}, 2, 3, &error),
                   "index[1] is 2");
    expect_refusal(parity_scatter_add(out, f32, 2, x, f32, (int64_t[]){-1, 0}, 2, 3, &error),
                   "index[0] is -1");
    expect_refusal(parity_gemm(out, f32, 0, narrow, a, 2, 2, 3, &error), "dimension of a is 2");
    expect_refusal(parity_gemm(out, f32, 1, a, a, 2, 2, 3, &error), "dimension of c is 1");
    expect_refusal(parity_gemv(out, f32, a, NULL, 2, 3, &error), "x is NULL");
    expect_refusal(parity_accumulator_add(NULL, x, f32, 6, &error), "NULL handle");
    cr_expect_eq(out[0], 9);
}

Test(refusals, keep_partial_sums_within_their_array)
{
    const parity_dtype f32 = PARITY_F32;
    float x[6] = {1, 2, 3, 4, 5, 6};
    parity_matrix a = {.data = x, .dtype = f32};
    parity_partials *sums = parity_partials_create(4);
    expect_refusal(parity_partials_add(sums, 2, x, f32, 3, &error), "the array has 4");
    expect_refusal(parity_partials_add(sums, SIZE_MAX, x, f32, 2, &error), "the array has 4");
    expect_refusal(parity_partials_add_gemm(sums, 0, 3, a, a, 2, 2, 3, &error), "needs 5 elements");
    expect_refusal(parity_partials_round(sums, 0, 5, x, f32, &error), "needs 5 elements");
    expect_refusal(parity_partials_merge(sums, 0, sums, &error), "to itself");
    cr_expect_null(parity_partials_create(SIZE_MAX / 8));
    parity_partials_destroy(sums);
}

Test(serial, keeps_its_bytes_for_good)
{
    const unsigned char expected[] = {'N', 'P', 'A', 1, 4, 67, 2, 0, 0, 0, 0, 0x80, 2, 0, 0, 0};
    unsigned char bytes[PARITY_ACCUMULATOR_BYTES];
    parity_accumulator *total = parity_accumulator_create();
    parity_accumulator_add(total, (double[]){-3, 0.5}, PARITY_F64, 2, NULL);
    cr_assert_eq(parity_accumulator_serialize(total, bytes), sizeof expected);
    cr_expect_arr_eq(bytes, expected, sizeof expected);
    expect_refusal(parity_accumulator_deserialize(total, bytes, 12, &error), "damaged");
    expect_refusal(parity_accumulator_deserialize(total, NULL, 16, &error), "no accumulator");
    bytes[3] = 2;
    expect_refusal(parity_accumulator_deserialize(total, bytes, 16, &error), "version 2");
    parity_accumulator_destroy(total);
}

Test(serial, accepts_only_what_it_would_write)
{
    unsigned char bytes[PARITY_ACCUMULATOR_BYTES], again[PARITY_ACCUMULATOR_BYTES];
    parity_accumulator *total = parity_accumulator_create();
    size_t accepted = 0, refused = 0;
    for (size_t change = 0; change < (size_t)16 * 256; change++) {
        parity_accumulator_clear(total);
        parity_accumulator_add(total, (double[]){-3, 0.5}, PARITY_F64, 2, NULL);
        size_t size = parity_accumulator_serialize(total, bytes);
        bytes[change / 256] = (unsigned char)change;
        if (parity_accumulator_deserialize(total, bytes, size, NULL) != PARITY_OK) {
            refused++;
            continue;
        }
        accepted +=
            parity_accumulator_serialize(total, again) == size && !memcmp(bytes, again, size);
    }
    cr_expect(accepted > 0 && refused > 0 && accepted + refused == (size_t)16 * 256);
    parity_accumulator_destroy(total);
}

Test(accumulator, turns_to_nan_rather_than_wrap_round)
{
    double sum;
    parity_accumulator *total = parity_accumulator_create();
    parity_accumulator_add(total, (double[]){-1}, PARITY_F64, 1, NULL);
    for (int doublings = 1; doublings <= 2300; doublings++) {
        parity_accumulator_merge(total, total);
        parity_accumulator_round(total, &sum, PARITY_F64, NULL);
        if (doublings == 1000)
            cr_expect_eq(sum, -0x1p1000);
    }
    cr_expect_eq(bits_at(&sum, PARITY_F64, 0), UINT64_C(0x7ff8000000000000));
    parity_accumulator_destroy(total);
}

/* Its second element is too wide for three doubles. */
static parity_partials *make_wide_sums(void)
{
    parity_partials *sums = parity_partials_create(2);
    for (int i = 0; i < 6; i++)
        parity_partials_add(sums, 0, (double[]){1, ldexp(1, -100 * i)}, PARITY_F64, 2, NULL);
    return sums;
}

Test(packing, refuses_damage_before_it_adds_anything)
{
    unsigned char bytes[1024], damaged[1024];
    parity_partials *wide = make_wide_sums(), *sums = parity_partials_create(2);
    const struct range both = {0, 2};
    size_t size = partials_packed_size(wide, both), refused = 0;
    cr_assert(size <= sizeof bytes && partials_pack(wide, both, bytes, NULL));
    cr_expect_not(partials_merge_packed(sums, (struct range){0, 1}, bytes, size, &error));
    expect_refusal(error.status, "2 partial sums");
    for (size_t cut = 0; cut < size; cut++)
        cr_assert_not(partials_merge_packed(sums, both, bytes, cut, NULL));
    for (size_t bit = 0; bit < 8 * size; bit++) {
        double out[2];
        memcpy(damaged, bytes, size);
        damaged[bit / 8] ^= 1 << bit % 8;
        parity_partials_clear(sums);
        bool merged = partials_merge_packed(sums, both, damaged, size, NULL);
        parity_partials_round(sums, 0, 2, out, PARITY_F64, NULL);
        refused += !merged;
        cr_assert(merged || (out[0] == 0 && out[1] == 0));
    }
    cr_expect_geq(refused, (size_t)8 * 24);
    parity_partials_destroy(wide);
    parity_partials_destroy(sums);
}

Test(packing, passes_on_no_sums_that_lost_terms)
{
    unsigned char bytes[1024];
    double out;
    parity_partials *lossy = make_wide_sums(), *sums = parity_partials_create(2);
    lossy->spoiled = true;
    cr_expect_not(partials_pack(lossy, (struct range){0, 2}, bytes, &error));
    cr_expect_eq(error.status, PARITY_NO_MEMORY);
    cr_expect_eq(parity_partials_merge(sums, 0, lossy, NULL), PARITY_NO_MEMORY);
    cr_expect_eq(parity_partials_round(sums, 0, 1, &out, PARITY_F64, NULL), PARITY_NO_MEMORY);
    parity_partials_clear(sums);
    cr_expect_eq(parity_partials_round(sums, 0, 1, &out, PARITY_F64, NULL), PARITY_OK);
    parity_partials_destroy(lossy);
    parity_partials_destroy(sums);
}
