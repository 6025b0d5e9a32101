#include "tests/compare/checks.h"

#include <string.h>

parity_error error;

int status_of(parity_result *result)
{
    int status = result ? parity_result_exit_status(result) : -1;
    parity_result_destroy(result);
    return status;
}

void expect_words(const char *text, const char *words)
{
    cr_expect(text && strstr(text, words), "no '%s' in: %s", words, text ? text : "NULL");
}

void expect_refusal(const void *returned, const char *words)
{
    cr_expect_null(returned, "not refused: %s", words);
    expect_words(error.message, words);
}

parity_set *set_with(const char *name, const parity_view *view)
{
    parity_set *set = parity_set_create(NULL);
    cr_assert_eq(parity_set_add(set, name, view, &error), PARITY_OK, "%s", error.message);
    return set;
}
