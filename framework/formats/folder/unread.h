/* What a folder holds beside the files that were read. */
#ifndef FRAMEWORK_FORMATS_FOLDER_UNREAD_H
#define FRAMEWORK_FORMATS_FOLDER_UNREAD_H

#include "framework/formats/folder/folder.h"

/* Each file or subfolder with tensors becomes one that cannot be read, so that nothing passes
 * until it is excluded. A file of only numbers and settings is read. Other binary files get a note,
 * and temporary ones a warning. */
bool unread_declare(struct run *run, const struct folder *folder, parity_error *error);

#endif
