#include "framework/measure/scan/pair_scan.h"

#include "framework/measure/scan/extremes.h"
#include "framework/measure/scan/profile_sums.h"
#include "framework/measure/scan/ranking.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { BIT_SAMPLES = 1 << 14, PEAKS_IN_PART = 2048 };

/* Consecutive elements: the squares of c[i] - b[i - 1] among them, and their two ends. */
struct shifted_span {
    bool has_elements;
    double squares, first_c[2], last_b[2];
};

struct scan_sums {
    struct extreme_sums extremes;
    struct side_sums sides[2];
    struct shifted_span shifted;
    double kept_dd;
    uint64_t absent, last_absent;
};

/* The heat map's sums, if any, follow the table. */
struct scan_part {
    struct scan_sums sums;
    struct profile_sums profiles;
    _Alignas(64) double table[];
};

struct scan_pass {
    struct pair_scan *scan;
    struct heat_map *map;
    struct profile_table table;
    struct side_sums sides[2];
    struct shifted_span shifted;
};

static struct heat_map_sums *map_sums(const struct scan_pass *pass, struct scan_part *part)
{
    return (struct heat_map_sums *)(part->table + pass->table.size);
}

static double squares_between(const struct shifted_span *before, const struct shifted_span *after)
{
    return energy_of(before->last_b[0], after->first_c[0]).dd +
           energy_of(before->last_b[1], after->first_c[1]).dd;
}

static void span_append(struct shifted_span *span, const struct shifted_span *next)
{
    if (!span->has_elements) {
        *span = *next;
        return;
    }
    span->squares += squares_between(span, next) + next->squares;
    memcpy(span->last_b, next->last_b, sizeof span->last_b);
}

static void add_absent(struct scan_sums *sums, const struct block *block)
{
    for (size_t i = 0, count = block->presence ? block->count / block->parts : 0; i < count; i++) {
        sums->absent += block->presence[i] != PRESENT ? block->parts : 0;
        if (block->presence[i] == MASKED_UNEQUALLY)
            sums->last_absent = block->first + (i + 1) * block->parts - 1;
    }
}

static void add_sides(struct scan_sums *sums, const struct pair_scan *scan, struct block *block,
                      const struct observations *noted, double dd)
{
    if (noted->least[0] == 0 || noted->least[1] == 0) {
        block_fill(block);
        dd = statistics_kernels()->distance_without_zeros(block->b, block->c, block->padded);
    }
    sums->kept_dd += dd;
    for (size_t side = 0; side < 2; side++)
        side_sums_add(&sums->sides[side], block, side, scan->unit,
                      scan->unit == 1 ? noted->least[side] : 0, scan->elements / BIT_SAMPLES | 1);
}

static void add_block(const struct scan_pass *pass, struct scan_part *part, struct block *block,
                      struct observations *noted)
{
    const struct pair_scan *scan = pass->scan;
    struct scan_sums *sums = &part->sums;
    double dd = profile_sums_add(&part->profiles, part->table, &pass->table, block, noted).dd;
    double farthest = scan->unit == 1 ? noted->farthest : block_farthest(block, 0, block->count);
    extreme_sums_add(&sums->extremes, scan, block, noted, dd);
    extreme_sums_probe(&sums->extremes, scan, block, farthest);
    add_sides(sums, scan, block, noted, dd);
    add_absent(sums, block);
    float *peak = &pass->scan->peaks[block->first / scan->peak_width];
    *peak = block->presence ? INFINITY : noted->largest > *peak ? (float)noted->largest : *peak;
    if (pass->map)
        heat_map_add(map_sums(pass, part), &pass->map->layout, block, farthest);
}

static void add_stretch(const void *context, void *partial, const struct stretch *stretch)
{
    const struct scan_pass *pass = context;
    struct scan_part *part = partial;
    struct block block;
    uint16_t spikes[BLOCK];
    struct shifted_span span = {.has_elements = true};
    size_t at = 0;
    do {
        struct observations noted = block_open(&block, stretch, at, pass->scan->unit);
        noted.spikes = spikes;
        noted.floor = pass->scan->rms > 0 ? pass->scan->rms : 1;
        /* The margin keeps rounding from listing every pair that ties with the last spike. */
        noted.height = part->sums.extremes.spikes[0].value * (1 + 0x1p-51);
        add_block(pass, part, &block, &noted);
        span.squares += noted.shifted;
        if (!at)
            memcpy(span.first_c, block.c, block.parts * sizeof *block.c);
    } while ((at += block.count) < stretch_values(stretch));
    for (size_t i = 0; i < block.parts; i++)
        span.last_b[i] = block_scaled(&block, 0, block.count - block.parts + i);
    span_append(&part->sums.shifted, &span);
}

