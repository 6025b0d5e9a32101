/* A quick look at two tensors, to tell elements that belong together from those that do not. */
#include "framework/align/guess.h"

#include "framework/tensor/convert.h"
#include "framework/tensor/gather.h"

#include <math.h>

enum { STRETCHES = 16, STRETCH = 16, SAMPLE = STRETCHES * STRETCH };

/* The share of the variance, and of the magnitude, by which two runs may differ. */
static const double VARIANCE_SHARE = 0.1, MAGNITUDE_SHARE = 1e-4;

/* Masks and fill values are alike wherever the other elements go. */
static const double LEAST_FILL = 9900;

struct sample {
    double values[SAMPLE]; /* real parts */
    size_t count;
};

static bool add_stretch(struct sample *sample, const struct tensor *tensor, uint64_t first,
                        size_t count)
{
    double stored[2 * SAMPLE], values[2 * SAMPLE];
    if (!tensor_gather(tensor, 0, first, count, stored, NULL))
        return false;
    elements_load(values, stored, tensor->dtype, count);
    for (size_t i = 0; i < count; i++)
        sample->values[sample->count++] =
            values[dtype_info(tensor->dtype)->kind == DTYPE_COMPLEX ? 2 * i : i];
    return true;
}

/* Stretches start at multiples of the golden ratio, which keep in step with no dimension. */
static bool take_sample(struct sample *sample, const struct tensor *tensor)
{
    uint64_t elements = shape_elements(&tensor->shape);
    if (elements <= SAMPLE)
        return !elements || add_stretch(sample, tensor, 0, elements);
    for (int i = 1; i <= STRETCHES; i++) {
        double place = fmod(i * 0.6180339887498949, 1) * (double)(elements - STRETCH);
        if (!add_stretch(sample, tensor, (uint64_t)place, STRETCH))
            return false;
    }
    return true;
}

static double distance(const struct sample *a, const struct sample *b, double precision)
{
    double count = 0, mean = 0, variance = 0, squares = 0, difference = 0;
    for (size_t i = 0; i < a->count; i++) {
        double x = a->values[i], y = b->values[i], step = x - mean;
        if (!isfinite(x) != !isfinite(y))
            return INFINITY;
        if (!isfinite(x) || (x == y && fabs(x) >= LEAST_FILL))
            continue;
        mean += step / ++count;
        variance += step * (x - mean);
        squares += x * x;
        difference += (x - y) * (x - y);
    }
    double allowed = VARIANCE_SHARE * variance + precision * precision * squares;
    return difference == 0 ? 0 : difference / allowed;
}

double sample_distance(const struct tensor *a, const struct tensor *b)
{
    struct sample first = {0}, second = {0};
    if (a->defect || b->defect || !shape_equal(&a->shape, &b->shape) || !take_sample(&first, a) ||
        !take_sample(&second, b))
        return INFINITY;
    double epsilon = fmax(dtype_epsilon(a->dtype), dtype_epsilon(b->dtype));
    return distance(&first, &second, fmax(epsilon, MAGNITUDE_SHARE));
}
