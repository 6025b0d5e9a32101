/* How PyTorch pickles a tensor: as a call that would rebuild it from a storage. */
#ifndef FRAMEWORK_FORMATS_TORCH_TENSOR_H
#define FRAMEWORK_FORMATS_TORCH_TENSOR_H

#include "framework/formats/torch/file.h"

/* The items of a storage's persistent id. */
enum { TORCH_ID_TAG, TORCH_ID_TYPE, TORCH_ID_KEY, TORCH_ID_DEVICE, TORCH_ID_COUNT, TORCH_ID_VIEW };

bool torch_is_storage(const struct pickle *value);

/* PARITY_NO_DTYPE for a type that numparity lacks. */
parity_dtype torch_storage_dtype(const struct pickle *id);

/* From a global such as torch.bfloat16. PARITY_NO_DTYPE for one that numparity lacks. */
parity_dtype torch_dtype(const struct pickle *global);

/* PyTorch counts f4 elements in pairs along the last dimension. Turns such a shape into ours. */
void torch_unpack_shape(parity_dtype dtype, struct shape *shape);

struct torch_tensor {
    enum {
        TORCH_NO_TENSOR,
        TORCH_DENSE,
        TORCH_WRAPPER, /* a subclass whose data are tensors among its `attributes` */
        TORCH_UNSUPPORTED
    } kind;
    const char *why_unsupported;
    struct pickle *attributes;
    const char *subclass; /* of a wrapper, which also has a dtype and a shape */

    parity_dtype dtype;
    const char *foreign_dtype; /* as in struct tensor */
    struct shape shape, stride;
    struct storage *storage;
    uint64_t position;
};

/* Of a dense tensor, whose strides it points to. */
static inline struct shard torch_tensor_shard(const struct torch_file *file,
                                              const struct torch_tensor *tensor, int rank)
{
    return (struct shard){.storage = tensor->storage,
                          .position = tensor->position,
                          .stride = tensor->stride.dims,
                          .rank = rank,
                          .big_endian = file->big_endian};
}

/* Looks through parameters and subclasses. False if a tensor's description is damaged. */
bool torch_tensor_describe(struct torch_file *file, const struct pickle *value,
                           struct torch_tensor *tensor, parity_error *error);

#endif
