/* Each method of reducing by bin, at the sizes and skews that choose it or strain it. */
#include "tests/harness/harness.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "tests/harness/operators.h"

typedef enum { UNIFORM, ZIPF, EQUAL, SORTED, NEIGHBOURS, SKEWS } Skew;

static size_t skewed_key(Skew skew, size_t i, size_t n, size_t bins)
{
    switch (skew) {
    case ZIPF:
        return (size_t)pow((double)bins, (double)random_below(1 << 20) / (1 << 20)) - 1;
    case EQUAL:
        return bins - 1;
    case SORTED:
        return i * 50 / n * (bins / 50);
    case NEIGHBOURS:
        return bins - 1 - random_below(bins < 6 ? bins : 6);
    default:
        return random_below(bins);
    }
}

static int32_t *skewed_keys(Skew skew, size_t n, size_t bins)
{
    int32_t *keys = host_array(int32_t, n);
    for (size_t i = 0; i < n; i++)
        keys[i] = (int32_t)skewed_key(skew, i, n, bins);
    return keys;
}

/* A real card takes windows of bins only for a longer input than the stand-in does. */
static size_t long_enough_for_windows(size_t bins)
{
    return bins * (running_on(ON_CARD) ? 35 : 1) + SEVERAL_TILES;
}

/* ---- Counts and integers ---- */

static void check_counts(int32_t *keys, size_t n, size_t bins)
{
    uint64_t *want = host_array(uint64_t, bins);
    uint64_t *got = blank(uint64_t, bins);
    for (size_t i = 0; i < n; i++) {
        if (i % 1000 == 999)
            keys[i] = i % 3 ? (int32_t)bins : -1;
        else
            want[keys[i]]++;
    }
    assert_ok(rj_histogram_even(rj, input(keys, n), rj_array(got, bins), rj_constant(0), rj_constant(bins)));
    assert_items(got, want, bins);
}

/* On an H100 these are cells of 8 bits in one window, and in two. A short input has a cache. */
SLOW_TEST(a_histogram_of_many_bins_is_exact_at_every_skew)
{
    for (size_t bins = 120003; bins < 300000; bins *= 2)
        for (Skew skew = 0; skew < SKEWS; skew++) {
            const size_t n = long_enough_for_windows(bins);
            check_counts(skewed_keys(skew, n, bins), n, bins);
            check_counts(skewed_keys(skew, 20011, bins), 20011, bins);
        }
}

/* Each block must count two neighbouring bins past 2^16. */
SLOW_TEST(histogram_counts_of_16_bits_carry_when_they_wrap)
{
    enum { BINS = 65536 };
    const size_t n = running_on(ON_CARD) ? 30000001 : 900001;
    int32_t *keys = host_array(int32_t, n);
    for (size_t i = 0; i < n; i++)
        keys[i] = (int32_t)(i % 4 == 3 ? random_below(BINS) : BINS - 1 - random_below(2));
    check_counts(keys, n, BINS);
}

/* These take copies, three windows, and a cache. */
SLOW_TEST(scatter_reduce_carries_between_the_halves_of_64_bit_sums)
{
    static const size_t shapes[][2] = {{100, 100}, {70001, 70001}, {70001, 0}};
    for (size_t k = 0; k < COUNT(shapes); k++)
        for (Skew skew = 0; skew < SKEWS; skew++) {
            const size_t bins = shapes[k][0];
            const size_t n = long_enough_for_windows(shapes[k][1]) / (shapes[k][1] ? 1 : 3);
            const int32_t *map = skewed_keys(skew, n, bins);
            int64_t *in = host_array(int64_t, n);
            int64_t *want = host_array(int64_t, bins);
            int64_t *got = blank(int64_t, bins);
            for (size_t i = 0; i < n; i++) {
                in[i] = (int64_t)random_bits() >> (28 + random_below(36));
                want[map[i]] += in[i];
            }
            assert_ok(
                rj_scatter_reduce(rj, input(in, n), input(map, n), rj_array(got, bins), rj_constant(0), rj_plus));
            assert_items(got, want, bins);
        }
}

/* ---- Extremes of floats ---- */

/* Zeros of both signs, NaNs with payloads, the ends of the range, and ordinary numbers. */
static double awkward_double(void)
{
    static const double special[] = {0, 0, 0, DBL_TRUE_MIN, FLT_TRUE_MIN, DBL_MAX, INFINITY, 1, 1 + DBL_EPSILON};
    const uint64_t payload = random_bits() | 0x7FF8000000000000;
    double x = random_below(4) ? special[random_below(COUNT(special))] : (double)random_below(99) / 7;
    if (random_below(5) == 0)
        memcpy(&x, &payload, sizeof x);
    return random_below(2) ? x : -x;
}

/* NaN is last. */
static bool goes_before(double a, double b)
{
    return !isnan(a) && !(a >= b);
}

#define CHECK_EXTREMES(T, n, bins, wants_greatest) \
    do { \
        const T init = (T)awkward_double(); \
        const int32_t *map = random_integers(n, bins); \
        T *in = host_array(T, n); \
        T *want = host_array(T, bins); \
        T *got = blank(T, bins); \
        for (size_t k = 0; k < (bins); k++) \
            want[k] = init; \
        for (size_t i = 0; i < (n); i++) { \
            in[i] = (T)awkward_double(); \
            if ((wants_greatest) ? goes_before(want[map[i]], in[i]) : goes_before(in[i], want[map[i]])) \
                want[map[i]] = in[i]; \
        } \
        assert_ok(rj_scatter_reduce(rj, input(in, n), input(map, n), rj_array(got, bins), rj_constant(init), \
                                    (wants_greatest) ? rj_max : rj_min)); \
        assert_items(got, want, bins); \
    } while (0)

