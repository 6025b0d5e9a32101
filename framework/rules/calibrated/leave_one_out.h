/* A fault in a noise run would excuse the same fault in the candidate. So a run that stands out is
 * itself judged, as a candidate, by the others. */
#ifndef FRAMEWORK_RULES_CALIBRATED_LEAVE_ONE_OUT_H
#define FRAMEWORK_RULES_CALIBRATED_LEAVE_ONE_OUT_H

#include "framework/rules/calibrated/noise_test.h"

/* After the candidate's test. It is an error if the others fail a noise run by far. If they
 * fail it at all and the candidate has passed only thanks to it, `excuse` says so. */
bool leave_one_out(const struct noise_test *test, bool candidate_passed, parity_error *excuse,
                   parity_error *error);

#endif
