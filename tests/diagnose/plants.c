#include "tests/diagnose/plants.h"

#include "framework/tensor/element.h"

#include <math.h>
#include <string.h>

static void scale_range(const struct bed *bed, size_t first, size_t end, double factor)
{
    for (size_t i = first; i < end; i++)
        bed->values[i] *= factor;
}

static void scale_columns(const struct bed *bed, size_t first, size_t end, double factor)
{
    for (size_t row = 0; row < bed->rows; row++)
        scale_range(bed, row * bed->columns + first, row * bed->columns + end, factor);
}

/* Where part k of n begins: at a row, or at an element of a vector. */
static size_t part(const struct bed *bed, size_t k, size_t n)
{
    return bed->rows > 1 ? k * bed->rows / n * bed->columns : k * bed->count / n;
}

/* One that is not small, since a fault below the noise has no kind. */
static size_t some_element(const struct bed *bed)
{
    size_t best = 0;
    for (int i = 0; i < 4; i++) {
        size_t next = seeded_below(bed->random, bed->count);
        best = i == 0 || fabs(bed->values[next]) > fabs(bed->values[best]) ? next : best;
    }
    return best;
}

static void nothing(const struct bed *bed)
{
    (void)bed;
}

static void row_factors(const struct bed *bed)
{
    for (size_t row = 0; row < bed->rows; row++)
        scale_range(bed, row * bed->columns, (row + 1) * bed->columns,
                    1 + dtype_epsilon(bed->dtype) * (seeded_uniform(bed->random) - 0.5));
}

static void unrelated(const struct bed *bed)
{
    for (size_t i = 0; i < bed->count; i++)
        bed->values[i] *= seeded_normal(bed->random);
}

static void lost_term(const struct bed *bed)
{
    for (size_t i = 0; i < bed->count; i++)
        bed->values[i] *= 0.875 + 0.3 * seeded_normal(bed->random);
}

static void times_eight(const struct bed *bed)
{
    scale_range(bed, 0, bed->count, 8);
}

static void seven_eighths(const struct bed *bed)
{
    scale_range(bed, 0, bed->count, 0.875);
}

static void shard_doubled(const struct bed *bed)
{
    scale_range(bed, part(bed, 1, 4), part(bed, 2, 4), 2);
}

static void columns_scaled(const struct bed *bed)
{
    for (size_t k = 0; k < 4; k++)
        scale_columns(bed, k * bed->columns / 4, (k + 1) * bed->columns / 4,
                      0.7 + 0.25 * (double)k);
}

static void shard_lost(const struct bed *bed)
{
    scale_range(bed, part(bed, 3, 4), bed->count, 0);
}

static void row_lost(const struct bed *bed)
{
    scale_range(bed, bed->count - bed->columns, bed->count, 0);
}

static void column_lost(const struct bed *bed)
{
    scale_columns(bed, bed->columns - 1, bed->columns, 0);
}

static void scale_tile(const struct bed *bed, double factor)
{
    for (size_t row = 0; row < bed->rows / 2; row++)
        scale_range(bed, row * bed->columns + bed->columns / 2, (row + 1) * bed->columns, factor);
}

static void tile_lost(const struct bed *bed)
{
    scale_tile(bed, 0);
}

static void tile_doubled(const struct bed *bed)
{
    scale_tile(bed, 2);
}

static void shards_swapped(const struct bed *bed)
{
    size_t size = part(bed, 1, 4);
    memcpy(bed->values + size, bed->truth + 2 * size, size * sizeof(double));
    memcpy(bed->values + 2 * size, bed->truth + size, size * sizeof(double));
}

static void columns_interleaved(const struct bed *bed)
{
    for (size_t i = 0; i < bed->count; i++) {
        size_t column = i % bed->columns;
        bed->values[i] = bed->truth[i - column + column / 2 + column % 2 * (bed->columns / 2)];
    }
}

static void shifted(const struct bed *bed)
{
    for (size_t i = 0; i < bed->count; i++)
        bed->values[i] = bed->truth[(i + 3) % bed->count];
}

static void transposed(const struct bed *bed)
{
    for (size_t i = 0; i < bed->count; i++)
        bed->values[i] = bed->truth[i % bed->rows * bed->columns + i / bed->rows];
}

/* The last column of each shard wraps around within the shard. */
static void halo_missing(const struct bed *bed)
{
    size_t size = bed->columns / 4;
    for (size_t i = size - 1; i < bed->count; i += size)
        bed->values[i] = bed->values[i + 1 - size] + copysign(0.02, -bed->values[i]);
}

/* Each of 2 x 4 tiles reads wrong neighbours in its last row and column. */
static void tile_halos_stale(const struct bed *bed)
{
    size_t height = bed->rows / 2, width = bed->columns / 4;
    for (size_t i = 0; i < bed->count; i++)
        if ((i / bed->columns + 1) % height == 0 || (i + 1) % width == 0)
            bed->values[i] +=
                0.01 * copysign(1 + seeded_uniform(bed->random), seeded_normal(bed->random));
}

static void bias_added(const struct bed *bed)
{
    for (size_t column = 0; column < bed->columns; column++) {
        double bias = 0.002 * seeded_normal(bed->random);
        for (size_t i = column; i < bed->count; i += bed->columns)
            bed->values[i] += bias;
    }
}

static void rows_negated(const struct bed *bed)
{
    for (size_t row = 1; row < bed->rows; row += 1 + seeded_below(bed->random, 4))
        scale_range(bed, row * bed->columns, (row + 1) * bed->columns, -1);
}

static void column_negated(const struct bed *bed)
{
    scale_columns(bed, 5, 6, -1);
}

