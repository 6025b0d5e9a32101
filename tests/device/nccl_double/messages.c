#include "tests/device/nccl_double/double.h"

#include <time.h>

static struct message group[2 * MOST_RANKS];
static size_t group_count;
static bool in_group;

void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

static struct channel *channel_of(const struct message *message)
{
    int rank = message->comm->rank;
    return message->sends ? &message->comm->meeting->channels[rank][message->peer]
                          : &message->comm->meeting->channels[message->peer][rank];
}

/* A send has ended only when its last chunk has been taken. */
static bool has_ended(const struct message *message)
{
    return message->done == message->bytes && !(message->sends && channel_of(message)->full);
}

static int advance(struct message *message, bool *moved)
{
    struct channel *channel = channel_of(message);
    size_t left = message->bytes - message->done;
    size_t bytes = left < CHUNK_BYTES ? left : CHUNK_BYTES;
    if (bytes == 0 || channel->full == message->sends)
        return 0;
    if (message->sends)
        channel->message_bytes = message->bytes;
    char *own = message->data + message->done;
    if (channel->message_bytes != message->bytes ||
        numparity_device_double.copy(message->sends ? channel->chunk : own,
                                     message->sends ? own : channel->chunk, bytes) != 0)
        return INVALID_USAGE;
    message->done += bytes;
    channel->full = message->sends;
    *moved = true;
    return 0;
}

int deliver(struct message *messages, size_t count)
{
    for (;;) {
        bool moved = false, ended = true;
        for (size_t i = 0; i < count; i++) {
            int result = advance(&messages[i], &moved);
            if (result != 0)
                return result;
            ended = ended && has_ended(&messages[i]);
        }
        if (ended)
            return 0;
        if (!moved)
            pause_briefly();
    }
}

int ncclGroupStart(void)
{
    bool nested = in_group;
    in_group = true;
    group_count = 0;
    return nested ? INVALID_USAGE : 0;
}

int ncclGroupEnd(void)
{
    bool started = in_group;
    in_group = false;
    if (!started)
        return INVALID_USAGE;
    return group_count ? end_call(group[0].comm, deliver(group, group_count)) : 0;
}

static int post(const char *function, struct message message, enum nccl_type type)
{
    int result = check_call(function, message.comm, message.data);
    if (result != 0)
        return result;
    if (type != NCCL_U8 || message.peer >= message.comm->size || group_count == COUNT_OF(group))
        return INVALID_ARGUMENT;
    if (!in_group)
        return end_call(message.comm, deliver(&message, 1));
    group[group_count++] = message;
    return 0;
}

int ncclSend(const void *data, size_t count, enum nccl_type type, int peer, struct ncclComm *comm,
             struct CUstream_st *stream)
{
    (void)stream;
    return post(__func__, (struct message){comm, peer, true, (char *)data, count, 0}, type);
}

int ncclRecv(void *data, size_t count, enum nccl_type type, int peer, struct ncclComm *comm,
             struct CUstream_st *stream)
{
    (void)stream;
    return post(__func__, (struct message){comm, peer, false, data, count, 0}, type);
}
