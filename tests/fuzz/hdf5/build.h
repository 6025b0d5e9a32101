/* Builds a valid HDF5 file from any bytes, through the library. Damaged files would test libhdf5
 * and never reach our code. A step that the library refuses does nothing. */
#ifndef TESTS_FUZZ_HDF5_BUILD_H
#define TESTS_FUZZ_HDF5_BUILD_H

#include "framework/formats/simulation/plugin/hdf5_calls.h"

/* Steps have one size, so that a change to one leaves the others as they are. */
enum { STEP_BYTES = 48 };

/* The bytes of one step, which are followed by zeros. */
struct choices {
    const unsigned char *bytes;
    size_t taken;
};

/* Below `count`, which is at most 256. */
static inline unsigned choose(struct choices *choices, size_t count)
{
    return choices->taken < STEP_BYTES ? choices->bytes[choices->taken++] % (unsigned)count : 0;
}

#define CHOOSE_FROM(choices, array) ((array)[choose(choices, COUNT_OF(array))])

hid_t choose_type(struct choices *choices);

/* Whether any bytes make a value of it. */
bool type_takes_any_bytes(hid_t type);

/* Adds an attribute to the object, mostly one that has a meaning. */
void build_attribute(struct choices *choices, hid_t object);

/* Creates it, and writes all of it, a part or nothing. */
void build_dataset(struct choices *choices, hid_t parent, const char *name);

/* Seeded bytes, to be freed. */
void *choose_bytes(struct choices *choices, size_t size);

#endif
