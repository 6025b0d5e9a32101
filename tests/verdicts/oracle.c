/* What holds under every rule: shards, names, shapes, dtypes, replicas, integers, NaN. */
#include "tests/verdicts/oracle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct ruling FAILS = {.status = VERDICT_FAIL}, PASSES = {.status = VERDICT_PASS};

static bool same_box(const struct piece *a, const struct piece *b)
{
    return memcmp(&a->box, &b->box, sizeof a->box) == 0;
}

/* Pieces with one box are replicas, numbered by rank. */
static size_t count_copies(const struct side *side, const struct piece *piece, bool earlier_only)
{
    size_t count = 0;
    for (const struct piece *other = side->pieces; other < side->pieces + side->piece_count;
         other++)
        count += same_box(piece, other) && (!earlier_only || other->rank < piece->rank);
    return count;
}

static void lay_down(const struct side *side, const struct piece *piece, unsigned char *dense,
                     unsigned char *holders)
{
    const uint64_t *offset = piece->box.offset, *count = piece->box.count;
    size_t size = (size_t)format_of(side->dtype)->size;
    for (uint64_t i = offset[0]; i < offset[0] + count[0]; i++)
        for (uint64_t j = offset[1]; j < offset[1] + count[1]; j++)
            for (uint64_t k = offset[2]; k < offset[2] + count[2]; k++) {
                uint64_t at = (i * side->dims[1] + j) * side->dims[2] + k;
                memcpy(dense + at * size, piece->whole + at * size, size);
                holders[at]++;
            }
}

/* NULL after a gap or an overlap. A box with too few copies gives its first. */
static const unsigned char *assemble(struct scene *scene, const struct side *side, size_t replica)
{
    unsigned char *dense = scene_alloc(scene, side_elements(side), format_of(side->dtype)->size);
    unsigned char *holders = scene_alloc(scene, side_elements(side), 1);
    for (const struct piece *piece = side->pieces; piece < side->pieces + side->piece_count;
         piece++)
        if (count_copies(side, piece, true) ==
            (replica < count_copies(side, piece, false) ? replica : 0))
            lay_down(side, piece, dense, holders);
    for (uint64_t i = 0; i < side_elements(side); i++)
        if (holders[i] != 1)
            return NULL;
    return dense;
}

struct replicas {
    const unsigned char *dense[MOST_COPIES + 1];
    size_t count; /* of different ones; 0 if the shards do not fit together */
};

static struct replicas replicas_of(struct scene *scene, const struct side *side)
{
    struct replicas replicas = {0};
    size_t bytes = side_elements(side) * format_of(side->dtype)->size;
    for (size_t i = 0; i < COUNT_OF(replicas.dense); i++) {
        const unsigned char *dense = assemble(scene, side, i);
        if (!dense)
            return (struct replicas){0};
        if (i == 0 || memcmp(dense, replicas.dense[0], bytes) != 0)
            replicas.dense[replicas.count++] = dense;
    }
    return replicas;
}

static bool is_nan(struct number x)
{
    return isnan(x.real) || isnan(x.imaginary);
}

static bool is_finite(struct number x)
{
    return isfinite(x.real) && isfinite(x.imaginary);
}

static bool are_equal(struct number b, struct number c)
{
    return b.real == c.real && b.imaginary == c.imaginary;
}

/* Across dtypes, "the same bits" can only mean the same value and the same sign of a zero. */
static struct ruling rule_exactly(const struct pairs *pairs, bool with_signs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        struct number b = pairs->b[i], c = pairs->c[i];
        bool same_signs =
            !signbit(b.real) == !signbit(c.real) && !signbit(b.imaginary) == !signbit(c.imaginary);
        if (!are_equal(b, c) || (with_signs && !same_signs))
            return FAILS;
    }
    return PASSES;
}

static struct ruling rule_finite(const struct terms *terms, const struct pairs *pairs)
{
    if (!pairs->baseline->fraction_bits || !pairs->candidate->fraction_bits)
        return rule_exactly(pairs, false);
    switch (terms->kind) {
    case FIXED:
        return oracle_fixed(terms, pairs);
    case ULP:
        return oracle_ulp(terms, pairs);
    case NORM:
        return oracle_norm(terms, pairs);
    case REDUCTION:
        return oracle_reduction(terms, pairs);
    default:
        return rule_exactly(pairs, true);
    }
}

static long double size_of(struct number x)
{
    return fmaxl(fabsl(x.real), fabsl(x.imaginary));
}

/* The pairs below `least`, if a wide gap parts them from a few large values or from huge ones. */
static bool pairs_below(struct scene *scene, const struct pairs *all, long double least,
                        struct pairs *rest)
{
    struct number *b = scene_alloc(scene, 2 * all->count, sizeof *b), *c = b + all->count;
    *rest = (struct pairs){all->baseline, all->candidate, all->narrower, b, c, 0, all->lean};
    for (size_t i = 0; i < all->count; i++)
        if (size_of(all->b[i]) < least) {
            b[rest->count] = all->b[i];
            c[rest->count++] = all->c[i];
        }
    return least >= 992 || (rest->count >= 8 && 2 * rest->count >= all->count);
}

static int by_size(const void *left, const void *right)
{
    long double a = size_of(*(const struct number *)left),
                b = size_of(*(const struct number *)right);
    return (a > b) - (a < b);
}

static long double distance(struct number b, struct number c)
{
    return hypotl(c.real - b.real, c.imaginary - b.imaginary);
}

