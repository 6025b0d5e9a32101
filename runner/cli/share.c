#include "runner/cli/share.h"

#include "framework/base/number.h"

#include <stdio.h>
#include <string.h>

enum { MOST_SHARES = 100000 };

bool shard_parse(const char *text, struct results_part *part, parity_error *error)
{
    char first[24];
    const char *slash = strchr(text, '/');
    uint64_t index = 0, count = 0;
    bool parsed =
        slash &&
        snprintf(first, sizeof first, "%.*s", (int)(slash - text), text) < (int)sizeof first &&
        number_parse_count(first, &index) && number_parse_count(slash + 1, &count);
    if (!parsed || index < 1 || index > count || count > MOST_SHARES)
        return fail(error, PARITY_BAD_ARGUMENT,
                    "--shard takes K/N, with K from 1 to N and N at most %d, such as 2/4; not '%s'",
                    MOST_SHARES, text);
    part->index = index;
    part->count = count;
    return true;
}