static void truncated(const struct bed *bed)
{
    for (size_t i = 0; i < bed->count; i++) {
        double step = ldexp(dtype_epsilon(bed->dtype), ilogb(bed->values[i]));
        bed->values[i] = trunc(bed->values[i] / step) * step;
    }
}

static void nearly_one(const struct bed *bed)
{
    scale_range(bed, 0, bed->count, 1 - 0.35 * dtype_epsilon(bed->dtype));
}

static void sign_flipped(const struct bed *bed)
{
    bed->values[some_element(bed)] *= -1;
}

static void exponent_flipped(const struct bed *bed)
{
    size_t at = some_element(bed);
    uint64_t bits = 0;
    element_store(&bits, bed->dtype, 0, bed->values[at]);
    bits ^= UINT64_C(1) << (8 * parity_dtype_size(bed->dtype) - 2);
    bed->values[at] = element_load(&bits, bed->dtype, 0);
}

static void one_nan(const struct bed *bed)
{
    bed->values[some_element(bed)] = NAN;
}

static void downcast(const struct bed *bed)
{
    parity_dtype narrow = bed->dtype == PARITY_F32 ? PARITY_BF16 : PARITY_F8_E4M3;
    for (size_t i = 0; i < bed->count; i++)
        bed->values[i] = element_round(bed->values[i] * 256, narrow) / 256;
}

/* Each value as a sum of 16 products whose operands keep 10 fraction bits. */
static void tf32(const struct bed *bed)
{
    for (size_t i = 0; i < bed->count; i++) {
        double error = 0;
        for (int k = 0; k < 16; k++) {
            double x = seeded_normal(bed->random), y = seeded_normal(bed->random);
            error += element_round(x, PARITY_F16) * element_round(y, PARITY_F16) - x * y;
        }
        bed->values[i] += 0.01 * error / 4;
    }
}

static void underflow(const struct bed *bed)
{
    for (size_t i = 0; i < bed->count; i++)
        bed->values[i] = fabs(bed->values[i]) < 0x1p-14 ? 0 : bed->values[i];
}

const struct plant plants[] = {
    {"rounding alone", NULL, nothing, BEFORE_NOISE, ANY_TENSOR},
    {"a rounded factor in each row", NULL, row_factors, BEFORE_NOISE, ANY_TENSOR},
    {"a factor within a step of 1", NULL, nearly_one, NO_NOISE, ANY_TENSOR},
    {"unrelated values", NULL, unrelated, BEFORE_NOISE, ANY_TENSOR},
    {"one term of 8 lost", NULL, lost_term, BEFORE_NOISE, ANY_TENSOR},
    {"times 8", "scale", times_eight, BEFORE_NOISE, ANY_TENSOR},
    {"times 7/8", "scale", seven_eighths, BEFORE_NOISE, ANY_TENSOR},
    {"a shard doubled", "shard-scale", shard_doubled, BEFORE_NOISE, ANY_TENSOR},
    {"a factor for each column shard", "shard-scale", columns_scaled, BEFORE_NOISE, ANY_TENSOR},
    {"a tile doubled", "shard-scale", tile_doubled, BEFORE_NOISE, MATRICES},
    {"a shard lost", "zeroed", shard_lost, AFTER_NOISE, ANY_TENSOR},
    {"a row lost", "zeroed", row_lost, AFTER_NOISE, ANY_TENSOR},
    {"a column lost", "zeroed", column_lost, AFTER_NOISE, MATRICES},
    {"a tile lost", "zeroed", tile_lost, AFTER_NOISE, MATRICES},
    {"two shards swapped", "permuted", shards_swapped, BEFORE_NOISE, ANY_TENSOR},
    {"columns interleaved", "permuted", columns_interleaved, BEFORE_NOISE, MATRICES},
    {"shifted by 3", "permuted", shifted, BEFORE_NOISE, ANY_TENSOR},
    {"transposed", "transposed", transposed, BEFORE_NOISE, MATRICES},
    {"no halo", "shard-edge", halo_missing, BEFORE_NOISE, ANY_TENSOR},
    {"stale halos of tiles", "shard-edge", tile_halos_stale, BEFORE_NOISE, MATRICES},
    {"a bias added", "offset", bias_added, BEFORE_NOISE, MATRICES},
    {"some rows negated", "negated", rows_negated, BEFORE_NOISE, MATRICES},
    {"a column negated", "negated", column_negated, BEFORE_NOISE, MATRICES},
    {"truncated", "truncated", truncated, NO_NOISE, LARGE_TENSORS},
    {"a sign flipped", "outlier", sign_flipped, AFTER_NOISE, ANY_TENSOR},
    {"an exponent bit flipped", "outlier", exponent_flipped, AFTER_NOISE, ANY_TENSOR},
    {"one NaN", "non-finite", one_nan, AFTER_NOISE, ANY_TENSOR},
    {"cast down and up", "precision", downcast, AFTER_NOISE, ANY_TENSOR},
    {"TF32 products", "precision", tf32, AFTER_NOISE, F32_MATRICES},
    {"f16 subnormals flushed", "flushed", underflow, AFTER_NOISE, ANY_TENSOR},
};

const size_t plant_count = COUNT_OF(plants);

const struct plant *plant_named(const char *name)
{
    const struct plant *plant = plants;
    while (strcmp(plant->name, name) != 0)
        plant++;
    return plant;
}

bool plant_suits(const struct plant *plant, size_t rows, size_t columns, parity_dtype dtype)
{
    if (plant->where == LARGE_TENSORS)
        return rows * columns >= 4096;
    return plant->where == ANY_TENSOR ||
           (rows > 1 && (plant->where == MATRICES || dtype == PARITY_F32));
}
