/* Compiled as C++ and as CUDA, after every public header. */
#include <numparity/numparity.h>
#include <vector>

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>

static_assert(PARITY_DTYPE_OF(static_cast<__half *>(nullptr)) == PARITY_F16, "");
static_assert(PARITY_DTYPE_OF(static_cast<__nv_bfloat16 *>(nullptr)) == PARITY_BF16, "");

__global__ void twice(float *x)
{
    x[threadIdx.x] *= 2;
}
#endif

namespace
{

void rows(parity_run *run)
{
    int height = 7;
    parity_range mine = parity_split(run, "dp", static_cast<size_t>(height));
    size_t first = parity_setting_flag(run, "misplace", false) ? 0 : mine.first;
    std::vector<float> y(mine.count);
    for (size_t i = 0; i < mine.count; i++)
        y[i] = static_cast<float>(parity_normal(run, "x", first + i));
    PARITY_RECORD(run, "y", y.data(), .shape = {height}, .split = {"dp"});
    PARITY_RECORD(run, "height", &height);
}

} // namespace

TestSuite(cpp, .timeout = 200);

PARITY_TEST(cpp, passes, .layouts = "dp=2", .workload = rows, .policy = "bitwise: {}");
PARITY_TEST(cpp, fails, .workload = rows, .layouts = "dp=2,misplace=on");

Test(cpp, close)
{
    std::vector<double> x{1, 2}, y{1, 2.001};
    parity_expect_close(x.data(), x.data(), x.size());
    parity_assert_close(x.data(), y.data(), x.size(), .policy = "norm: {bound: 0.01}");
}

Test(cpp, far)
{
    std::vector<double> x{1, 2}, y{1, 2.001};
    parity_assert_close(x.data(), y.data(), x.size());
}
