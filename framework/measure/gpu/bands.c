/* Tiles are interleaved so that each of a tile's column sums meets the same column in every block.
 * After a stretch, one kernel joins those by column, and another the pieces of each band of rows.
 */
#include "framework/measure/gpu/joint.h"
#include "framework/measure/gpu/statistics.h"

#include <stdlib.h>

enum { TILE_BYTES = 18 << 20, PIECE_BYTES = 4 << 20 };

static size_t band_bytes(const struct differences_job *job)
{
    return row_band_doubles(job->subjects) * sizeof(double);
}

static size_t tile_bytes(const struct differences_job *job)
{
    return sizeof(double) * job->subjects * (job->block_values + LANE_SUMS);
}

static size_t column_bytes(const struct differences_job *job)
{
    return job->subjects * (job->sheet.column_bands + LANE_SUMS) * sizeof(double);
}

/* There is a piece for each block and each band, and a stretch may begin and end within those. */
static uint64_t most_blocks(const struct differences_job *job)
{
    uint64_t each = PIECE_BYTES / band_bytes(job) / 2 - 2;
    return least_of(each, each * job->band_values / job->block_values);
}

/* The fewest blocks after which rows of this width end where a block does. */
static uint64_t blocks_in_whole_rows(uint64_t width)
{
    return width / least_of(width & -width, BLOCK);
}

/* If no number of tiles comes back to the same columns, each takes one block of a stretch. */
static size_t plan(struct joint_pass *joint, const struct operands *runs)
{
    const struct tensor *baseline = runs->items[0].tensor;
    struct differences_job *job = &joint->job.differences;
    *job = (struct differences_job){.request = joint->wanted->request,
                                    .subjects = (unsigned)joint->wanted->request.noise_runs + 2,
                                    .block_values = BLOCK * (unsigned)values_per_element(baseline),
                                    .sheet = sheet_of(baseline)};
    job->band_values = job->sheet.rows_per_band * job->sheet.width;
    uint64_t blocks = divide_up(job->sheet.values, job->block_values);
    uint64_t tiles = least_of(least_of(TILE_BYTES / tile_bytes(job), MOST_JOINT_TILES), blocks);
    uint64_t period = blocks_in_whole_rows(job->sheet.width);
    bool repeats = tiles < blocks && period <= tiles;
    joint->job.interleaves = true;
    joint->most_tiles = (unsigned)(repeats ? tiles - tiles % period : tiles);
    joint->needs.longest = (repeats ? most_blocks(job) : least_of(most_blocks(job), tiles)) * BLOCK;
    return column_bytes(job) + joint->most_tiles * tile_bytes(job) + PIECE_BYTES + PIECE_BYTES / 2;
}

static void clear_partials(struct joint_pass *joint, uint64_t left)
{
    const struct differences_job *job = &joint->job.differences;
    uint64_t blocks = divide_up(least_of(left, joint->pass.longest), BLOCK);
    uint64_t bands = blocks * job->block_values / job->band_values + 2;
    if (!left)
        return;
    gpu_clear(&joint->pass, job->tiles, least_of(blocks, joint->most_tiles) * tile_bytes(job));
    gpu_clear(&joint->pass, job->pieces, (blocks + bands) * band_bytes(job));
}

static void begin(struct joint_pass *joint, void *scratch)
{
    struct differences_job *job = &joint->job.differences;
    struct gpu_pass *pass = &joint->pass;
    job->columns = scratch;
    job->tiles = job->columns + column_bytes(job) / sizeof(double);
    job->pieces = job->tiles + joint->most_tiles * tile_bytes(job) / sizeof(double);
    job->rows = job->pieces + PIECE_BYTES / sizeof(double);
    pass->failed = pass->failed ||
                   !difference_stats_begin(&joint->differences, pass->operands->items[0].tensor,
                                           &job->request, &pass->error);
    gpu_clear(pass, job->columns, column_bytes(job));
    clear_partials(joint, pass->elements);
}

