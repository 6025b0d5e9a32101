/* What the host tells the kernels of the statistics. Read by C, by nvcc and by the emulator. */
#ifndef FRAMEWORK_MEASURE_GPU_JOBS_H
#define FRAMEWORK_MEASURE_GPU_JOBS_H

#include "framework/device/backend.h"
#include "framework/measure/digest/box.h"
#include "framework/measure/digest/squares.h"
#include "framework/measure/gpu/size_extremes.h"
#include "framework/measure/moments.h"
#include "framework/measure/pair/config.h"
#include "framework/measure/pair/tally.h"
#include "framework/measure/row_piece.h"
#include "framework/tensor/digest.h"

/* Each takes the job of its name, unless another is given. */
enum statistics_kernel {
    KERNEL_GATHER = FIRST_STATISTICS_KERNEL,
    KERNEL_MASK,
    KERNEL_SUBTRACT,
    KERNEL_PAIR,
    KERNEL_JOINT,
    KERNEL_JOIN_ROWS,      /* joint_job */
    KERNEL_JOIN_COLUMNS,   /* joint_job */
    KERNEL_JOIN_POSITIONS, /* joint_job */
    KERNEL_EXCESS,
    KERNEL_BINADES,
    KERNEL_DIGEST,
    KERNEL_SKETCH_TOTAL, /* digest_job */
    KERNEL_FOLD_PAIR,
    KERNEL_FOLD_EXCESS,
    KERNEL_FOLD_MOMENTS,
    KERNEL_FOLD_DIVERGENCES,
};

enum {
    WARP_THREADS = 32,
    WIDE_THREADS = 256,
    WIDE_LOAD = 16,            /* bytes */
    LONGEST_STRETCH = 1 << 30, /* so that its values can be counted in 32 bits */
};

/* Dense values in a GPU's memory. */
struct gpu_values {
    const void *data;
    struct dtype_info info; /* of one value */
    unsigned parts;         /* values to an element */
};

/* As struct stretch. */
struct gpu_stretch {
    uint64_t first;
    unsigned count, operands;
    const unsigned char *presence; /* NULL if nothing can be masked */
    struct gpu_values of[MOST_OPERANDS];
};

/* A stretch is cut into tiles by its length alone. One block makes the partial of a tile, and the
 * partials are folded in order, so the grid changes no sum. */
enum { MOST_TILES = 4096, FOLDED_AT_ONCE = 64, FOLD_ROOM = MOST_TILES / FOLDED_AT_ONCE };

struct tiles {
    unsigned items, each, count;
};

/* Merges each FOLDED_AT_ONCE neighbours into one. */
struct fold_job {
    const void *from;
    void *to;
    unsigned count;
};

/* Copies a strided box, in words of 1 to WIDE_LOAD bytes. */
struct gather_job {
    const unsigned char *from;
    unsigned char *to;
    unsigned word_size, words, axis_count;
    struct gather_axis {
        unsigned count;
        int64_t from, to;        /* in bytes */
    } axes[PARITY_MAX_DIMS + 1]; /* the fastest first */
};

/* Copies the operands with zeros where they are masked. A copy may lie on its original. */
struct mask_job {
    struct gpu_stretch stretch;
    struct masks masks[2];
    unsigned candidate; /* the operand that the second masks are for; 0 if there is none */
    bool finite_only;
    unsigned char *presence;
    void *copies[MOST_OPERANDS];
};

/* Likewise copies them, and makes changes of some, as tensor/change.h does. */
struct subtract_job {
    struct gpu_stretch stretch;
    struct gpu_values initial;
    unsigned changes; /* a bit for each operand */
    void *copies[MOST_OPERANDS];
};

/* A block's counts and extremes run on over its tiles, and go with the first of them. */
struct pair_partial {
    struct sums sums;
    struct tally tally;
    struct block_maxima maxima; /* without blocks, only `sums` is set */
    struct unlike_block unlike;
};

struct pair_job {
    struct gpu_stretch stretch;
    struct tiles tiles; /* of whole blocks */
    struct pass_config config;
    struct pair_partial *partials;
    uint64_t sample_spacing;
    double *sample; /* NaN where the stretch has none */
};

PORTABLE void pair_partial_merge(struct pair_partial *partial, const struct pair_partial *next)
{
    sums_add(&partial->sums, &next->sums);
    if (next->maxima.blocks == 0)
        return;
    tally_merge(&partial->tally, &next->tally);
    block_maxima_merge(&partial->maxima, &next->maxima);
    unlike_block_merge(&partial->unlike, next->unlike);
}

