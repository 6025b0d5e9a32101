#include "framework/device/device.h"
#include "tests/compare/checks.h"

#include <stdlib.h>

enum { ROOM = 1 << 19, TRIALS = 150 };

static int32_t memory[ROOM], dense[ROOM];

static int bitwise(const parity_view *baseline, const parity_view *candidate)
{
    return status_of(
        parity_compare_views(baseline, candidate, OPTIONS(.policy = "bitwise"), &error));
}

static int64_t draw(uint64_t *state, int64_t below)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(*state >> 33) % below;
}

/* Strides of any sign, small and large, around the middle of the memory. */
static parity_view draw_view(uint64_t *state)
{
    parity_view view = PARITY_VIEW(.dtype = PARITY_I32, .ndim = 1 + (int)draw(state, 3));
    for (int d = 0; d < view.ndim; d++) {
        int64_t reach = (int64_t[]){1, 9, 3000}[draw(state, 3)];
        view.shape[d] = 1 + (size_t)draw(state, 24);
        view.strides[d] = draw(state, 2 * reach + 1) - reach;
    }
    view.broadcast = true;
    return view;
}

static size_t gather(const parity_view *view)
{
    size_t count = 1;
    for (int d = 0; d < view->ndim; d++)
        count *= view->shape[d];
    for (size_t i = 0; i < count; i++) {
        int64_t at = ROOM / 2;
        size_t rest = i;
        for (int d = view->ndim - 1; d >= 0; rest /= view->shape[d--])
            at += (int64_t)(rest % view->shape[d]) * view->strides[d];
        dense[i] = memory[at];
    }
    return count;
}

static void fill_memory(void)
{
    for (int32_t i = 0; i < ROOM; i++)
        memory[i] = i;
}

static void try_strides(const int32_t *base, int trials)
{
    uint64_t state = 1;
    for (int trial = 0; trial < trials; trial++) {
        parity_view view = draw_view(&state), plain = PARITY_VIEW(.data = dense);
        view.data = base + ROOM / 2;
        plain.dtype = view.dtype;
        plain.ndim = view.ndim;
        memcpy(plain.shape, view.shape, sizeof view.shape);
        size_t count = gather(&view);
        cr_assert_eq(bitwise(&plain, &view), 0, "trial %d", trial);
        dense[draw(&state, (int64_t)count)]++;
        cr_assert_eq(bitwise(&view, &plain), 1, "trial %d", trial);
    }
}

Test(views, any_strides_give_the_elements_that_a_loop_does, .init = fill_memory)
{
    try_strides(memory, TRIALS);
}

static int32_t *copy_to_gpu(int gpu)
{
    void *copy;
    fill_memory();
    setenv("NUMPARITY_DEVICE_DOUBLE", SELFTEST_DEVICE_DOUBLE, 1);
    cr_assert(device_select(gpu, &error) && device_allocate(&copy, sizeof memory, &error) &&
                  device_copy(copy, memory, sizeof memory, &error) && device_select(0, &error),
              "%s", error.message);
    return copy;
}

Test(views, so_they_do_on_a_gpu)
{
    int32_t *copy = copy_to_gpu(0);
    try_strides(copy, TRIALS / 5);
    device_free(copy);
}

Test(views, a_candidate_comes_from_its_gpu_and_the_selection_stays)
{
    int32_t *copy = copy_to_gpu(1);
    parity_view host = PARITY_VIEW(.data = memory, .dtype = PARITY_I32, .ndim = 1, .shape = {ROOM});
    parity_view gpu = host;
    gpu.data = copy;
    const char *policy = "{when: {gpu: '*'}, bitwise: {}, reason: r}";
    parity_result *result = parity_compare_views(&host, &gpu, OPTIONS(.policy = policy), &error);
    expect_words(parity_result_string(result, 0, "rule.kind"), "bitwise");
    cr_expect_eq(status_of(result), 0);
    result = parity_compare_views(&gpu, &host, OPTIONS(.policy = policy), &error);
    expect_words(parity_result_string(result, 0, "rule.kind"), "fixed");
    parity_result_destroy(result);
    int selected;
    cr_expect(device_selected(&selected, &error) && selected == 0);
    device_free(copy);
}

Test(views, strides_of_zero_mean_dense_unless_broadcast)
{
    const float values[] = {1, 2, 3}, ones[] = {1, 1, 1};
    cr_expect_eq(bitwise(ROW(ones, 3), ROW(values, 3)), 1);
    cr_expect_eq(bitwise(ROW(ones, 3), F32(values, .ndim = 1, .shape = {3}, .broadcast = true)), 0);
}

Test(views, a_reversed_view_can_be_lined_up)
{
    const float stored[] = {6, 3, 5, 2, 4, 1}, wanted[] = {1, 2, 3, 4, 5, 6};
    const parity_view *view = F32(stored + 5, .ndim = 2, .shape = {3, 2}, .strides = {-2, -1});
    const parity_compare_options *both = OPTIONS(.align = LIST("transpose=*", "--reshape *"));
    cr_expect_eq(status_of(parity_compare_views(ROW(wanted, 6), view, both, &error)), 0);
}

Test(views, what_would_go_uncompared_is_refused)
{
    const float x[] = {1, 2};
    const struct {
        const parity_view *view;
        const char *words;
    } cases[] = {
        {F32(x, .shape = {2}), "candidate: .shape has more than the 0 dimensions"},
        {F32(x, .ndim = 17), "0 to 16 dimensions"},
        {ROW(NULL, 2), ".data is NULL"},
        {ROW(x, SIZE_MAX), "2^56"},
        {F32(x, .ndim = 1, .shape = {3}, .strides = {INT64_MIN}), "strides reach"},
        {F32(x, .ndim = 1, .shape = {2}, .strides = {-(INT64_C(1) << 55)}), "below address 0"},
        {F32(x, .packed = true), "only f4"},
        {&PARITY_VIEW(.data = x), "give .dtype"},
        {&(parity_view){.data = x, .dtype = PARITY_F32}, "make it with PARITY_VIEW"},
        {NULL, "the view is NULL"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_refusal(parity_compare_views(ROW(x, 2), cases[i].view, NULL, &error),
                       cases[i].words);
        cr_expect_null(parity_compare_views(cases[i].view, ROW(x, 2), NULL, NULL));
    }
    cr_expect_eq(bitwise(ROW(NULL, 0), ROW(NULL, 0)), 2);
}
