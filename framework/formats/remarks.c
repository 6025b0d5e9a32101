#include "framework/formats/remarks.h"

#include "framework/base/number.h"

enum { MOST_VALUES = 100000 };

struct remarks remarks_start(void)
{
    return (struct remarks){.passed_over.most = 40, .by_place.most = 4, .values_left = MOST_VALUES};
}

static bool note(struct listing *listing, const char *what, struct run *run, parity_error *error)
{
    bool ok =
        run && (!listing->count || run_note(run, error, "%s: %s", what, listing_finish(listing)));
    ok = ok && (!listing->text.failed || fail_no_memory(error));
    text_free(&listing->text);
    return ok;
}

bool remarks_finish(struct remarks *remarks, struct run *run, parity_error *error)
{
    bool ok = note(&remarks->passed_over, "not tensors, so passed over", run, error);
    ok &= note(&remarks->by_place, "named by position, since the keys are objects", run, error);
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
