/* Our declarations of NCCL against the real ones, where this machine has them. */
#include "fixtures/transport/nccl/library.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<nccl.h>) && __has_include(<cuda_runtime.h>)
#include <nccl.h>

Test(nccl_library, constants_are_those_of_its_header)
{
    const int pairs[][2] = {
        {NCCL_I8, ncclInt8},
        {NCCL_U8, ncclUint8},
        {NCCL_I32, ncclInt32},
        {NCCL_U32, ncclUint32},
        {NCCL_I64, ncclInt64},
        {NCCL_U64, ncclUint64},
        {NCCL_F16, ncclFloat16},
        {NCCL_F32, ncclFloat32},
        {NCCL_F64, ncclFloat64},
        {NCCL_BF16, ncclBfloat16},
        {NCCL_ADD, ncclSum},
        {sizeof(struct nccl_id), sizeof(ncclUniqueId)},
        {NCCL_SYSTEM_ERROR, ncclSystemError},
        {NCCL_REMOTE_ERROR, ncclRemoteError},
        {NCCL_IN_PROGRESS, ncclInProgress},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        cr_expect_eq(pairs[i][0], pairs[i][1], "pair %zu", i);
}
#endif

Test(nccl_library, the_real_one_has_every_function)
{
    struct nccl_library nccl;
    parity_error error;
    if (!nccl_load(&nccl, &error) && strstr(error.message, "cannot be loaded"))
        cr_skip_test("%s", error.message);
    cr_assert(nccl_load(&nccl, &error), "%s", error.message);
    cr_expect_not_null(strstr(nccl.GetErrorString(4), "invalid argument"));
}

Test(nccl_library, a_missing_or_wrong_one_is_unavailable_with_the_remedy)
{
    struct nccl_library nccl;
    parity_error error;
    setenv("NUMPARITY_NCCL_LIBRARY", "/nonexistent/libnccl.so.2", 1);
    cr_assert_not(nccl_load(&nccl, &error));
    cr_expect_eq(error.status, PARITY_UNAVAILABLE);
    cr_expect_not_null(strstr(error.message, "install it, or set NUMPARITY_NCCL_LIBRARY"));
    setenv("NUMPARITY_NCCL_LIBRARY", "libm.so.6", 1);
    cr_assert_not(nccl_load(&nccl, &error));
    cr_expect_not_null(strstr(error.message, "lacks ncclGetVersion"));
}
