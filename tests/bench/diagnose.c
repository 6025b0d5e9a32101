/* How often the diagnosis is right, on planted faults and on corpora from make_corpus.py.
 *
 *     bench_diagnose [--verbose] [CORPUS]...      without a corpus, the planted faults
 *
 * Every comparison is under `bitwise`, so that every tensor with any difference gets a kind. */
#include "framework/diagnose/diagnose.h"
#include "framework/formats/formats.h"
#include "tests/diagnose/plants.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* `wrong` names another defect; the rest are `rounding` or `unexplained`. */
struct score {
    unsigned cases, right, rounding, wrong;
};

static struct score with_kind, without_kind, honest, honest_tensors;
static bool verbose;

static void add(struct score *score, const struct diagnosis *found, const char *expected)
{
    enum diagnosis_kind kind = found->kind;
    bool right =
        expected ? kind && strcmp(diagnosis_name(found), expected) == 0 : !diagnosis_is_bug(kind);
    score->cases++;
    score->right += right;
    score->wrong += !right && diagnosis_is_bug(kind);
    score->rounding += kind == DIAGNOSIS_ROUNDING;
}

static void print_score(const char *what, const char *kind, struct score score)
{
    if (score.cases)
        printf("%-36s %-12s %6u %6.1f%% %9u %6u\n", what, kind ? kind : "-", score.cases,
               100.0 * score.right / score.cases, score.rounding, score.wrong);
}

static void record(struct test_result *test, const char *what, const char *expected,
                   struct score *own, struct score *group)
{
    if (!test || test->status == VERDICT_ERROR) {
        (void)fprintf(stderr, "bench_diagnose: cannot compare %s\n", what);
        exit(2);
    }
    unsigned right = own->right;
    add(own, &test->diagnosis, expected);
    add(group, &test->diagnosis, expected);
    if (verbose && own->right == right && test->diagnosis.kind)
        printf("  %s: %s: %s\n", what, diagnosis_name(&test->diagnosis), test->diagnosis.text);
    for (size_t i = 0; i < test->tensors.count && group == &honest; i++) {
        const struct tensor_result *tensor = &test->tensors.items[i];
        if (tensor->status == VERDICT_FAIL)
            add(&honest_tensors, &tensor->diagnosis, NULL);
        if (verbose && diagnosis_is_bug(tensor->diagnosis.kind))
            printf("  %s: %s: %s\n", what, tensor->name, tensor->diagnosis.text);
    }
    test_result_free(test);
}

static void print_totals(void)
{
    print_score("ALL faults that have a kind", NULL, with_kind);
    print_score("ALL faults that have none", NULL, without_kind);
    print_score("ALL honest runs", NULL, honest);
    print_score("ALL their differing tensors", NULL, honest_tensors);
}

static void score_plant(const struct plant *plant)
{
    static const struct {
        size_t rows, columns, repeats;
    } sizes[] = {{32, 32, 8}, {1, 1024, 8}, {60, 200, 4}, {1, 100000, 1}, {1000, 1024, 1}};
    static const parity_dtype dtypes[] = {PARITY_BF16, PARITY_F16, PARITY_F32};
    static uint64_t stream;
    struct score score = {0};
    for (size_t s = 0; s < COUNT_OF(sizes); s++)
        for (size_t turn = 0; turn < sizes[s].repeats * COUNT_OF(dtypes); turn++) {
            parity_dtype dtype = dtypes[turn % COUNT_OF(dtypes)];
            char what[64];
            (void)snprintf(what, sizeof what, "%zu x %zu %s", sizes[s].rows, sizes[s].columns,
                           parity_dtype_name(dtype));
            if (plant_suits(plant, sizes[s].rows, sizes[s].columns, dtype))
                record(plant_and_judge(plant, sizes[s].rows, sizes[s].columns, dtype, stream++),
                       what, plant->kind, &score,
                       plant->kind                      ? &with_kind
                       : plant - plants < HONEST_PLANTS ? &honest
                                                        : &without_kind);
        }
    print_score(plant->name, plant->kind, score);
}

/* A file of a corpus, and the kind that its fault has. */
struct corpus_case {
    const char *stem, *kind;
};

static const struct corpus_case corpus_cases[] = {
    {"bug_sum_not_mean", "scale"},
    {"bug_scale_1.02", "scale"},
    {"bug_transposed_grad", "transposed"},
    {"bug_last_row_lost", "zeroed"},
    {"bug_flip_high_exponent", "outlier"},
    {"bug_flip_sign", "outlier"},
    {"bug_row_bias_every_rank", "scale"},
    {"bug_nan", "non-finite"},
    {"bug_reduce_downcast", "precision"},
    /* These need replicas, which a single file lacks, or have no pattern in the gradients. */
    {"bug_sp_norm_not_reduced", NULL},
    {"bug_mean_per_microbatch", NULL},
    {"bug_drop_1_of_8", NULL},
    {"bug_norm_eps_1e-6", NULL},
    {"bug_loss_in_bf16", NULL},
    {"good_dp2", NULL},
    {"good_dp8", NULL},
    {"good_dp4_tree", NULL},
    {"good_dp8_wide", NULL},
    {"good_accum4", NULL},
    {"good_tp2", NULL},
    {"good_tp2_sp", NULL},
    {"good_dp2xtp2", NULL},
    {"perturbed_0", NULL},
    {"perturbed_1", NULL},
    {"perturbed_2", NULL},
};

static void score_corpus_case(const struct corpus_case *item, const char *precision, char **folders,
                              int count)
{
    struct score score = {0};
    char path[4096];
    for (int i = 0; i < count; i++) {
        (void)snprintf(path, sizeof path, "%s/%s/baseline.safetensors", folders[i], precision);
        struct run *baseline = run_open(path, NULL, NULL);
        (void)snprintf(path, sizeof path, "%s/%s/%s.safetensors", folders[i], precision,
                       item->stem);
        struct run *candidate = run_open(path, NULL, NULL);
        /* A corpus may have one precision only, and leaves out a bug that changed nothing. */
        if (candidate)
            record(judge_runs(baseline, candidate, "bitwise: {}"), path, item->kind, &score,
                   item->kind             ? &with_kind
                   : item->stem[0] == 'b' ? &without_kind
                                          : &honest);
        run_free(baseline);
        run_free(candidate);
    }
    (void)snprintf(path, sizeof path, "%s %s", precision, item->stem);
    if (item->stem[0] == 'b')
        print_score(path, item->kind, score);
}

int main(int argc, char **argv)
{
    verbose = argc > 1 && strcmp(argv[1], "--verbose") == 0;
    int first = 1 + verbose;
    printf("%-36s %-12s %6s %7s %9s %6s\n", "", "kind", "cases", "right", "rounding", "wrong");
    for (size_t i = 0; i < plant_count && first == argc; i++)
        score_plant(&plants[i]);
    for (size_t i = 0; i < 2 * COUNT_OF(corpus_cases) && first < argc; i++)
        score_corpus_case(&corpus_cases[i / 2], i % 2 ? "fp32" : "bf16", argv + first,
                          argc - first);
    bool any = with_kind.cases > 0;
    print_totals();
    if (!any)
        (void)fprintf(stderr,
                      "bench_diagnose: no runs found; name folders that make_corpus.py wrote\n");
    return any ? 0 : 2;
}
