/* Every collective against a plain oracle, on every transport. Each rank works out all members'
 * inputs and the right answer by itself, and a wrong bit ends the case as an error. */
#include <math.h>
#include <numparity/numparity.h>
#include <string.h>

#define EVERYWHERE(layout) layout "; " layout ",transport=mpi; " layout ",transport=nccl; "

enum { MOST_MEMBERS = 128 };
enum order { NATIVE, EXACT, RING, TREE, CHAIN };

static const parity_dtype floats[] = {PARITY_F64, PARITY_F32, PARITY_F16, PARITY_BF16};

struct team {
    parity_run *run;
    const char *axis;
    int size, me;
    uint64_t salt; /* differs between the groups along an axis */
};

static struct team team_along(parity_run *run, const char *axis, const char *across)
{
    return (struct team){run, axis, parity_axis_size(run, axis), parity_axis_index(run, axis),
                         across ? (uint64_t)parity_axis_index(run, across) : 0};
}

static void expect(const struct team *team, bool holds, const char *what, size_t index)
{
    if (!holds)
        parity_fail(team->run, "%s on %s is wrong at %zu", what, team->axis, index);
}

static void record_done(parity_run *run)
{
    float done = 1;
    PARITY_RECORD(run, "done", &done);
}

static uint64_t bits_of(const struct team *team, int member, size_t index)
{
    uint64_t x = (team->salt << 48 ^ (uint64_t)member << 36 ^ index) * 0x9e3779b97f4a7c15U + 1;
    x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9U;
    return x ^ x >> 32;
}

static double load(const void *buffer, size_t index, parity_dtype dtype)
{
    double value;
    parity_convert(&value, PARITY_F64, (const char *)buffer + index * parity_dtype_size(dtype),
                   dtype, 1, NULL);
    return value;
}

static double rounded(double value, parity_dtype dtype)
{
    double stored;
    parity_convert(&stored, dtype, &value, PARITY_F64, 1, NULL);
    return load(&stored, 0, dtype);
}

/* Whole multiples of 2^-52 below 16 in f64, and of 2^-36 otherwise: so long double holds an exact
 * sum of 128 of them, and for the narrow dtypes double does too. */
static double term(const struct team *team, int member, size_t index, parity_dtype dtype)
{
    int64_t bits = (int64_t)bits_of(team, member, index);
    return dtype == PARITY_F64 ? ldexp((double)(bits >> 7), -52)
                               : rounded(ldexp((double)(bits >> 23), -36), dtype);
}

static double tree_sum(const double *terms, int count, parity_dtype dtype)
{
    int left = 1;
    while (2 * left < count)
        left *= 2;
    return count == 1
               ? terms[0]
               : rounded(tree_sum(terms, left, dtype) + tree_sum(terms + left, count - left, dtype),
                         dtype);
}

/* `last` is the member at which the ring ends for this element. */
static void expect_sum(const struct team *team, double got, size_t index, parity_dtype dtype,
                       int last)
{
    static const char *const orders[] = {"native", "exact", "ring", "tree", "chain", NULL};
    enum order order = parity_setting_choice(team->run, "order", orders);
    int start = order == RING ? (last + 1) % team->size : 0;
    double terms[MOST_MEMBERS] = {0}, chain = 0, magnitude = 0;
    long double exact = 0;
    for (int i = 0; i < team->size; i++) {
        terms[i] = term(team, (start + i) % team->size, index, dtype);
        chain = rounded(chain + terms[i], dtype);
        exact += terms[i];
        magnitude += fabs(terms[i]);
    }
    double want = order == TREE    ? tree_sum(terms, team->size, dtype)
                  : order == EXACT ? rounded((double)exact, dtype)
                                   : chain;
    double epsilon = dtype == PARITY_F64 ? 0x1p-52 : dtype == PARITY_F32 ? 0x1p-23 : 0x1p-7;
    double slack = order == NATIVE ? team->size * epsilon * magnitude : 0;
    expect(team, fabs(got - want) <= slack, parity_dtype_name(dtype), index);
}

