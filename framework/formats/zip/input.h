/* Lets libzip read an archive that lies in a storage. */
#ifndef FRAMEWORK_FORMATS_ZIP_INPUT_H
#define FRAMEWORK_FORMATS_ZIP_INPUT_H

#include "framework/formats/extent.h"

#include <zip.h>

/* Must not move while `zip` is open. */
struct zip_input {
    zip_t *zip;
    struct extent_cursor cursor;
    uint64_t last_read; /* the size of libzip's latest read, which ended at cursor.at */
    zip_error_t problem;
    parity_error failure; /* of the storage; its status is PARITY_OK while there is none */
};

/* `input` starts zeroed. Close it whether or not this succeeds. */
bool zip_input_open(struct zip_input *input, struct extent extent, parity_error *error);

/* Explains a failure of libzip, and returns false. */
bool zip_input_fail(const struct zip_input *input, zip_error_t *problem, parity_error *error);

void zip_input_close(struct zip_input *input);

#endif
