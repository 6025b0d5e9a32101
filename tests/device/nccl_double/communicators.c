#include "tests/device/nccl_double/double.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int ncclGetVersion(int *version)
{
    *version = 29900;
    return 0;
}

const char *ncclGetErrorString(int result)
{
    return result == NCCL_REMOTE_ERROR  ? "remote process exited or there was a network error"
           : result == INVALID_USAGE    ? "invalid usage"
           : result == INVALID_ARGUMENT ? "invalid argument"
                                        : "unhandled system error";
}

static bool is_planted(const char *function, int rank)
{
    const char *failing = getenv("DOUBLE_NCCL_FAIL");
    const char *on_rank = getenv("DOUBLE_NCCL_FAIL_RANK");
    return failing && strcmp(failing, function) == 0 &&
           rank == (on_rank ? strtol(on_rank, NULL, 10) : 0);
}

int check_call(const char *function, const struct ncclComm *comm, const void *buffer)
{
    int gpu = DEVICE_HOST, owner = DEVICE_HOST;
    numparity_device_double.selected(&gpu);
    numparity_device_double.owner(buffer, &owner);
    if (gpu != comm->gpu || owner != gpu || comm->polls_in_progress > 0)
        return INVALID_ARGUMENT;
    return is_planted(function, comm->rank) ? NCCL_SYSTEM_ERROR : 0;
}

static int begin_progress(struct ncclComm *comm)
{
    const char *blocking = getenv("NCCL_COMM_BLOCKING");
    comm->polls_in_progress = blocking && strcmp(blocking, "0") == 0 ? 2 : 0;
    return comm->polls_in_progress ? NCCL_IN_PROGRESS : 0;
}

int end_call(struct ncclComm *comm, int result)
{
    comm->used = true;
    return result ? result : begin_progress(comm);
}

/* The id is the path of a file in memory, which lasts as long as this process. */
int ncclGetUniqueId(struct nccl_id *id)
{
    int file = memfd_create("nccl-double", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, sizeof(struct meeting)) != 0)
        return NCCL_SYSTEM_ERROR;
    (void)snprintf(id->bytes, sizeof id->bytes, "/proc/%d/fd/%d", (int)getpid(), file);
    return 0;
}

static int meet(struct ncclComm *comm)
{
    struct meeting *meeting = comm->meeting;
    const char *host = getenv("NCCL_HOSTID");
    (void)snprintf(meeting->places[comm->rank], sizeof *meeting->places, "%s/%d", host ? host : "",
                   comm->gpu);
    meeting->arrived++;
    while (meeting->arrived < comm->size)
        pause_briefly();
    for (int a = 0; a < comm->size; a++)
        for (int b = 0; b < a; b++)
            if (strcmp(meeting->places[a], meeting->places[b]) == 0)
                return INVALID_USAGE;
    return 0;
}

int ncclCommInitRank(struct ncclComm **comm, int ranks, struct nccl_id id, int rank)
{
    if (ranks > MOST_RANKS || rank >= ranks || is_planted(__func__, rank))
        return INVALID_ARGUMENT;
    int file = open(id.bytes, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NCCL_SYSTEM_ERROR;
    void *meeting = mmap(NULL, sizeof(struct meeting), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (meeting == MAP_FAILED || !(*comm = malloc(sizeof **comm)))
        return NCCL_SYSTEM_ERROR;
    **comm = (struct ncclComm){meeting, rank, ranks, .gpu = -1};
    numparity_device_double.selected(&(*comm)->gpu);
    int result = meet(*comm);
    if (result == 0)
        return begin_progress(*comm);
    ncclCommAbort(*comm);
    return result;
}

int ncclCommGetAsyncError(struct ncclComm *comm, int *result)
{
    *result = comm->used && is_planted(__func__, comm->rank) ? NCCL_REMOTE_ERROR : 0;
    if (comm->polls_in_progress > 0) {
        comm->polls_in_progress--;
        *result = NCCL_IN_PROGRESS;
    }
    return 0;
}

int ncclCommAbort(struct ncclComm *comm)
{
    munmap(comm->meeting, sizeof *comm->meeting);
    free(comm);
    return 0;
}

/* Waits for the other members, as NCCL may. */
int ncclCommDestroy(struct ncclComm *comm)
{
    comm->meeting->arrived++;
    while (comm->meeting->arrived < 2 * comm->size)
        pause_briefly();
    return ncclCommAbort(comm);
}
