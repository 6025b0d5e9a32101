/* Exact matrix products. Call inside float_env_enter. */
#ifndef FRAMEWORK_REDUCE_PRODUCTS_PRODUCTS_H
#define FRAMEWORK_REDUCE_PRODUCTS_PRODUCTS_H

#include "framework/reduce/partials/partials.h"
#include "framework/reduce/products/panel.h"

/* Rounds every element once. m and n must be above 0. False without memory. */
bool gemm_round(void *c, parity_dtype c_dtype, size_t ldc, const struct product *product);

void partials_add_product(parity_partials *sums, size_t first, size_t ldc,
                          const struct product *product);

#endif