/* Whether the elements that are not nearly equal differ by a good part of their own norm. */
static bool differing_are_unlike(const struct pairs *pairs)
{
    long double greatest = 0, own = 0, apart = 0;
    for (size_t i = 0; i < pairs->count; i++)
        greatest = fmaxl(greatest, distance(pairs->b[i], pairs->c[i]));
    for (size_t i = 0; i < pairs->count; i++) {
        long double difference = distance(pairs->b[i], pairs->c[i]);
        apart = hypotl(apart, difference);
        own = hypotl(own, 1024 * difference >= greatest ? size_of(pairs->b[i]) : 0);
    }
    return 8 * apart > own;
}

/* Where large values may hide the rest, the rest may have to pass alone too. test_masks.py says
 * where it must. Nothing passes that fails as a whole. */
static struct ruling rule_with_gaps(struct scene *scene, const struct pairs *pairs)
{
    struct ruling ruling = rule_finite(&scene->terms, pairs);
    ruling.has_gap = (scene->terms.kind == NORM || scene->terms.kind == REDUCTION) &&
                     differing_are_unlike(pairs);
    struct number *sorted = scene_alloc(scene, pairs->count, sizeof *sorted);
    memcpy(sorted, pairs->b, pairs->count * sizeof *sorted);
    qsort(sorted, pairs->count, sizeof *sorted, by_size);
    for (size_t i = 1; i < pairs->count && ruling.status == VERDICT_PASS; i++) {
        long double least = size_of(sorted[i]);
        struct pairs rest;
        if (least == 0 || least < 16 * size_of(sorted[i - 1]) ||
            !pairs_below(scene, pairs, least, &rest))
            continue;
        ruling.has_gap = true;
        if (pairs->lean == HARSH && rule_finite(&scene->terms, &rest).status == VERDICT_FAIL)
            ruling.may_fail = true;
    }
    return ruling;
}

static struct ruling rule_values(struct scene *scene, const unsigned char *baseline,
                                 const unsigned char *candidate, enum lean lean)
{
    const struct terms *terms = &scene->terms;
    parity_dtype b_dtype = scene->baseline.dtype, c_dtype = scene->candidate.dtype;
    const struct format *x = format_of(b_dtype), *y = format_of(c_dtype);
    uint64_t elements = side_elements(&scene->baseline);
    if (terms->kind == BITWISE && b_dtype == c_dtype && x->fraction_bits)
        return memcmp(baseline, candidate, elements * x->size) == 0 ? PASSES : FAILS;
    struct number *b = scene_alloc(scene, 2 * elements, sizeof *b), *c = b + elements;
    size_t count = 0;
    for (uint64_t i = 0; i < elements; i++) {
        b[count] = number_at(baseline, b_dtype, i);
        c[count] = number_at(candidate, c_dtype, i);
        bool nan_matches =
            is_nan(b[count]) && is_nan(c[count]) && (terms->equal_nan || terms->kind == BITWISE);
        if (is_finite(b[count]) && is_finite(c[count]))
            count++;
        else if (!nan_matches && !are_equal(b[count], c[count]))
            return FAILS;
    }
    const struct format *narrower = x->fraction_bits < y->fraction_bits ? x : y;
    return rule_with_gaps(scene, &(struct pairs){x, y, narrower, b, c, count, lean});
}

static bool zeros_pass_too(struct scene *scene, const unsigned char *baseline, enum lean lean)
{
    uint64_t elements = side_elements(&scene->baseline);
    const unsigned char *zeros =
        scene_alloc(scene, elements, format_of(scene->candidate.dtype)->size);
    for (uint64_t i = 0; i < elements; i++)
        if (!are_equal(number_at(baseline, scene->baseline.dtype, i), (struct number){0}))
            return rule_values(scene, baseline, zeros, lean).status == VERDICT_PASS;
    return false;
}

struct ruling oracle_rule(struct scene *scene, enum lean lean)
{
    const struct side *baseline = &scene->baseline, *candidate = &scene->candidate;
    if (scene->terms.kind == IGNORE)
        return (struct ruling){.status = VERDICT_SKIP};
    if (baseline->absent || candidate->absent || baseline->ndim != candidate->ndim ||
        memcmp(baseline->dims, candidate->dims, sizeof baseline->dims) != 0 ||
        (baseline->dtype != candidate->dtype && !scene->terms.cast))
        return FAILS;
    if (side_elements(baseline) == 0)
        return PASSES;
    struct replicas b = replicas_of(scene, baseline), c = replicas_of(scene, candidate);
    if (b.count == 0 || c.count == 0)
        return FAILS;
    struct ruling all = PASSES;
    for (size_t i = 0; i < c.count && all.status == VERDICT_PASS; i++) {
        struct ruling one = rule_values(scene, b.dense[0], c.dense[i], lean);
        all = (struct ruling){one.status, all.weak || one.weak, fmaxl(all.figure, one.figure),
                              all.has_gap || one.has_gap, all.may_fail || one.may_fail};
    }
    if (all.status == VERDICT_PASS && b.count + c.count > 2 && !scene->terms.each_replica)
        return FAILS;
    /* Across dtypes, the limits between the baseline's replicas are left open. */
    for (size_t i = 1; i < b.count && all.status == VERDICT_PASS; i++) {
        struct ruling one = baseline->dtype == candidate->dtype
                                ? rule_values(scene, b.dense[0], b.dense[i], lean)
                                : (struct ruling){VERDICT_PASS, .may_fail = true};
        all.status = one.status;
        all.may_fail |= one.may_fail;
    }
    all.weak = all.status == VERDICT_PASS && (all.weak || zeros_pass_too(scene, b.dense[0], lean));
    return all;
}
