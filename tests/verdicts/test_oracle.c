/* Seeded scenes go through the real judge on every ISA, and must get the oracle's verdict. */
#include "framework/base/isa.h"
#include "tests/verdicts/oracle.h"

#include <criterion/criterion.h>
#include <string.h>

/* So that a generator which has gone blunt shows. */
struct scene_counts {
    size_t scenes, passes, weak_passes, failures, undecided;
};

/* From a scalar to a few of the kernels' blocks, and at times empty. */
static void draw_shape(struct scene *scene)
{
    static const uint64_t sizes[] = {1, 2, 4, 9, 40, 40, 300, 1024, 1100, 2100, 3100};
    struct side *side = &scene->baseline;
    uint64_t left = PICK(scene, sizes);
    side->ndim = (int)seeded_below(&scene->random, DIMS) + (left > 1);
    for (int dim = 0; dim < DIMS; dim++) {
        uint64_t some =
            dim < DIMS - 1 ? 1 + seeded_below(&scene->random, left < 12 ? left : 12) : left;
        side->dims[dim] = dim < DIMS - side->ndim ? 1 : some;
        left /= side->dims[dim];
    }
    if (side->ndim && one_in(scene, 60))
        side->dims[DIMS - 1] = 0;
    scene->candidate.ndim = side->ndim;
    memcpy(scene->candidate.dims, side->dims, sizeof side->dims);
}

/* The same elements in the same order, which a careless judge would pass. */
static void reshape(struct scene *scene, struct side *side)
{
    uint64_t last = side->dims[DIMS - 1];
    if (side->ndim < DIMS && (side->ndim < 2 || one_in(scene, 2))) {
        side->ndim++;
    } else {
        side->dims[DIMS - 1] = side->dims[DIMS - 2];
        side->dims[DIMS - 2] = last;
    }
    shards_draw(scene, side, 1);
}

static void draw_scene(struct scene *scene, enum kind kind)
{
    struct side *sides[] = {&scene->baseline, &scene->candidate};
    draw_shape(scene);
    terms_draw(scene, kind);
    values_draw(scene);
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        shards_draw(scene, sides[i], 1);
    if (!one_in(scene, 4))
        terms_move_to_the_edge(scene);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        values_draw_strays(scene, sides[i]);
        shards_draw(scene, sides[i], MOST_COPIES);
    }
    struct side *victim = sides[one_in(scene, 2)];
    if (one_in(scene, 10))
        shards_spoil(scene, victim);
    else if (one_in(scene, 40))
        reshape(scene, victim);
    else
        victim->absent = one_in(scene, kind == IGNORE ? 3 : 50);
}

/* For a complex baseline, `ulp` may call a pass weak that is so only by a factor of sqrt(2). */
static bool may_warn_in_doubt(const struct scene *scene)
{
    return scene->terms.kind == ULP && format_of(scene->baseline.dtype)->parts == 2;
}

/* NULL if the result is one that the oracle allows. */
static const char *objection(const struct scene *scene, const struct test_result *test,
                             struct ruling harsh, struct ruling lenient)
{
    const struct tensor_result *tensor = &test->tensors.items[1];
    bool is_placeholder = tensor->status == VERDICT_PASS && tensor->shape.ndim == 1 &&
                          tensor->shape.dims[0] == 0 && format_of(tensor->dtype)->fraction_bits;
    if (test->status != (is_placeholder && scene->terms.strict ? VERDICT_FAIL
                         : tensor->status == VERDICT_SKIP      ? VERDICT_PASS
                                                               : tensor->status))
        return "the test's status is not its tensor's";
    if (tensor->weak && tensor->status != (scene->terms.strict ? VERDICT_FAIL : VERDICT_PASS))
        return "a weak pass has the wrong status";
    enum verdict status = tensor->weak ? VERDICT_PASS : tensor->status;
    if (status != harsh.status && status != lenient.status &&
        !(status == VERDICT_FAIL && harsh.may_fail))
        return status == VERDICT_PASS ? "A FALSE PASS" : "a false alarm";
    if (status == VERDICT_PASS && !tensor->weak && harsh.weak)
        return "a weak pass is not flagged";
    if (tensor->weak && !lenient.weak && !lenient.has_gap && !may_warn_in_doubt(scene))
        return "a sound pass is flagged as weak";
    return NULL;
}