static void *terms_of(const struct team *team, size_t count, parity_dtype dtype)
{
    double *wide = parity_alloc(team->run, count, sizeof *wide);
    void *buffer = parity_alloc(team->run, count, parity_dtype_size(dtype));
    for (size_t i = 0; i < count; i++)
        wide[i] = term(team, team->me, i, dtype);
    parity_convert(buffer, dtype, wide, PARITY_F64, count, NULL);
    return buffer;
}

/* Checking a long buffer at every 61st element still visits every slice of it many times. */
static size_t stride_for(size_t count)
{
    return count > 1000 ? 61 : 1;
}

static void check_allreduce(const struct team *team, size_t count, parity_dtype dtype)
{
    void *buffer = count ? terms_of(team, count, dtype) : NULL;
    parity_allreduce(team->run, team->axis, buffer, count, dtype);
    size_t first = 0, members = (size_t)team->size;
    for (size_t last = 0; last < members; last++) {
        size_t length = count / members + (last < count % members);
        for (size_t back = 0; back < length; back += stride_for(count)) {
            size_t i = first + length - 1 - back;
            expect_sum(team, load(buffer, i, dtype), i, dtype, (int)last);
        }
        first += length;
    }
}

/* Member m has `unit` times 2, 0, 1, 2, 0, ... elements. */
static parity_range uneven_piece(int member, size_t unit)
{
    parity_range piece = {0, 0};
    for (int i = 0; i <= member; i++)
        piece = (parity_range){piece.first + piece.count, (size_t)(i + 2) % 3 * unit};
    return piece;
}

static void check_reduce_scatter(const struct team *team, size_t unit, parity_dtype dtype,
                                 bool in_place)
{
    parity_range mine = uneven_piece(team->me, unit);
    size_t count = uneven_piece(team->size, unit).first, size = parity_dtype_size(dtype);
    char *whole = terms_of(team, count, dtype);
    void *piece = in_place ? whole + mine.first * size : parity_alloc(team->run, mine.count, size);
    parity_reduce_scatter(team->run, team->axis, whole, count, mine.count ? piece : NULL,
                          mine.count, dtype);
    for (size_t i = 0; i < mine.count; i += stride_for(count))
        expect_sum(team, load(piece, i, dtype), mine.first + i, dtype, team->me);
}

static void sums(parity_run *run)
{
    struct team team = team_along(run, "dp", NULL);
    for (size_t i = 0; i < sizeof floats / sizeof *floats; i++) {
        check_allreduce(&team, 0, floats[i]);
        check_allreduce(&team, 2, floats[i]);
        check_allreduce(&team, 131, floats[i]);
        check_reduce_scatter(&team, 7, floats[i], i % 2);
    }
    check_allreduce(&team, 120001, PARITY_F64);
    check_reduce_scatter(&team, 11003, PARITY_F64, true);
    record_done(run);
}

PARITY_TEST(collectives, sums, .workload = sums,
            .layouts = EVERYWHERE("dp=5,order=exact") EVERYWHERE("dp=5,order=ring")
                EVERYWHERE("dp=5,order=tree") EVERYWHERE("dp=5,order=chain") EVERYWHERE("dp=3"));

static void check_allgather(const struct team *team, size_t unit, bool in_place)
{
    parity_range mine = uneven_piece(team->me, unit);
    size_t count = uneven_piece(team->size, unit).first;
    uint64_t *whole = parity_alloc(team->run, count, sizeof *whole);
    uint64_t *piece = in_place ? whole + mine.first : parity_alloc(team->run, mine.count, 8);
    for (size_t i = 0; i < mine.count; i++)
        piece[i] = bits_of(team, 0, mine.first + i);
    parity_allgather(team->run, team->axis, piece, mine.count, whole, count, PARITY_U64);
    for (size_t i = 0; i < count; i++)
        expect(team, whole[i] == bits_of(team, 0, i), "allgather", i);
}

