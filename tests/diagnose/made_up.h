/* Two runs that a test puts together tensor by tensor. Each test has a process of its own. */
#ifndef TESTS_DIAGNOSE_MADE_UP_H
#define TESTS_DIAGNOSE_MADE_UP_H

#include "tests/diagnose/plants.h"

enum { COUNT = 1024 };

extern struct run *runs[2];
extern struct test_result *test;
extern double b[COUNT], c[COUNT]; /* both start as the same normal values */
extern const char *rule;

void start(void);
void finish(void);

void add_side(size_t side, const char *name, parity_dtype dtype, struct shape shape,
              const void *data);

/* The first values of b and c; or of b, and b times a factor. */
void add(const char *name, size_t count);
void add_scaled(const char *name, size_t count, double factor);

/* Judges the runs. The words are in the test's text or hint. */
void expect(const char *kind, const char *words);

/* b and c, as 32 x 32 in f64. */
void add_matrix(const char *name);

/* The words are in neither the text nor the hint of the latest diagnosis. */
void expect_no(const char *words);

#endif
