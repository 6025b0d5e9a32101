/* Bugs in parallel code, each on enough varied elements to be told apart. */
#include <numparity/numparity.h>
#include <string.h>

enum { SAMPLES = 16, WIDTH = 1024, SIDE = 40, DEPTH = 64 };

static bool has_bug(parity_run *run, const char *name)
{
    return strcmp(parity_setting(run, "bug", ""), name) == 0;
}

static void gradient(parity_run *run)
{
    parity_range samples = parity_split(run, "dp", SAMPLES);
    parity_range columns = parity_split(run, "tp", WIDTH);
    float x[WIDTH], g[WIDTH] = {0};
    parity_fill_normal(run, "x", columns.first, x, columns.count, PARITY_F32, 0, 1);
    PARITY_RECORD(run, "x", x, .shape = {WIDTH}, .split = {"tp"});

    size_t divisor = has_bug(run, "sum") || has_bug(run, "local_mean") ? samples.count : SAMPLES;
    for (size_t s = samples.first; s < samples.first + samples.count; s++)
        for (size_t j = 0; j < columns.count; j++)
            g[j] += (float)parity_normal(run, "g", s * WIDTH + columns.first + j) / (float)divisor;
    if (!has_bug(run, "unreduced") && !has_bug(run, "local_mean"))
        parity_allreduce(run, "dp", g, columns.count, PARITY_F32);
    for (size_t j = 0; j < columns.count; j++) {
        g[j] *= has_bug(run, "twice") && parity_rank(run) == 2 ? 2 : 1;
        g[j] *= has_bug(run, "own_order") && parity_rank(run) == 1 ? 1 + 0x1p-23F : 1;
    }
    PARITY_RECORD(run, "w.grad", g, .shape = {WIDTH}, .split = {"tp"});
}

PARITY_TEST(bugs, gradient, .workload = gradient, .policy = "norm: {bound: 1e-5}",
            .layouts = "dp=2,bug=unreduced; dp=2,tp=2,bug=unreduced; dp=4,bug=local_mean; "
                       "tp=4,bug=twice; dp=2,bug=own_order");

PARITY_TEST(bugs, sum, .workload = gradient, .policy = "norm: {bound: 1e-5}", .params = "bug=sum",
            .layouts = "dp=8; tp=2; dp=2,tp=2");

/* Shifts the labels after the sequence was split. */
static void labels(parity_run *run)
{
    parity_range own = parity_split(run, "cp", WIDTH);
    int shifted[WIDTH];
    for (size_t i = 0; i < own.count; i++)
        shifted[i] = (int)(parity_bits(run, "tokens", own.first + (i + 1) % own.count) % 50000);
    PARITY_RECORD(run, "labels", shifted, .shape = {WIDTH}, .split = {"cp"});
}

PARITY_TEST(bugs, labels, .workload = labels, .layouts = "cp=2");

/* Averages the means of two micro-batches of unequal length. */
static void loss(parity_run *run)
{
    float losses[WIDTH], sums[2] = {0}, step[WIDTH];
    size_t first = WIDTH / 4;
    parity_fill_uniform(run, "losses", 0, losses, WIDTH, PARITY_F32, 0, 2);
    for (size_t i = 0; i < WIDTH; i++)
        sums[i >= first] += losses[i] *= i < first ? 4 : 1;
    PARITY_RECORD(run, "token_losses", losses, .shape = {WIDTH});
    bool averaged = has_bug(run, "means");
    float mean = averaged ? (sums[0] / (float)first + sums[1] / (float)(WIDTH - first)) / 2
                          : (sums[0] + sums[1]) / WIDTH;
    PARITY_RECORD(run, "loss", &mean);
    for (size_t i = 0; i < WIDTH; i++)
        step[i] = losses[i] / (averaged ? 2 * (float)(i < first ? first : WIDTH - first) : WIDTH);
    PARITY_RECORD(run, "token.grad", step, .shape = {WIDTH});
}

PARITY_TEST(bugs, loss, .workload = loss, .layouts = "bug=means");

static void dropout(parity_run *run)
{
    const char *mask = has_bug(run, "new_mask") ? "second mask" : "mask";
    float x[WIDTH], y[WIDTH];
    parity_fill_normal(run, "x", 0, x, WIDTH, PARITY_F32, 0, 1);
    PARITY_RECORD(run, "input", x, .shape = {WIDTH});
    for (size_t i = 0; i < WIDTH; i++)
        y[i] = parity_uniform(run, mask, i) < 0.5 ? 2 * x[i] : 0;
    PARITY_RECORD(run, "dropped", y, .shape = {WIDTH});
    for (size_t i = 0; i < WIDTH; i++)
        y[i] += x[i];
    PARITY_RECORD(run, "output", y, .shape = {WIDTH});
}

PARITY_TEST(bugs, dropout, .workload = dropout, .policy = "bitwise: {}", .layouts = "bug=new_mask");

static float operand(parity_run *run, const char *name, size_t index, uint32_t kept)
{
    union {
        float value;
        uint32_t bits;
    } number = {(float)parity_normal(run, name, index)};
    number.bits &= kept;
    return number.value;
}

static void product(parity_run *run)
{
    uint32_t kept = has_bug(run, "tf32") ? 0xffffe000 : 0xffffffff;
    static float y[SIDE * SIDE];
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        for (size_t k = 0; k < DEPTH; k++)
            y[i] += operand(run, "a", i / SIDE * DEPTH + k, kept) *
                    operand(run, "b", i % SIDE * DEPTH + k, kept);
    PARITY_RECORD(run, "y", y, .shape = {SIDE, SIDE});
}

PARITY_TEST(bugs, product, .workload = product, .layouts = "bug=tf32");
