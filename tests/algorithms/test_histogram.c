/* rj_histogram_even, rj_histogram_range and rj_scatter_reduce. */
#include "tests/harness/harness.h"

#include <float.h>
#include <math.h>

#include "tests/harness/operators.h"

__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 Product;

/* The last is too many for a GPU's shared memory. */
enum { N = SEVERAL_TILES, SOME_BINS = 5000, MANY_BINS = 70001 };

static void count_exactly(uint64_t *counts, size_t bins, Wide x, Wide lower, Wide upper)
{
    if (x >= lower && x < upper)
        counts[(size_t)((Product)(x - lower) * bins / (Product)(upper - lower))]++;
}

static void check_even(const int32_t *in, size_t n, size_t bins, int64_t lower, int64_t upper)
{
    uint64_t *want = host_array(uint64_t, bins);
    uint64_t *got = blank(uint64_t, bins);
    for (size_t i = 0; bins && i < n; i++)
        count_exactly(want, bins, in[i], lower, upper);
    assert_ok(rj_histogram_even(rj, input(in, n), rj_array(got, bins), rj_constant(lower), rj_constant(upper)));
    assert_items(got, want, bins);
}

TEST(a_histogram_counts_at_every_length)
{
    EACH_SIZE(n)
        check_even(random_integers(n, 1100), n, 256, 30, 1000);
}

TEST(a_histogram_may_have_any_number_of_bins)
{
    static const size_t bins[] = {0, 1, 7, SOME_BINS, 50000, MANY_BINS};
    int32_t *equal = host_array(int32_t, N);
    for (size_t k = 0; k < COUNT(bins); k++) {
        check_even(random_integers(N, 60000), N, bins[k], -5, 59000);
        check_even(equal, N, bins[k], -5, 5);
    }
}

TEST(a_histogram_may_give_each_integer_its_own_bin)
{
    int32_t *in = random_integers(N, 300);
    in[0] = INT32_MIN;
    in[1] = INT32_MIN + 2;
    in[2] = INT32_MAX;
    in[3] = -1;
    check_even(in, N, 256, 20, 276);
    check_even(in, N, 9, INT32_MIN, INT32_MIN + 9);
    check_even(in, N, 9, INT32_MAX - 3, INT32_MAX + 6LL);
}

/* The k-th of three numbers about each edge, both bounds included. */
static Wide near_edge(size_t k, size_t bins, Wide lower, Wide upper)
{
    return lower + (upper - lower) * (Wide)(k / 3) / (Wide)bins + (Wide)(k % 3) - 1;
}

SLOW_TEST(histogram_bins_of_32_bit_integers_are_exact_at_their_edges)
{
    static const int64_t bounds[][2] = {
        {INT32_MIN, INT32_MAX + 1LL}, {INT32_MIN, INT32_MAX}, {-7, 12}, {5, 6}, {1, 1LL << 32}, {-3000000000, 1000},
        {1LL << 40, 1LL << 41},       {INT64_MIN, INT64_MAX}};
    for (size_t b = 0; b < COUNT(bounds); b++)
        for (size_t bins = 3; bins < 2000; bins = bins * 7 + 1) {
            int32_t *in = host_array(int32_t, 3 * bins + 3);
            for (size_t k = 0; k < 3 * bins + 3; k++)
                in[k] = (int32_t)near_edge(k, bins, bounds[b][0], bounds[b][1]);
            check_even(in, 3 * bins + 3, bins, bounds[b][0], bounds[b][1]);
        }
}

SLOW_TEST(histogram_bins_of_64_bit_integers_are_exact_between_bounds_in_memory)
{
    for (size_t trial = 0; trial < 40; trial++) {
        const size_t bins = 1 + random_below(300);
        const size_t n = 3 * bins + 3;
        const int64_t lower = trial ? -(int64_t)(random_bits() >> (2 + trial)) : 0;
        const uint64_t upper = trial ? random_bits() >> trial : UINT64_MAX;
        uint64_t *in = host_array(uint64_t, n);
        uint64_t *want = host_array(uint64_t, bins);
        uint64_t *got = blank(uint64_t, bins);
        for (size_t k = 0; k < n; k++) {
            in[k] = (uint64_t)near_edge(k, bins, lower, upper);
            count_exactly(want, bins, in[k], lower, upper);
        }
        assert_ok(rj_histogram_even(rj, input(in, n), rj_array(got, bins), input(&lower, 1), input(&upper, 1)));
        assert_items(got, want, bins);
    }
}

