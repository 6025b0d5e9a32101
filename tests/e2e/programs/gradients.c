/* The decoder's gradients, in any layout, against central differences of its loss in f64. */
#include <decoder/decoder.h>
#include <decoder/model.h>
#include <numparity/numparity.h>

static double loss_with(struct decoder *model, double *weight, double change)
{
    struct allocation *mark = model->allocations;
    double original = *weight;
    *weight += change;
    double loss = forward(model);
    *weight = original;
    scratch_release(model, mark);
    return loss;
}

static void differentiate(struct decoder *model)
{
    const double step = 1e-6;
    for (size_t p = model->parameter_count; p-- > 0;) {
        struct matrix value = model->parameters[p].value, slope = zeros_like(model, value);
        for (size_t i = 0; i < elements(value); i++)
            slope.at[i] =
                (loss_with(model, &value.at[i], step) - loss_with(model, &value.at[i], -step)) /
                (2 * step);
        record_like(model, &model->parameters[p], ".grad", slope, PARITY_F64);
    }
}

static void gradients(parity_run *run)
{
    if (parity_setting_flag(run, "differences", false))
        decoder_run(run, differentiate);
    else
        decoder_train(run);
}

#define AGAINST_DIFFERENCES                                                                        \
    .workload = gradients, .baseline = "differences=on", .policy = "norm: {bound: 1e-6}",          \
    .params = "dtype=f64,record=.grad,samples=3,seq=7,heads=3,head_width=2,hidden=5,"              \
              "vocabulary=7,layers=3"

PARITY_TEST(gradients, match, AGAINST_DIFFERENCES,
            .layouts = "dp=1; recompute=on,micro=2; dp=2,tp=2,pp=2,cp=2; cp=7");

PARITY_TEST(gradients, check_can_fail, AGAINST_DIFFERENCES, .layouts = "bug=wrong_epsilon",
            .expect_failure = "the norms have another epsilon");