static void merge_part(void *context, void *partial)
{
    struct scan_pass *pass = context;
    struct scan_part *part = partial;
    struct pair_scan *scan = pass->scan;
    profile_sums_merge(&scan->profiles, &part->profiles, part->table, &pass->table);
    extreme_sums_merge(scan, &part->sums.extremes);
    for (size_t side = 0; side < 2; side++)
        side_sums_append(&pass->sides[side], &part->sums.sides[side]);
    span_append(&pass->shifted, &part->sums.shifted);
    scan->kept_dd += part->sums.kept_dd;
    scan->absent += part->sums.absent;
    scan->last_absent = part->sums.last_absent ? part->sums.last_absent : scan->last_absent;
    if (pass->map)
        heat_map_merge(pass->map, map_sums(pass, part));
    memset(&part->sums, 0, sizeof part->sums);
}

static bool run_pass(const struct operands *pair, struct scan_pass *pass, parity_error *error)
{
    struct pair_scan *scan = pass->scan;
    const struct tensor *baseline = pair->items[0].tensor;
    uint64_t part_size = engine_part_size(shape_elements(&baseline->shape));
    pass->table = profile_table_for(&scan->profiles, part_size * values_per_element(baseline));
    size_t size = sizeof(struct scan_part) + pass->table.size * sizeof(double) +
                  (pass->map ? sizeof(struct heat_map_sums) : 0);
    if (!engine_run(pair, &(struct statistic){pass, size, add_stretch, merge_part, NULL}, error))
        return false;
    ranking_finish(scan->spikes, SPIKES);
    if (pass->map)
        ranking_finish(pass->map->worst, HEAT_MAP_WORST);
    scan->baseline = side_sums_finish(&pass->sides[0]);
    scan->candidate = side_sums_finish(&pass->sides[1]);
    scan->shifted_dd = pass->shifted.squares + squares_between(&pass->shifted, &pass->shifted);
    return true;
}

/* Scaling takes time, and values of ordinary size need none. */
static void choose_unit(struct pair_scan *scan, const struct metrics *metrics)
{
    double size = metrics->baseline_max > 0 ? metrics->baseline_max : metrics->max_abs.value;
    bool is_ordinary =
        metrics->baseline_max > 0x1p-64 && fmax(size, metrics->max_abs.value) < 0x1p64;
    scan->unit =
        size > 0 && !is_ordinary ? ldexp(1, -ilogb(fmin(fmax(size, DBL_MIN), DBL_MAX / 4))) : 1;
    scan->rms = fmin(metrics->baseline_norm / sqrt((double)scan->elements), fmin(size, DBL_MAX)) *
                scan->unit;
}

struct pair_scan *cpu_scan(const struct operands *pair, const struct metrics *metrics,
                           struct heat_map *map, parity_error *error)
{
    struct shape shape = shape_of_values(pair->items[0].tensor);
    uint64_t values = shape_elements(&shape);
    /* Whole blocks, and no peak lies in two parts, so that one thread alone writes it. */
    uint64_t width =
        engine_part_size(shape_elements(&pair->items[0].tensor->shape)) / PEAKS_IN_PART;
    struct pair_scan *scan =
        or_no_memory(calloc(1, sizeof *scan + (values / width + 1) * sizeof(float)), error);
    if (!scan)
        return NULL;
    scan->shape = shape;
    scan->elements = values;
    scan->peak_width = width;
    choose_unit(scan, metrics);
    if (profiles_start(&scan->profiles, &scan->shape)
            ? run_pass(pair, &(struct scan_pass){.scan = scan, .map = map}, error)
            : fail_no_memory(error))
        return scan;
    scan_free(scan);
    return NULL;
}

void scan_free(struct pair_scan *scan)
{
    if (scan)
        profiles_free(&scan->profiles);
    free(scan);
}

struct shape shape_of_values(const struct tensor *tensor)
{
    struct shape shape = tensor->shape;
    if (values_per_element(tensor) == 1)
        return shape;
    if (shape.ndim < PARITY_MAX_DIMS)
        shape.dims[shape.ndim++] = 1;
    shape.dims[shape.ndim - 1] *= 2;
    return shape;
}
