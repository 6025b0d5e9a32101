/* The arithmetic of an exact all-reduce. */
#ifndef FRAMEWORK_REDUCE_SUMS_BUFFERS_H
#define FRAMEWORK_REDUCE_SUMS_BUFFERS_H

#include <numparity/dtype.h>

/* out[i] = the exact sum of buffers[p][i] over p below `buffer_count`, rounded once, with the
 * zeros and NaN of numparity/reduce.h. Both dtypes may be any real floating-point one. If they
 * are equal, `out` may be one of the buffers. It uses the calling thread alone, allocates
 * nothing, and is right in any floating-point environment. */
void sum_buffers(void *out, parity_dtype out_dtype, const void *const *buffers, size_t buffer_count,
                 parity_dtype dtype, size_t count);

#endif
