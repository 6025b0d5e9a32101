/* Makes dense copies of what the other kernels cannot read as it lies. */
#pragma once

#include "framework/measure/gpu/kernels/values.cuh"
#include "framework/measure/presence.h"
#include "framework/tensor/element_code.h"

DEVICE_INLINE void store_bits(void *to, size_t size, unsigned index, uint64_t bits)
{
    if (size == 4)
        static_cast<uint32_t *>(to)[index] = uint32_t(bits);
    else if (size == 2)
        static_cast<uint16_t *>(to)[index] = uint16_t(bits);
    else if (size == 8)
        static_cast<uint64_t *>(to)[index] = bits;
    else
        static_cast<uint8_t *>(to)[index] = uint8_t(bits);
}

template <class Word> DEVICE_INLINE void gather_words(const gather_job &job)
{
    for (size_t word = grid_thread(); word < job.words; word += grid_threads()) {
        int64_t from = 0, to = 0;
        unsigned rest = unsigned(word);
#pragma unroll 1
        for (unsigned axis = 0; axis < job.axis_count; axis++) {
            const unsigned at = rest % job.axes[axis].count;
            rest /= job.axes[axis].count;
            from += at * job.axes[axis].from;
            to += at * job.axes[axis].to;
        }
        NOTE_LOAD(job.from + from);
        *reinterpret_cast<Word *>(job.to + to) = *reinterpret_cast<const Word *>(job.from + from);
    }
}

KERNEL(WIDE_THREADS) gather(const __grid_constant__ gather_job job)
{
    switch (job.word_size) {
    case 1:
        return gather_words<uint8_t>(job);
    case 2:
        return gather_words<uint16_t>(job);
    case 4:
        return gather_words<uint32_t>(job);
    case 8:
        return gather_words<uint64_t>(job);
    default:
        return gather_words<uint4>(job);
    }
}

DEVICE_INLINE element_class class_at(const mask_job &job, unsigned operand, unsigned element)
{
    const gpu_values &from = job.stretch.of[operand];
    return element_class_of(&job.masks[operand > 0], job.finite_only, load_real(from, element),
                            load_imaginary(from, element));
}

KERNEL(WIDE_THREADS) zero_masked(const __grid_constant__ mask_job job)
{
    for (unsigned i = unsigned(grid_thread()); i < job.stretch.count;
         i += unsigned(grid_threads())) {
        const element_class b = class_at(job, 0, i);
        const presence found = presence_of(b, job.candidate ? class_at(job, job.candidate, i) : b);
        job.presence[i] = found;
        for (unsigned k = 0; k < job.stretch.operands; k++) {
            const gpu_values &from = job.stretch.of[k];
            for (unsigned value = i * from.parts; value < (i + 1) * from.parts; value++)
                store_bits(job.copies[k], from.info.size, value,
                           found == PRESENT ? load_bits(from, value) : 0);
        }
    }
}

/* The GPU's own conversions and differences would lose the sign of a NaN. */
DEVICE_INLINE uint64_t changed_bits(const gpu_values &from, uint64_t bits, double initial)
{
    const double value = decode(from, bits);
    return element_code(isnan(value)        ? decode_rare(bits, &from.info)
                        : isfinite(initial) ? value - initial
                                            : value,
                        &from.info);
}

KERNEL(WIDE_THREADS) subtract_initial(const __grid_constant__ subtract_job job)
{
    for (size_t i = grid_thread(); i < size_t(job.stretch.count) * job.initial.parts;
         i += grid_threads()) {
        const double initial = load_value(job.initial, unsigned(i));
        for (unsigned k = 0; k < job.stretch.operands; k++) {
            const gpu_values &from = job.stretch.of[k];
            const uint64_t bits = load_bits(from, unsigned(i));
            store_bits(job.copies[k], from.info.size, unsigned(i),
                       job.changes >> k & 1 ? changed_bits(from, bits, initial) : bits);
        }
    }
}
