/* Reads the input as a DLPack tensor's description. A view that fits in memory is laid over just
 * the bytes that it reaches, and must equal the elements that a plain loop gathers. */
#include "tests/fuzz/fuzz.h"

#include <numparity/compare.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIMS = PARITY_MAX_DIMS + 1, MOST_ELEMENTS = 1 << 14 };

struct described {
    uint8_t code, bits, lanes, ndim, flags, has_strides;
    int16_t dims[MOST_DIMS][2]; /* size and stride; see widen */
};

/* The ends of the short range stand for huge numbers. */
static int64_t widen(int16_t number)
{
    return abs(number) < 1 << 14 ? number : (int64_t)((uint64_t)number << (number & 63));
}

static bool convert(const struct described *given, parity_view *view, parity_error *error)
{
    int64_t shape[MOST_DIMS], strides[MOST_DIMS];
    for (int d = 0; d < MOST_DIMS; d++) {
        shape[d] = widen(given->dims[d][0]);
        strides[d] = widen(given->dims[d][1]);
    }
    const struct {
        uint32_t major, minor;
        void *owner, *release;
        uint64_t flags;
        const void *data;
        int32_t device, index, ndim;
        uint8_t code, bits;
        uint16_t lanes;
        const int64_t *shape, *strides;
        uint64_t offset;
    } tensor = {1,
                0,
                NULL,
                NULL,
                given->flags,
                "",
                1,
                0,
                given->ndim,
                given->code,
                given->bits,
                given->lanes,
                shape,
                given->has_strides ? strides : NULL,
                0};
    return parity_view_from_dlpack_versioned(view, &tensor, error) == PARITY_OK;
}

static int64_t place_of(const parity_view *view, size_t index)
{
    int64_t place = view->broadcast ? 0 : (int64_t)index;
    for (int d = view->ndim; view->broadcast && d-- > 0; index /= view->shape[d])
        place += (int64_t)(index % view->shape[d]) * view->strides[d];
    return place;
}

/* SIZE_MAX if it has too many elements, or they lie too far apart. */
static size_t count_elements(const parity_view *view)
{
    double count = 1, reach = 0;
    for (int d = 0; d < view->ndim; d++) {
        count *= (double)view->shape[d];
        reach += ((double)view->shape[d] - 1) * __builtin_fabs((double)view->strides[d]);
    }
    return count <= MOST_ELEMENTS && reach <= MOST_ELEMENTS ? (size_t)count : SIZE_MAX;
}

static void check_elements(parity_view view, size_t count)
{
    int64_t low = 0, high = 0, size = (int64_t)parity_dtype_size(view.dtype);
    for (size_t i = 0; i < count; i++) {
        int64_t place = place_of(&view, i);
        low = place < low ? place : low;
        high = place > high ? place : high;
    }
    int64_t before = view.packed ? (1 - low) / 2 : -low * size;
    int64_t bytes = before + (view.packed ? high / 2 + 1 : (high + 1) * size);
    unsigned char *memory = malloc((size_t)bytes), *dense = calloc(count + 1, (size_t)size);
    REQUIRE(memory && dense);
    for (int64_t i = 0; i < bytes; i++) /* finite in every dtype */
        memory[i] = (unsigned char)(view.dtype == PARITY_BOOL                      ? i % 3 == 1
                                    : view.dtype == PARITY_F4_E2M1 && !view.packed ? i % 13
                                                                                   : i * 7 % 61);
    for (size_t i = 0; i < count; i++) {
        int64_t place = place_of(&view, i);
        if (view.packed)
            dense[i] = memory[(2 * before + place) / 2] >> (place & 1 ? 4 : 0) & 15;
        else
            memcpy(dense + i * (size_t)size, memory + before + place * size, (size_t)size);
    }
    parity_view gathered = PARITY_VIEW(.data = dense, .dtype = view.dtype, .ndim = view.ndim);
    memcpy(gathered.shape, view.shape, sizeof view.shape);
    view.data = memory + before;
    parity_result *result = parity_compare_views(
        &gathered, &view, &PARITY_COMPARE_OPTIONS(.policy = "bitwise: {}"), NULL);
    REQUIRE(!count || parity_result_exit_status(result) == 0);
    parity_result_destroy(result);
    free(memory);
    free(dense);
}

bool fuzz_views(const struct text *input)
{
    struct described given = {0};
    parity_view view = PARITY_VIEW();
    parity_error error = {0};
    if (input->length != sizeof given)
        return false;
    memcpy(&given, input->bytes, sizeof given);
    parity_set *set = parity_set_create("fuzz");
    bool ok =
        convert(&given, &view, &error) && parity_set_add(set, "x", &view, &error) == PARITY_OK;
    parity_set_destroy(set);
    if (ok && count_elements(&view) != SIZE_MAX)
        check_elements(view, count_elements(&view));
    return ok || fuzz_refused(&error);
}
