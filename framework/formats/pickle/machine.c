#include "framework/formats/pickle/machine.h"

#include "framework/base/number.h"

#include <string.h>

enum { MOST_BYTES = 1 << 30, MOST_STACKED = 1 << 24, MEMO_PAGE = 128 };

/* On disk, values may outgrow the limit as far as those of a real pickle of that size do. */
enum { MOST_SPILLED_FOR_A_BYTE = 16 };

bool machine_refuse(const struct pickle_machine *machine, const char *cause)
{
    return fail(machine->error, PARITY_BAD_FILE, "its pickle is damaged at byte %s: %s",
                number_grouped(machine->cursor->at).text, cause);
}

static bool has_room(const struct pickle_machine *machine, size_t size)
{
    const struct pickle_heap *heap = &machine->pickles->heap;
    uint64_t most =
        MOST_BYTES + (heap->may_spill ? MOST_SPILLED_FOR_A_BYTE * machine->cursor->at : 0);
    return (heap->bytes + size <= most && machine->stack.count < MOST_STACKED) ||
           fail(machine->error, PARITY_BAD_FILE,
                "its Python objects exceed the limit of 1 GiB; save the tensors without them");
}

void *machine_allocate(struct pickle_machine *machine, size_t size)
{
    return has_room(machine, size) ? heap_allocate(&machine->pickles->heap, size, machine->error)
                                   : NULL;
}

bool machine_push(struct pickle_machine *machine, struct pickle *value)
{
    if (!has_room(machine, 0))
        return false;
    return ARRAY_APPEND(&machine->stack, value) || fail_no_memory(machine->error);
}

static struct pickle *create(struct pickle_machine *machine, struct pickle value)
{
    struct pickle *made = machine_allocate(machine, sizeof *made);
    if (made)
        *made = value;
    return made;
}

bool machine_make(struct pickle_machine *machine, struct pickle value)
{
    struct pickles *pickles = machine->pickles;
    struct pickle *unshared = NULL, **made = &unshared;
    if (value.kind == PICKLE_INTEGER && (uint64_t)value.integer < COUNT_OF(pickles->small_integers))
        made = &pickles->small_integers[value.integer];
    if (!*made)
        *made = create(machine, value);
    return *made && machine_push(machine, *made);
}

struct pickle **machine_top(struct pickle_machine *machine, size_t count)
{
    bool enough = count && count <= machine->stack.count;
    for (size_t i = 1; enough && i <= count; i++)
        enough = machine->stack.items[machine->stack.count - i] != NULL;
    if (enough)
        return machine->stack.items + machine->stack.count - count;
    machine_refuse(machine, "a value is missing");
    return NULL;
}

bool machine_unmark(struct pickle_machine *machine, uint64_t *count)
{
    for (size_t i = machine->stack.count; i-- > 0;) {
        struct pickle **slot = &machine->stack.items[i];
        if (*slot)
            continue;
        *count = --machine->stack.count - i;
        memmove(slot, slot + 1, *count * sizeof(struct pickle *));
        return true;
    }
    return machine_refuse(machine, "a mark is missing");
}

static size_t power_of_two_from(size_t count)
{
    size_t power = 1;
    while (power < count)
        power *= 2;
    return power;
}

/* Most containers are filled once, so only a second filling leaves room. */
static bool move_into(struct pickle_machine *machine, struct pickle *container, size_t count)
{
    if (!count)
        return true;
    struct pickle **values = machine_top(machine, count);
    if (!values)
        return false;
    if (container->kind == PICKLE_DICT && count % 2)
        return machine_refuse(machine, "a key has no value");
    size_t had = container->count, needed = had + count;
    if (!container->has_room || needed > power_of_two_from(had)) {
        size_t capacity = had ? power_of_two_from(needed) : needed;
        struct pickle **items = machine_allocate(machine, capacity * sizeof(struct pickle *));
        if (!items)
            return false;
        if (had)
            memcpy(items, container->items, had * sizeof(struct pickle *));
        container->items = items;
        container->has_room = had > 0;
    }
    memcpy(container->items + had, values, count * sizeof(struct pickle *));
    container->count = (uint32_t)needed;
    machine->stack.count -= count;
    return true;
}

bool machine_collect(struct pickle_machine *machine, uint64_t count)
{
    struct pickle *container = create(machine, (struct pickle){.kind = machine->kind});
    return container && move_into(machine, container, count) && machine_push(machine, container);
}

bool machine_extend(struct pickle_machine *machine, uint64_t count)
{
    struct pickle **top = machine_top(machine, count + 1);
    if (!top)
        return false;
    struct pickle *target = *top;
    if (target->kind == PICKLE_OBJECT) {
        struct pickle **entries = &target->items[PICKLE_ENTRIES];
        if (!*entries && !(*entries = create(machine, (struct pickle){.kind = machine->kind})))
            return false;
        target = *entries;
    }
    return target->kind == machine->kind
               ? move_into(machine, target, count)
               : machine_refuse(machine, "items are added to no container");
}

bool machine_remember(struct pickle_machine *machine, uint64_t key)
{
    struct pickle **top = machine_top(machine, 1);
    if (!top)
        return false;
    /* Keys count up, and each took a byte at least. */
    if (key > machine->cursor->at + UINT8_MAX)
        return machine_refuse(machine, "a memo key is out of range");
    while (machine->memo.count <= key / MEMO_PAGE) {
        struct pickle ***page = ARRAY_PUSH(&machine->memo);
        if (!page)
            return fail_no_memory(machine->error);
        if (!(*page = machine_allocate(machine, MEMO_PAGE * sizeof(struct pickle *))))
            return false;
    }
    machine->memo.items[key / MEMO_PAGE][key % MEMO_PAGE] = *top;
    if (machine->memo_count <= key)
        machine->memo_count = key + 1;
    return true;
}

bool machine_recall(struct pickle_machine *machine, uint64_t key)
{
    struct pickle *value =
        key < machine->memo_count ? machine->memo.items[key / MEMO_PAGE][key % MEMO_PAGE] : NULL;
    return value ? machine_push(machine, value) : machine_refuse(machine, "a memo key is unknown");
}
