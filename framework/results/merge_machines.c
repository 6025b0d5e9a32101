#include "framework/base/text.h"
#include "framework/hardware/user_facts.h"
#include "framework/results/merge.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* The first value of each fact. A skipped test records none, so the job speaks for it. */
static bool gather_facts(const struct results *job, struct hardware *facts, parity_error *error)
{
    for (size_t t = 0; t < job->tests.count; t++) {
        const struct hardware *own = &job->tests.items[t]->hardware;
        for (size_t i = 0; i < own->count; i++)
            if (!hardware_describes_layout(own->items[i].key) &&
                !hardware_get(facts, own->items[i].key) &&
                !hardware_set(facts, own->items[i].key, own->items[i].value, error))
                return false;
    }
    return true;
}

static const char *key_of(const struct test_result *test, bool by_name_alone, struct arena *arena)
{
    return by_name_alone ? test->name
                         : arena_format(arena, "%s\n%s\n%" PRIu64, test->name,
                                        test->machine ? test->machine : "", test->seed);
}

/* Sets `repeated` to the name of a test whose key an earlier job has too, if there is one. */
static bool find_repeat(const struct results *jobs, size_t count, bool by_name_alone,
                        const char **repeated)
{
    json_t *seen = json_object();
    struct arena arena = {0};
    bool ok = true;
    for (const struct results *job = jobs; job < jobs + count && !*repeated; job++) {
        struct test_result *const *tests = job->tests.items;
        for (size_t t = 0; t < job->tests.count && !*repeated; t++)
            if (json_object_get(seen, key_of(tests[t], by_name_alone, &arena)))
                *repeated = tests[t]->name;
        for (size_t t = 0; t < job->tests.count; t++)
            ok &= json_object_set_new_nocheck(seen, key_of(tests[t], by_name_alone, &arena),
                                              json_true()) == 0;
    }
    arena_free(&arena);
    json_decref(seen);
    return ok;
}

static bool warn_of_equal_machines(struct results *jobs, size_t count)
{
    const char *repeated = NULL;
    bool ok = find_repeat(jobs, count, false, &repeated);
    if (repeated)
        lines_add(&jobs->warnings, &jobs->arena,
                  "several jobs ran %s, and no fact tells them apart; if they ran on different "
                  "machines, give each its own, as in --fact machine=NAME",
                  repeated);
    return ok && !jobs->arena.failed;
}

/* Whether a job has `threads` or `gpu` depends on its tests too, so those count only `if_need_be`.
 */
static bool tells_apart(const struct hardware_fact *fact, const struct hardware *all, size_t count,
                        bool if_need_be)
{
    if (!if_need_be && strcmp(fact->key, "threads") == 0)
        return false;
    bool absence_counts = if_need_be || user_fact_name(fact->key);
    for (size_t i = 0; i < count; i++) {
        const char *other = hardware_get(&all[i], fact->key);
        if (other ? strcmp(other, fact->value) != 0 : absence_counts && all[i].count)
            return true;
    }
    return false;
}

static bool name_machine(struct results *job, const struct hardware *own,
                         const struct hardware *all, size_t count)
{
    struct text name = {0};
    for (int pass = 0; pass < 2 && !name.length; pass++)
        for (size_t i = 0; i < own->count; i++)
            if (tells_apart(&own->items[i], all, count, pass == 1))
                text_format(&name, "%s%s=%s", name.length ? ", " : "", own->items[i].key,
                            own->items[i].value);
    bool ok = !name.failed;
    for (size_t t = 0; ok && name.length && t < job->tests.count; t++) {
        struct test_result *test = job->tests.items[t];
        if (!test->machine)
            ok = (test->machine = arena_string(&test->arena, name.bytes)) != NULL;
    }
    text_free(&name);
    return ok;
}

bool results_name_machines(struct results *jobs, size_t count, parity_error *error)
{
    const char *repeated = NULL;
    struct hardware *all = calloc(count, sizeof *all);
    bool ok = all && find_repeat(jobs, count, true, &repeated);
    for (size_t i = 0; ok && repeated && i < count; i++)
        ok = gather_facts(&jobs[i], &all[i], error);
    for (size_t i = 0; ok && repeated && i < count; i++)
        ok = name_machine(&jobs[i], &all[i], all, count);
    ok = ok && (!repeated || warn_of_equal_machines(jobs, count));
    for (size_t i = 0; all && i < count; i++)
        hardware_free(&all[i]);
    free(all);
    return ok || fail_no_memory(error);
}
