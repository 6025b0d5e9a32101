#include "framework/formats/torch/tensor.h"

#include "framework/formats/nibbles.h"
#include "framework/tensor/dtype.h"

#include <string.h>

enum { MOST_WRAPPINGS = 8 };

static const char PACKED_F4[] = "float4_e2m1fn_x2";

/* With strides of 0, a few bytes could take years to compare. */
#define MOST_REPEATED (UINT64_C(1) << 32)

static const struct {
    const char *name;
    parity_dtype dtype;
} storage_types[] = {
    {"DoubleStorage", PARITY_F64},       {"FloatStorage", PARITY_F32},
    {"HalfStorage", PARITY_F16},         {"BFloat16Storage", PARITY_BF16},
    {"LongStorage", PARITY_I64},         {"IntStorage", PARITY_I32},
    {"ShortStorage", PARITY_I16},        {"CharStorage", PARITY_I8},
    {"ByteStorage", PARITY_U8},          {"BoolStorage", PARITY_BOOL},
    {"ComplexFloatStorage", PARITY_C64}, {"ComplexDoubleStorage", PARITY_C128},
    {"UntypedStorage", PARITY_U8},       {"QInt8Storage", PARITY_I8},
    {"QUInt8Storage", PARITY_U8},        {"QInt32Storage", PARITY_I32},
};

static const struct {
    const char *callee, *why;
} unsupported_kinds[] = {
    {"_rebuild_sparse", "it is a sparse tensor; save its .to_dense()"},
    {"_rebuild_qtensor", "it is a quantized tensor; save its .dequantize()"},
    {"_rebuild_nested", "it is a nested tensor; save its .unbind()"},
    {"_rebuild_njt", "it is a jagged nested tensor; save its .values() and .offsets()"},
    {"_rebuild_meta", "it is on the meta device, and has no values; save a real tensor"},
    {"_rebuild", "it is pickled in a form that numparity does not read; save its .cpu()"},
};

/* "FloatStorage" for torch.FloatStorage and torch.cuda.FloatStorage; "" outside of torch. */
static const char *torch_name(const struct pickle *global)
{
    const char *text = pickle_text(global);
    return string_starts_with(text, "torch.") ? strrchr(text, '.') + 1 : "";
}

bool torch_is_storage(const struct pickle *value)
{
    return pickle_is(value, PICKLE_PERSISTENT) &&
           strcmp(pickle_text(pickle_item(value, TORCH_ID_TAG)), "storage") == 0;
}

parity_dtype torch_storage_dtype(const struct pickle *id)
{
    const char *name = torch_name(pickle_item(id, TORCH_ID_TYPE));
    for (size_t i = 0; i < COUNT_OF(storage_types); i++)
        if (strcmp(name, storage_types[i].name) == 0)
            return storage_types[i].dtype;
    return PARITY_NO_DTYPE;
}

parity_dtype torch_dtype(const struct pickle *global)
{
    const char *name = torch_name(global);
    return strcmp(name, PACKED_F4) == 0 ? PARITY_F4_E2M1 : dtype_of_long_name(name);
}

void torch_unpack_shape(parity_dtype dtype, struct shape *shape)
{
    if (dtype != PARITY_F4_E2M1)
        return;
    if (!shape->ndim)
        *shape = (struct shape){1, {1}};
    shape->dims[shape->ndim - 1] *= 2;
}

static bool give_up(struct torch_tensor *tensor, const char *why)
{
    tensor->kind = TORCH_UNSUPPORTED;
    tensor->why_unsupported = why;
    return true;
}

static bool refuse_description(parity_error *error)
{
    return fail(error, PARITY_BAD_FILE,
                "its description is damaged, or beyond the limit of %d dimensions",
                PARITY_MAX_DIMS);
}

/* Where the pairs do not lie along the last dimension, strides cannot say which element is where.
 */
static bool unpack(struct run *run, struct extent extent, struct torch_tensor *tensor,
                   parity_error *error)
{
    int last = tensor->shape.ndim - 1;
    if (last >= 0 && tensor->shape.dims[last] > 1 && tensor->stride.dims[last] != 1) {
        tensor->dtype = PARITY_U8;
        tensor->foreign_dtype = PACKED_F4;
        return true;
    }
    uint64_t first = tensor->position - extent.position;
    if (!nibbles_unpack(run, &extent, error))
        return false;
    tensor->storage = extent.storage;
    tensor->position = 2 * first;
    torch_unpack_shape(tensor->dtype, &tensor->shape);
    tensor->stride.ndim = tensor->shape.ndim;
    for (int d = 0; d < tensor->stride.ndim; d++)
        tensor->stride.dims[d] = d < last ? 2 * tensor->stride.dims[d] : 1;
    return true;
}

