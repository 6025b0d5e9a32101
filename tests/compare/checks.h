/* Short forms for the tests of numparity/compare.h. */
#ifndef TESTS_COMPARE_CHECKS_H
#define TESTS_COMPARE_CHECKS_H

#include <criterion/criterion.h>
#include <numparity/compare.h>

#define F32(values, ...) (&PARITY_VIEW(.data = (values), .dtype = PARITY_F32, __VA_ARGS__))
#define ROW(values, count) F32(values, .ndim = 1, .shape = {count})
#define OPTIONS(...) (&PARITY_COMPARE_OPTIONS(__VA_ARGS__))
#define LIST(...) ((const char *[]){__VA_ARGS__, NULL})

extern parity_error error;

/* Destroys the result. -1 if there is none. */
int status_of(parity_result *result);

/* The call must have failed, with these words in `error`. */
void expect_refusal(const void *returned, const char *words);

void expect_words(const char *text, const char *words);

/* Of one tensor. */
parity_set *set_with(const char *name, const parity_view *view);

#endif
