/* Rows of a product's left operand, or columns of its right one, as contiguous doubles.
 *
 * A product of two f32 or narrower values is exact in double, and neither it nor a sum of such
 * can be subnormal or overflow. So flush-to-zero in OpenBLAS's threads changes nothing, and what
 * is said here holds in any rounding mode and order. */
#ifndef FRAMEWORK_REDUCE_PRODUCTS_PANEL_H
#define FRAMEWORK_REDUCE_PRODUCTS_PANEL_H

#include "framework/reduce/sums/vectors.h"

/* If the spans of two vectors multiply to no more than this, every partial sum of their dot
 * product is a double: it is a multiple of both grids' product and, by Cauchy and Schwarz, at
 * most both norms' product. */
#define EXACT_SPAN 0x1p53

enum { EXACT_SPAN_BITS = 53 };

/* Operands with their leading dimensions filled in. */
struct product {
    parity_matrix a, b;
    size_t m, n, k;
};

struct panel {
    double *values; /* [count][length] */
    size_t count, length;
    /* Measured on loading, unless the dtype is f64. Both figures err upwards, and are not finite if
     * a value is not. */
    double *norms;
    double *spans; /* norm / grid, where a power of two at least `grid` divides every value */
    struct range *extents; /* every value outside is zero */
    uint32_t *signs;       /* the sign bits of the first 32 values */
    double widest_span;
};

/* Makes room for `height` vectors in a, `width` in b, and their dot products. Returns the one
 * block to free, or NULL without memory. */
void *panels_allocate(struct panel *a, struct panel *b, double **products, size_t height,
                      size_t width, size_t length);

bool product_has_f64(const struct product *product);

void panel_load_rows(struct panel *panel, parity_matrix a, struct range rows, struct range inner);
void panel_load_columns(struct panel *panel, parity_matrix b, struct range columns,
                        struct range inner);

void panel_measure(struct panel *panel, size_t vector);

static inline double *panel_vector(const struct panel *panel, size_t vector)
{
    return panel->values + vector * panel->length;
}

static inline struct terms panel_terms(const struct panel *a, size_t i, const struct panel *b,
                                       size_t j)
{
    return (struct terms){panel_vector(a, i), panel_vector(b, j), PARITY_F64, a->length};
}

/* b's spans as row i of a sees them: 0 where their extents do not meet, since a sum of zeros is
 * exact. Returns either b's own or `room`, which must hold b->count. */
const double *panels_spans_met(double *room, const struct panel *a, size_t i,
                               const struct panel *b);

/* c[a->count][b->count] = every dot product in plain doubles: by OpenBLAS, or else slowly. */
void panels_multiply(double *c, const struct panel *a, const struct panel *b);

/* Gives each zero among the first `count` of row i of c its defined sign, which OpenBLAS does
 * not. */
void panels_sign_zeros(double *row, size_t count, const struct panel *a, size_t i,
                       const struct panel *b);

#endif