SLOW_TEST(a_histogram_counts_bytes_from_any_address)
{
    const int8_t *in = random_array(int8_t, N);
    const int8_t *bytes = placed(in, N);
    for (size_t skipped = 0; skipped < 2; skipped++)
        for (size_t bins = 32; bins <= 256; bins *= 8) {
            const rj_iter items = rj_array(bytes + skipped, N - skipped);
            uint64_t *want = host_array(uint64_t, bins);
            uint64_t *even = blank(uint64_t, bins);
            uint64_t *ranged = blank(uint64_t, bins);
            for (size_t i = skipped; i < N; i++)
                count_exactly(want, bins, in[i], -128, 128);
            assert_ok(rj_histogram_even(rj, items, rj_array(even, bins), rj_constant(-128), rj_constant(128)));
            assert_ok(rj_histogram_range(rj, items, rj_array(ranged, bins),
                                         rj_counting_by(rj_constant(-128), rj_constant(256 / bins))));
            assert_items(even, want, bins);
            assert_items(ranged, want, bins);
        }
}

static void check_float_edges(size_t bins, double lower, double upper)
{
    const size_t n = 3 * bins + 300;
    double *in = host_array(double, n);
    double *edges = host_array(double, bins + 1);
    uint64_t *want = host_array(uint64_t, bins);
    uint64_t *got = blank(uint64_t, bins);
    for (size_t k = 0; k <= bins; k++) {
        in[3 * k] = edges[k] = k < bins ? lower + (upper - lower) * (double)k / (double)bins : upper;
        in[3 * k + 1] = nextafter(edges[k], -INFINITY);
        in[3 * k + 2] = nextafter(edges[k], INFINITY);
    }
    /* Inside the bins and out, at every scale. */
    for (size_t i = 3 * bins + 3; i < n; i++)
        in[i] =
            lower + ldexp(upper - lower, (int)random_below(i % 2 ? 3 : 60)) * ((double)random_below(99) / 70 - 0.4);
    in[n - 3] = NAN;
    in[n - 2] = INFINITY;
    in[n - 1] = -INFINITY;
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < bins; k++)
            want[k] += edges[k] <= in[i] && in[i] < edges[k + 1];
    assert_ok(rj_histogram_even(rj, input(in, n), rj_array(got, bins), rj_constant(lower), rj_constant(upper)));
    assert_items(got, want, bins);
}

SLOW_TEST(histogram_bins_of_floats_are_exact_at_their_edges)
{
    static const double bounds[][2] = {{0, 1},
                                       {-0.3, 0.7},
                                       {1e9, 1e9 + 1e-3},
                                       {-1e15 - 9, -1e15},
                                       {2, 2 + 0x1p-51},
                                       {0, 50 * DBL_TRUE_MIN},
                                       {0, 1e-305},
                                       {-1e305, 1e305}};
    for (size_t b = 0; b < COUNT(bounds); b++)
        for (size_t bins = 1; bins < 500; bins = bins * 6 + 4)
            check_float_edges(bins, bounds[b][0], bounds[b][1]);
    const float *ends = random_floats(400);
    for (size_t k = 0; k < 400; k += 2)
        check_float_edges(1 + random_below(200), fmin(ends[k], ends[k + 1]) / 3, fmax(ends[k], ends[k + 1]) / 3);
}

TEST(histogram_bins_of_floats_are_exact_at_edges_that_are_round_numbers_or_nearly_so)
{
    check_float_edges(256, 0, 256);
    check_float_edges(40, -2.5, 7.5);
    check_float_edges(100, 1e-300, 25);
    check_float_edges(100, 0.1, 100.1);
    check_float_edges(3, 0x1p24, 0x1p25 + 2);
    check_float_edges(10, 0, 1);
    check_float_edges(7, -7 * 0x1p130, 0);
}