static bool place(struct torch_file *file, const struct pickle *id, uint64_t first,
                  struct torch_tensor *tensor, parity_error *error)
{
    if (!tensor->dtype)
        return give_up(tensor, "numparity lacks its dtype; save it in another");
    struct extent extent;
    if (!torch_file_storage(file, id, &extent, error))
        return false;
    struct shard shard = {.stride = tensor->stride.dims};
    if (__builtin_mul_overflow(first, dtype_info(tensor->dtype)->size, &shard.position) ||
        shard_end(&(struct tensor){.dtype = tensor->dtype, .shape = tensor->shape}, &shard) >
            extent.size)
        return fail(error, PARITY_BAD_FILE, "it lies outside its storage: the file is damaged");
    if (shape_elements(&tensor->shape) > extent.size + MOST_REPEATED)
        return give_up(tensor, "it is a view that repeats its elements beyond the limit of 2^32; "
                               "save it before it is expanded");
    tensor->kind = TORCH_DENSE;
    tensor->storage = extent.storage;
    tensor->position = extent.position + shard.position;
    return tensor->dtype != PARITY_F4_E2M1 || unpack(file->run, extent, tensor, error);
}

static bool describe_storage(struct torch_file *file, const struct pickle *id,
                             struct torch_tensor *tensor, parity_error *error)
{
    tensor->dtype = torch_storage_dtype(id);
    tensor->shape = tensor->stride = (struct shape){1, {1}};
    return pickle_count(pickle_item(id, TORCH_ID_COUNT), &tensor->shape.dims[0])
               ? place(file, id, 0, tensor, error)
               : refuse_description(error);
}

/* The arguments: storage, offset, size, stride, requires_grad, hooks, dtype (v3 only), flags. */
static bool describe_view(struct torch_file *file, const struct pickle *arguments, bool has_dtype,
                          struct torch_tensor *tensor, parity_error *error)
{
    enum { STORAGE, OFFSET, SIZE, STRIDE, DTYPE = 6 };
    const struct pickle *id = pickle_item(arguments, STORAGE);
    uint64_t first;
    if (strcmp(pickle_callee(id), "torch.storage._load_from_bytes") == 0)
        return give_up(tensor, "it is a tensor that torch.save did not write; save it with that");
    if (!torch_is_storage(id) || !pickle_count(pickle_item(arguments, OFFSET), &first) ||
        !pickle_shape(pickle_item(arguments, SIZE), &tensor->shape) ||
        !pickle_shape(pickle_item(arguments, STRIDE), &tensor->stride) ||
        tensor->stride.ndim != tensor->shape.ndim)
        return refuse_description(error);
    const struct pickle *flags = pickle_item(arguments, DTYPE + has_dtype);
    if (pickle_is(flags, PICKLE_DICT) && flags->count)
        return give_up(tensor, "it is a lazily conjugated or negated view; save its .clone()");
    tensor->dtype =
        has_dtype ? torch_dtype(pickle_item(arguments, DTYPE)) : torch_storage_dtype(id);
    return place(file, id, first, tensor, error);
}

static bool describe_call(struct torch_file *file, const char *callee,
                          const struct pickle *arguments, struct torch_tensor *tensor,
                          parity_error *error)
{
    bool has_dtype = strcmp(callee, "_rebuild_tensor_v3") == 0;
    if (has_dtype || strcmp(callee, "_rebuild_tensor_v2") == 0 ||
        strcmp(callee, "_rebuild_tensor") == 0)
        return describe_view(file, arguments, has_dtype, tensor, error);
    if (strcmp(callee, "_rebuild_wrapper_subclass") == 0) {
        enum { TYPE, DTYPE, SIZE };
        tensor->kind = TORCH_WRAPPER;
        tensor->subclass = pickle_text(pickle_item(arguments, TYPE));
        if (pickle_shape(pickle_item(arguments, SIZE), &tensor->shape))
            tensor->dtype = torch_dtype(pickle_item(arguments, DTYPE));
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(unsupported_kinds); i++)
        if (string_starts_with(callee, unsupported_kinds[i].callee))
            return give_up(tensor, unsupported_kinds[i].why);
    return true;
}

bool torch_tensor_describe(struct torch_file *file, const struct pickle *value,
                           struct torch_tensor *tensor, parity_error *error)
{
    *tensor = (struct torch_tensor){0};
    if (torch_is_storage(value))
        return describe_storage(file, value, tensor, error);
    const char *callee = torch_name(pickle_part(value, PICKLE_CALLEE));
    const struct pickle *arguments = pickle_part(value, PICKLE_ARGUMENTS);
    for (int i = 0; i < MOST_WRAPPINGS; i++) {
        if (string_starts_with(callee, "_rebuild_parameter") || strcmp(callee, "Parameter") == 0) {
            if (strcmp(callee, "_rebuild_parameter_with_state") == 0)
                tensor->attributes = pickle_item(arguments, 3);
            value = pickle_item(arguments, 0);
            callee = torch_name(pickle_part(value, PICKLE_CALLEE));
            arguments = pickle_part(value, PICKLE_ARGUMENTS);
        } else if (string_starts_with(callee, "_rebuild_from_type")) {
            /* (callee, type, arguments, state) */
            tensor->attributes = pickle_item(arguments, 3);
            callee = torch_name(pickle_item(arguments, 0));
            arguments = pickle_item(arguments, 2);
        }
    }
    return describe_call(file, callee, arguments, tensor, error);
}
