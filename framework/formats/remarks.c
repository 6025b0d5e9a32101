#include "framework/formats/remarks.h"

#include "framework/base/hash.h"
#include "framework/base/number.h"

#include <inttypes.h>

enum { MOST_VALUES = 100000 };

struct remarks remarks_start(void)
{
    return (struct remarks){
        .passed_over.most = REMARKS_MOST_LISTED, .by_place.most = 4, .values_left = MOST_VALUES};
}

bool remarks_finish(struct remarks *remarks, struct run *run, parity_error *error)
{
    bool ok = run &&
              run_note_listed(run, &remarks->passed_over, error, "not tensors, so passed over: ") &&
              run_note_listed(run, &remarks->by_place, error,
                              "named by position, since the keys are objects: ");
    text_free(&remarks->passed_over.text);
    text_free(&remarks->by_place.text);
    return ok &&
           (!remarks->has_more_values || run_warn(run, error,
                                                  "only its first %s numbers and settings are "
                                                  "compared; save long histories as tensors",
                                                  number_grouped(MOST_VALUES).text));
}

bool add_unsupported(struct run *run, const char *name, const char *why, parity_error *error)
{
    struct tensor *tensor = run_add_tensor(run, name, PARITY_U8, &(struct shape){0}, error);
    if (!tensor)
        return false;
    tensor->unsupported = true;
    tensor->defect = arena_string(&run->arena, why);
    return tensor->defect || fail_no_memory(error);
}

bool setting_add(struct run *run, const char *name, const char *text, parity_error *error)
{
    struct tensor *tensor = run_add_tensor(run, name, PARITY_U8, &(struct shape){1, {0}}, error);
    if (!tensor)
        return false;
    tensor->kind = TENSOR_SETTING;
    tensor->setting = text;
    return text || fail_no_memory(error);
}

bool add_text_setting(struct run *run, const char *name, const struct text *text,
                      parity_error *error)
{
    enum { LONGEST_SHOWN = 100 };
    const char *whole = text_string(text);
    if (text->failed)
        return fail_no_memory(error);
    return setting_add(run, name,
                       text->length <= LONGEST_SHOWN
                           ? arena_string(&run->arena, whole)
                           : arena_format(&run->arena, "%.*s... with hash %016" PRIx64,
                                          LONGEST_SHOWN / 2, whole, hash_string(0, whole)),
                       error);
}
