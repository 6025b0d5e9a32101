/* What a verdict does not cover. Every report shows this one list. */
#ifndef REPORTS_CAVEATS_H
#define REPORTS_CAVEATS_H

#include "framework/results/results.h"

enum caveat_kind {
    CAVEAT_WEAK_PASS,
    CAVEAT_LOOSENED,
    CAVEAT_SKIPPED,
    CAVEAT_EMPTY,
    CAVEAT_WARNING,
    CAVEAT_NOTE,
    CAVEAT_RETRIED,
    CAVEAT_FLAKY
};

/* "warning", "weak pass", ... */
const char *caveat_label(enum caveat_kind kind);

struct caveat {
    enum caveat_kind kind;
    const char *text; /* may hold any bytes */
};

struct caveats {
    struct arena arena; /* `failed` if the list is incomplete */
    ARRAY_OF(struct caveat) lines;
};

/* Weak, loosened, skipped and empty tensors, warnings, notes and retries. No kind has more than
 * `most` lines, and no line more than `most` names. What that leaves out is counted. */
struct caveats caveats_of(const struct test_result *test, size_t most);

bool test_has_caveats(const struct test_result *test);

void caveats_free(struct caveats *caveats);

#endif
