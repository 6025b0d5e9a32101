#include "fixtures/transport/inbox.h"
#include "fixtures/transport/stream.h"
#include "tests/support/seeded.h"

#include <criterion/criterion.h>
#include <string.h>

enum { CAPACITY = 1024, LENGTH = 50000 };

static struct {
    struct inbox inbox;
    _Alignas(64) unsigned char ring[CAPACITY];
} shared;

static void deliver_one(struct stream *stream)
{
    const struct fragment *fragment = inbox_peek(&shared.inbox);
    if (!fragment)
        return;
    cr_assert(stream_deliver(stream, fragment + 1, fragment->bytes));
    inbox_drop(&shared.inbox, fragment);
}

static size_t some_of(struct seeded *random, size_t left)
{
    size_t wanted = 1 + seeded_below(random, 700);
    return wanted < left ? wanted : left;
}

Test(inbox, bytes_arrive_in_order_however_they_are_cut)
{
    static unsigned char sent[LENGTH], received[LENGTH];
    struct seeded random = seeded_start(1);
    for (size_t i = 0; i < LENGTH; i++)
        sent[i] = (unsigned char)seeded_bits(&random);
    cr_assert(inbox_init(&shared.inbox, shared.ring, CAPACITY, NULL));

    struct stream stream = {0};
    size_t written = 0, expected = 0;
    while (expected < LENGTH || stream.wanted) {
        uint64_t turn = seeded_below(&random, 3);
        if (turn == 0 && written < LENGTH) {
            bool had_room = inbox_has_room(&shared.inbox);
            size_t bytes = some_of(&random, LENGTH - written);
            bytes = inbox_write(&shared.inbox, 0, sent + written, bytes);
            cr_assert_eq(bytes > 0, had_room);
            written += bytes;
        } else if (turn == 1) {
            deliver_one(&stream);
        } else if (!stream.wanted) {
            size_t bytes = some_of(&random, LENGTH - expected);
            stream_expect(&stream, received + expected, bytes);
            expected += bytes;
        }
    }
    cr_expect_eq(memcmp(sent, received, LENGTH), 0);
    cr_expect_null(stream.oldest);
}
