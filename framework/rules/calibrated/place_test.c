/* Rows, columns and elements that stand out from the noise in their place. */
#include "framework/rules/calibrated/noise_test.h"

#include <math.h>

/* Of the rows that differ. All the rows of one attention head can be loud together. */
static const double FEW_ROWS = 1.0 / 3;

/* What a run's largest difference has beyond normal noise may come in any place in the next run. */
static double jump_of(const struct difference_stats *stats, size_t run)
{
    return fmax(stats->peak[run] - NORMAL_PEAK * stats->level[run], 0);
}

/* The least noise that a run vouches for in a place of so many values. Noise follows the size of
 * the values, as their steps do, and the place may also get the run's jump. */
static double least_noise(const struct difference_stats *stats, size_t run, double step,
                          double values)
{
    double even = stats->level[run] * (step / stats->level[stats->subjects - 1]);
    double jump = jump_of(stats, run);
    return sqrt(even * even + jump * jump / values);
}

/* What a run's difference of that size says about the candidate's. */
static double noise_from(const struct noise_test *test, size_t run, double size)
{
    return noise_weight(test->evidence, run) * test->widening[run].whole * size;
}

/* How many half steps any place may be off, whatever the runs show there. */
static double least_steps(const struct noise_test *test)
{
    return fmax(test->steps, 2 * test->nearby_only / test->stats.level[test->evidence->count + 1]);
}

/* A candidate that is louder as a whole, as the norm's limit lets it be, is so in every element.
 * Their factor covers that only as far as the factor for a run. */
static double excess_over(const struct noise_test *test, size_t run)
{
    const struct factors *factors = &test->factors;
    double noise = noise_from(test, run, test->stats.level[run]);
    double ratio = test->stats.level[test->evidence->count] / noise;
    return fmax(fmin(ratio, factors->tensor) / factors->run, 1);
}

/* `sizes` has the place's difference in each subject, and `expected` what each run predicts there.
 */
static void judge_place(struct noise_test *test, struct finding finding, double factor,
                        const double *sizes, const double *expected, double rounding)
{
    struct figures_of_runs figures = {sizes, .least_limit = factor * least_steps(test) * rounding};
    finding.noise = rounding;
    for (size_t k = 0; k < test->evidence->count; k++) {
        double noise = noise_weight(test->evidence, k) * fmax(sizes[k], expected[k]);
        double widening = test->widening[k].whole * test->widening[k].local;
        finding.noise = fmax(finding.noise, noise);
        figures.limits[k] = factor * noise * widening;
    }
    noise_test_weigh(test, &figures, finding);
}

static double row_level(const struct difference_stats *stats, size_t subject, size_t band)
{
    return sqrt(row_band_at(stats->rows, stats->subjects, band).squares[subject] /
                row_band_size(&stats->sheet, band));
}

static double column_level(const struct difference_stats *stats, size_t subject, size_t band)
{
    return sqrt(stats->columns[subject * stats->sheet.column_bands + band] /
                column_band_size(&stats->sheet, band));
}

bool noise_test_has_few_loud_rows(const struct noise_test *test)
{
    const struct difference_stats *stats = &test->stats;
    size_t runs = test->evidence->count;
    double differing = 0, loud = 0;
    for (size_t band = 0; band < stats->sheet.row_bands; band++) {
        double size = row_level(stats, runs, band);
        double noise = least_steps(test) * row_level(stats, runs + 1, band) / 2;
        for (size_t k = 0; k < runs; k++)
            noise = fmax(noise, noise_from(test, k, row_level(stats, k, band)));
        differing += size > 0;
        loud += size > test->factors.tensor * noise;
    }
    return stats->sheet.row_bands > 0 && loud <= FEW_ROWS * differing;
}

struct lines_of_sheet {
    enum criterion criterion;
    double (*level)(const struct difference_stats *stats, size_t subject, size_t band);
    size_t bands;
    uint64_t stride; /* from the first value of a band to that of the next */
};

