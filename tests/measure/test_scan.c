/* The statistics of the diagnosis against plain loops, over several parts of the engine. */
#include "framework/base/isa.h"
#include "framework/base/threads.h"
#include "framework/measure/scan/pair_scan.h"
#include "framework/measure/scan/search.h"
#include "tests/measure/buffers.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 4211, COLUMNS = 1003, COUNT = ROWS * COLUMNS, SEAM = 1 << 21 };
enum { TOP_ROWS = 2100 }; /* too few for a sampled histogram */

static float *b, *c;
static struct run *run;
static struct operand items[2];
static struct operands pair = {items, .count = 2};

static void start(void)
{
    cr_assert(engine_part_size(COUNT) == SEAM);
    cr_assert((b = malloc(COUNT * sizeof *b)) && (c = malloc(COUNT * sizeof *c)));
    struct seeded random = seeded_start(1);
    for (size_t i = 0; i < COUNT; i++) {
        b[i] = (float)(seeded_uniform(&random) + 0.5);
        c[i] = b[i] + (float)(seeded_uniform(&random) - 0.5) / 1024;
    }
    const struct shape shape = {2, {ROWS, COLUMNS}}, top = {2, {TOP_ROWS, COLUMNS}};
    cr_assert((run = run_create("scan", NULL)) &&
              run_add_buffer(run, "b", PARITY_F32, &shape, b, NULL) &&
              run_add_buffer(run, "c", PARITY_F32, &shape, c, NULL) &&
              run_add_buffer(run, "top b", PARITY_F32, &top, b, NULL) &&
              run_add_buffer(run, "top c", PARITY_F32, &top, c, NULL) && run_finish(run, NULL));
    items[0].tensor = run_find(run, "b");
    items[1].tensor = run_find(run, "c");
}

static void finish(void)
{
    run_free(run);
    free(b);
    free(c);
}

TestSuite(scan, .init = start, .fini = finish);

static struct pair_scan *take_scan(struct heat_map *map)
{
    struct metrics metrics;
    cr_assert(cpu_pair(&pair, (struct allowance){0}, &metrics, NULL, NULL));
    *map = (struct heat_map){.layout = {items[0].tensor->shape.dims[0], COLUMNS, 32, 64}};
    struct pair_scan *scan = cpu_scan(&pair, &metrics, map, NULL);
    cr_assert(scan);
    return scan;
}

static bool near(double a, double exact)
{
    return fabs(a - exact) <= 1e-10 * fabs(exact);
}

static bool has_profile(const struct profile *profile)
{
    struct energy *bins = calloc(profile->bin_count, sizeof *bins);
    cr_assert(bins);
    for (uint32_t i = 0; i < COUNT; i++)
        energy_add(&bins[i / profile->stride % profile->length / profile->width],
                   energy_of(b[i], c[i]));
    bool agrees = true;
    for (size_t bin = 0; bin < profile->bin_count; bin++) {
        struct energy got = profile->bins[bin];
        agrees &= near(got.bb, bins[bin].bb) && near(got.dd, bins[bin].dd) &&
                  near(got.cc, bins[bin].cc) && fabs(got.db - bins[bin].db) < 1e-10 &&
                  got.count == bins[bin].count;
    }
    free(bins);
    return agrees;
}

Test(scan, the_sums_and_the_heat_map_are_those_of_plain_loops)
{
    static struct heat_map map, plain;
    c[SEAM + 5] = 100;
    struct pair_scan *scan = take_scan(&map);
    double shifted = 0, rest = 0, b_sum = 0, b_fourth = 0, d_sum = 0, least[] = {9, 9};
    for (size_t i = 0; i < COUNT; i++) {
        double distance = fabs((double)c[i] - b[i]);
        double *cell = &plain.cells[i / COLUMNS * 32 / ROWS * 64 + i % COLUMNS * 64 / COLUMNS];
        *cell = fmax(*cell, distance);
        b_sum += b[i];
        b_fourth += pow(b[i], 4);
        d_sum += (double)c[i] - b[i];
        least[0] = fmin(least[0], b[i]);
        least[1] = fmin(least[1], c[i]);
        shifted += energy_of(b[(i + COUNT - 1) % COUNT], c[i]).dd;
        rest += i == SEAM + 5 ? 0 : distance * distance;
    }
    for (size_t i = 1; i < SPIKES; i++)
        rest -= scan_energy_at(scan, &scan->spikes[i]).dd;
    cr_expect(near(scan->shifted_dd, shifted) && near(scan->other_dd, rest));
    cr_expect(scan->spikes[0].index == SEAM + 5 && map.worst[0].index == SEAM + 5);
    cr_expect(near(scan->b_sum, b_sum) && near(scan->b_fourth, b_fourth) &&
              near(scan->d_sum, d_sum));
    cr_expect(scan->baseline.least == least[0] && scan->candidate.least == least[1]);
    cr_expect_arr_eq(map.cells, plain.cells, sizeof map.cells);
    for (size_t p = 0; p < scan->profiles.count; p++)
        cr_expect(has_profile(&scan->profiles.items[p]), "profile %zu", p);
    scan_free(scan);
}

