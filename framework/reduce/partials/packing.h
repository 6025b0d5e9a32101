/* Partial sums on their way between ranks. Ranges must lie in the array. */
#ifndef FRAMEWORK_REDUCE_PARTIALS_PACKING_H
#define FRAMEWORK_REDUCE_PARTIALS_PACKING_H

#include "framework/reduce/partials/partials.h"

size_t partials_packed_size(const parity_partials *sums, struct range range);

/* Writes partials_packed_size bytes. Equal sums need not give equal bytes. */
bool partials_pack(const parity_partials *sums, struct range range, unsigned char *bytes,
                   parity_error *error);

/* Checks all the bytes before it adds any. */
bool partials_merge_packed(parity_partials *sums, struct range range, const unsigned char *bytes,
                           size_t size, parity_error *error);

#endif
