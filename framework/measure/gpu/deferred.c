#include "framework/measure/gpu/deferred.h"

#include "framework/measure/gpu/pass.h"

bool gpu_can_defer(const struct storage *storage)
{
    const struct gpu_memory *memory = storage_gpu_memory(storage);
    return memory && memory->stream;
}

bool gpu_defer_copy(const struct operands *box, void *pinned, struct device_mark **mark,
                    parity_error *error)
{
    size_t size = parity_dtype_size(box->items[0].tensor->dtype);
    struct gpu_pass pass;
    if (!gpu_pass_begin(&pass, box, (struct pass_needs){0}))
        return true;
    while (gpu_pass_next(&pass))
        gpu_send(&pass, (char *)pinned + pass.stretch.first * size, pass.stretch.of[0].data,
                 pass.stretch.count * size);
    return gpu_pass_leave(&pass, mark, error);
}
