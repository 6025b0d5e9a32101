/* torch.save files, zip or legacy. */
#include "framework/formats/format.h"
#include "framework/formats/torch/walk.h"
#include "framework/formats/trainers/deepspeed.h"

static bool recognises(const struct source *source)
{
    return source_starts_with(source, ARCHIVE_MAGIC, 4) ||
           (source_starts_with(source, "\x80", 1) &&
            source_head_contains(source, TORCH_LEGACY_MAGIC));
}

static bool load(struct run *run, const struct source *source, parity_error *error)
{
    struct torch_file file;
    struct remarks remarks = remarks_start();
    bool ok = torch_file_open(&file, run, extent_of(source->file), error) &&
              pickle_walk(&file, file.root, "", WALK_RESULTS, &remarks, error);
    if (ok && torch_file_has_constants(&file))
        ok = add_unsupported(run, "constants",
                             "TorchScript keeps these tensors in the code; save a state_dict()",
                             error);
    run->unnamed &= run->tensors.count == 1;
    torch_file_close(&file);
    return remarks_finish(&remarks, ok ? run : NULL, error);
}

const struct format torch_format = {"torch.save", recognises, load, deepspeed_load_folder};
