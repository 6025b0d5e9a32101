#include "framework/measure/bands.h"
#include "framework/rules/calibrated/tails.h"

#include <criterion/criterion.h>
#include <math.h>

/* These two distributions have tails in closed form. */
Test(tails, bound_the_true_quantile_closely)
{
    for (int digits = 2; digits <= 14; digits += 3) {
        double chance = pow(10, -digits);
        double normal = tail_ratio(1, TAIL_EXACT, chance);
        cr_expect_leq(erfc(normal / sqrt(2)), chance);
        /* The bound exceeds a normal tail by about sqrt(e * pi / 2) * z^2. */
        cr_expect_gt(erfc(normal / sqrt(2)), chance / (3 * normal * normal));

        double ratio = tail_ratio(2, 8, chance), beyond = pow(1 + ratio * ratio / 4, -4);
        cr_expect_leq(beyond, chance);
        cr_expect_gt(beyond, chance / 30);
    }
}

static struct sheet sheet_for(parity_dtype dtype, struct shape shape)
{
    return sheet_of(&(struct tensor){.dtype = dtype, .shape = shape});
}

Test(sheet, has_a_bounded_number_of_bands)
{
    struct sheet sheet = sheet_for(PARITY_F32, (struct shape){.ndim = 2, .dims = {3000001, 70001}});
    cr_expect_leq(sheet.row_bands + sheet.column_bands, (1 << 17) + (1 << 15));
    cr_expect_eq((3000001 - 1) / sheet.rows_per_band, sheet.row_bands - 1);
    cr_expect_eq((70001 - 1) / sheet.columns_per_band, sheet.column_bands - 1);
}

Test(sheet, joins_short_dimensions_and_cuts_vectors)
{
    struct sheet kernel = sheet_for(PARITY_C64, (struct shape){.ndim = 3, .dims = {16, 3, 3}});
    cr_expect(kernel.is_matrix);
    cr_expect_eq(kernel.width, 18);
    struct sheet vector = sheet_for(PARITY_F32, (struct shape){.ndim = 1, .dims = {1000}});
    cr_expect_not(vector.is_matrix);
    cr_expect_eq(vector.row_bands, 4);
    cr_expect_eq(sheet_for(PARITY_F32, (struct shape){0}).row_bands, 1);
}
