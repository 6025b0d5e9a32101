/* A Python pickle as inert data. Nothing is imported or called: a call stays an object that
 * names its callee. The accessors take NULL and any kind, and then find nothing. */
#ifndef FRAMEWORK_FORMATS_PICKLE_PICKLE_H
#define FRAMEWORK_FORMATS_PICKLE_PICKLE_H

#include "framework/formats/extent.h"
#include "framework/formats/pickle/heap.h"
#include "framework/tensor/run.h"

enum pickle_kind {
    PICKLE_NONE,
    PICKLE_BOOL,
    PICKLE_INTEGER,
    PICKLE_FLOAT,
    PICKLE_TEXT,
    PICKLE_BLOB,   /* bytes, a huge integer or a very long string: only its place is kept */
    PICKLE_GLOBAL, /* text: "module.name" */
    PICKLE_TUPLE,
    PICKLE_LIST,      /* or a set */
    PICKLE_DICT,      /* items: key, value, key, value... */
    PICKLE_OBJECT,    /* items: as in pickle_part */
    PICKLE_PERSISTENT /* a tuple that names something kept outside the pickle */
};

/* The last two may be NULL. */
enum pickle_part { PICKLE_CALLEE, PICKLE_ARGUMENTS, PICKLE_STATE, PICKLE_ENTRIES, PICKLE_PARTS };

/* 16 bytes, because a checkpoint of 100,000 tensors has millions. May be part of a cycle. */
struct pickle {
    unsigned char kind;
    bool has_room;      /* for as many items as the next power of two */
    bool is_new;        /* an object that a class makes without being called, as a named tuple is */
    unsigned char mark; /* for whoever walks the values */
    uint32_t count;     /* of items; of a blob, its size; of a text, its place */
    union {
        int64_t integer;
        double real;
        const char *text;
        struct pickle **items;
    };
};

/* Owns the values of one or more pickles. Starts as {0}. */
struct pickles {
    struct pickle_heap heap;
    ARRAY_OF(struct pickle *) persistent;
    struct pickle *small_integers[256];
};

/* Reads one pickle of protocol 2 to 5, and leaves the cursor after it. */
struct pickle *pickle_read(struct pickles *pickles, struct extent_cursor *cursor,
                           parity_error *error);

void pickles_free(struct pickles *pickles);

static inline bool pickle_is(const struct pickle *value, enum pickle_kind kind)
{
    return value && value->kind == kind;
}

/* Of a tuple, a list or a persistent id. */
struct pickle *pickle_item(const struct pickle *sequence, size_t index);

struct pickle *pickle_part(const struct pickle *object, enum pickle_part part);
struct pickle *pickle_argument(const struct pickle *object, size_t index);

/* An object's attributes, wherever its state keeps them. */
struct pickle *pickle_attributes(const struct pickle *object);

/* A dictionary's entry, or an object's attribute. */
struct pickle *pickle_field(const struct pickle *value, const char *key);

/* Of a string or a global; "" for anything else. */
const char *pickle_text(const struct pickle *value);

/* Where a text's or a blob's bytes lie in the pickle's extent. False if that is not known, since a
 * value has only 32 bits for a text's place and for a blob's size. */
bool pickle_string(const struct pickle *value, struct extent pickle, struct extent *string);

/* "module.name" of an object's callee; "" for anything else. */
const char *pickle_callee(const struct pickle *object);

bool pickle_count(const struct pickle *value, uint64_t *count);

/* From a sequence of whole numbers, or a torch.Size. */
bool pickle_shape(const struct pickle *value, struct shape *shape);

/* Before protocol 3 a pickle has no bytes: each is written as a Latin-1 character, in UTF-8.
 * Replaces an extent of such text with one of the bytes, which lasts as long as the run. */
bool latin1_decode(struct run *run, struct extent *extent, parity_error *error);

/* Decodes a few bytes at once. False unless the text holds just so many. */
bool latin1_read(struct extent text, void *into, size_t size);

#endif
