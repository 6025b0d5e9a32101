/* Stands between the library and CUDA, or its double: it counts calls, and can change answers. */
#ifndef TESTS_GPU_STATISTICS_WATCH_H
#define TESTS_GPU_STATISTICS_WATCH_H

#include "framework/device/backend.h"

struct watch {
    _Atomic size_t to_host, allocated; /* bytes */
    _Atomic size_t launches, waits_for_all, other_waits;
    struct CUstream_st *last_stream; /* of a launch */

    int blocks; /* that the GPU claims to run at once; 0 for the truth */
    bool is_full, fails_launches;
};

extern struct watch watch;

#endif
