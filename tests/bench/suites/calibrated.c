/* Correct layouts and planted bugs of the decoder, for calibrated.py to judge. Each bug's layout is
 * among the correct ones, so that its effect can be measured. */
#include <decoder/decoder.h>
#include <numparity/numparity.h>

#define LAYOUTS                                                                                    \
    "dp=2; dp=3,order=tree; dp=8; tp=2; tp=5; cp=2; cp=3; pp=2; micro=4; micro=8;"                 \
    "dp=2,tp=2,pp=2; order=exact; env.OPENBLAS_CORETYPE=Nehalem;"                                  \
    "dp=2,bug=padded_sampler; cp=3,bug=labels_shifted_late; micro=4,bug=mean_of_means;"            \
    "cp=2,bug=local_positions; recompute=on,bug=new_mask_on_recompute;"                            \
    "dp=2,bug=same_mask_on_every_rank; tp=2,bug=tf32; tp=2,bug=bias_on_every_rank;"                \
    "cp=3,bug=missing_halo; cp=2,bug=keys_not_exchanged; tp=2,bug=wrong_epsilon;"                  \
    "micro=8,bug=lost_micro_batch; pp=2,bug=rescaled_each_pass; dp=8,bug=sum_not_mean;"            \
    "tp=2,bug=norms_not_reduced; dp=2,bug=narrow_reduction; dp=2,bug=last_rows_lost;"              \
    "dp=2,bug=transposed_gradient; tp=2,bug=replicas_counted_in_norm"

#define CALIBRATED(size)                                                                           \
    .workload = decoder_train, .policy = "calibrated: {}", .reference = "dtype=f64",               \
    .layouts = LAYOUTS, .params = size "dtype=bf16;" size "dtype=f32"

PARITY_TEST(decoder, usual, CALIBRATED(""));
PARITY_TEST(decoder, large,
            CALIBRATED("head_width=90,hidden=1010,layers=10,samples=9,seq=7,record=grad,"));
