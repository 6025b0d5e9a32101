#include "runner/api/view.h"

#include "framework/device/device.h"
#include "framework/formats/nibbles.h"
#include "framework/measure/gpu/storage.h"
#include "runner/api/entry.h"

/* How far the elements lie from the first: those before it, and those from it on. */
struct span {
    uint64_t before, after;
};

bool view_read_shape(int ndim, const size_t sizes[PARITY_MAX_DIMS], struct shape *shape,
                     parity_error *error)
{
    shape->ndim = ndim;
    for (int d = 0; d < PARITY_MAX_DIMS; d++)
        shape->dims[d] = sizes[d];
    if (!shape_is_valid(shape))
        return fail(
            error, PARITY_BAD_ARGUMENT,
            "a shape has 0 to %d dimensions, and at most 2^56 elements; check .ndim and .shape",
            PARITY_MAX_DIMS);
    for (int d = ndim; d < PARITY_MAX_DIMS; d++)
        if (sizes[d])
            return fail(error, PARITY_BAD_ARGUMENT,
                        ".shape has more than the %d dimensions that .ndim states; correct .ndim",
                        ndim);
    return true;
}

static bool check_view(const parity_view *view, struct shape *shape, parity_error *error)
{
    if (!parity_dtype_size(view->dtype))
        return fail(error, PARITY_BAD_ARGUMENT, "the view has no dtype; give .dtype");
    if (view->packed && view->dtype != PARITY_F4_E2M1)
        return fail(error, PARITY_BAD_ARGUMENT, "only f4 can be .packed, not %s",
                    parity_dtype_name(view->dtype));
    return view_read_shape(view->ndim, view->shape, shape, error) &&
           (view->data || !shape_elements(shape) ||
            fail(error, PARITY_BAD_ARGUMENT, "the view's .data is NULL"));
}

static bool is_strided(const parity_view *view)
{
    bool any = view->broadcast;
    for (int d = 0; d < view->ndim; d++)
        any |= view->strides[d] != 0;
    return any;
}

static bool read_strides(const parity_view *view, struct viewed *viewed, struct span *span,
                         parity_error *error)
{
    *span = (struct span){0, shape_elements(&viewed->shape)};
    if (!span->after || !is_strided(view))
        return true;
    span->after = 1;
    viewed->shard.stride = viewed->strides;
    for (int d = 0; d < view->ndim; d++) {
        uint64_t stride = viewed->strides[d] = view->shape[d] > 1 ? (uint64_t)view->strides[d] : 0;
        uint64_t reach;
        if (__builtin_mul_overflow(stride_length(stride), view->shape[d] - 1, &reach) ||
            reach > SHAPE_MOST_ELEMENTS - span->before - span->after)
            return fail(error, PARITY_BAD_ARGUMENT,
                        "the view's strides reach over more than 2^56 elements; count them in "
                        "elements, not bytes");
        *(stride_is_negative(stride) ? &span->before : &span->after) += reach;
    }
    return true;
}

static uint64_t bytes_of(const parity_view *view, uint64_t elements)
{
    return view->packed ? (elements + 1) / 2 : elements * parity_dtype_size(view->dtype);
}

static bool attach_storage(const parity_view *view, struct span span, struct run *run,
                           struct viewed *viewed, parity_error *error)
{
    uint64_t before = bytes_of(view, span.before), size = before + bytes_of(view, span.after);
    if (before > (uintptr_t)view->data)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "the view's negative strides reach below address 0; check .data and .strides");
    const unsigned char *start = size ? (const unsigned char *)view->data - before : NULL;
    bool on_gpu = size && device_holds(view->data);
    viewed->gpu = on_gpu ? device_owner(view->data) : DEVICE_HOST;
    struct storage *storage =
        on_gpu
            ? storage_from_gpu((struct gpu_memory){start, viewed->gpu, view->stream}, size, error)
            : storage_from_memory(start, size, error);
    if (!storage || !run_adopt_storage(run, storage, error))
        return false;
    struct extent extent = extent_of(storage);
    if (view->packed && !nibbles_unpack(run, &extent, error))
        return false;
    viewed->shard.storage = extent.storage;
    viewed->shard.position = view->packed ? 2 * before : before;
    return true;
}

bool view_read(const parity_view *given, struct run *run, struct viewed *viewed,
               parity_error *error)
{
    parity_view view;
    struct span span;
    if (!given)
        return fail(error, PARITY_BAD_ARGUMENT, "the view is NULL");
    if (!sized_struct_read(&view, sizeof view, given, "PARITY_VIEW", error))
        return false;
    viewed->dtype = view.dtype;
    viewed->one_based = view.one_based;
    viewed->shard = (struct shard){.rank = -1};
    return check_view(&view, &viewed->shape, error) && read_strides(&view, viewed, &span, error) &&
           attach_storage(&view, span, run, viewed, error);
}