static void add_stretch(struct joint_pass *joint)
{
    const struct differences_job *job = &joint->job.differences;
    struct gpu_pass *pass = &joint->pass;
    uint64_t parts = job->block_values / BLOCK, end = pass->stretch.first + pass->stretch.count;
    uint64_t first = pass->stretch.first * parts / job->band_values;
    size_t bands = divide_up(end * parts, job->band_values) - first,
           bytes = bands * band_bytes(job);
    gpu_launch_for(pass, KERNEL_JOIN_COLUMNS, &joint->job, column_bytes(job) / sizeof(double));
    gpu_launch_for(pass, KERNEL_JOIN_ROWS, &joint->job, bytes / sizeof(double));
    clear_partials(joint, pass->elements - end);
    double *found = gpu_pass_allocate(pass, bytes);
    if (found && gpu_fetch(pass, found, job->rows, bytes))
        for (size_t i = 0; i < bands; i++)
            row_band_move(row_band_at(joint->differences.rows, job->subjects, first + i),
                          row_band_at(found, job->subjects, i), job->subjects);
    free(found);
}

static void take_columns(const double *found, struct difference_stats *stats)
{
    struct strip_totals totals = {0};
    size_t bands = stats->sheet.column_bands;
    for (size_t k = 0; k < stats->subjects; k++, found += bands + LANE_SUMS) {
        double *along = k + 1 < stats->subjects ? &totals.along[k] : &totals.baseline;
        memcpy(stats->columns + k * bands, found, bands * sizeof *found);
        for (size_t lane = 0; lane < WARP_THREADS; lane++) {
            *along += found[bands + lane];
            totals.highest[k] = fmax(totals.highest[k], found[bands + WARP_THREADS + lane]);
        }
    }
    difference_stats_finish(stats, &totals);
}

static void finish(struct joint_pass *joint)
{
    const struct differences_job *job = &joint->job.differences;
    double *found = gpu_pass_allocate(&joint->pass, column_bytes(job));
    if (found && gpu_fetch(&joint->pass, found, job->columns, column_bytes(job)))
        take_columns(found, &joint->differences);
    free(found);
}

const struct joint_statistic joint_differences = {plan, begin, add_stretch, finish};

static bool differ_in_unit_alone(const struct difference_request *request,
                                 const struct difference_request *made)
{
    return is_ordinary_unit(request->unit) && request->noise_runs == made->noise_runs &&
           request->relative == made->relative && request->of_initial == made->of_initial &&
           request->least == made->least * request->unit &&
           request->standing_out == made->standing_out;
}

static void scale(double *values, size_t count, double factor)
{
    for (size_t i = 0; i < count; i++)
        values[i] *= factor;
}

static void change_unit(struct difference_stats *stats, double unit)
{
    stats->magnitude *= unit;
    scale(stats->level, stats->subjects, unit);
    scale(stats->peak, stats->subjects, unit);
    scale(stats->columns, stats->subjects * stats->sheet.column_bands, unit * unit);
    for (size_t i = 0; i < stats->sheet.row_bands; i++) {
        struct row_band band = row_band_at(stats->rows, stats->subjects, i);
        scale(band.squares, stats->subjects, unit * unit);
        for (size_t kind = 0; kind < OUTLIER_KINDS; kind++)
            scale(band.outliers[kind], stats->subjects, unit);
    }
}

bool gpu_differences(const struct operands *runs, const struct difference_request *request,
                     struct difference_stats *stats, parity_error *error)
{
    struct joint_pass *made;
    *stats = (struct difference_stats){0};
    if (!joint_expected(runs, EXPECTS_DIFFERENCES, &made, error))
        return false;
    if (made && made->differences.columns &&
        differ_in_unit_alone(request, &made->wanted->request)) {
        *stats = made->differences;
        made->differences.columns = NULL;
        change_unit(stats, request->unit);
        return true;
    }
    struct expected alone = {.statistics = EXPECTS_DIFFERENCES, .request = *request};
    struct joint_pass joint = {.wanted = &alone};
    if (!joint_begin(&joint, runs))
        return cpu_differences(runs, request, stats, error);
    bool ok = joint_end(&joint, error);
    *stats = joint.differences;
    return ok;
}