SLOW_TEST(a_histogram_of_integers_may_have_bounds_that_are_floats)
{
    float *got = blank(float, 3);
    assert_ok(rj_histogram_even(rj, rj_indices(9), rj_array(got, 3), rj_constant(-0.5), input_of(float, 4)));
    assert_values(got, 1, 2, 1);
}

TEST(uneven_histogram_bins_are_half_open)
{
    static const int32_t edges[] = {10, 11, 11, 400, 401, 990};
    const int32_t *in = random_integers(N, 1000);
    uint64_t want[5] = {0};
    uint64_t *got = blank(uint64_t, 6);
    for (size_t i = 0; i < N; i++)
        for (size_t k = 0; k < 5; k++)
            want[k] += edges[k] <= in[i] && in[i] < edges[k + 1];
    for (size_t few = 0; few < 2; few++)
        assert_ok(rj_histogram_range(rj, input(in, N), rj_array(got, 6), input(edges, few)));
    assert_blank(got, 6);
    assert_ok(rj_histogram_range(rj, input(in, N), rj_array(got, 6), input(edges, 6)));
    assert_items(got, want, 5);
    assert_blank(got + 5, 1);
    assert_ok(rj_histogram_range(rj, input(in, 0), rj_array(got, 6), input(edges, 6)));
    assert_values(got, 0, 0, 0, 0, 0);
}

SLOW_TEST(histogram_edges_may_be_computed_infinite_or_zips)
{
    const rj_iter in = input_of(float, -1, 0, 0.5F, 2, NAN, INFINITY, -INFINITY);
    uint64_t *got = blank(uint64_t, 2);
    assert_ok(rj_histogram_range(rj, in, rj_array(got, 2), rj_counting_by(rj_constant(0), rj_constant(2))));
    assert_values(got, 2, 1);
    assert_ok(rj_histogram_range(rj, in, rj_array(got, 2), input_of(float, -INFINITY, 0, INFINITY)));
    assert_values(got, 2, 3);
    assert_ok(rj_histogram_range(rj, rj_zip(rj_constant(1), rj_indices(9)), rj_array(got, 2),
                                 rj_zip(input_of(int, 0, 1, 2), rj_constant(4))));
    assert_values(got, 4, 5);
}

SLOW_TEST(histogram_counts_may_overwrite_the_input)
{
    int32_t *items = placed(((int32_t[]){3, 0, 3, 9}), 4);
    assert_ok(rj_histogram_even(rj, rj_array(items, 4), rj_array(items, 4), rj_scalar(items + 1), rj_constant(4)));
    assert_values(items, 1, 0, 0, 2);
    assert_ok(rj_scatter_reduce(rj, rj_array(items, 4), rj_array(items, 4), rj_array(items, 4), rj_scalar(items),
                                rj_plus));
    assert_values(items, 1, 2, 3, 1);
}

SLOW_TEST(a_histogram_count_must_fit_its_output)
{
    const int32_t *zeros = placed(host_array(int32_t, 256), 256);
    uint8_t *got = blank(uint8_t, 1);
    assert_ok(rj_histogram_even(rj, rj_array(zeros, 255), rj_scalar(got), rj_constant(0), rj_constant(1)));
    assert_values(got, 255);
    assert_refused(rj_histogram_even(rj, rj_array(zeros, 256), rj_scalar(got), rj_constant(0), rj_constant(1)),
                   RJ_ERROR_RANGE, "counts", "256");
    assert_refused(rj_histogram_range(rj, rj_array(zeros, 256), rj_scalar(got), input_of(int32_t, 0, 1)),
                   RJ_ERROR_RANGE, "counts");
}

SLOW_TEST(reversed_histogram_bounds_in_memory_are_refused)
{
    const rj_iter counts = rj_array(blank(uint64_t, 9), 9);
    assert_refused(
        rj_histogram_even(rj, input_of(uint64_t, 1, 7), counts, input_of(int64_t, 9), input_of(uint64_t, 2)),
        RJ_ERROR_RANGE, "upper");
    assert_refused(
        rj_histogram_even(rj, input_of(float, 1, 7), counts, input_of(float, 0), input_of(float, INFINITY)),
        RJ_ERROR_RANGE, "upper");
}