static void check_alltoall(const struct team *team, size_t unit)
{
    size_t out[MOST_MEMBERS], in[MOST_MEMBERS], room = 2 * unit * (size_t)team->size, at = 0;
    uint64_t *send = parity_alloc(team->run, room, 8), *receive = parity_alloc(team->run, room, 8);
    for (int other = 0; other < team->size; other++) {
        out[other] = (size_t)(team->me + 2 * other + 1) % 3 * unit;
        in[other] = (size_t)(other + 2 * team->me + 1) % 3 * unit;
        for (size_t i = 0; i < out[other]; i++)
            send[at++] = bits_of(team, team->me * team->size + other, i);
    }
    parity_alltoall(team->run, team->axis, send, out, receive, in, PARITY_U64);
    at = 0;
    for (int other = 0; other < team->size; other++)
        for (size_t i = 0; i < in[other]; i++, at++)
            expect(team, receive[at] == bits_of(team, other * team->size + team->me, i), "alltoall",
                   at);
}

static uint64_t *message_of(const struct team *team, int member, size_t count)
{
    uint64_t *message = parity_alloc(team->run, count, sizeof *message);
    for (size_t i = 0; i < count; i++)
        message[i] = bits_of(team, member, i + count);
    return message;
}

static void check_broadcast(const struct team *team, size_t count, int root)
{
    uint64_t *buffer = message_of(team, team->me, count);
    parity_broadcast(team->run, team->axis, buffer, count, PARITY_U64, root);
    expect(team, !memcmp(buffer, message_of(team, root, count), 8 * count), "broadcast", count);
}

/* Everyone sends first, and a collective overtakes the messages. */
static void check_halo(const struct team *team, size_t longest)
{
    const size_t counts[] = {3, longest, 0, 5};
    int next = (team->me + 1) % team->size, previous = (team->me + team->size - 1) % team->size;
    for (size_t i = 0; i < 4; i++)
        parity_send(team->run, team->axis, message_of(team, team->me, counts[i]), counts[i],
                    PARITY_U64, next);
    parity_barrier(team->run, team->axis);
    uint64_t *got = parity_alloc(team->run, longest, sizeof *got);
    for (size_t i = 0; i < 4; i++) {
        parity_receive(team->run, team->axis, got, counts[i], PARITY_U64, previous);
        expect(team, !memcmp(got, message_of(team, previous, counts[i]), 8 * counts[i]), "receive",
               i);
    }
}

static void check_other_dtypes(const struct team *team)
{
    int n = team->size, me = team->me;
    int8_t wrapping = 100, highest[] = {(int8_t)(me - 1), (int8_t)(-1 - me)};
    bool any[] = {me == n - 1, false, true};
    float complex_parts[] = {(float)me, 2};
    float greatest[] = {me == n / 2 ? NAN : 1, me == n - 1 ? 0.0F : -0.0F, (float)-me, -INFINITY};
    parity_allreduce(team->run, team->axis, &wrapping, 1, PARITY_I8);
    parity_allreduce(team->run, team->axis, any, 3, PARITY_BOOL);
    parity_allreduce(team->run, team->axis, complex_parts, 1, PARITY_C64);
    parity_allreduce_max(team->run, team->axis, highest, 2, PARITY_I8);
    parity_allreduce_max(team->run, team->axis, greatest, 4, PARITY_F32);
    expect(team, wrapping == (int8_t)(100 * n), "i8", 0);
    expect(team, !memcmp(any, "\1\0\1", 3), "bool", 0);
    expect(team, 2 * (int)complex_parts[0] == n * (n - 1) && (int)complex_parts[1] == 2 * n, "c64",
           0);
    expect(team, highest[0] == n - 2 && highest[1] == -1, "max of i8", 0);
    expect(team, isnan(greatest[0]) && !signbit(greatest[1]), "max of f32", 0);
    expect(team, greatest[2] == 0 && greatest[3] == -INFINITY, "max of f32", 2);
}

