#include <numparity/reduce.h>

int main(void)
{
    const double terms[] = {1e100, 1, -1e100};
    return parity_sum_f64(terms, 3) == 1 ? 0 : 1;
}
