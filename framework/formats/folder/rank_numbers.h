/* Files whose names differ only in a number are taken to be those of consecutive ranks. */
#ifndef FRAMEWORK_FORMATS_FOLDER_RANK_NUMBERS_H
#define FRAMEWORK_FORMATS_FOLDER_RANK_NUMBERS_H

#include "framework/tensor/run.h"

/* Warns of the first file that is missing between others, or before the first of "rank..." files.
 */
bool rank_numbers_check(struct run *run, const struct strings *names, parity_error *error);

#endif
