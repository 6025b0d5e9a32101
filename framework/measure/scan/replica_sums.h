/* The replicas of a tensor beside its baseline. */
#ifndef FRAMEWORK_MEASURE_SCAN_REPLICA_SUMS_H
#define FRAMEWORK_MEASURE_SCAN_REPLICA_SUMS_H

#include "framework/measure/scan/energy.h"

struct replica_sums {
    struct energy mean; /* of the replicas, against the baseline */
    double spread;      /* the mean dd between the first replica and another */
};

#endif
