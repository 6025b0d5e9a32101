#ifndef FRAMEWORK_FORMATS_FOLDER_SHARD_NUMBERS_H
#define FRAMEWORK_FORMATS_FOLDER_SHARD_NUMBERS_H

#include "framework/base/array.h"
#include "framework/base/error.h"

/* Where a name says "00002-of-00003", checks that numbers 1 and 3 are among the names too. */
bool shard_numbers_check(const struct strings *names, parity_error *error);

/* The length of "shard-00002-", with which PyTorch's distributed writer names a rank; else 0. */
size_t shard_rank_prefix(const char *name);

#endif
