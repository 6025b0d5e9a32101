/* The opcodes of protocols 2 to 5, under the names that Python's pickletools gives them. */
#include "framework/base/float_bits.h"
#include "framework/formats/pickle/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_TEXT = 1 << 16, LONGEST_LINE = 512, STOP = '.' };

/* Each takes the opcode's operand, or the constant from its row if it has none. */
typedef bool operation(struct pickle_machine *machine, uint64_t operand);

static bool ignore(struct pickle_machine *machine, uint64_t operand)
{
    (void)machine, (void)operand;
    return true;
}

static bool push_mark(struct pickle_machine *machine, uint64_t unused)
{
    (void)unused;
    return machine_push(machine, NULL);
}

static bool push_bool(struct pickle_machine *machine, uint64_t value)
{
    return machine_make(machine, (struct pickle){.kind = PICKLE_BOOL, .integer = value != 0});
}

static bool push_integer(struct pickle_machine *machine, uint64_t bits)
{
    return machine_make(machine, (struct pickle){.kind = PICKLE_INTEGER, .integer = (int64_t)bits});
}

static bool push_int32(struct pickle_machine *machine, uint64_t bits)
{
    return push_integer(machine, (uint64_t)(int64_t)(int32_t)bits);
}

static bool push_float(struct pickle_machine *machine, uint64_t reversed_bits)
{
    double value = double_of(__builtin_bswap64(reversed_bits));
    return machine_make(machine, (struct pickle){.kind = PICKLE_FLOAT, .real = value});
}

static uint32_t if_it_fits(uint64_t number)
{
    return number <= UINT32_MAX ? (uint32_t)number : 0;
}

static bool push_blob(struct pickle_machine *machine, uint64_t size)
{
    struct pickle blob = {
        .kind = PICKLE_BLOB, .count = if_it_fits(size), .integer = (int64_t)machine->cursor->at};
    return extent_skip(machine->cursor, size, machine->error) && machine_make(machine, blob);
}

static bool push_long(struct pickle_machine *machine, uint64_t size)
{
    uint64_t bits = 0;
    if (size > sizeof bits)
        return push_blob(machine, size);
    if (!extent_read(machine->cursor, &bits, size, machine->error))
        return false;
    if (size && size < sizeof bits && bits >> (8 * size - 1))
        bits |= UINT64_MAX << 8 * size;
    return push_integer(machine, bits);
}

static bool push_text(struct pickle_machine *machine, uint64_t size)
{
    if (size > LONGEST_TEXT)
        return push_blob(machine, size);
    uint32_t place = if_it_fits(machine->cursor->at);
    char *text = machine_allocate(machine, size + 1);
    if (!text || !extent_read(machine->cursor, text, size, machine->error))
        return false;
    for (size_t i = 0; i < size; i++)
        if (!text[i])
            text[i] = '?';
    return machine_make(machine,
                        (struct pickle){.kind = PICKLE_TEXT, .count = place, .text = text});
}

static bool read_line(struct pickle_machine *machine, char line[LONGEST_LINE])
{
    for (size_t i = 0; i < LONGEST_LINE; i++) {
        if (!extent_read(machine->cursor, &line[i], 1, machine->error))
            return false;
        if (line[i] == '\n') {
            line[i] = '\0';
            return true;
        }
    }
    return machine_refuse(machine, "a line is too long");
}

static bool push_decimal(struct pickle_machine *machine, uint64_t unused)
{
    (void)unused;
    char line[LONGEST_LINE];
    return read_line(machine, line) && push_integer(machine, (uint64_t)strtoll(line, NULL, 10));
}

static bool push_global(struct pickle_machine *machine, const char *module, const char *name)
{
    size_t size = strlen(module) + strlen(name) + 2;
    char *text = machine_allocate(machine, size);
    if (!text)
        return false;
    (void)snprintf(text, size, "%s.%s", module, name);
    return machine_make(machine, (struct pickle){.kind = PICKLE_GLOBAL, .text = text});
}

static bool read_global(struct pickle_machine *machine, uint64_t unused)
{
    (void)unused;
    char module[LONGEST_LINE], name[LONGEST_LINE];
    return read_line(machine, module) && read_line(machine, name) &&
           push_global(machine, module, name);
}

/* The values stay where they are until the next push. */
static struct pickle **take(struct pickle_machine *machine, size_t count)
{
    struct pickle **top = machine_top(machine, count);
    if (top)
        machine->stack.count -= count;
    return top;
}