SLOW_TEST(scatter_reduce_gives_the_first_of_equal_zeros_and_nans)
{
    for (size_t trial = 0; trial < 30; trial++) {
        const size_t n = trial ? 1500 : SEVERAL_TILES;
        CHECK_EXTREMES(float, n, 600, true);
        CHECK_EXTREMES(double, n, 600, false);
    }
}

/* ---- In order ---- */

static void check_order(Skew skew, size_t n, size_t bins)
{
    const uint32_t *in = random_array(uint32_t, n);
    const int32_t *map = skewed_keys(skew, n, bins);
    const uint32_t init = (uint32_t)random_bits();
    uint32_t *want = host_array(uint32_t, bins);
    uint32_t *got = blank(uint32_t, bins);
    for (size_t k = 0; k < bins; k++)
        want[k] = init;
    for (size_t i = 0; i < n; i++)
        want[map[i]] = compose32(want[map[i]], in[i]);
    assert_ok(rj_scatter_reduce(rj, input(in, n), input(map, n), rj_array(got, bins), rj_constant(init),
                                rj_fn(compose32)));
    assert_items(got, want, bins);
}

SLOW_TEST(scatter_reduce_keeps_the_order_at_every_length_and_skew)
{
    EACH_SIZE(n)
        check_order(UNIFORM, n, 63);
    for (Skew skew = 0; skew < SKEWS; skew++) {
        check_order(skew, SEVERAL_TILES, 63);
        check_order(skew, SEVERAL_TILES, 4900);
    }
}

/* The first is the largest table, and the second is sorted. */
SLOW_TEST(scatter_reduce_keeps_the_order_on_both_sides_of_the_largest_table)
{
    check_order(ZIPF, 2 * SEVERAL_TILES, 22528);
    check_order(ZIPF, SEVERAL_TILES, 22529);
}

SLOW_TEST(scatter_reduce_adds_every_float_once_and_keeps_negative_zeros)
{
    enum { N = 3 * SEVERAL_TILES, BINS = 1000 };
    for (Skew skew = 0; skew < SKEWS; skew++) {
        const int32_t *map = skewed_keys(skew, N, BINS);
        float *in = host_array(float, N);
        float *want = host_array(float, BINS);
        float *got = blank(float, BINS);
        for (size_t k = 0; k < BINS; k++)
            want[k] = -0.0F;
        for (size_t i = 0; i < N; i++) {
            in[i] = map[i] % 7 ? (float)random_below(100) : -0.0F;
            want[map[i]] += in[i];
        }
        assert_ok(
            rj_scatter_reduce(rj, input(in, N), input(map, N), rj_array(got, BINS), rj_constant(-0.0F), rj_plus));
        assert_items(got, want, BINS);
    }
}

/* The output has room for more bins than a table has. */
SLOW_TEST(scatter_reduce_of_truncated_floats_gives_the_bits_of_a_slice)
{
    enum { N = SEVERAL_TILES, ROOM = 30000 };
    static const size_t shapes[][2] = {{N - 5, 1000}, {777, 600}, {0, 1000}, {N - 9, ROOM - 1}, {0, 0}};
    const rj_iter in = input(random_floats(N), N);
    const rj_iter one = rj_constant(1.0F);
    for (size_t k = 0; k < COUNT(shapes); k++) {
        const size_t n = shapes[k][0];
        const size_t bins = shapes[k][1];
        const rj_iter map = input(random_integers(N, bins ? bins : 1), N);
        const rj_iter length = input(&n, 1);
        float *want = blank(float, ROOM);
        float *got = blank(float, ROOM);
        assert_ok(
            rj_scatter_reduce(rj, rj_sliced(in, 0, n), rj_sliced(map, 0, n), rj_array(want, bins), one, rj_plus));
        assert_ok(rj_scatter_reduce(rj, rj_truncated(in, length), rj_truncated(map, length),
                                    rj_truncated(rj_array(got, ROOM), input(&bins, 1)), one, rj_plus));
        assert_items(got, fetched(want, ROOM), ROOM);
    }
}

SLOW_TEST(scatter_reduce_of_floats_refuses_an_index_outside_the_output)
{
    enum { N = 3000, BINS = 1000 };
    const rj_iter in = input(random_floats(N), N);
    const rj_iter out = rj_array(blank(float, BINS), BINS);
    const rj_functor ops[] = {rj_plus, rj_max};
    for (size_t k = 0; k < COUNT(ops); k++) {
        int32_t *map = random_integers(N, BINS);
        map[N - 1] = BINS;
        assert_refused(rj_scatter_reduce(rj, in, input(map, N), out, rj_constant(0.0F), ops[k]), RJ_ERROR_RANGE,
                       "map", "1000");
        map[N - 1] = 0;
        map[70] = -7;
        assert_refused(rj_scatter_reduce(rj, in, input(map, N), out, rj_constant(0.0F), ops[k]), RJ_ERROR_RANGE,
                       "map", "-7");
    }
}