TEST(bad_arguments_to_a_histogram_are_refused)
{
    uint64_t *got = blank(uint64_t, 2);
    const rj_iter in = input_of(int32_t, 1, 2, 3, 4);
    const rj_iter counts = rj_array(got, 2);
    const rj_iter zero = rj_constant(0);
    assert_refused(rj_histogram_even(rj, in, counts, zero, rj_constant(-1)), RJ_ERROR_RANGE, "upper");
    assert_refused(rj_histogram_even(rj, in, counts, zero, rj_constant(NAN)), RJ_ERROR_RANGE, "upper");
    assert_refused(rj_histogram_even(rj, in, counts, rj_constant(-1), rj_constant(UINT64_MAX)), RJ_ERROR_RANGE,
                   "upper");
    assert_refused(rj_histogram_even(rj, rj_zip(in, in), counts, zero, zero), RJ_ERROR_TYPE, "in", "numbers");
    assert_refused(rj_histogram_even(rj, in, rj_discard(), zero, zero), RJ_ERROR_LENGTH, "counts");
    assert_refused(rj_histogram_even(rj, in, counts, rj_indices(0), zero), RJ_ERROR_LENGTH, "lower");
    assert_refused(rj_histogram_range(rj, zero, counts, in), RJ_ERROR_LENGTH, "in");
    assert_refused(rj_histogram_range(rj, rj_zip(in, in), counts, in), RJ_ERROR_TYPE, ": in:");
    assert_refused(rj_histogram_range(rj, in, counts, rj_zip(in, in)), RJ_ERROR_TYPE, ": edges:");
    assert_refused(rj_histogram_range(rj, in, counts, in), RJ_ERROR_LENGTH, "counts");
    assert_blank(got, 2);
}

/* ---- rj_scatter_reduce ---- */

/* `combined` is of `a`, the total so far, and `b`. */
#define CHECK_SCATTER(T, items, n, bins, op, combined) \
    do { \
        const T *in = items; \
        const T init = (T)random_bits(); \
        const int32_t *map = random_integers(n, bins); \
        T *want = host_array(T, bins); \
        T *got = blank(T, bins); \
        for (size_t k = 0; k < (bins); k++) \
            want[k] = init; \
        for (size_t i = 0; i < (n); i++) { \
            const T a = want[map[i]]; \
            const T b = in[i]; \
            want[map[i]] = (T)(combined); \
        } \
        assert_ok(rj_scatter_reduce(rj, input(in, n), input(map, n), rj_array(got, bins), rj_constant(init), op)); \
        assert_items(got, want, bins); \
    } while (0)

TEST(scatter_reduce_sums_integers_by_bin)
{
    for (size_t n = 0; n < N; n = n * 30 + 1)
        CHECK_SCATTER(uint32_t, random_array(uint32_t, n), n, 100, rj_plus, a + b);
}

SLOW_TEST(scatter_reduce_takes_each_exact_operator_in_a_small_table_and_a_large_one)
{
    for (size_t bins = SOME_BINS; bins <= MANY_BINS; bins += MANY_BINS - SOME_BINS) {
        const size_t n = running_on(ON_STANDIN) ? N : 5 * MANY_BINS;
        CHECK_SCATTER(int64_t, random_array(int64_t, n), n, bins, rj_plus, (uint64_t)a + (uint64_t)b);
        CHECK_SCATTER(int32_t, random_array(int32_t, n), n, bins, rj_min, b < a ? b : a);
        CHECK_SCATTER(uint64_t, random_array(uint64_t, n), n, bins, rj_min, b < a ? b : a);
        CHECK_SCATTER(int64_t, random_array(int64_t, n), n, bins, rj_max, a < b ? b : a);
        CHECK_SCATTER(uint32_t, random_array(uint32_t, n), n, bins, rj_fn(rj_max_u32), a < b ? b : a);
        CHECK_SCATTER(uint8_t, random_array(uint8_t, n), n, bins, rj_bit_and, a & b);
        CHECK_SCATTER(uint64_t, random_array(uint64_t, n), n, bins, rj_bit_or, a | b);
        CHECK_SCATTER(int32_t, random_array(int32_t, n), n, bins, rj_bit_xor, a ^ b);
    }
}

