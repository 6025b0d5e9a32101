/* Views of DLPack tensors. Only the layout of DLPack's structs is declared here, so that building
 * needs no dlpack.h, and no version of it. */
#include "framework/device/device.h"
#include "framework/tensor/dtype.h"

#include <numparity/compare.h>
#include <string.h>

struct dlpack_tensor {
    const unsigned char *data;
    int32_t device_kind, device_index, ndim;
    uint8_t type_code, type_bits;
    uint16_t lanes;
    const int64_t *shape, *strides; /* no strides: dense and row-major */
    uint64_t byte_offset;
};

struct dlpack_versioned {
    uint32_t major, minor;
    void *owner;
    void (*release)(void *self);
    uint64_t flags;
    struct dlpack_tensor tensor;
};

enum { ON_HOST = 1, ON_CUDA = 2, ON_PINNED_HOST = 3, ON_ROCM_PINNED_HOST = 11, ON_MANAGED = 13 };
enum { ONE_ELEMENT_TO_A_BYTE = 1 << 2 };

static parity_dtype dtype_of(const struct dlpack_tensor *tensor)
{
    enum { MOST_WIDTHS = 4, F4_BITS = 4 };
    static const parity_dtype by_code[][MOST_WIDTHS] = {
        [0] = {PARITY_I8, PARITY_I16, PARITY_I32, PARITY_I64},
        [1] = {PARITY_U8, PARITY_U16, PARITY_U32, PARITY_U64},
        [2] = {PARITY_F16, PARITY_F32, PARITY_F64},
        [4] = {PARITY_BF16},
        [5] = {PARITY_C32, PARITY_C64, PARITY_C128},
        [6] = {PARITY_BOOL},
        [10] = {PARITY_F8_E4M3},
        [11] = {PARITY_F8_E4M3FNUZ},
        [12] = {PARITY_F8_E5M2},
        [13] = {PARITY_F8_E5M2FNUZ},
        [14] = {PARITY_F8_E8M0},
        [17] = {PARITY_F4_E2M1},
    };
    for (size_t i = 0; tensor->type_code < COUNT_OF(by_code) && i < MOST_WIDTHS; i++) {
        parity_dtype dtype = by_code[tensor->type_code][i];
        if (tensor->type_bits == (dtype == PARITY_F4_E2M1 ? F4_BITS : 8 * parity_dtype_size(dtype)))
            return dtype;
    }
    return PARITY_NO_DTYPE;
}

static bool read_dtype(const struct dlpack_tensor *tensor, uint64_t flags, parity_view *view,
                       parity_error *error)
{
    view->dtype = dtype_of(tensor);
    view->packed = view->dtype == PARITY_F4_E2M1 && !(flags & ONE_ELEMENT_TO_A_BYTE);
    return (view->dtype && (tensor->lanes == 1 || (view->packed && tensor->lanes == 2))) ||
           fail(error, PARITY_BAD_ARGUMENT,
                "numparity lacks the DLPack dtype with code %d, %d bits and %d lanes; convert the "
                "tensor to a wider one",
                tensor->type_code, tensor->type_bits, tensor->lanes);
}

static bool read_layout(const struct dlpack_tensor *tensor, parity_view *view, parity_error *error)
{
    if (tensor->ndim < 0 || tensor->ndim > PARITY_MAX_DIMS)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "the DLPack tensor has %d dimensions, and the limit is %d; reshape it",
                    tensor->ndim, PARITY_MAX_DIMS);
    view->data = tensor->data ? tensor->data + tensor->byte_offset : NULL;
    view->ndim = tensor->ndim;
    view->broadcast = tensor->strides != NULL;
    for (int d = 0; d < tensor->ndim; d++) {
        view->shape[d] = (size_t)tensor->shape[d];
        view->strides[d] = tensor->strides ? tensor->strides[d] : 0;
    }
    return true;
}

/* PyTorch counts pairs of f4. As in its files, they become elements of the last dimension. */
static bool split_pairs(parity_view *view, parity_error *error)
{
    if (view->ndim == 0)
        view->shape[view->ndim++] = 1;
    int last = view->ndim - 1;
    if (view->broadcast && view->shape[last] > 1 && view->strides[last] != 1)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "the pairs of f4 do not lie along the last dimension; make the tensor "
                    "contiguous");
    view->shape[last] *= 2;
    for (int d = 0; view->broadcast && d <= last; d++)
        view->strides[d] = d < last ? (int64_t)(2 * (uint64_t)view->strides[d]) : 1;
    return true;
}

static bool check_device(const struct dlpack_tensor *tensor, parity_error *error)
{
    int kind = tensor->device_kind, count;
    if (kind == ON_HOST || kind == ON_PINNED_HOST || kind == ON_ROCM_PINNED_HOST)
        return true;
    if (kind != ON_CUDA && kind != ON_MANAGED)
        return fail(error, PARITY_UNAVAILABLE,
                    "numparity cannot read the memory of DLPack device type %d; copy the tensor to "
                    "the host",
                    kind);
    if (!device_count(&count, error))
        return fail_within(error, "the tensor is on a GPU, but ");
    return !tensor->data || device_holds(tensor->data) ||
           fail(error, PARITY_BAD_ARGUMENT,
                "the tensor is said to be on a GPU, but CUDA does not know its memory");
}

static parity_status convert(parity_view *view, const struct dlpack_tensor *tensor, uint64_t flags,
                             parity_error *error)
{
    parity_error own;
    error = error ? error : &own;
    if (!view || view->size_ < offsetof(parity_view, stream) + sizeof view->stream)
        return refuse(error, PARITY_BAD_ARGUMENT, "start the view as PARITY_VIEW()");
    if (!tensor)
        return refuse(error, PARITY_BAD_ARGUMENT, "the DLPack tensor is NULL");
    parity_view made = {.size_ = view->size_};
    bool ok = read_dtype(tensor, flags, &made, error) && read_layout(tensor, &made, error) &&
              (tensor->lanes == 1 || split_pairs(&made, error)) && check_device(tensor, error);
    if (!ok)
        made = (parity_view){.size_ = made.size_};
    /* The caller's struct may be from before later fields were added. */
    memcpy(view, &made, made.size_ < sizeof made ? made.size_ : sizeof made);
    return ok ? PARITY_OK : error->status;
}

parity_status parity_view_from_dlpack(parity_view *view, const void *tensor, parity_error *error)
{
    return convert(view, tensor, 0, error);
}

parity_status parity_view_from_dlpack_versioned(parity_view *view, const void *tensor,
                                                parity_error *error)
{
    const struct dlpack_versioned *versioned = tensor;
    if (!versioned)
        return convert(view, NULL, 0, error);
    if (versioned->major != 1)
        return refuse(error, PARITY_UNAVAILABLE,
                      "numparity reads DLPack 1, not %u; ask for that with max_version",
                      versioned->major);
    return convert(view, &versioned->tensor, versioned->flags, error);
}