static bool stack_global(struct pickle_machine *machine, uint64_t count)
{
    struct pickle **names = take(machine, count);
    return names && push_global(machine, pickle_text(names[0]), pickle_text(names[1]));
}

static bool pop(struct pickle_machine *machine, uint64_t count)
{
    return !count || take(machine, count);
}

static bool duplicate(struct pickle_machine *machine, uint64_t count)
{
    struct pickle **top = machine_top(machine, count);
    return top && machine_push(machine, *top);
}

/* From a callee, its arguments and perhaps its keywords, which stand in for the state. */
static bool make_object(struct pickle_machine *machine, uint64_t count)
{
    struct pickle **given = take(machine, count);
    struct pickle **parts =
        given ? machine_allocate(machine, PICKLE_PARTS * sizeof(struct pickle *)) : NULL;
    if (!parts)
        return false;
    memcpy(parts, given, count * sizeof(struct pickle *));
    return machine_make(
        machine, (struct pickle){.kind = PICKLE_OBJECT, .count = PICKLE_PARTS, .items = parts});
}

static bool make_new_object(struct pickle_machine *machine, uint64_t count)
{
    if (!make_object(machine, count))
        return false;
    machine->stack.items[machine->stack.count - 1]->is_new = true;
    return true;
}

static bool set_state(struct pickle_machine *machine, uint64_t count)
{
    struct pickle **top = machine_top(machine, count);
    if (!top)
        return false;
    if (top[0]->kind != PICKLE_OBJECT)
        return machine_refuse(machine, "a state is given to no object");
    top[0]->items[PICKLE_STATE] = top[1];
    return pop(machine, 1);
}

static bool make_persistent(struct pickle_machine *machine, uint64_t count)
{
    struct pickle **id = take(machine, count);
    if (!id)
        return false;
    struct pickle value = {.kind = PICKLE_PERSISTENT};
    if (pickle_is(*id, PICKLE_TUPLE)) {
        value.count = (*id)->count;
        value.items = (*id)->items;
    }
    if (!machine_make(machine, value))
        return false;
    return ARRAY_APPEND(&machine->pickles->persistent,
                        machine->stack.items[machine->stack.count - 1]) ||
           fail_no_memory(machine->error);
}

static bool memoize(struct pickle_machine *machine, uint64_t unused)
{
    (void)unused;
    return machine_remember(machine, machine->memo_count);
}

/* In place of a constant: the number of values above the last mark, which is removed. */
enum { MARKED = UINT8_MAX };

