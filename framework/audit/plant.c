/* A baseline with a fault in it, computed as it is read so that its size does not matter. */
#include "framework/audit/faults.h"
#include "framework/tensor/convert.h"
#include "framework/tensor/element.h"
#include "framework/tensor/reader.h"

#include <math.h>
#include <string.h>

enum { CHUNK = 1024, LARGEST_ELEMENT = 16 };

struct planted {
    struct storage storage;
    const struct fault *fault;
    const struct tensor *original;
    const struct fault_target *target;
    struct fault_span span;
};

static double keep_bits(double value, int fraction_bits)
{
    int exponent;
    double significand = frexp(value, &exponent);
    if (!isfinite(value))
        return value;
    return ldexp(nearbyint(ldexp(significand, fraction_bits + 1)), exponent - fraction_bits - 1);
}

/* These take at most CHUNK elements. Integers can only be lost or moved. */
static void change_values(const struct planted *planted, void *elements, size_t count)
{
    const struct fault *fault = planted->fault;
    const struct dtype_info *info = dtype_info(planted->original->dtype);
    if (fault->effect == ZEROED)
        memset(elements, 0, count * info->size);
    if (fault->effect == ZEROED || fault->effect == SWAPPED || !info->fraction_bits)
        return;
    double values[2 * CHUNK];
    size_t components = info->kind == DTYPE_COMPLEX ? 2 * count : count;
    elements_load(values, elements, planted->original->dtype, count);
    for (size_t i = 0; i < components; i++)
        values[i] = fault->effect == SCALED ? values[i] * fault->amount
                                            : keep_bits(values[i], (int)fault->amount);
    for (size_t i = 0; planted->target->precision && i < components; i++)
        values[i] = element_round(values[i], planted->target->precision);
    elements_store(elements, info->component, values, components);
}

/* Infinities and NaN serve as masks too. */
static void mark_spared(const struct planted *planted, const void *elements, size_t count,
                        bool *spared)
{
    double values[2 * CHUNK];
    bool is_complex = dtype_info(planted->original->dtype)->kind == DTYPE_COMPLEX;
    elements_load(values, elements, planted->original->dtype, count);
    for (size_t i = 0; i < count; i++) {
        double real = values[is_complex ? 2 * i : i],
               imaginary = is_complex ? values[2 * i + 1] : 0;
        spared[i] |= !isfinite(real) || !isfinite(imaginary) ||
                     masks_hold(&planted->target->spared, real, imaginary);
    }
}

/* Elements from one on that are treated alike. */
struct piece {
    uint64_t source, count;
    bool faulty;
};

static struct piece piece_at(const struct planted *planted, uint64_t index)
{
    uint64_t first = planted->span.first, end = first + planted->span.count;
    uint64_t half = planted->span.count / 2;
    if (index < first || index >= end)
        return (struct piece){index, index < first ? first - index : UINT64_MAX, false};
    if (planted->fault->effect != SWAPPED)
        return (struct piece){index, end - index, true};
    return index < first + half ? (struct piece){index + half, first + half - index, true}
                                : (struct piece){index - half, end - index, true};
}

/* Changes the original's `elements`, but for those that are spared or would trade places with one.
 */
static bool apply_fault(const struct planted *planted, struct reader *reader, uint64_t source,
                        char *elements, size_t count, parity_error *error)
{
    size_t width = parity_dtype_size(planted->original->dtype);
    char changed[CHUNK * LARGEST_ELEMENT];
    bool spared[CHUNK] = {0}, moves = planted->fault->effect == SWAPPED;
    const void *view = moves ? reader_view(reader, source, count, error) : elements;
    if (!view)
        return false;
    memcpy(changed, view, count * width);
    if (planted->target->spares_any)
        mark_spared(planted, elements, count, spared);
    if (planted->target->spares_any && moves)
        mark_spared(planted, changed, count, spared);
    change_values(planted, changed, count);
    for (size_t i = 0; planted->target->spares_any && i < count; i++)
        if (spared[i])
            memcpy(changed + i * width, elements + i * width, width);
    memcpy(elements, changed, count * width);
    return true;
}

static bool read_planted(struct storage *storage, uint64_t offset, size_t size, void *into,
                         parity_error *error)
{
    const struct planted *planted = (const struct planted *)storage;
    size_t width = parity_dtype_size(planted->original->dtype);
    struct reader *reader = reader_open(planted->original, 0, error);
    bool ok = reader != NULL;
    for (size_t done = 0, count; ok && done < size / width; done += count) {
        struct piece piece = piece_at(planted, offset / width + done);
        count = least_of(piece.count, least_of(size / width - done, CHUNK));
        const void *view = reader_view(reader, offset / width + done, count, error);
        char *elements = view ? memcpy((char *)into + done * width, view, count * width) : NULL;
        ok = view &&
             (!piece.faulty || apply_fault(planted, reader, piece.source, elements, count, error));
    }
    return reader_close(reader, ok ? error : NULL) && ok;
}

/* A Python number may be wrong by a factor, but it has no shards and no precision of its own. */
static struct fault_span span_in(const struct fault *fault, const struct tensor *original)
{
    bool suits_numbers = fault->extent == WHOLE_TENSOR && fault->effect != ROUNDED;
    bool applies = tensor_is_array(original) || (original->kind == TENSOR_NUMBER && suits_numbers);
    return applies ? fault_span(fault, &original->shape) : (struct fault_span){0};
}

static bool plant_in(struct run *run, struct tensor *copy, const struct fault *fault,
                     const struct tensor *original, const struct fault_target *target,
                     parity_error *error)
{
    static const struct storage_ops ops = {.read = read_planted};
    struct planted planted = {{.ops = &ops, .size = tensor_bytes(original)},
                              fault,
                              original,
                              target,
                              span_in(fault, original)};
    struct shard whole = {run_keep_storage(run, &planted, sizeof planted, error), .rank = -1};
    copy->shards.count = 0;
    return whole.storage && run_add_shard(run, copy, &whole, error);
}

struct run *fault_plant(const struct fault *fault, const struct run *baseline,
                        const struct fault_target *targets, parity_error *error)
{
    struct run *run = run_borrow(baseline, error);
    bool ok = run;
    for (size_t i = 0; ok && i < baseline->tensors.count; i++)
        ok = plant_in(run, &run->tensors.items[i], fault, &baseline->tensors.items[i], &targets[i],
                      error);
    if (ok && run_finish(run, error))
        return run;
    run_free(run);
    return NULL;
}