struct excess_job {
    struct gpu_stretch stretch;
    struct tiles tiles;
    struct tolerance tolerance;
    struct extreme *partials; /* whose indices count values */
};

/* A struct magnitude_range for atomics. Magnitudes are their bits, and the least is inverted. */
struct range_counts {
    unsigned count, nonzero, negative, differing;
    unsigned long long least, greatest, difference;
};

struct binades_job {
    struct gpu_stretch stretch;
    struct range_counts *ranges; /* BINADES of them, cleared */
};

/* ---- The statistics of a joint pass ---- */

enum { MOST_JOINT_TILES = 2048 };

struct size_counts {
    unsigned long long classes[SIZE_CLASSES], beyond_allowance;
};

struct sizes_job {
    struct tolerance tolerance;
    uint64_t end;               /* of the elements that count */
    struct size_counts *counts; /* cleared */
};

struct moments_job {
    double unit;
    struct moments *partials;
};

struct extremes_job {
    uint64_t region;             /* its elements, in whole blocks */
    struct size_extremes *found; /* cleared */
};

/* A row belongs to the tile in which it ends. */
struct subject_tiles {
    struct divergence_part parts[MOST_JOINT_TILES + FOLD_ROOM];
    struct row_piece heads[MOST_JOINT_TILES]; /* the end of a row that began before the tile */
    struct row_piece tails[MOST_JOINT_TILES]; /* the tile's share of a row that goes on after it */
    struct row_piece carried[2];              /* of a row that goes on after a stretch */
};

struct divergences_job {
    unsigned width;
    unsigned turn; /* which of `carried` the stretch before has left */
    struct score_spacing spacing;
    struct subject_tiles *subjects;
};

/* With d for a subject's differences, or for the steps, these follow its sums of d * d by column:
 * each lane's sum of d * b, or of b * b for the steps, and then each lane's greatest d * d. */
enum { LANE_SUMS = 2 * WARP_THREADS };

struct differences_job {
    struct difference_request request;
    unsigned subjects, block_values;
    struct sheet sheet;
    uint64_t band_values;
    double *tiles;   /* at [tile][subject][block_values + LANE_SUMS]; cleared */
    double *pieces;  /* a struct row_band for each; cleared */
    double *rows;    /* one for each band of the stretch */
    double *columns; /* at [subject][column_bands + LANE_SUMS], over all stretches */
};

struct joint_job {
    struct gpu_stretch stretch; /* of all runs */
    parity_dtype dtype;         /* of both sides of the pair, or PARITY_NO_DTYPE */
    bool interleaves;           /* of n tiles, tile t has the blocks t, t + n, and so on */
    struct pair_job pair;       /* its stretch and its tiles are set in any case */
    struct sizes_job sizes;
    struct moments_job moments;
    struct extremes_job extremes;
    struct divergences_job divergences;
    struct differences_job differences;
};

/* ---- Digests ---- */

/* What atomics gather of a struct digest. The extremes are ordered_bits(), and the least is
 * inverted. */
struct digest_counts {
    unsigned long long finite, nan, infinite, masked, hash, non_finite_places, mask_places;
    unsigned long long least, greatest, seen[DIGEST_MAGNITUDES / 64];
    unsigned sampled[DIGEST_MAGNITUDES];
};

/* These order as the doubles do. There must be no -0. */
PORTABLE uint64_t ordered_bits(double value)
{
    return bits_of(value) ^ (value < 0 ? UINT64_MAX : UINT64_C(1) << 63);
}

PORTABLE double double_of_ordered(uint64_t bits)
{
    return double_of(bits ^ (bits >> 63 ? UINT64_C(1) << 63 : UINT64_MAX));
}

/* A partial is the buckets, and then the squares of each range. */
struct digest_job {
    struct gpu_stretch stretch;
    struct tiles tiles; /* of values */
    struct digested_box box;
    unsigned buckets;
    struct digest_counts *counts; /* over all stretches, as the total is */
    double *partials, *total;
};

PARITY_BEGIN_DECLS

/* For cudaLaunchKernel. NULL in a build without CUDA. `dtype` is that of both sides of a pair, or
 * PARITY_NO_DTYPE. */
const void *statistics_kernel_address(enum statistics_kernel kernel, parity_dtype dtype);

PARITY_END_DECLS

#endif