static void count(struct scene_counts *counts, struct ruling harsh, struct ruling lenient)
{
    counts->scenes++;
    counts->undecided += harsh.status != lenient.status;
    counts->failures += lenient.status == VERDICT_FAIL;
    counts->passes += harsh.status == VERDICT_PASS && !lenient.weak;
    counts->weak_passes += harsh.weak;
}

static void check(enum kind kind, parity_dtype baseline, parity_dtype candidate, uint64_t stream,
                  struct scene_counts *counts)
{
    struct scene scene = {
        .random = seeded_start(stream), .baseline.dtype = baseline, .candidate.dtype = candidate};
    draw_scene(&scene, kind);
    struct ruling harsh = oracle_rule(&scene, HARSH), lenient = oracle_rule(&scene, LENIENT);
    count(counts, harsh, lenient);
    const char *policy = terms_text(&scene);
    struct run *b = scene_run(&scene, &scene.baseline), *c = scene_run(&scene, &scene.candidate);
    for (enum isa isa = ISA_SCALAR; isa <= ISA_AVX2; isa++) {
        isa_force(isa);
        struct test_result *test =
            scene_judge(policy, (struct comparison){.baseline = b,
                                                    .candidate = c,
                                                    .strict = scene.terms.strict,
                                                    .verdicts_only = !one_in(&scene, 16)});
        const struct tensor_result *tensor = &test->tensors.items[1];
        const char *wrong = objection(&scene, test, harsh, lenient);
        if (wrong)
            cr_assert_fail("%s, on %s in stream %llu of seed %llu: %s against %s %s under %s; the "
                           "oracle measures %.17Lg, the judge %.17g (%s)",
                           wrong, isa_name(isa), (unsigned long long)stream,
                           (unsigned long long)scene.random.seed, parity_dtype_name(candidate),
                           parity_dtype_name(baseline), shape_text(&tensor->shape).text, policy,
                           harsh.figure, tensor->measured, tensor->message ? tensor->message : "");
        test_result_free(test);
    }
    run_free(b);
    run_free(c);
    arena_free(&scene.arena);
}

/* Every pair of dtypes once, every pair of floating-point ones again, and most rounds for one dtype
 * on both sides. */
static struct scene_counts check_rule(enum kind kind, int rounds)
{
    static const parity_dtype floats[] = {PARITY_F64,     PARITY_F32,     PARITY_F16, PARITY_BF16,
                                          PARITY_F8_E4M3, PARITY_F8_E5M2, PARITY_C64, PARITY_C128};
    struct scene_counts counts = {0};
    uint64_t stream = (uint64_t)kind << 32;
    for (parity_dtype b = PARITY_F64; b <= PARITY_C128; b++)
        for (parity_dtype c = PARITY_F64; c <= PARITY_C128; c++)
            check(kind, b, c, stream++, &counts);
    for (size_t b = 0; b < COUNT_OF(floats); b++)
        for (size_t c = 0; c < COUNT_OF(floats); c++)
            for (int round = 0; round < (b != c  ? rounds / 16
                                         : b < 4 ? rounds
                                                 : rounds / 3);
                 round++)
                check(kind, floats[b], floats[c], stream++, &counts);
    cr_log_info("%zu scenes: %zu pass, %zu weakly, %zu fail, %zu are left open", counts.scenes,
                counts.passes, counts.weak_passes, counts.failures, counts.undecided);
    return counts;
}

static void expect_variety(struct scene_counts counts, bool has_weak_passes)
{
    cr_expect(counts.passes > counts.scenes / 8 && counts.failures > counts.scenes / 8);
    cr_expect(!has_weak_passes || counts.weak_passes > counts.scenes / 200);
    cr_expect_lt(counts.undecided, counts.scenes / 20);
}

Test(oracle, fixed)
{
    expect_variety(check_rule(FIXED, 240), true);
}

Test(oracle, bitwise)
{
    expect_variety(check_rule(BITWISE, 32), false);
}

Test(oracle, ulp)
{
    expect_variety(check_rule(ULP, 80), true);
}

Test(oracle, norm)
{
    expect_variety(check_rule(NORM, 80), true);
}

Test(oracle, reduction)
{
    expect_variety(check_rule(REDUCTION, 112), true);
}

Test(oracle, ignore)
{
    cr_expect_eq(check_rule(IGNORE, 0).failures, 0);
}