/* The huge terms cancel only at the very end, so a sum that any rank rounds loses the others. */
static void check_unrounded(const struct team *team, size_t unit)
{
    size_t count = uneven_piece(team->size, unit).first, first = (size_t)team->me;
    parity_partials *sums = parity_partials_create(first + count);
    parity_accumulator *total = parity_accumulator_create();
    float *x = parity_alloc(team->run, count, 4), *out = parity_alloc(team->run, count, 4), sum;
    for (int pass = 0; pass < 3; pass++) {
        float huge = pass == 1 && team->me == 0                ? 0x1p100F
                     : pass == 2 && team->me == team->size - 1 ? -0x1p100F
                                                               : 0;
        for (size_t i = 0; i < count; i++)
            x[i] = pass ? huge : (float)(i + 1);
        parity_partials_add(sums, first, x, PARITY_F32, count, NULL);
        parity_accumulator_add(total, x, PARITY_F32, 1, NULL);
    }
    parity_allreduce_accumulator(team->run, team->axis, total);
    parity_accumulator_round(total, &sum, PARITY_F32, NULL);
    expect(team, sum == (float)team->size, "allreduce_accumulator", 0);

    parity_allreduce_partials(team->run, team->axis, sums, first, count, out, PARITY_F32);
    for (size_t i = 0; i < count; i++)
        expect(team, out[i] == (float)((i + 1) * (size_t)team->size), "allreduce_partials", i);
    parity_range mine = uneven_piece(team->me, unit);
    parity_reduce_scatter_partials(team->run, team->axis, sums, first, count, x, mine.count,
                                   PARITY_F32);
    for (size_t i = 0; i < mine.count; i++)
        expect(team, x[i] == out[mine.first + i], "reduce_scatter_partials", i);
    parity_partials_destroy(sums);
    parity_accumulator_destroy(total);
}

static void check_all_small(const struct team *team)
{
    check_allreduce(team, 9, PARITY_BF16);
    check_reduce_scatter(team, 1, PARITY_F32, false);
    check_allgather(team, 0, false);
    check_allgather(team, 3, false);
    check_alltoall(team, 2);
    check_broadcast(team, 0, 0);
    check_broadcast(team, 17, team->size - 1);
    check_halo(team, 9);
    check_other_dtypes(team);
    check_unrounded(team, 2);
}

static void groups(parity_run *run)
{
    static const char *const axes[][2] = {
        {"dp", "tp"}, {"tp", "dp"}, {"dp,tp", NULL}, {"tp,dp", NULL}, {"pp", "dp,tp"}};
    for (size_t i = 0; i < sizeof axes / sizeof *axes; i++) {
        struct team team = team_along(run, axes[i][0], axes[i][1]);
        check_all_small(&team);
    }
    /* Longer than an inbox, and than one MPI message. */
    struct team team = team_along(run, "tp", "dp");
    check_allgather(&team, 300007, true);
    check_alltoall(&team, 70001);
    check_broadcast(&team, 150001, 0);
    check_halo(&team, 530001);
    check_unrounded(&team, 3001);
    record_done(run);
}

PARITY_TEST(collectives, groups, .workload = groups, .layouts = EVERYWHERE("dp=3,tp=2"));

static void crowd(parity_run *run)
{
    struct team team = team_along(run, "dp", NULL);
    check_all_small(&team);
    record_done(run);
}

PARITY_TEST(collectives, crowd, .workload = crowd, .layouts = "dp=128,order=ring");
PARITY_TEST(collectives, spread, .workload = crowd,
            .layouts = "dp=3,order=ring; dp=3,order=ring,threads=1");

/* 256 + 1 + 1 + 1 in bf16, where the step above 256 is 2. Rank 0 is last in this element's ring. */
static void worked(parity_run *run)
{
    static const char *const orders[] = {"exact", "ring", "tree", "chain", NULL};
    static const double answers[] = {260, 260, 258, 256};
    struct team team = team_along(run, "dp", NULL);
    parity_bf16 x = {team.me ? 0x3f80 : 0x4380};
    parity_allreduce(run, "dp", &x, 1, PARITY_BF16);
    double want = team.size == 1 ? 256 : answers[parity_setting_choice(run, "order", orders)];
    expect(&team, load(&x, 0, PARITY_BF16) == want, "the example", 0);
    record_done(run);
}

PARITY_TEST(collectives, worked, .workload = worked,
            .layouts = "dp=4,order=exact; dp=4,order=ring; dp=4,order=tree; dp=4,order=chain");