static void count_exponents(struct heat_map *plain, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ++*(b[i] != c[i] ? &plain->by_exponent[ilogb((double)c[i] - b[i]) + 1023] : &plain->equal);
}

Test(scan, a_small_tensor_has_an_exact_histogram)
{
    static struct heat_map map, plain;
    memcpy(c + 5000, b + 5000, 3000 * sizeof *c);
    items[0].tensor = run_find(run, "top b");
    items[1].tensor = run_find(run, "top c");
    scan_free(take_scan(&map));
    count_exponents(&plain, (size_t)TOP_ROWS * COLUMNS);
    cr_expect(!heat_map_is_sampled(&map.layout) && map.equal == plain.equal);
    cr_expect_arr_eq(map.by_exponent, plain.by_exponent, sizeof map.by_exponent);
}

Test(scan, a_sampled_histogram_is_near_and_shows_every_stray_element)
{
    static struct heat_map map, plain;
    for (int k = 1; k <= 20; k++)
        c[200003 * (size_t)k] = ldexpf(3, k % 5);
    memcpy(c + 1000, b + 1000, 150000 * sizeof *c);
    scan_free(take_scan(&map));
    count_exponents(&plain, COUNT);
    cr_expect(heat_map_is_sampled(&map.layout));
    cr_expect(fabs((double)map.equal / (double)plain.equal - 1) < 0.02);
    for (size_t e = 0; e < EXPONENT_FIELDS; e++) {
        double count = (double)plain.by_exponent[e],
               apart = fabs((double)map.by_exponent[e] - count);
        cr_expect(apart <= (e >= 1023 ? 0 : 0.02 * count + 25 * sqrt(count)), "exponent %zu", e);
    }
}

static size_t count_above(const struct extreme *ranked, double floor, bool is_relative)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT; i++) {
        double value = fabs((double)c[i] - b[i]) / (is_relative ? fmax(b[i], floor) : 1);
        count += value > ranked->value || (value == ranked->value && i < ranked->index);
    }
    return count;
}

Test(scan, spikes_and_worst_elements_are_ranked_with_the_earliest_of_equals_first)
{
    static struct heat_map map;
    for (size_t i = 0; i < COUNT; i += 30011) {
        b[i] = 2;
        c[i] = i % 5 ? 3 : 4;
    }
    struct pair_scan *scan = take_scan(&map);
    for (size_t rank = 0; rank < SPIKES; rank += 32)
        cr_expect(count_above(&scan->spikes[rank], scan->rms, true) == rank, "spike %zu", rank);
    for (size_t rank = 0; rank < HEAT_MAP_WORST; rank += 7)
        cr_expect(count_above(&map.worst[rank], 0, false) == rank, "worst %zu", rank);
    scan_free(scan);
}

Test(scan, runs_of_zeros_go_on_from_part_to_part)
{
    static struct heat_map map;
    memset(c + SEAM - 4, 0, (SEAM + 7) * sizeof *c);
    memset(c + COUNT - 7, 0, 7 * sizeof *c);
    memset(b, 0, 8 * sizeof *b);
    struct pair_scan *scan = take_scan(&map);
    struct losses lost = scan->candidate.lost;
    cr_expect(lost.count == SEAM + 14 && lost.in_runs == SEAM + 7);
    cr_expect(lost.first == SEAM - 4 && lost.last == 2 * SEAM + 2);
    cr_expect(scan->baseline.lost.in_runs == 8 && scan->baseline.lost.last == 7);
    scan_free(scan);
}

static void expect_the_same_bits(struct pair_scan *scans[2], const struct heat_map maps[2])
{
    cr_expect_arr_eq(&maps[0], &maps[1], sizeof *maps);
    cr_expect_arr_eq(scans[0]->spikes, scans[1]->spikes, sizeof scans[0]->spikes);
    cr_expect_arr_eq(scans[0]->probes, scans[1]->probes, sizeof scans[0]->probes);
    cr_expect(scans[0]->kept_dd == scans[1]->kept_dd && scans[0]->other_dd == scans[1]->other_dd &&
              scans[0]->d_sum == scans[1]->d_sum && scans[0]->b_fourth == scans[1]->b_fourth);
    cr_expect(scans[0]->candidate.lost.energy == scans[1]->candidate.lost.energy);
    cr_expect_arr_eq(scans[0]->candidate.by_bits, scans[1]->candidate.by_bits,
                     sizeof scans[0]->candidate.by_bits);
    for (size_t p = 0; p < scans[0]->profiles.count; p++)
        cr_expect_arr_eq(scans[0]->profiles.items[p].bins, scans[1]->profiles.items[p].bins,
                         scans[0]->profiles.items[p].bin_count * sizeof(struct energy));
    scan_free(scans[0]);
    scan_free(scans[1]);
}

