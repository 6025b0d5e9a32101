/* The stack machine that pickle_read drives. Every function fails through machine->error. */
#ifndef FRAMEWORK_FORMATS_PICKLE_MACHINE_H
#define FRAMEWORK_FORMATS_PICKLE_MACHINE_H

#include "framework/formats/pickle/pickle.h"

struct pickle_machine {
    struct pickles *pickles;
    struct extent_cursor *cursor;
    parity_error *error;
    ARRAY_OF(struct pickle *) stack; /* NULL is a mark */
    ARRAY_OF(struct pickle **) memo; /* in pages, so that it lies in the heap too */
    uint64_t memo_count;
    unsigned char kind; /* of the container that the opcode in hand makes or fills */
};

/* Returns false. */
bool machine_refuse(const struct pickle_machine *machine, const char *cause);

void *machine_allocate(struct pickle_machine *machine, size_t size);

/* Pushes a value that exists, or a mark. */
bool machine_push(struct pickle_machine *machine, struct pickle *value);

/* Pushes a copy. */
bool machine_make(struct pickle_machine *machine, struct pickle value);

/* The topmost `count` values, deepest first; NULL if there are fewer above the last mark. */
struct pickle **machine_top(struct pickle_machine *machine, size_t count);

/* Removes the last mark, and counts the values above it. */
bool machine_unmark(struct pickle_machine *machine, uint64_t *count);

/* Replaces the topmost values with a container that holds them. */
bool machine_collect(struct pickle_machine *machine, uint64_t count);

/* Moves the topmost values into the list, dictionary or object beneath them. */
bool machine_extend(struct pickle_machine *machine, uint64_t count);

bool machine_remember(struct pickle_machine *machine, uint64_t key);
bool machine_recall(struct pickle_machine *machine, uint64_t key);

#endif
