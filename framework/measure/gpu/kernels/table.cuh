/* Every kernel. The includer defines kernel_entry(), which makes one fit for launching. */
#pragma once

#include "framework/measure/gpu/kernels/bands_join.cuh"
#include "framework/measure/gpu/kernels/binades.cuh"
#include "framework/measure/gpu/kernels/digest.cuh"
#include "framework/measure/gpu/kernels/excess.cuh"
#include "framework/measure/gpu/kernels/fold.cuh"
#include "framework/measure/gpu/kernels/joint.cuh"
#include "framework/measure/gpu/kernels/staging.cuh"

static auto find_statistics_kernel(enum statistics_kernel kernel, parity_dtype dtype)
{
    switch (kernel) {
    case KERNEL_GATHER:
        return kernel_entry(gather);
    case KERNEL_MASK:
        return kernel_entry(zero_masked);
    case KERNEL_SUBTRACT:
        return kernel_entry(subtract_initial);
    case KERNEL_EXCESS:
        return kernel_entry(find_excess);
    case KERNEL_BINADES:
        return kernel_entry(count_binades);
    case KERNEL_JOIN_ROWS:
        return kernel_entry(join_rows);
    case KERNEL_JOIN_COLUMNS:
        return kernel_entry(join_columns);
    case KERNEL_JOIN_POSITIONS:
        return kernel_entry(join_positions);
    case KERNEL_DIGEST:
        return kernel_entry(digest_tiles);
    case KERNEL_SKETCH_TOTAL:
        return kernel_entry(add_sketches);
    case KERNEL_FOLD_PAIR:
        return kernel_entry(fold<pair_partial>);
    case KERNEL_FOLD_EXCESS:
        return kernel_entry(fold<extreme>);
    case KERNEL_FOLD_MOMENTS:
        return kernel_entry(fold<moments>);
    case KERNEL_FOLD_DIVERGENCES:
        return kernel_entry(fold<divergence_part>);
    case KERNEL_JOINT:
        return kernel_entry(measure_jointly);
    case KERNEL_PAIR:
        break;
    }
    return dtype == PARITY_F32    ? kernel_entry(measure_pair<PARITY_F32>)
           : dtype == PARITY_BF16 ? kernel_entry(measure_pair<PARITY_BF16>)
           : dtype == PARITY_F16  ? kernel_entry(measure_pair<PARITY_F16>)
                                  : kernel_entry(measure_pair<PARITY_NO_DTYPE>);
}
