#include "runner/api/result.h"

#include "framework/base/text.h"
#include "runner/api/entry.h"

#include <stdlib.h>

enum { MOST_WARNINGS = 100 };

parity_result *result_create(const char *name, parity_error *error)
{
    parity_result *result = or_no_memory(malloc(sizeof *result), error);
    if (!result)
        return NULL;
    *result = (parity_result){.started = time(NULL), .lock = PTHREAD_MUTEX_INITIALIZER};
    struct test_result *test = test_result_create(name, error);
    if (test && results_add(&result->results, test, error))
        return result;
    parity_result_destroy(result);
    return NULL;
}

void parity_result_destroy(parity_result *result)
{
    if (!result)
        return;
    results_free(&result->results);
    caveats_free(&result->caveats);
    pthread_mutex_destroy(&result->lock);
    free(result->text);
    free(result);
}

int parity_result_exit_status(const parity_result *result)
{
    return (int)(result ? results_exit_status(&result->results) : EXIT_NO_VERDICT);
}

/* What is made under the lock is no change that a caller could see. */
static parity_result *lock(const parity_result *result)
{
    parity_result *locked = (parity_result *)result;
    pthread_mutex_lock(&locked->lock);
    return locked;
}

const char *parity_result_text(const parity_result *result)
{
    if (!result)
        return "No verdict: nothing was compared.";
    parity_result *own = lock(result);
    if (!own->text && (own->text = parity_report_render(&own, 1, PARITY_FORMAT_TEXT, NULL)))
        for (size_t end = strlen(own->text); end && own->text[end - 1] == '\n';)
            own->text[--end] = '\0';
    const char *text = own->text;
    pthread_mutex_unlock(&own->lock);
    return text ? text : "(out of memory: there is no report)";
}

static const struct caveats *caveats_for(const parity_result *result)
{
    parity_result *own = lock(result);
    if (!own->has_caveats) {
        struct caller_state caller = caller_state_save();
        own->caveats = caveats_of(result_test(own), MOST_WARNINGS);
        caller_state_restore(caller);
    }
    own->has_caveats = true;
    pthread_mutex_unlock(&own->lock);
    return &own->caveats;
}

static bool is_warning(const struct caveat *caveat)
{
    return caveat->kind == CAVEAT_WARNING || caveat->kind == CAVEAT_WEAK_PASS;
}

const char *parity_result_warning(const parity_result *result, size_t index)
{
    if (!result)
        return NULL;
    const struct caveats *caveats = caveats_for(result);
    for (size_t i = 0; i < caveats->lines.count; i++)
        if (is_warning(&caveats->lines.items[i]) && index-- == 0)
            return caveats->lines.items[i].text;
    const struct strings *others = &result->results.warnings;
    return index < others->count ? others->items[index] : NULL;
}

const char *parity_result_kind(const parity_result *result)
{
    return result ? diagnosis_name(&result_test(result)->diagnosis) : NULL;
}

const char *parity_result_first(const parity_result *result)
{
    if (!result)
        return NULL;
    const struct test_result *test = result_test(result);
    const struct figure *named =
        figures_find(&test->diagnosis.evidence, test->ordered ? "first_to_diverge" : "tensor");
    if (named)
        return named->text;
    for (size_t i = 0; i < test->tensors.count; i++)
        if (test->tensors.items[i].status == VERDICT_FAIL)
            return test->tensors.items[i].name;
    return NULL;
}

size_t parity_result_tensor_count(const parity_result *result)
{
    return result ? result_test(result)->tensors.count : 0;
}

size_t parity_result_find(const parity_result *result, const char *name)
{
    for (size_t i = 0; name && i < parity_result_tensor_count(result); i++)
        if (strings_equal(result_test(result)->tensors.items[i].name, name))
            return i;
    return SIZE_MAX;
}
