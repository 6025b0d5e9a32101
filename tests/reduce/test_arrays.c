/* Each operation is checked twice: rounded at once, and in pieces through partial sums. */
#include "framework/reduce/partials/packing.h"
#include "framework/reduce/sums/buffers.h"
#include "tests/reduce/trial.h"

#include <math.h>
#include <string.h>

enum { OFFSET = 3 };

/* Moves a piece's sums into the total, directly or as packed ranges, and clears the piece. */
static void hand_over(struct trial *trial, parity_partials *total, parity_partials *piece)
{
    size_t count = piece->count;
    if (trial_below(trial, 2))
        CALL(trial, parity_partials_merge(total, 0, piece, NULL));
    else
        for (size_t first = 0, n; first < count; first += n) {
            n = 1 + trial_below(trial, count - first);
            struct range range = {first, n};
            size_t size = partials_packed_size(piece, range);
            unsigned char *bytes = malloc(size + 1);
            CALL(trial, partials_pack(piece, range, bytes + 1, NULL) &&
                                partials_merge_packed(total, range, bytes + 1, size, NULL)
                            ? PARITY_OK
                            : PARITY_BAD_ARGUMENT);
            free(bytes);
        }
    parity_partials_clear(piece);
}

struct pieces {
    parity_partials *total, *piece;
    size_t count, first, length, end;
};

static struct pieces pieces_start(size_t count, size_t end)
{
    return (struct pieces){parity_partials_create(OFFSET + count),
                           parity_partials_create(OFFSET + count), count, .end = end};
}

/* Picks the next stretch of the inner dimension. */
static bool pieces_next(struct trial *trial, struct pieces *pieces)
{
    pieces->first += pieces->length;
    if (pieces->first == pieces->end || trial_below(trial, 2))
        hand_over(trial, pieces->total, pieces->piece);
    size_t left = pieces->end - pieces->first;
    pieces->length = trial_below(trial, 2) ? left : trial_below(trial, left + 1);
    return left > 0;
}

static void *pieces_round(struct trial *trial, struct pieces *pieces)
{
    void *out = trial_output(trial, pieces->count);
    CALL(trial,
         parity_partials_round(pieces->total, OFFSET, pieces->count, out, trial->out_dtype, NULL));
    parity_partials_destroy(pieces->total);
    parity_partials_destroy(pieces->piece);
    return out;
}

static void check_both(struct trial *trial, const void *at_once, const void *in_pieces, size_t i)
{
    uint64_t expected = oracle_sum(&trial->oracle, trial->out_dtype);
    trial_check(trial, "at once", at_once, i, expected);
    trial_check(trial, "in pieces", in_pieces, i, expected);
    oracle_reset(&trial->oracle);
}

static void check_axis(struct trial *trial)
{
    size_t outer = trial_size(trial, 3), length = trial_size(trial, 300);
    size_t inner = trial_size(trial, 5000 / (length + 1));
    void *x = trial_input(trial, outer * length * inner), *out = trial_output(trial, outer * inner);
    CALL(trial,
         parity_sum_axis(out, trial->out_dtype, x, trial->dtype, outer, length, inner, NULL));
    struct pieces pieces = pieces_start(outer * inner, length);
    while (pieces_next(trial, &pieces)) {
        size_t together = pieces.length == length ? outer : 1;
        for (size_t o = 0; o < outer; o += together)
            CALL(trial,
                 parity_partials_add_axis(pieces.piece, OFFSET + o * inner,
                                          trial_at(trial, x, (o * length + pieces.first) * inner),
                                          trial->dtype, together, pieces.length, inner, NULL));
    }
    void *joined = pieces_round(trial, &pieces);
    for (size_t i = 0; i < outer * inner; i++) {
        for (size_t r = 0; r < length; r++)
            oracle_add(&trial->oracle,
                       element_load(x, trial->dtype, (i / inner * length + r) * inner + i % inner),
                       1);
        check_both(trial, out, joined, i);
    }
}