Test(scan, values_read_as_stored_give_the_bits_of_converted_ones)
{
    enum { FEW_ROWS = 150 };
    static struct heat_map maps[2];
    static double wide[FEW_ROWS * COLUMNS];
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        wide[i] = c[i] = i % 9001 == 0 ? 0 : i % 7001 == 0 ? 50 : c[i];
    const struct shape shape = {2, {FEW_ROWS, COLUMNS}};
    struct run *few = run_create("few", NULL);
    cr_assert(few && run_add_buffer(few, "b", PARITY_F32, &shape, b, NULL) &&
              run_add_buffer(few, "c", PARITY_F32, &shape, c, NULL) &&
              run_add_buffer(few, "wide", PARITY_F64, &shape, wide, NULL) && run_finish(few, NULL));
    struct pair_scan *scans[2];
    items[0].tensor = run_find(few, "b");
    for (size_t k = 0; k < 2; k++) {
        items[1].tensor = run_find(few, k ? "wide" : "c");
        scans[k] = take_scan(&maps[k]);
    }
    cr_expect(near(scans[0]->shifted_dd, scans[1]->shifted_dd)); /* summed by stretches */
    expect_the_same_bits(scans, maps);
    run_free(few);
}

static void check_against_scalar(enum isa isa)
{
    static struct heat_map maps[2];
    struct pair_scan *scans[2];
    for (size_t i = 0; i < COUNT; i += 9001)
        c[i] = 0;
    for (unsigned k = 0; k < 2; k++) {
        threads_force(1 + 2 * k);
        isa_force(k ? isa : ISA_SCALAR);
        scans[k] = take_scan(&maps[k]);
    }
    cr_expect(scans[0]->shifted_dd == scans[1]->shifted_dd);
    expect_the_same_bits(scans, maps);
}

Test(scan, threads_and_isa_change_no_bit)
{
    check_against_scalar(ISA_AVX2);
    check_against_scalar(ISA_AVX512);
}

Test(scan, snippets_are_found_across_every_seam)
{
    const uint64_t places[] = {0,        1005, 65530,        SEAM - 7,
                               SEAM - 1, SEAM, 2 * SEAM - 3, COUNT - SNIPPET};
    struct snippets snippets = {.count = COUNT_OF(places)};
    for (size_t s = 0; s < snippets.count; s++) {
        snippets.items[s] = (struct snippet){.index = 77, .nearest = 1e-4};
        for (size_t i = 0; i < SNIPPET; i++)
            snippets.items[s].values[i] = c[places[s] + i];
    }
    cr_assert(cpu_search(&(struct operands){items, .count = 1}, 1, &snippets, NULL));
    for (size_t s = 0; s < snippets.count; s++)
        cr_expect(snippets.items[s].found && snippets.items[s].source == places[s], "%zu", s);
}

/* The largest two are nowhere. The first two lie across blocks, with anchors on either side. */
Test(scan, a_search_by_peaks_finds_what_is_there_unless_that_is_too_little)
{
    static struct heat_map map;
    const uint64_t places[] = {1020, 5115, SEAM + 3000, 9000, 20000}, anchors[] = {1, 7, 4, 0, 0};
    struct snippets wanted = {.count = COUNT_OF(places)};
    for (size_t s = 0; s < wanted.count; s++) {
        wanted.items[s] = (struct snippet){.index = 77, .nearest = 1e-4};
        for (size_t i = 0; i < SNIPPET; i++)
            wanted.items[s].values[i] = b[places[s] + i];
        wanted.items[s].values[anchors[s]] = -2.0 - (double)s;
        b[places[s] + anchors[s]] = s < 3 ? -2.0F - (float)s : 1;
    }
    c[places[2] + anchors[2]] = NAN; /* which hides that anchor from the scan */
    pair.finite_only = true;
    struct pair_scan *scan = take_scan(&map);
    wanted.scan = scan;
    for (wanted.needed = 0; wanted.needed <= 4; wanted.needed++) {
        struct snippets got = wanted;
        cr_assert(cpu_search(&(struct operands){items, .count = 1}, 1, &got, NULL));
        for (size_t s = 0; s < got.count; s++)
            cr_expect(s < 3 && wanted.needed <= 3 ? got.items[s].source == places[s]
                                                  : !got.items[s].found,
                      "%zu, of %zu needed", s, wanted.needed);
    }
    scan_free(scan);
}
