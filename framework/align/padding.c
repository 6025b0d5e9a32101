#include "framework/align/padding.h"

#include "framework/tensor/convert.h"
#include "framework/tensor/gather.h"

#include <math.h>

enum { CHUNK = 1024 };

/* Padded logits are filled with such values, so that they vanish in a softmax. */
static const double LEAST_FILL = 9900;

struct scan {
    const struct tensor *tensor;
    size_t replica;
    double fill; /* 0 until a value other than zero is seen */
    struct cut *cut;
};

static bool is_padding(struct scan *scan, double value)
{
    if (scan->fill == 0)
        scan->fill = value;
    return value == 0 || (isnan(value) && isnan(scan->fill)) ||
           (value == scan->fill && fabs(value) >= LEAST_FILL);
}

static bool scan_range(struct scan *scan, uint64_t first, uint64_t end, parity_error *error)
{
    parity_dtype dtype = scan->tensor->dtype;
    size_t components = dtype_info(dtype)->kind == DTYPE_COMPLEX ? 2 : 1;
    double stored[2 * CHUNK], values[2 * CHUNK];
    for (; first < end && !scan->cut->holds_data; first += CHUNK) {
        size_t count = end - first < CHUNK ? end - first : CHUNK;
        if (!tensor_gather(scan->tensor, scan->replica, first, count, stored, error))
            return false;
        elements_load(values, stored, dtype, count);
        for (size_t i = 0; i < components * count; i++)
            scan->cut->holds_data |= !is_padding(scan, values[i]);
    }
    return true;
}

/* Of the slice of `size` elements from `first` on, whose outermost dimension is `dim`. */
/* NOLINTNEXTLINE(misc-no-recursion): at most one level for each dimension */
static bool scan_slice(struct scan *scan, const struct shape *kept, int dim, uint64_t first,
                       uint64_t size, parity_error *error)
{
    const struct shape *shape = &scan->tensor->shape;
    uint64_t step = size / shape->dims[dim];
    bool cuts_within = false;
    for (int d = dim + 1; d < shape->ndim; d++)
        cuts_within |= kept->dims[d] < shape->dims[d];
    for (uint64_t i = 0; cuts_within && i < kept->dims[dim] && !scan->cut->holds_data; i++)
        if (!scan_slice(scan, kept, dim + 1, first + i * step, step, error))
            return false;
    return scan_range(scan, first + kept->dims[dim] * step, first + size, error);
}

bool cut_examine(const struct tensor *tensor, const struct shape *kept, struct cut *cut,
                 parity_error *error)
{
    uint64_t elements = shape_elements(&tensor->shape);
    *cut = (struct cut){.share = 1 - (double)shape_elements(kept) / (double)elements};
    struct scan scan = {.tensor = tensor, .cut = cut};
    for (; scan.replica < tensor->replicas; scan.replica++)
        if (!scan_slice(&scan, kept, 0, 0, elements, error))
            return false;
    return true;
}