Test(arrays, axis_sums_match_mpfr)
{
    trials_run(10 * TRIAL_ROUND, check_axis);
}

static void check_scatter(struct trial *trial)
{
    int64_t index[200];
    size_t rows = trial_size(trial, COUNT_OF(index)), out_rows = 1 + trial_size(trial, 20);
    size_t width = trial_size(trial, 40);
    for (size_t r = 0; r < rows; r++)
        index[r] = (int64_t)trial_size(trial, out_rows - 1);
    void *x = trial_input(trial, rows * width), *out = trial_output(trial, out_rows * width);
    CALL(trial, parity_scatter_add(out, trial->out_dtype, out_rows, x, trial->dtype, index, rows,
                                   width, NULL));
    struct pieces pieces = pieces_start(out_rows * width, rows);
    while (pieces_next(trial, &pieces))
        CALL(trial, parity_partials_add_scatter(
                        pieces.piece, OFFSET, out_rows, trial_at(trial, x, pieces.first * width),
                        trial->dtype, index + pieces.first, pieces.length, width, NULL));
    void *joined = pieces_round(trial, &pieces);
    for (size_t i = 0; i < out_rows * width; i++) {
        for (size_t r = 0; r < rows; r++)
            if ((size_t)index[r] == i / width)
                oracle_add(&trial->oracle, element_load(x, trial->dtype, r * width + i % width), 1);
        check_both(trial, out, joined, i);
    }
}

Test(arrays, scatter_add_matches_mpfr)
{
    trials_run(6 * TRIAL_ROUND, check_scatter);
}

static void check_buffers(struct trial *trial)
{
    const void *buffers[9];
    size_t count = 1 + trial_size(trial, COUNT_OF(buffers) - 1), n = trial_size(trial, 2100);
    void *x = trial_input(trial, count * n), *out = trial_output(trial, n);
    struct pieces pieces = pieces_start(n, 0);
    for (size_t p = 0; p < count; p++) {
        buffers[p] = trial_at(trial, x, p * n);
        CALL(trial, parity_partials_add(pieces.total, OFFSET, buffers[p], trial->dtype, n, NULL));
    }
    if (trial->dtype == trial->out_dtype)
        buffers[0] = memcpy(out, x, n * parity_dtype_size(trial->dtype));
    CALL(trial, (sum_buffers(out, trial->out_dtype, buffers, count, trial->dtype, n), PARITY_OK));
    void *joined = pieces_round(trial, &pieces);
    for (size_t i = 0; i < n; i++) {
        for (size_t p = 0; p < count; p++)
            oracle_add(&trial->oracle, element_load(x, trial->dtype, p * n + i), 1);
        check_both(trial, out, joined, i);
    }
}

Test(arrays, sums_of_buffers_match_mpfr)
{
    trials_run(8 * TRIAL_ROUND, check_buffers);
}

/* Zeros of either sign outside a band, so that some rows and columns never meet. */
static void keep_a_band(struct trial *trial, parity_matrix matrix, size_t lines)
{
    size_t below = trial_size(trial, lines), above = trial_size(trial, matrix.ld);
    for (size_t i = 0; i < lines * matrix.ld; i++) {
        size_t line = i / matrix.ld, at = i % matrix.ld;
        if (at + below < line || at > line + above)
            element_store((void *)matrix.data, matrix.dtype, i,
                          copysign(0, element_load(matrix.data, matrix.dtype, i)));
    }
}

static parity_matrix draw_matrix(struct trial *trial, size_t rows, size_t columns)
{
    parity_matrix matrix = {.dtype = trial->dtype, .transposed = trial_below(trial, 2)};
    matrix.ld = (matrix.transposed ? rows : columns) + trial_below(trial, 2) * 3;
    matrix.data = trial_input(trial, (matrix.transposed ? columns : rows) * matrix.ld);
    if (trial->number % 5 == 4)
        keep_a_band(trial, matrix, matrix.transposed ? columns : rows);
    return matrix;
}

