#include "framework/judge/preparation.h"

bool preparation_run(struct preparation *preparation)
{
    if (preparation->comparison->evidence)
        preparation->evidence = *preparation->comparison->evidence;
    preparation->comparison->evidence = &preparation->evidence;
    return select_comparable(preparation) && align_signs(preparation) &&
           set_aside_own_evidence(preparation) && subtract_initial(preparation);
}

struct run *preparation_copy(struct preparation *preparation, const struct run *run)
{
    struct run **copy = or_no_memory(ARRAY_PUSH(&preparation->copies), preparation->error);
    return copy ? *copy = run_borrow(run, preparation->error) : NULL;
}

/* Last first: a copy may borrow from an earlier one. */
void preparation_free(struct preparation *preparation)
{
    for (size_t i = preparation->copies.count; i-- > 0;)
        run_free(preparation->copies.items[i]);
    free(preparation->copies.items);
}
