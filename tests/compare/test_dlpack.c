/* Against DLPack's own header. Codes and structs that its release lacks are spelled out. */
#include "tests/compare/checks.h"

#include <dlpack/dlpack.h>

struct versioned {
    uint32_t major, minor;
    void *owner, *deleter;
    uint64_t flags;
    DLTensor tensor;
};

static DLTensor on_host(void *data, DLDataType dtype, int ndim, int64_t *shape)
{
    return (DLTensor){
        .data = data, .device = {kDLCPU, 0}, .ndim = ndim, .dtype = dtype, .shape = shape};
}

static int against(const parity_view *baseline, const DLTensor *tensor)
{
    parity_view view = PARITY_VIEW();
    cr_assert_eq(parity_view_from_dlpack(&view, tensor, &error), PARITY_OK, "%s", error.message);
    return status_of(parity_compare_views(baseline, &view, OPTIONS(.policy = "bitwise"), &error));
}

Test(dlpack, offsets_and_strides_count)
{
    float values[] = {9, 1, 2, 3};
    DLTensor tensor = on_host(values, (DLDataType){kDLFloat, 32, 1}, 1, (int64_t[]){3});
    tensor.byte_offset = sizeof(float);
    cr_expect_eq(against(ROW(((float[]){1, 2, 3}), 3), &tensor), 0);
    tensor.strides = (int64_t[]){0};
    cr_expect_eq(against(ROW(((float[]){1, 2, 3}), 3), &tensor), 1);
    cr_expect_eq(against(ROW(((float[]){1, 1, 1}), 3), &tensor), 0);
}

Test(dlpack, f4_may_be_packed_paired_or_padded)
{
    unsigned char packed[] = {0x21, 0x43}, single[] = {1, 2, 3, 4};
    parity_view want =
        PARITY_VIEW(.data = single, .dtype = PARITY_F4_E2M1, .ndim = 1, .shape = {4});
    DLTensor tensor = on_host(packed, (DLDataType){17, 4, 1}, 1, (int64_t[]){4});
    cr_expect_eq(against(&want, &tensor), 0);
    tensor = on_host(packed, (DLDataType){17, 4, 2}, 1, (int64_t[]){2});
    cr_expect_eq(against(&want, &tensor), 0);
    struct versioned padded = {.major = 1,
                               .flags = 4,
                               .tensor =
                                   on_host(single, (DLDataType){17, 4, 1}, 1, (int64_t[]){4})};
    parity_view view = PARITY_VIEW();
    cr_assert_eq(parity_view_from_dlpack_versioned(&view, &padded, &error), PARITY_OK);
    cr_expect(view.data == single && view.dtype == PARITY_F4_E2M1 && !view.packed);
}

Test(dlpack, every_dtype_has_one_code)
{
    int found[PARITY_C32 + 1] = {0};
    for (int code = 0; code < 32; code++) {
        for (int bits = 0; bits < 256; bits++) {
            DLTensor tensor =
                on_host(found, (DLDataType){(uint8_t)code, (uint8_t)bits, 1}, 0, NULL);
            parity_view view = PARITY_VIEW();
            if (parity_view_from_dlpack(&view, &tensor, NULL) == PARITY_OK)
                found[view.dtype]++;
        }
    }
    for (parity_dtype dtype = PARITY_NO_DTYPE; dtype <= PARITY_C32; dtype++)
        cr_expect_eq(found[dtype], dtype != PARITY_NO_DTYPE, "%s", parity_dtype_name(dtype));
}

Test(dlpack, what_cannot_be_read_is_refused)
{
    float x = 1;
    struct versioned given = {.major = 2,
                              .tensor = on_host(&x, (DLDataType){kDLFloat, 32, 4}, 0, 0)};
    parity_view view = PARITY_VIEW();
    cr_expect_eq(parity_view_from_dlpack_versioned(&view, &given, &error), PARITY_UNAVAILABLE);
    cr_expect_eq(parity_view_from_dlpack(&view, &given.tensor, &error), PARITY_BAD_ARGUMENT);
    expect_words(error.message, "4 lanes");
    given.tensor.dtype.lanes = 1;
    given.tensor.ndim = PARITY_MAX_DIMS + 1;
    cr_expect_eq(parity_view_from_dlpack(&view, &given.tensor, &error), PARITY_BAD_ARGUMENT);
    expect_words(error.message, "the limit is 16; reshape it");
    given.tensor.ndim = 0;
    given.tensor.device.device_type = kDLMetal;
    cr_expect_eq(parity_view_from_dlpack(&view, &given.tensor, &error), PARITY_UNAVAILABLE);
    given.tensor.device.device_type = kDLCUDA;
    cr_expect_neq(parity_view_from_dlpack(&view, &given.tensor, &error), PARITY_OK);
    expect_words(error.message, "on a GPU, but");
}
