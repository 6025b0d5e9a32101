/* All-reduces judged by `reduction`, which is told nothing but what the sums record. */
#include <numparity/numparity.h>
#include <string.h>

enum { TERMS = 8, COUNT = 4096 };

static double term(parity_run *run, size_t k, size_t i)
{
    if (parity_setting_flag(run, "alike", false))
        k = 0;
    return parity_normal(run, "x", k * COUNT + i);
}

static void sum_terms(parity_run *run)
{
    static double own[COUNT];
    static parity_bf16 y[COUNT];
    const char *fault = parity_setting(run, "fault", "");
    parity_range terms = parity_split(run, "dp", TERMS);
    for (size_t k = terms.first; k < terms.first + terms.count; k++)
        for (size_t i = 0; i < COUNT; i++) {
            own[i] += strcmp(fault, "lost") == 0 && k == 3 ? 0 : term(run, k, i);
            if (strcmp(fault, "inflated") == 0 && k < 2)
                own[i] += k ? -1e3 : 1e3;
        }
    parity_convert(y, PARITY_BF16, own, PARITY_F64, COUNT, NULL);
    parity_allreduce(run, "dp", y, COUNT, PARITY_BF16);
    if (parity_setting_flag(run, "mean", false))
        for (size_t i = 0; i < COUNT; i++)
            y[i].bits -= y[i].bits & 0x7fff ? 3 << 7 : 0; /* divides by 8 */
    PARITY_RECORD(run, "y", y, .shape = {COUNT});
}

PARITY_TEST(sum, one_rank, .workload = sum_terms, .policy = "reduction: {}",
            .layouts = "dp=8; dp=8,fault=lost; dp=8,fault=inflated");

PARITY_TEST(sum, exact, .workload = sum_terms, .policy = "reduction: {}",
            .baseline = "dp=8,order=exact", .params = "alike=off; alike=on; mean=on",
            .layouts = "dp=8,order=chain; dp=8,fault=lost");
