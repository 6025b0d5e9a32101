/* A test or a tensor as plain text: for the terminal, and for the bodies of other reports. */
#ifndef REPORTS_SCREEN_H
#define REPORTS_SCREEN_H

#include "reports/phrases.h"

struct screen_options {
    bool verbose;             /* list every tensor */
    bool roomy;               /* keep more of messages and output than fits a screen */
    const char *full_listing; /* where the rest is, or NULL */
};

void screen_test(struct page *page, const struct test_result *test,
                 const struct screen_options *options);

/* The part of that screen which says what the verdict does not cover. */
void screen_caveats(struct page *page, const struct test_result *test,
                    const struct screen_options *options);

/* Those that are about no single test. */
void screen_warnings(struct page *page, const struct results *results, size_t most);

/* The table of a test's failures, grouped by cause; or of all its tensors, if verbose. */
void screen_table(struct page *page, const struct test_result *test,
                  const struct screen_options *options);

/* Every figure that is known of one tensor. */
void screen_tensor(struct page *page, const struct tensor_result *tensor);

#endif
