#include "framework/measure/band_pass.h"
#include "framework/measure/statistics.h"

static void add_squares(const struct band_pass *pass, struct strip *strip, double *row,
                        struct band_totals *totals)
{
    (void)pass;
    struct strip_sums sums = statistics_kernels()->add_squares(strip, row, totals->along);
    totals->baseline += sums.baseline;
    totals->pooled += sums.pooled;
}

bool cpu_differences(const struct operands *runs, double unit, struct difference_stats *stats,
                     parity_error *error)
{
    struct band_pass pass = {sheet_of(runs->items[0].tensor), runs->count - 1, unit,
                             .add_strip = add_squares};
    bool ok = band_pass_run(runs, &pass, error);
    *stats = (struct difference_stats){pass.sheet, pass.subjects, unit, .squares = pass.sums};
    double values = (double)pass.sheet.values, baseline = pass.totals.baseline, pooled = 0;
    stats->magnitude = sqrt(baseline / values);
    for (size_t k = 0; ok && k < pass.subjects; k++) {
        double squares = 0;
        for (size_t band = 0; band < pass.sheet.row_bands; band++)
            squares += pass.sums.rows[band * pass.subjects + k];
        stats->level[k] = sqrt(squares / values);
        stats->scale[k] = baseline > 0 ? pass.totals.along[k] / baseline : 0;
        if (k + 1 < pass.subjects) {
            pooled += squares;
            stats->noisy_runs += squares > 0;
        }
    }
    stats->breadth = pass.totals.pooled > 0 ? pooled / pass.totals.pooled * pooled : values;
    return ok;
}

struct peaks_pass {
    const struct expected_noise *noise;
    double per_noisy_run; /* 1 / their number */
    struct bands shares;  /* for each subject, the others' variance in a band over their mean */
};

/* A subject never explains its own difference. Without other noisy runs, all shares are 1. */
static void fill_shares(double *shares, const double *squares, size_t stride, double size,
                        const struct difference_stats *stats)
{
    for (size_t subject = 0; subject < stats->subjects; subject++) {
        double here = 0, overall = 0;
        for (size_t k = 0; k + 1 < stats->subjects; k++) {
            here += k == subject ? 0 : squares[k * stride];
            overall += k == subject ? 0 : stats->level[k] * stats->level[k];
        }
        shares[subject * stride] = overall > 0 && size > 0 ? here / size / overall : 1;
    }
}

static void find_shares(const struct difference_stats *stats, struct bands *shares)
{
    const struct sheet *sheet = &stats->sheet;
    for (size_t band = 0; band < sheet->row_bands; band++)
        fill_shares(shares->rows + band * stats->subjects,
                    stats->squares.rows + band * stats->subjects, 1, row_band_size(sheet, band),
                    stats);
    for (size_t band = 0; band < sheet->column_bands; band++)
        fill_shares(shares->columns + band, stats->squares.columns + band, sheet->column_bands,
                    sheet->is_matrix ? column_band_size(sheet, band) : 0, stats);
}

/* The shares of the strip's columns: in place, or spread over `buffer` if bands join several. */
static const double *column_shares(const struct band_pass *pass, const struct strip *strip,
                                   size_t subject, double *buffer)
{
    const struct peaks_pass *peaks = pass->context;
    uint64_t per_band = pass->sheet.columns_per_band;
    const double *band =
        peaks->shares.columns + subject * pass->sheet.column_bands + strip->column / per_band;
    if (per_band == 1)
        return band;
    for (uint64_t i = 0, within = strip->column % per_band; i < strip->count; i++) {
        buffer[i] = *band;
        within = within + 1 < per_band ? within + 1 : 0;
        band += within == 0;
    }
    pad_with_zeros(buffer, strip->count);
    return buffer;
}

static void add_heights(const struct band_pass *pass, struct strip *strip, double *row,
                        struct band_totals *totals)
{
    const struct peaks_pass *peaks = pass->context;
    const struct statistics_kernels *kernels = statistics_kernels();
    struct strip_noise noise;
    _Alignas(64) double buffer[STRIP], heights[STRIP];
    noise.least_variance = peaks->noise->least_variance;
    noise.per_noisy_run = peaks->per_noisy_run;
    kernels->pool_noise(strip, peaks->noise, &noise);
    for (size_t k = 0; k < strip->subjects; k++) {
        noise.row_variance =
            peaks->noise->variance * peaks->shares.rows[strip->row_band * strip->subjects + k];
        noise.column_shares = column_shares(pass, strip, k, buffer);
        double highest = kernels->add_heights(strip, k, &noise, &row[k], heights);
        for (size_t i = 0; i < strip->count && highest > totals->highest[k].height; i++)
            if (heights[i] == highest)
                totals->highest[k] = (struct peak){highest, strip->first + i};
    }
}

static void consider(struct peak *peak, double squared, uint64_t index)
{
    if (sqrt(squared) > peak->height)
        *peak = (struct peak){sqrt(squared), index};
}

static void find_peaks(const struct band_pass *pass, size_t k, struct peak peaks[PLACE_COUNT])
{
    const struct sheet *sheet = &pass->sheet;
    consider(&peaks[PLACE_ELEMENT], pass->totals.highest[k].height, pass->totals.highest[k].index);
    /* A short last stretch counts as a whole one, so that chance has no more room there. */
    for (size_t band = 0; sheet->row_bands > 1 && band < sheet->row_bands; band++)
        consider(&peaks[PLACE_ROW],
                 pass->sums.rows[band * pass->subjects + k] /
                     row_band_size(sheet, sheet->is_matrix ? band : 0),
                 band);
    for (size_t band = 0; sheet->is_matrix && band < sheet->column_bands; band++)
        consider(&peaks[PLACE_COLUMN],
                 pass->sums.columns[k * sheet->column_bands + band] / column_band_size(sheet, band),
                 band);
}

bool cpu_peaks(const struct operands *runs, const struct difference_stats *stats,
               const struct expected_noise *noise, struct peaks *peaks, parity_error *error)
{
    struct peaks_pass context = {noise, 1 / fmax((double)stats->noisy_runs, 1), {0}};
    struct band_pass pass = {stats->sheet, stats->subjects, stats->unit, .add_strip = add_heights,
                             .context = &context};
    if (!bands_create(&context.shares, &stats->sheet, stats->subjects))
        return fail_no_memory(error);
    find_shares(stats, &context.shares);
    bool ok = band_pass_run(runs, &pass, error);
    *peaks = (struct peaks){0};
    for (size_t k = 0; ok && k < stats->subjects; k++)
        find_peaks(&pass, k, peaks->of[k]);
    bands_free(&context.shares);
    bands_free(&pass.sums);
    return ok;
}