static void judge_lines(struct noise_test *test, struct lines_of_sheet lines)
{
    const struct difference_stats *stats = &test->stats;
    size_t runs = test->evidence->count;
    double values = (double)stats->sheet.values / (double)lines.bands;
    double factor = place_factor(&test->factors, &stats->sheet, lines.bands);
    double least[EVIDENCE_MOST_RUNS] = {0}, sizes[MOST_SUBJECTS] = {0};
    for (size_t band = 0; band < lines.bands; band++) {
        for (size_t k = 0; k < stats->subjects; k++)
            sizes[k] = lines.level(stats, k, band);
        for (size_t k = 0; k < runs; k++)
            least[k] = least_noise(stats, k, sizes[runs + 1], values);
        judge_place(test, (struct finding){lines.criterion, .index = band * lines.stride}, factor,
                    sizes, least, sizes[runs + 1] / 2);
    }
}

/* The size that a subject's row and column predict for an element. */
static double predicted_at(const struct difference_stats *stats, size_t subject, size_t row_band,
                           size_t column_band)
{
    double level = stats->level[subject], row = row_level(stats, subject, row_band);
    return stats->sheet.is_matrix && level > 0
               ? row * (column_level(stats, subject, column_band) / level)
               : row;
}

/* A run shows an element's noise in that very place, and in its row and its column. */
static void judge_element(struct noise_test *test, size_t row_band, const double *sizes)
{
    const struct difference_stats *stats = &test->stats;
    const struct sheet *sheet = &stats->sheet;
    uint64_t index = (uint64_t)sizes[stats->subjects];
    size_t runs = test->evidence->count, column = index % sheet->width / sheet->columns_per_band;
    double expected[EVIDENCE_MOST_RUNS] = {0};
    double step = predicted_at(stats, runs + 1, row_band, column);
    for (size_t k = 0; k < runs; k++)
        expected[k] = excess_over(test, k) * fmax(predicted_at(stats, k, row_band, column),
                                                  least_noise(stats, k, step, 1));
    judge_place(test, (struct finding){CRITERION_ELEMENT_NOISE, .index = index},
                place_factor(&test->factors, sheet, sheet->values), sizes, expected,
                sizes[runs + 1]);
}

/* The sum of squares in the row or column that fails; 0 if none does. */
static double squares_of_failing_line(const struct noise_test *test)
{
    const struct sheet *sheet = &test->stats.sheet;
    struct finding worst = test->worst;
    size_t lines = worst.criterion == CRITERION_ROW_NOISE ? sheet->row_bands : sheet->column_bands;
    return worst.size > worst.limit
               ? worst.size * worst.size * (double)sheet->values / (double)lines
               : 0;
}

/* A tensor that is off as a whole is not blamed on one of its places. Where a line fails, an
 * element takes the blame only if it makes up most of that. */
void noise_test_places(struct noise_test *test)
{
    const struct difference_stats *stats = &test->stats;
    const struct sheet *sheet = &stats->sheet;
    if (is_short_vector(sheet) || test->worst.size == 0 || !noise_test_is_within_limits(test))
        return;
    if (sheet->row_bands > 1)
        judge_lines(test, (struct lines_of_sheet){CRITERION_ROW_NOISE, row_level, sheet->row_bands,
                                                  sheet->rows_per_band * sheet->width});
    if (sheet->is_matrix)
        judge_lines(test, (struct lines_of_sheet){CRITERION_COLUMN_NOISE, column_level,
                                                  sheet->column_bands, sheet->columns_per_band});
    double least = sqrt(squares_of_failing_line(test) / 2);
    for (size_t band = 0; band < sheet->row_bands; band++) {
        struct row_band row = row_band_at(stats->rows, stats->subjects, band);
        for (enum outlier_kind kind = 0; kind < OUTLIER_KINDS; kind++)
            if (row.outliers[kind][test->evidence->count] > least)
                judge_element(test, band, row.outliers[kind]);
    }
}