static parity_matrix from_corner(parity_matrix matrix, size_t row, size_t column)
{
    size_t index = matrix.transposed ? column * matrix.ld + row : row * matrix.ld + column;
    matrix.data = (const char *)matrix.data + index * parity_dtype_size(matrix.dtype);
    return matrix;
}

static double entry(parity_matrix matrix, size_t row, size_t column)
{
    return element_load(from_corner(matrix, row, column).data, matrix.dtype, 0);
}

/* Compares every `step`th element with MPFR, and all of them between the two ways. */
static void check_product(struct trial *trial, size_t m, size_t n, size_t k, size_t step)
{
    parity_matrix a = draw_matrix(trial, m, k);
    if (trial_below(trial, 8) == 0)
        trial->dtype = PARITY_BF16;
    parity_matrix b = draw_matrix(trial, k, n);
    size_t ldc = n + trial_below(trial, 2);
    void *c = trial_output(trial, m * ldc);
    uint64_t gap = bits_at(trial_output(trial, 1), trial->out_dtype, 0);
    CALL(trial, parity_gemm(c, trial->out_dtype, ldc, a, b, m, n, k, NULL));
    struct pieces pieces = pieces_start(m * ldc, k);
    while (pieces_next(trial, &pieces))
        CALL(trial,
             parity_partials_add_gemm(pieces.piece, OFFSET, ldc, from_corner(a, 0, pieces.first),
                                      from_corner(b, pieces.first, 0), m, n, pieces.length, NULL));
    void *joined = pieces_round(trial, &pieces);
    for (size_t i = 0; i < m * ldc; i++) {
        bool inside = i % ldc < n;
        trial_check(trial, "c", c, i, inside ? bits_at(joined, trial->out_dtype, i) : gap);
        if (!inside || i % step)
            continue;
        for (size_t p = 0; p < k; p++)
            oracle_add(&trial->oracle, entry(a, i / ldc, p), entry(b, p, i % ldc));
        check_both(trial, c, joined, i);
    }
}

static void check_small_product(struct trial *trial)
{
    size_t m = trial_size(trial, 20), n = trial_size(trial, 20);
    check_product(trial, m, n, trial_size(trial, 20000 / (m * n + 16)), 1);
}

Test(arrays, products_match_mpfr)
{
    trials_run(10 * TRIAL_ROUND, check_small_product);
}

static void check_tiled_product(struct trial *trial)
{
    size_t sides[2] = {257 + trial_below(trial, 60), 1 + trial_below(trial, 12)};
    size_t tall = trial_below(trial, 2);
    check_product(trial, sides[tall], sides[!tall], 1 + trial_below(trial, 40), 7);
}

Test(arrays, products_of_several_tiles_match_mpfr)
{
    trials_run(TRIAL_ROUND, check_tiled_product);
}

static void check_threaded_product(struct trial *trial)
{
    trial->dtype = PARITY_F32;
    trial->out_dtype = trial->number ? PARITY_F32 : PARITY_F64;
    check_product(trial, 300, 1100, 20, 101);
}

Test(arrays, products_on_several_threads_match_mpfr)
{
    trials_run(2, check_threaded_product);
}

static void check_gemv(struct trial *trial)
{
    size_t m = trial_size(trial, 80), k = trial_size(trial, 10000 / (m + 8));
    parity_matrix a = draw_matrix(trial, m, k);
    void *x = trial_input(trial, k), *y = trial_output(trial, m);
    CALL(trial, parity_gemv(y, trial->out_dtype, a, x, m, k, NULL));
    for (size_t i = 0; i < m; i++) {
        oracle_reset(&trial->oracle);
        for (size_t p = 0; p < k; p++)
            oracle_add(&trial->oracle, entry(a, i, p), element_load(x, trial->dtype, p));
        trial_check(trial, "y", y, i, oracle_sum(&trial->oracle, trial->out_dtype));
    }
}

Test(arrays, gemv_matches_mpfr)
{
    trials_run(5 * TRIAL_ROUND, check_gemv);
}
