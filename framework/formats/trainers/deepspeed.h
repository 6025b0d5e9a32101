/* A folder that DeepSpeed saved under ZeRO stage 1, 2 or 3. */
#ifndef FRAMEWORK_FORMATS_TRAINERS_DEEPSPEED_H
#define FRAMEWORK_FORMATS_TRAINERS_DEEPSPEED_H

#include "framework/formats/folder/folder.h"

/* Loads the chosen torch.save files: by parameter if they are such a folder's, and else as parts.
 */
bool deepspeed_load_folder(struct run *run, struct folder *folder, parity_error *error);

#endif
