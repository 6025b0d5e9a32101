/* Files hold two f4 elements to a byte, the earlier in its low half. A run holds one. */
#ifndef FRAMEWORK_FORMATS_NIBBLES_H
#define FRAMEWORK_FORMATS_NIBBLES_H

#include "framework/formats/extent.h"
#include "framework/tensor/run.h"

/* Replaces the extent with one of twice the size, which lasts as long as the run. */
bool nibbles_unpack(struct run *run, struct extent *extent, parity_error *error);

#endif
