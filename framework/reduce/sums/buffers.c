#include "framework/reduce/sums/buffers.h"

#include "framework/base/float_env.h"
#include "framework/reduce/sums/rows.h"

void sum_buffers(void *out, parity_dtype out_dtype, const void *const *buffers, size_t buffer_count,
                 parity_dtype dtype, size_t count)
{
    if (count == 0)
        return;
    struct rows rows = {.list = buffers, .count = buffer_count, .dtype = dtype};
    struct float_env caller = float_env_enter();
    rows_round(out, out_dtype, &rows, 0, count);
    float_env_leave(caller);
}
