#include "framework/hardware/condition.h"
#include "framework/hardware/hardware.h"

#include <criterion/criterion.h>
#include <string.h>

Test(hardware, conditions_compare_patterns_counts_and_versions)
{
    static const struct {
        const char *key, *condition, *value;
        enum condition_outcome outcome;
    } cases[] = {
        {"gpu", "*a6000*", "NVIDIA RTX A6000", CONDITION_HOLDS},
        {"gpu", "A6000", "NVIDIA RTX A6000", CONDITION_FAILS},
        {"gpu", "*", NULL, CONDITION_UNKNOWN},
        {"gpu", "*100", "A100 | H100", CONDITION_HOLDS},
        {"gpu", "A100", "A100 | H100", CONDITION_FAILS},
        {"gpu", "A*H100", "A100 | H100", CONDITION_FAILS},
        {"gpu", "*", "A100 | unknown", CONDITION_UNKNOWN},
        {"ranks", ">=2", "2", CONDITION_HOLDS},
        {"ranks", ">2", "2", CONDITION_FAILS},
        {"ranks", ">= 2, < 16", "8", CONDITION_HOLDS},
        {"ranks", ">=2,<16", "16", CONDITION_FAILS},
        {"ranks", "!=2", NULL, CONDITION_UNKNOWN},
        {"ranks", "!=2", "many", CONDITION_UNKNOWN},
        {"ranks", "2", "20", CONDITION_FAILS},
        {"cuda", ">12.4", "12.10", CONDITION_HOLDS},
        {"cuda", "<=12", "12.4", CONDITION_HOLDS},
        {"cuda", "12.1", "12.10", CONDITION_FAILS},
        {"cuda", "12.*", "12.10", CONDITION_HOLDS},
        {"nccl", "<2.28", "2.27.3+cuda12", CONDITION_HOLDS},
        {"sm", ">=80", "8.6", CONDITION_HOLDS},
        {"sm", "8.6", "sm_86", CONDITION_HOLDS},
        {"sm", "<9", "100", CONDITION_FAILS},
        {"tf32", "true", "on", CONDITION_HOLDS},
        {"tf32", "off", "on", CONDITION_FAILS},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct hardware_key *key = hardware_key_find(cases[i].key, NULL);
        cr_assert(condition_check(key, cases[i].condition, NULL), "case %zu", i);
        cr_expect_eq(condition_test(key, &cases[i].condition, 1, cases[i].value), cases[i].outcome,
                     "case %zu", i);
    }
}

Test(hardware, malformed_conditions_are_refused)
{
    static const char *const cases[][2] = {{"ranks", "=>2"},  {"ranks", "1,5"},  {"ranks", "2.5"},
                                           {"ranks", ""},     {"gpu", ">=A100"}, {"tf32", "maybe"},
                                           {"cuda", ">=12.*"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_not(condition_check(hardware_key_find(cases[i][0], NULL), cases[i][1], NULL),
                      "case %zu", i);
}

Test(hardware, assignments_are_checked)
{
    struct hardware hardware = {0};
    parity_error error;
    cr_assert(hardware_assign(&hardware, "GPU = RTX A6000", &error));
    cr_expect_str_eq(hardware_get(&hardware, "gpu"), "RTX A6000");
    cr_expect_not(hardware_assign(&hardware, "gpu=", &error));
    cr_expect_not(hardware_assign(&hardware, "ranks=two", &error));
    cr_expect_not(hardware_assign(&hardware, "gpu=A100,ranks=2", &error));
    cr_expect_not(hardware_assign(&hardware, "acelerator=tpu", &error));
    cr_expect(strstr(error.message, "did you mean 'accelerator'"));
    hardware_free(&hardware);
}

Test(hardware, ranks_that_differ_are_all_listed)
{
    static const char *const gpus[] = {"gpu=A100", "gpu=H100", "gpu=A100", "cuda=13.0"};
    struct hardware all = {0};
    cr_assert(hardware_set(&all, "ranks", "4", NULL));
    for (size_t i = 0; i < COUNT_OF(gpus); i++) {
        struct hardware rank = {0};
        cr_assert(hardware_probe(&rank, NULL) && hardware_assign(&rank, gpus[i], NULL));
        cr_assert(hardware_merge_rank(&all, &rank, NULL));
        cr_expect_str_eq(hardware_get(&all, "blas"), hardware_get(&rank, "blas"));
        hardware_free(&rank);
    }
    cr_expect_str_eq(hardware_get(&all, "gpu"), "A100 | H100 | unknown");
    cr_expect_str_eq(hardware_get(&all, "cuda"), "unknown | 13.0");
    cr_expect_str_eq(hardware_get(&all, "ranks"), "4");
    hardware_free(&all);
}
