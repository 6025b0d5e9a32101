#include "framework/device/backend.h"

bool device_set_mark(struct device_mark **mark, struct CUstream_st *stream, parity_error *error)
{
    const struct device_backend *cuda = device_backend(error);
    return cuda && device_check(cuda->set_mark(mark, stream), error, "cudaEventRecord");
}

bool device_follow_mark(struct device_mark *mark, struct CUstream_st *stream, parity_error *error)
{
    return device_check(device_backend(NULL)->follow_mark(mark, stream), error,
                        "cudaStreamWaitEvent");
}

bool device_poll_mark(struct device_mark *mark, bool *is_passed, parity_error *error)
{
    device_code code = device_backend(NULL)->poll_mark(mark);
    *is_passed = code == 0;
    return code == DEVICE_BUSY ||
           device_check(code, error, "cudaEventQuery, which reports on earlier kernels,");
}

bool device_wait_for_mark(struct device_mark *mark, parity_error *error)
{
    return device_check(device_backend(NULL)->wait_for_mark(mark), error,
                        "cudaEventSynchronize, which reports on earlier kernels,");
}

void device_mark_free(struct device_mark *mark)
{
    if (mark)
        (void)device_backend(NULL)->release_mark(mark);
}
