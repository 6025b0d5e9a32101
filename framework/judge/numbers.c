#include "framework/judge/numbers.h"

#include "framework/tensor/dtype.h"
#include "framework/tensor/gather.h"
#include "framework/tensor/tiling.h"

#include <math.h>

static struct shape shared_shape(const struct tensor *own, const struct tensor *other)
{
    struct shape shortened = own->shape;
    shortened.dims[0] = other->shape.dims[0];
    return other->kind == TENSOR_NUMBER && own->shape.ndim &&
                   shape_equal(&shortened, &other->shape) && shortened.dims[0] < own->shape.dims[0]
               ? shortened
               : own->shape;
}

/* What .item() gave is still exact in f32, and has only that precision. */
static bool is_exact_in_f32(const struct tensor *tensor)
{
    enum { BATCH = 512 };
    if (tensor->kind != TENSOR_NUMBER || tensor->dtype != PARITY_F64)
        return tensor->dtype == PARITY_F32;
    double wide[BATCH];
    uint64_t elements = shape_elements(&tensor->shape);
    for (uint64_t at = 0; at < elements; at += BATCH) {
        size_t count = elements - at < BATCH ? elements - at : BATCH;
        if (!tensor_gather(tensor, 0, at, count, wide, NULL))
            return false;
        for (size_t i = 0; i < count; i++)
            if ((float)wide[i] != wide[i] && !isnan(wide[i]))
                return false;
    }
    return true;
}

bool number_adapt(struct tensor *own, const struct tensor *other, struct run *owner,
                  parity_error *error)
{
    struct shape shape = shared_shape(own, other);
    bool narrows = own->dtype == PARITY_F64 && is_exact_in_f32(own) && is_exact_in_f32(other);
    if (!narrows && shape_equal(&shape, &own->shape))
        return true;
    size_t count = shape_elements(&shape);
    void *values = arena_alloc(&owner->arena, count, dtype_info(own->dtype)->size);
    void *singles = narrows ? arena_alloc(&owner->arena, count, sizeof(float)) : values;
    if (!values || !singles)
        return fail_no_memory(error);
    if (!tensor_gather(own, 0, 0, count, values, error) ||
        (narrows &&
         parity_convert(singles, PARITY_F32, values, PARITY_F64, count, error) != PARITY_OK))
        return false;
    own->shape = shape;
    own->dtype = narrows ? PARITY_F32 : own->dtype;
    return run_attach_buffer(owner, own, singles, error) &&
           (tensor_tile(own, &owner->arena) || fail_no_memory(error));
}
