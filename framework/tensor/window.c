#include "framework/tensor/window.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_WINDOWS = 1024 };

/* The handler reads these on any thread. `start` is set last and cleared first. */
static struct guard {
    atomic_bool taken, faulted;
    _Atomic(void *) start;
    atomic_size_t size;
} guards[MOST_WINDOWS];

static struct sigaction earlier;
static atomic_bool is_allowed;

void window_allow_mapping(void)
{
    is_allowed = true;
}

static bool replace_with_zeros(const void *address)
{
    for (struct guard *guard = guards; guard < guards + MOST_WINDOWS; guard++) {
        void *start = guard->start;
        size_t size = guard->size;
        if (!start || (uintptr_t)address - (uintptr_t)start >= size || start != guard->start)
            continue;
        guard->faulted = true;
        return mmap(start, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
               MAP_FAILED;
    }
    return false;
}

static void pass_on(int number, siginfo_t *info, void *context)
{
    if (earlier.sa_handler == SIG_IGN && info->si_code <= 0)
        return;
    if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN ||
        ((unsigned)earlier.sa_flags & SA_RESETHAND)) {
        sigaction(number, &earlier, NULL);
        (void)raise(number);
    } else if (earlier.sa_flags & SA_SIGINFO) {
        earlier.sa_sigaction(number, info, context);
    } else {
        earlier.sa_handler(number);
    }
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    int saved = errno;
    if (info->si_code <= 0 || !replace_with_zeros(info->si_addr))
        pass_on(number, info, context);
    errno = saved;
}

static void install_handler(void)
{
    struct sigaction ours = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGBUS, &ours, &earlier);
}

static bool handler_is_ours(void)
{
    struct sigaction now;
    return sigaction(SIGBUS, NULL, &now) == 0 && now.sa_sigaction == on_bus_error;
}

static bool thread_is_guarded(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    sigset_t blocked;
    return is_allowed && pthread_once(&once, install_handler) == 0 && handler_is_ours() &&
           pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGBUS);
}

static struct guard *take_guard(void)
{
    for (struct guard *guard = guards; guard < guards + MOST_WINDOWS; guard++)
        if (!guard->taken && !atomic_exchange(&guard->taken, true))
            return guard;
    return NULL;
}

bool window_map(struct window *window, int descriptor, uint64_t offset, size_t size)
{
    struct guard *guard = thread_is_guarded() ? take_guard() : NULL;
    if (!guard)
        return false;
    size_t lead = (size_t)(offset % (uint64_t)sysconf(_SC_PAGESIZE));
    unsigned char *start = mmap(NULL, lead + size, PROT_READ, MAP_SHARED | MAP_POPULATE, descriptor,
                                (off_t)(offset - lead));
    if (start == MAP_FAILED) {
        guard->taken = false;
        return false;
    }
    guard->faulted = false;
    guard->size = lead + size;
    guard->start = start;
    *window = (struct window){start + lead, guard};
    return true;
}

bool window_unmap(struct window *window)
{
    struct guard *guard = window->guard;
    if (!guard)
        return true;
    munmap(atomic_exchange(&guard->start, NULL), guard->size);
    bool intact = !guard->faulted;
    guard->taken = false;
    *window = (struct window){0};
    return intact;
}
