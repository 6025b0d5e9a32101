#include "tests/device/emulator/emulator.h"

#include "framework/base/float_env.h"
#include "framework/reduce/cuda/jobs.h"
#include "tests/support/seeded.h"

#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { WARP = 32, STACK_BYTES = 16 << 10, GARBAGE = 0x5a };

enum state { RUNNABLE, AT_BARRIER, AT_SHUFFLE, FINISHED };

static struct fiber {
    ucontext_t context;
    bool started;
    enum state state;
    unsigned mask, distance;
    double offered, received;
} fibers[MOST_THREADS];

static _Alignas(64) char stacks[MOST_THREADS][STACK_BYTES];

/* The threads that run in this round; each hands over to the next, and the last to `scheduler`. */
static unsigned turns[MOST_THREADS];
static unsigned turn, turn_count;
static ucontext_t scheduler;

static void (*body)(const void *context);
static const void *body_context;

struct emulated_position emulated_position;
size_t emulated_slow_results;
void (*emulated_load_watcher)(const void *address);

/* The linker marks both ends of the section that holds every __shared__ variable. */
extern char __start_emulated_shared[], __stop_emulated_shared[];

static void shuffle(unsigned *items, unsigned count)
{
    static struct seeded random;
    if (random.drawn == 0)
        random = seeded_start(0x6770);
    for (unsigned i = count; i > 1; i--) {
        unsigned *other = items + seeded_below(&random, i);
        unsigned item = *other;
        *other = items[i - 1];
        items[i - 1] = item;
    }
}

static ucontext_t *next_turn(void)
{
    if (turn == turn_count)
        return &scheduler;
    emulated_position.thread.x = turns[turn++];
    return &fibers[emulated_position.thread.x].context;
}

static void suspend(enum state state)
{
    struct fiber *self = &fibers[emulated_position.thread.x];
    self->state = state;
    swapcontext(&self->context, next_turn());
}

/* A finished fiber serves the next block, since making a context costs more than most threads. */
static void fiber_main(void)
{
    for (;;) {
        body(body_context);
        suspend(FINISHED);
    }
}

static void prepare(unsigned thread)
{
    struct fiber *fiber = &fibers[thread];
    if (!fiber->started || fiber->state != FINISHED) {
        getcontext(&fiber->context);
        fiber->context.uc_stack = (stack_t){.ss_sp = stacks[thread], .ss_size = STACK_BYTES};
        makecontext(&fiber->context, fiber_main, 0);
    }
    fiber->started = true;
    fiber->state = RUNNABLE;
}

void emulated_barrier(void)
{
    suspend(AT_BARRIER);
}

double emulated_shuffle_down(unsigned mask, double value, unsigned distance)
{
    struct fiber *self = &fibers[emulated_position.thread.x];
    self->mask = mask;
    self->distance = distance;
    self->offered = value;
    suspend(AT_SHUFFLE);
    return self->received;
}

/* Goes ahead once the lanes that wait are exactly those that each of them names. A lane that
 * reads from outside the mask gets garbage, and one that reads past the warp its own value. */
static void complete_shuffle(struct fiber *warp, unsigned lanes)
{
    unsigned waiting = 0;
    for (unsigned lane = 0; lane < lanes; lane++)
        waiting |= (unsigned)(warp[lane].state == AT_SHUFFLE) << lane;
    for (unsigned lane = 0; lane < lanes; lane++)
        if (warp[lane].state == AT_SHUFFLE && warp[lane].mask != waiting)
            return;
    for (unsigned lane = 0; lane < lanes; lane++) {
        if (warp[lane].state != AT_SHUFFLE)
            continue;
        unsigned source = lane + warp[lane].distance < WARP ? lane + warp[lane].distance : lane;
        warp[lane].received = waiting >> source & 1 ? warp[source].offered : GARBAGE;
        warp[lane].state = RUNNABLE;
    }
}

static unsigned count_in(enum state state, unsigned threads)
{
    unsigned count = 0;
    for (unsigned thread = 0; thread < threads; thread++)
        count += fibers[thread].state == state;
    return count;
}

static void plan_round(unsigned threads)
{
    for (unsigned first = 0; first < threads; first += WARP)
        complete_shuffle(fibers + first, threads - first < WARP ? threads - first : WARP);
    bool barrier_opens = count_in(AT_BARRIER, threads) == threads;
    turn = turn_count = 0;
    for (unsigned thread = 0; thread < threads; thread++)
        if (barrier_opens || fibers[thread].state == RUNNABLE)
            turns[turn_count++] = thread;
    shuffle(turns, turn_count);
}

static bool run_block(unsigned threads)
{
    if (emulated_load_watcher)
        emulated_load_watcher(NULL);
    memset(__start_emulated_shared, GARBAGE,
           (uintptr_t)__stop_emulated_shared - (uintptr_t)__start_emulated_shared);
    for (unsigned thread = 0; thread < threads; thread++)
        prepare(thread);
    for (plan_round(threads); turn_count > 0; plan_round(threads))
        swapcontext(&scheduler, next_turn());
    return count_in(FINISHED, threads) == threads;
}

bool emulate(void (*thread)(const void *context), const void *context, unsigned blocks,
             unsigned threads)
{
    unsigned *order = calloc(blocks, sizeof *order);
    if (!order)
        return false;
    for (unsigned block = 0; block < blocks; block++)
        order[block] = block;
    shuffle(order, blocks);
    body = thread;
    body_context = context;
    struct float_env caller = float_env_enter(); /* a GPU has no such modes */
    bool finished = true;
    for (unsigned i = 0; i < blocks && finished; i++) {
        emulated_position = (struct emulated_position){{0}, {order[i]}, {threads}, {blocks}};
        finished = run_block(threads);
    }
    float_env_leave(caller);
    free(order);
    return finished;
}
