/* Which facts single out the machine on which a test failed. */
#include "framework/base/hash.h"
#include "framework/hardware/condition.h"
#include "framework/hardware/user_facts.h"
#include "framework/tune/steps.h"

/* A limit that was measured with one of these on is too loose without it. */
static const char *const loosening_flags[] = {"tf32", "fast_math", "contraction"};

/* Asks for the test's value of the key, if a condition can: not if some rank's is unknown. */
static bool ask(struct scope *scope, const struct hardware_key *key, const struct test_result *test)
{
    static const char *const anything[] = {"*", "on", "off"};
    const char *value = hardware_get(&test->hardware, key->name);
    if (condition_test(key, anything, COUNT_OF(anything), value) != CONDITION_HOLDS)
        return false;
    scope->values[key - hardware_keys] = value;
    return true;
}

/* `role` may be NULL. Otherwise it is set to the key, if that is asked for. */
static bool ask_for(struct scope *scope, size_t *role, const char *name,
                    const struct test_result *test)
{
    const struct hardware_key *key = hardware_key_find(name, NULL);
    if (!key || !ask(scope, key, test))
        return false;
    if (role)
        *role = (size_t)(key - hardware_keys);
    return true;
}

/* The part that did the arithmetic; failing that, whatever is known. */
static bool name_machine(struct scope *scope, const struct test_result *test)
{
    size_t *device = &scope->device_key;
    *device = scope->cpu_key = HARDWARE_KEY_COUNT;
    if (ask_for(scope, device, "accelerator", test) || ask_for(scope, device, "gpu", test))
        return true;
    bool any = ask_for(scope, &scope->cpu_key, "cpu", test);
    any |= ask_for(scope, device, "suite_blas", test) || ask_for(scope, device, "blas", test);
    if (any)
        return true;
    for (const struct hardware_key *key = hardware_keys; key->name; key++)
        any |= ask(scope, key, test);
    return any || user_fact_next(&test->hardware, NULL);
}

static void tell_apart(struct scope *scope, const struct test_result *failed,
                       const struct test_result *passed)
{
    for (const struct hardware_key *key = hardware_keys; key->name; key++)
        if (!strings_equal(hardware_get(&failed->hardware, key->name),
                           hardware_get(&passed->hardware, key->name)) &&
            ask(scope, key, failed))
            return;
}

/* A comparison that was given no test's id is named after its candidate, which may be anywhere
 * the next time. */
static const char *case_of(const struct test_result *test)
{
    bool has_id = test->candidate_source && !strings_equal(test->name, test->candidate_source);
    return !test->compares_files || has_id ? test->name : NULL;
}

static bool is_within(const struct scope *scope, const struct test_result *test)
{
    if (!strings_equal(scope->test, case_of(test)))
        return false;
    for (size_t i = 0; i < HARDWARE_KEY_COUNT; i++)
        if (scope->values[i] &&
            !strings_equal(scope->values[i], hardware_get(&test->hardware, hardware_keys[i].name)))
            return false;
    for (const struct hardware_fact *fact = NULL; (fact = user_fact_next(scope->of, fact));)
        if (!strings_equal(fact->value, hardware_get(&test->hardware, fact->key)))
            return false;
    return true;
}

static uint64_t kind_of(const struct scope *scope)
{
    uint64_t hash = user_facts_hash(scope->test != NULL, scope->of);
    for (size_t i = 0; i < HARDWARE_KEY_COUNT; i++) {
        bool may_be_listed = i == scope->device_key || i == scope->cpu_key;
        hash = hash_string(hash, may_be_listed ? "" : scope->values[i]);
    }
    return hash;
}

static enum inputs inputs_of(const struct test_result *test)
{
    if (test->compares_files)
        return INPUTS_BY_CALLER;
    return test->baseline_source ? INPUTS_FIXED : INPUTS_BY_SEED;
}

bool scope_of(const struct tune_request *request, const struct test_result *test,
              struct scope *scope)
{
    *scope =
        (struct scope){.of = &test->hardware, .test = case_of(test), .inputs = inputs_of(test)};
    if (!name_machine(scope, test))
        return false;
    for (size_t i = 0; i < COUNT_OF(loosening_flags); i++)
        if (hardware_is_on(&test->hardware, loosening_flags[i]))
            ask_for(scope, NULL, loosening_flags[i], test);
    if (test->compares_files)
        ask_for(scope, NULL, "ranks", test); /* a case's id says that already */
    for (size_t i = 0; i < request->test_count; i++)
        if (request->tests[i]->status == VERDICT_PASS && is_within(scope, request->tests[i]))
            tell_apart(scope, test, request->tests[i]);
    scope->kind = kind_of(scope);
    return true;
}

static bool same_build(const struct hardware *a, const struct hardware *b)
{
    for (size_t i = 0; i < COUNT_OF(loosening_flags); i++)
        if (hardware_is_on(a, loosening_flags[i]) != hardware_is_on(b, loosening_flags[i]))
            return false;
    return user_facts_hash(0, a) == user_facts_hash(0, b);
}

bool scope_holds(const struct scope *scope, const struct test_result *test)
{
    return is_within(scope, test) && same_build(scope->of, &test->hardware);
}

bool scope_same_hardware(const struct scope *a, const struct scope *b)
{
    for (size_t i = 0; i < HARDWARE_KEY_COUNT; i++)
        if (!strings_equal(a->values[i], b->values[i]))
            return false;
    return same_build(a->of, b->of);
}

size_t scope_condition_count(const struct scope *scope)
{
    size_t count = 0;
    for (size_t i = 0; i < HARDWARE_KEY_COUNT; i++)
        count += scope->values[i] != NULL;
    for (const struct hardware_fact *fact = NULL; (fact = user_fact_next(scope->of, fact));)
        count++;
    return count;
}
