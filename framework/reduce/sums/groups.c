#include "framework/reduce/sums/groups.h"

#include "framework/base/threads.h"
#include "framework/reduce/bits.h"
#include "framework/reduce/sums/vectors.h"

#include <stdlib.h>

struct groups groups_along_axis(const void *x, parity_dtype dtype, size_t outer, size_t length,
                                size_t inner)
{
    return (struct groups){
        .count = outer, .width = inner, .row_count = outer * length, .x = x, .dtype = dtype};
}

static size_t index_at(const int64_t *index, size_t i)
{
    int64_t row;
    memcpy(&row, (const char *)index + i * sizeof row, sizeof row);
    return (size_t)row;
}

/* A counting sort. */
bool groups_by_index(struct groups *groups, size_t out_rows, const void *x, parity_dtype dtype,
                     const int64_t *index, size_t rows, size_t width)
{
    *groups = (struct groups){out_rows, width, rows, x, dtype, NULL, NULL};
    groups->sorted = calloc(rows + 1, sizeof *groups->sorted);
    groups->starts = calloc(out_rows + 1, sizeof *groups->starts);
    if (!groups->sorted || !groups->starts)
        return false;
    for (size_t i = 0; i < rows; i++)
        groups->starts[index_at(index, i)]++;
    for (size_t g = 0; g < out_rows; g++)
        groups->starts[g + 1] += groups->starts[g];
    for (size_t i = rows; i-- > 0;)
        groups->sorted[--groups->starts[index_at(index, i)]] = element_at(x, dtype, i * width);
    return true;
}

void groups_free(struct groups *groups)
{
    free(groups->sorted);
    free(groups->starts);
}

struct rows groups_rows(const struct groups *groups, size_t group)
{
    struct rows rows = {.stride = groups->width, .dtype = groups->dtype};
    if (groups->sorted) {
        rows.list = groups->sorted + groups->starts[group];
        rows.count = groups->starts[group + 1] - groups->starts[group];
    } else if (groups->row_count) {
        rows.count = groups->row_count / groups->count;
        rows.start = element_at(groups->x, groups->dtype, group * rows.count * groups->width);
    }
    return rows;
}

bool groups_are_vectors(const struct groups *groups)
{
    return groups->width == 1 && !groups->sorted;
}

struct job {
    void *out;
    parity_dtype out_dtype;
    const struct groups *groups;
    size_t share;            /* elements of the result for each worker */
    unsigned vector_workers; /* for each element, if they are too few to share out */
};

static void round_share(void *context, unsigned worker)
{
    const struct job *job = context;
    const struct groups *groups = job->groups;
    size_t end = least((worker + 1) * job->share, groups->count * groups->width);
    for (size_t at = worker * job->share; at < end;) {
        struct rows rows = groups_rows(groups, at / groups->width);
        size_t column = at % groups->width, width = least(groups->width - column, end - at);
        void *out = output_at(job->out, job->out_dtype, at);
        if (groups_are_vectors(groups))
            terms_round(out, (struct finish){.dtype = job->out_dtype},
                        (struct terms){rows.start, NULL, rows.dtype, rows.count},
                        job->vector_workers);
        else
            rows_round(out, job->out_dtype, &rows, column, width);
        at += width;
    }
}

void groups_round(void *out, parity_dtype out_dtype, const struct groups *groups)
{
    size_t results = groups->count * groups->width;
    unsigned workers = workers_for(groups->row_count * groups->width);
    struct job job = {out, out_dtype, groups, (results + workers - 1) / workers, 1};
    if (results < workers) {
        job = (struct job){out, out_dtype, groups, results, workers};
        workers = 1;
    }
    threads_run(workers, round_share, &job);
}
