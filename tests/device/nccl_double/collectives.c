/* Each collective gathers all the members' buffers on the host, and works on those. */
#include "framework/tensor/element.h"
#include "tests/device/nccl_double/double.h"

#include <stdlib.h>
#include <string.h>

static const parity_dtype dtypes[] = {PARITY_I8,  PARITY_U8,  PARITY_I32, PARITY_U32, PARITY_I64,
                                      PARITY_U64, PARITY_F16, PARITY_F32, PARITY_F64, PARITY_BF16};

static size_t size_of(enum nccl_type type)
{
    return parity_dtype_size(dtypes[type]);
}

struct gathered {
    struct ncclComm *comm;
    char *all;
    size_t each; /* bytes */
    int result;
};

static struct gathered gather(const char *function, struct ncclComm *comm, const void *send,
                              const void *receive, size_t bytes)
{
    struct gathered gathered = {comm, .each = bytes, .result = check_call(function, comm, send)};
    if (gathered.result == 0)
        gathered.result = check_call(function, comm, receive);
    if (gathered.result == 0 && !(gathered.all = calloc((size_t)comm->size, bytes)))
        gathered.result = NCCL_SYSTEM_ERROR;
    if (gathered.result != 0)
        return gathered;
    struct message messages[2 * MOST_RANKS];
    size_t count = 0;
    for (int peer = 0; peer < comm->size; peer++) {
        messages[count++] = (struct message){comm, peer, true, (char *)send, bytes, 0};
        messages[count++] =
            (struct message){comm, peer, false, gathered.all + peer * bytes, bytes, 0};
    }
    gathered.result = deliver(messages, count);
    return gathered;
}

static int hand_over(struct gathered gathered, void *receive, size_t offset, size_t bytes)
{
    int result = gathered.result;
    if (result == 0 && numparity_device_double.copy(receive, gathered.all + offset, bytes) != 0)
        result = INVALID_ARGUMENT;
    free(gathered.all);
    return end_call(gathered.comm, result);
}

static void add_element(char *sum, const char *term, parity_dtype dtype)
{
    if (dtype_info(dtype)->kind == DTYPE_FLOAT) {
        element_store(sum, dtype, 0, element_load(sum, dtype, 0) + element_load(term, dtype, 0));
        return;
    }
    uint64_t a = 0, b = 0;
    memcpy(&a, sum, parity_dtype_size(dtype));
    memcpy(&b, term, parity_dtype_size(dtype));
    a += b;
    memcpy(sum, &a, parity_dtype_size(dtype));
}

/* Into the first member's buffer, rounding at every hop, in an order that is none of ours. */
static void add_up(struct gathered gathered, int members, enum nccl_type type)
{
    for (int member = members - 1; member > 0 && gathered.result == 0; member--) {
        char *from = gathered.all + member * gathered.each;
        for (size_t at = 0; at < gathered.each; at += size_of(type))
            add_element(from - gathered.each + at, from + at, dtypes[type]);
    }
}

int ncclAllReduce(const void *send, void *receive, size_t count, enum nccl_type type, int operation,
                  struct ncclComm *comm, struct CUstream_st *stream)
{
    (void)stream;
    if (operation != NCCL_ADD)
        return INVALID_ARGUMENT;
    struct gathered gathered = gather(__func__, comm, send, receive, count * size_of(type));
    add_up(gathered, comm->size, type);
    return hand_over(gathered, receive, 0, gathered.each);
}

int ncclReduceScatter(const void *send, void *receive, size_t count, enum nccl_type type,
                      int operation, struct ncclComm *comm, struct CUstream_st *stream)
{
    (void)stream;
    if (operation != NCCL_ADD)
        return INVALID_ARGUMENT;
    size_t bytes = count * size_of(type);
    struct gathered gathered = gather(__func__, comm, send, receive, comm->size * bytes);
    add_up(gathered, comm->size, type);
    return hand_over(gathered, receive, comm->rank * bytes, bytes);
}

int ncclAllGather(const void *send, void *receive, size_t count, enum nccl_type type,
                  struct ncclComm *comm, struct CUstream_st *stream)
{
    (void)stream;
    size_t bytes = count * size_of(type);
    return hand_over(gather(__func__, comm, send, receive, bytes), receive, 0, comm->size * bytes);
}

int ncclBroadcast(const void *send, void *receive, size_t count, enum nccl_type type, int root,
                  struct ncclComm *comm, struct CUstream_st *stream)
{
    (void)stream;
    size_t bytes = count * size_of(type);
    return hand_over(gather(__func__, comm, send, receive, bytes), receive, root * bytes, bytes);
}