SLOW_TEST(scatter_reduce_keeps_the_operands_of_a_users_operator_in_order)
{
    for (size_t n = 0; n < N; n = n * 30 + 1)
        for (size_t bins = 1; bins < N; bins *= 70)
            CHECK_SCATTER(uint32_t, random_array(uint32_t, n), n, bins, rj_fn(compose32), compose32(a, b));
}

SLOW_TEST(scatter_reduce_of_floats_repeats_bit_for_bit)
{
    const float *in = random_floats(N);
    const int32_t *map = random_integers(N, 9);
    float *first = blank(float, 9);
    float *again = blank(float, 9);
    double sums[9] = {0};
    double sizes[9] = {0};
    for (size_t i = 0; i < N; i++) {
        sums[map[i]] += in[i];
        sizes[map[i]] += fabsf(in[i]);
    }
    assert_ok(rj_scatter_reduce(rj, input(in, N), input(map, N), rj_array(first, 9), rj_constant(0), rj_plus));
    assert_ok(rj_set_threads(rj, 3));
    assert_ok(rj_scatter_reduce(rj, input(in, N), input(map, N), rj_array(again, 9), rj_constant(0), rj_plus));
    first = fetched(first, 9);
    assert_items(again, first, 9);
    for (size_t k = 0; k < 9; k++)
        assert_true(fabs(first[k] - sums[k]) < 1e-5 * sizes[k]);
}

RJ_DECLARE(typedef struct { int32_t first, last; } Ends;);
RJ_FUNCTION(Ends, outermost, (Ends a, Ends b), { return (Ends){a.first < 0 ? b.first : a.first, b.last}; });

SLOW_TEST(scatter_reduce_takes_zips_and_structs)
{
    const rj_iter in = input_of(int32_t, 5, 9, 2, 7);
    const rj_iter map = input_of(uint8_t, 2, 0, 2, 2);
    const rj_iter both = rj_zip(in, rj_indices(4));
    const rj_iter init = rj_zip(rj_constant(6), rj_constant(0));
    int32_t *least = blank(int32_t, 3);
    int32_t *other = blank(int32_t, 3);
    const rj_iter out = rj_zip(rj_array(least, 3), rj_array(other, 3));
    assert_ok(rj_scatter_reduce(rj, both, map, out, init, rj_members(rj_min, rj_plus)));
    assert_values(least, 6, 6, 2);
    assert_values(other, 1, 0, 5);
    assert_ok(rj_scatter_reduce(rj, both, map, out, init, rj_min));
    assert_values(other, 0, 0, 2);
    Ends *ends = blank(Ends, 3);
    assert_ok(rj_scatter_reduce(rj, rj_zip(in, in), map, rj_array(ends, 3), rj_constant((Ends){-1, -1}),
                                rj_fn(outermost)));
    assert_values((int32_t *)ends, 9, 9, -1, -1, 5, 7);
}

TEST(bad_arguments_to_scatter_reduce_are_refused)
{
    const rj_iter in = input_of(uint32_t, 1, 2);
    const rj_iter out = rj_array(blank(uint32_t, 3), 3);
    const rj_iter zero = rj_constant(0);
    assert_refused(rj_scatter_reduce(rj, in, input_of(int32_t, 0, 3), out, zero, rj_plus), RJ_ERROR_RANGE, "map",
                   "3");
    assert_refused(rj_scatter_reduce(rj, in, input_of(int32_t, -1, 0), out, zero, rj_plus), RJ_ERROR_RANGE, "map",
                   "-1");
    assert_refused(rj_scatter_reduce(rj, in, in, rj_sliced(out, 0, 0), zero, rj_plus), RJ_ERROR_RANGE, "map");
    assert_refused(rj_scatter_reduce(rj, in, rj_indices(3), out, zero, rj_plus), RJ_ERROR_LENGTH, "map");
    assert_refused(rj_scatter_reduce(rj, in, input_of(float, 0, 1), out, zero, rj_plus), RJ_ERROR_TYPE, "map");
    assert_refused(rj_scatter_reduce(rj, in, in, rj_discard(), zero, rj_plus), RJ_ERROR_LENGTH, "out");
    assert_refused(rj_scatter_reduce(rj, in, in, out, rj_indices(0), rj_plus), RJ_ERROR_LENGTH, "init");
}