static const struct opcode {
    operation *run;
    unsigned char operand_bytes; /* little-endian */
    unsigned char constant;
    unsigned char kind; /* of the container that it makes or fills */
} opcodes[256] = {
    [0x80] = {ignore, 1, 0, 0},                         /* PROTO */
    [0x95] = {ignore, 8, 0, 0},                         /* FRAME */
    ['('] = {push_mark, 0, 0, 0},                       /* MARK */
    ['0'] = {pop, 0, 1, 0},                             /* POP */
    ['1'] = {pop, 0, MARKED, 0},                        /* POP_MARK */
    ['2'] = {duplicate, 0, 1, 0},                       /* DUP */
    ['N'] = {machine_collect, 0, 0, PICKLE_NONE},       /* NONE */
    [0x88] = {push_bool, 0, 1, 0},                      /* NEWTRUE */
    [0x89] = {push_bool, 0, 0, 0},                      /* NEWFALSE */
    ['I'] = {push_decimal, 0, 0, 0},                    /* INT */
    ['K'] = {push_integer, 1, 0, 0},                    /* BININT1 */
    ['M'] = {push_integer, 2, 0, 0},                    /* BININT2 */
    ['J'] = {push_int32, 4, 0, 0},                      /* BININT */
    [0x8a] = {push_long, 1, 0, 0},                      /* LONG1 */
    [0x8b] = {push_long, 4, 0, 0},                      /* LONG4 */
    ['G'] = {push_float, 8, 0, 0},                      /* BINFLOAT */
    ['U'] = {push_text, 1, 0, 0},                       /* SHORT_BINSTRING */
    ['T'] = {push_text, 4, 0, 0},                       /* BINSTRING */
    [0x8c] = {push_text, 1, 0, 0},                      /* SHORT_BINUNICODE */
    ['X'] = {push_text, 4, 0, 0},                       /* BINUNICODE */
    [0x8d] = {push_text, 8, 0, 0},                      /* BINUNICODE8 */
    ['C'] = {push_blob, 1, 0, 0},                       /* SHORT_BINBYTES */
    ['B'] = {push_blob, 4, 0, 0},                       /* BINBYTES */
    [0x8e] = {push_blob, 8, 0, 0},                      /* BINBYTES8 */
    [0x96] = {push_blob, 8, 0, 0},                      /* BYTEARRAY8 */
    [')'] = {machine_collect, 0, 0, PICKLE_TUPLE},      /* EMPTY_TUPLE */
    [']'] = {machine_collect, 0, 0, PICKLE_LIST},       /* EMPTY_LIST */
    ['}'] = {machine_collect, 0, 0, PICKLE_DICT},       /* EMPTY_DICT */
    [0x8f] = {machine_collect, 0, 0, PICKLE_LIST},      /* EMPTY_SET */
    [0x85] = {machine_collect, 0, 1, PICKLE_TUPLE},     /* TUPLE1 */
    [0x86] = {machine_collect, 0, 2, PICKLE_TUPLE},     /* TUPLE2 */
    [0x87] = {machine_collect, 0, 3, PICKLE_TUPLE},     /* TUPLE3 */
    ['t'] = {machine_collect, 0, MARKED, PICKLE_TUPLE}, /* TUPLE */
    ['l'] = {machine_collect, 0, MARKED, PICKLE_LIST},  /* LIST */
    ['d'] = {machine_collect, 0, MARKED, PICKLE_DICT},  /* DICT */
    [0x91] = {machine_collect, 0, MARKED, PICKLE_LIST}, /* FROZENSET */
    ['a'] = {machine_extend, 0, 1, PICKLE_LIST},        /* APPEND */
    ['s'] = {machine_extend, 0, 2, PICKLE_DICT},        /* SETITEM */
    ['e'] = {machine_extend, 0, MARKED, PICKLE_LIST},   /* APPENDS */
    ['u'] = {machine_extend, 0, MARKED, PICKLE_DICT},   /* SETITEMS */
    [0x90] = {machine_extend, 0, MARKED, PICKLE_LIST},  /* ADDITEMS */
    ['c'] = {read_global, 0, 0, 0},                     /* GLOBAL */
    [0x93] = {stack_global, 0, 2, 0},                   /* STACK_GLOBAL */
    ['R'] = {make_object, 0, 2, 0},                     /* REDUCE */
    [0x81] = {make_new_object, 0, 2, 0},                /* NEWOBJ */
    [0x92] = {make_object, 0, 3, 0},                    /* NEWOBJ_EX */
    ['b'] = {set_state, 0, 2, 0},                       /* BUILD */
    ['Q'] = {make_persistent, 0, 1, 0},                 /* BINPERSID */
    ['q'] = {machine_remember, 1, 0, 0},                /* BINPUT */
    ['r'] = {machine_remember, 4, 0, 0},                /* LONG_BINPUT */
    [0x94] = {memoize, 0, 0, 0},                        /* MEMOIZE */
    ['h'] = {machine_recall, 1, 0, 0},                  /* BINGET */
    ['j'] = {machine_recall, 4, 0, 0},                  /* LONG_BINGET */
};

static bool run_until_stop(struct pickle_machine *machine)
{
    unsigned char code;
    while (extent_read(machine->cursor, &code, 1, machine->error)) {
        if (code == STOP)
            return true;
        const struct opcode *opcode = &opcodes[code];
        if (!opcode->run)
            return machine_refuse(machine, "an opcode is not of protocols 2 to 5");
        uint64_t operand = opcode->constant;
        machine->kind = opcode->kind;
        if ((operand == MARKED && !machine_unmark(machine, &operand)) ||
            !extent_read(machine->cursor, &operand, opcode->operand_bytes, machine->error) ||
            !opcode->run(machine, operand))
            return false;
    }
    return false;
}

struct pickle *pickle_read(struct pickles *pickles, struct extent_cursor *cursor,
                           parity_error *error)
{
    struct pickle_machine machine = {.pickles = pickles, .cursor = cursor, .error = error};
    struct pickle **top = run_until_stop(&machine) ? machine_top(&machine, 1) : NULL;
    struct pickle *value = top ? *top : NULL;
    free(machine.stack.items);
    free(machine.memo.items);
    return value;
}
