/* Stands in for libnccl.so.2, between processes of one host, on the device double's memory. It is
 * strict where NCCL would crash or hang: buffers must be on the rank's GPU, sizes must match, a
 * send waits for its receive, and two ranks of one host cannot share a GPU. Under
 * NCCL_COMM_BLOCKING=0, a communicator takes no call until it has been seen to end the last one.
 *
 * DOUBLE_NCCL_FAIL names a function that fails, on the rank DOUBLE_NCCL_FAIL_RANK (default 0). */
#ifndef TESTS_DEVICE_NCCL_DOUBLE_DOUBLE_H
#define TESTS_DEVICE_NCCL_DOUBLE_DOUBLE_H

#include "fixtures/transport/nccl/library.h"
#include "framework/device/backend.h"

enum { INVALID_ARGUMENT = 4, INVALID_USAGE = 5 };
enum { MOST_RANKS = 32, CHUNK_BYTES = 32 << 10 };

/* From one rank to another, a chunk at a time. */
struct channel {
    _Atomic bool full;
    size_t message_bytes;
    char chunk[CHUNK_BYTES];
};

struct meeting {
    _Atomic int arrived;
    char places[MOST_RANKS][96];
    struct channel channels[MOST_RANKS][MOST_RANKS];
};

struct ncclComm {
    struct meeting *meeting;
    int rank, size, gpu;
    int polls_in_progress;
    bool used;
};

/* A send or a receive, of host or GPU memory. */
struct message {
    struct ncclComm *comm;
    int peer;
    bool sends;
    char *data;
    size_t bytes, done;
};

extern const struct device_backend numparity_device_double;

/* Returns when all have gone or come. */
int deliver(struct message *messages, size_t count);

/* Checks what every call with a buffer must get right, and plants DOUBLE_NCCL_FAIL. */
int check_call(const char *function, const struct ncclComm *comm, const void *buffer);

/* What a call returns, given how its work ended. */
int end_call(struct ncclComm *comm, int result);

void pause_briefly(void);

PARITY_API int ncclGetVersion(int *version);
PARITY_API const char *ncclGetErrorString(int result);
PARITY_API int ncclGetUniqueId(struct nccl_id *id);
PARITY_API int ncclCommInitRank(struct ncclComm **comm, int ranks, struct nccl_id id, int rank);
PARITY_API int ncclCommGetAsyncError(struct ncclComm *comm, int *result);
PARITY_API int ncclCommDestroy(struct ncclComm *comm);
PARITY_API int ncclCommAbort(struct ncclComm *comm);
PARITY_API int ncclGroupStart(void);
PARITY_API int ncclGroupEnd(void);
PARITY_API int ncclSend(const void *data, size_t count, enum nccl_type type, int peer,
                        struct ncclComm *comm, struct CUstream_st *stream);
PARITY_API int ncclRecv(void *data, size_t count, enum nccl_type type, int peer,
                        struct ncclComm *comm, struct CUstream_st *stream);
PARITY_API nccl_reduction ncclAllReduce, ncclReduceScatter;
PARITY_API int ncclAllGather(const void *send, void *receive, size_t count, enum nccl_type type,
                             struct ncclComm *comm, struct CUstream_st *stream);
PARITY_API int ncclBroadcast(const void *send, void *receive, size_t count, enum nccl_type type,
                             int root, struct ncclComm *comm, struct CUstream_st *stream);

#endif
