/* rj_exact_plus in every reduction, and rj_exact_sum. Results are compared, bit for bit, with big integers. */
#include <fenv.h>

#include "tests/algorithms/exact_terms.h"
#include "tests/harness/segments.h"
#include "tests/pipelines/plans.h"

#define EACH_PATTERN(pattern) for (Pattern pattern = 0; pattern < PATTERNS; pattern++)
#define LIST(...) ((const double[]){__VA_ARGS__}), COUNT(((const double[]){__VA_ARGS__}))

/* ---- One sum ---- */

static void check_sum(Format format, Format result, double init, const double *x, size_t n)
{
    void *got = blank_in(result, 1);
    const double want = true_sum(result, init, x, n);
    assert_ok(rj_reduce(rj, input_in(format, x, n), constant_in(format, init), rj_exact_plus, array_in(result, got, 1)));
    assert_sums(result, got, &want, 1);
}

static void check_sums(Format format)
{
    /* Each length takes two patterns, or all where that is quick. */
    size_t turn = 0;
    EACH_SIZE(n)
        for (size_t k = 0; k < (running_on(ON_STANDIN) || n > 1000000 ? 2 : PATTERNS); k++) {
            const double *x = hard_terms(format, (Pattern)(turn++ % PATTERNS), n + 1);
            check_sum(format, format, x[n], x, n);
        }
    EACH_PATTERN(pattern)
        check_sum(format, format, 0, hard_terms(format, pattern, SEVERAL_TILES), SEVERAL_TILES);
}

TEST(exact_sum_of_floats_is_the_true_sum_rounded_once)
{
    check_sums(floats);
}

TEST(exact_sum_of_doubles_is_the_true_sum_rounded_once)
{
    check_sums(doubles);
}

/* The reference is checked too. */
static void check_known_sum(Format format, double want, const double *x, size_t n)
{
    const double reference = true_sum(format, -0.0, x, n);
    assert_items(&reference, &want, 1);
    check_sum(format, format, -0.0, x, n);
}

TEST(exact_sums_round_ties_to_even_and_see_the_least_bit)
{
    check_known_sum(floats, 1, LIST(1, 0x1p-24));
    check_known_sum(floats, 1 + 0x1p-22, LIST(1 + 0x1p-23, 0x1p-24));
    check_known_sum(floats, 1 + 0x1p-23, LIST(1, 0x1p-24, 0x1p-149));
    check_known_sum(floats, -1 - 0x1p-23, LIST(-1 - 0x1p-23, -0x1p-24, 0x1p-149));
    check_known_sum(floats, 1 - 0x1p-24, LIST(1, -0x1p-25, -0x1p-149));
    check_known_sum(floats, 0x1p-126 - 0x1p-149, LIST(0x1p-126, -0x1p-149));
    check_known_sum(doubles, 1, LIST(1, 0x1p-53));
    check_known_sum(doubles, 2, LIST(2 - 0x1p-52, 0x1p-53));
    check_known_sum(doubles, 0x1p1000 + 0x1p948, LIST(0x1p1000, 0x1p947, 0x1p-1074));
    check_known_sum(doubles, -0x1p-1074, LIST(DBL_MAX, -0x1p-1074, -DBL_MAX));
}

TEST(exact_sums_overflow_only_if_the_true_sum_does)
{
    check_known_sum(floats, FLT_MAX, LIST(FLT_MAX, FLT_MAX, -FLT_MAX));
    check_known_sum(floats, FLT_MAX, LIST(FLT_MAX, 0x1p103, -0x1p-149));
    check_known_sum(floats, INFINITY, LIST(FLT_MAX, 0x1p103));
    check_known_sum(doubles, -DBL_MAX, LIST(-DBL_MAX, -DBL_MAX, DBL_MAX));
    check_known_sum(doubles, -DBL_MAX, LIST(-DBL_MAX, -0x1p970, 0x1p-1074));
    check_known_sum(doubles, -INFINITY, LIST(-DBL_MAX, -0x1p970));
}

TEST(exact_sums_treat_infinities_nans_and_zeros_as_ieee_addition_does)
{
    for (size_t k = 0; k < 2; k++) {
        const Format format = k ? doubles : floats;
        check_known_sum(format, INFINITY, LIST(-FLT_MAX, INFINITY, -FLT_MAX, INFINITY));
        check_known_sum(format, -INFINITY, LIST(1, -INFINITY));
        check_known_sum(format, NAN, LIST(INFINITY, 1, -INFINITY));
        check_known_sum(format, NAN, LIST(INFINITY, -NAN));
        check_known_sum(format, -0.0, LIST(-0.0, -0.0));
        check_known_sum(format, 0, LIST(-0.0, 0));
        check_known_sum(format, 0, LIST(-1, 1));
    }

    /* This NaN's payload lies in its low word alone. */
    const union {
        uint64_t bits;
        double value;
    } signalling = {0x7FF0000000000001};
    check_sum(doubles, doubles, 0, &signalling.value, 1);
}

SLOW_TEST(exact_sums_round_straight_to_the_type_of_the_output)
{
    /* By way of a double, the first would be a tie. */
    check_sum(doubles, floats, 0, LIST(1, 0x1p-24, 0x1p-1000));
    check_sum(doubles, floats, 0, LIST(0x1p-150));
    check_sum(doubles, floats, 0, LIST(0x1p-150, 0x1p-1074));
    check_sum(doubles, floats, 0, LIST(-0x1p-151));
    check_sum(doubles, floats, 0, LIST(-0x1p-1074));
    EACH_PATTERN(pattern) {
        check_sum(doubles, floats, 0, hard_terms(doubles, pattern, 3000), 3000);
        check_sum(floats, doubles, 0, hard_terms(floats, pattern, 3000), 3000);
    }
}

SLOW_TEST(exact_sum_of_floats_does_not_round_a_wider_init)
{
    float *got = blank(float, 1);
    const rj_iter in = input_of(float, -0x1p24F, 0x1p-30F);
    assert_ok(rj_reduce(rj, in, rj_constant(0x1p24 + 0x1p-28), rj_exact_plus, rj_scalar(got)));
    assert_values(got, 0x5p-30F);
    assert_ok(rj_reduce(rj, in, rj_constant((1 << 24) + 1), rj_exact_plus, rj_scalar(got)));
    assert_values(got, 1);
}

TEST(exact_sum_reads_misaligned_arrays_and_may_overwrite_its_input)
{
    const size_t n = 5000;
    const double *x = hard_terms(floats, CANCELLING, n);
    float *in = placed((float *)stored_as(floats, x, n), n);
    const double want = true_sum(floats, -0.0, x + 1, n - 1);
    assert_ok(rj_reduce_nonempty(rj, rj_array(in + 1, n - 1), rj_exact_plus, rj_scalar(in + 1)));
    assert_sums(floats, in + 1, &want, 1);
}

SLOW_TEST(exact_sums_take_transformed_inputs_and_zips)
{
    const size_t n = 5000;
    const double *x = hard_terms(floats, CANCELLING, n);
    const double *y = hard_terms(doubles, BAND, n);
    const double want[] = {true_sum(floats, 1, x, n), true_sum(doubles, 1, y, n), -true_sum(floats, 0, x, n)};
    float *narrow = blank(float, 1);
    double *wide = blank(double, 1);
    assert_ok(rj_reduce(rj, rj_zip(input_in(floats, x, n), input_in(doubles, y, n)), rj_constant(1), rj_exact_plus,
                        rj_zip(rj_scalar(narrow), rj_scalar(wide))));
    assert_sums(floats, narrow, &want[0], 1);
    assert_sums(doubles, wide, &want[1], 1);
    assert_ok(rj_transform_reduce(rj, input_in(floats, x, n), rj_negate, rj_constant(0), rj_exact_plus, rj_scalar(narrow)));
    assert_sums(floats, narrow, &want[2], 1);
}

TEST_ON(ON_CPU, exact_sums_ignore_the_rounding_mode_and_the_thread_count)
{
    const size_t n = 300000;
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (size_t k = 0; k < 5 * COUNT(modes); k++) {
        const double *x = hard_terms(doubles, BAND, n);
        const double want = true_sum(doubles, 0, x, n);
        double got = 0;
        assert_ok(rj_set_threads(rj, (int)(1 + k % 5)));
        fesetround(modes[k % COUNT(modes)]);
        const rj_status status = rj_reduce(rj, rj_array(x, n), rj_constant(0), rj_exact_plus, rj_scalar(&got));
        fesetround(FE_TONEAREST);
        assert_ok(status);
        assert_items(&got, &want, 1);
    }
}

/* The CPU condenses a block in as few passes as its range of exponents allows. All the large terms cancel here, so
 * the result shows any bit that a pass loses. */
TEST_ON(ON_CPU, exact_sums_keep_every_bit_at_each_range_of_exponents)
{
    enum { HALF = 1024, N = 2 * HALF };
    for (int range = 0; range < 420; range++) {
        const Format format = range < 240 && range % 2 ? floats : doubles;
        const int bottom = format.kind == RJ_F32 ? -120 : random_between(-1000, 600);
        double *x = host_array(double, N);
        for (size_t i = 0; i < HALF; i++) {
            const int exponent = i % 64 ? bottom + random_between(range / 2, range) : bottom;
            x[i] = fabs(random_term(format, exponent, exponent));
            x[i] = format.kind == RJ_F32 ? (float)x[i] : x[i];
            x[N - 1 - i] = i % 64 ? -x[i] : 0;
        }
        check_sum(format, format, 0, x, N);
    }
}

/* ---- Segments, runs and bins ---- */

static size_t long_length(void)
{
    return running_on(ON_STANDIN) ? 20011 : 300007;
}

static double *segment_sums(Format format, Segments segments, double init, const double *x)
{
    double *sums = host_array(double, segments.count + 1);
    for (size_t s = 0; s < segments.count; s++) {
        const size_t length = (size_t)(segments.ends[s] - segments.begins[s]);
        sums[s] = true_sum(format, init, x + segments.begins[s], length);
    }
    return sums;
}

static void check_segments(Format format, Segments segments, rj_iter given, Pattern pattern)
{
    const double *x = hard_terms(format, pattern, segments.n + 1);
    const double init = x[segments.n];
    void *got = blank_in(format, segments.count);
    assert_ok(rj_segmented_reduce(rj, given, input_in(format, x, segments.n), array_in(format, got, segments.count),
                                  constant_in(format, init), rj_exact_plus));
    assert_sums(format, got, segment_sums(format, segments, init, x), segments.count);
}

/* They come in any order, and overlap. */
static Segments scattered_segments(size_t n, size_t count)
{
    const Segments segments = {n, count, host_array(int64_t, count), host_array(int64_t, count)};
    for (size_t s = 0; s < count; s++) {
        const size_t length = random_below(1 + (n >> random_below(16)));
        segments.begins[s] = (int64_t)random_below(n - length + 1);
        segments.ends[s] = segments.begins[s] + (int64_t)length;
    }
    return segments;
}

static void check_layouts(Format format)
{
    size_t turn = random_below(PATTERNS);
    EACH_LAYOUT(segments, long_length())
        check_segments(format, segments, segments_input(segments), (Pattern)(turn++ % PATTERNS));
    EACH_PATTERN(pattern) {
        const Segments tiny = random_segments(3000, 3);
        const Segments scattered = scattered_segments(long_length(), 40);
        check_segments(format, tiny, segments_input(tiny), pattern);
        check_segments(format, scattered, segments_input(scattered), pattern);
    }
}

TEST(exact_segmented_sums_of_floats_are_right_in_every_layout)
{
    check_layouts(floats);
}

SLOW_TEST(exact_segmented_sums_of_doubles_are_right_in_every_layout)
{
    check_layouts(doubles);
}

SLOW_TEST(exact_sums_of_rows_are_right_at_every_width)
{
    const size_t widths[] = {0, 1, 7, 255, 256, 257, 2048, 9001, 70001};
    for (size_t k = 0; k < COUNT(widths); k++) {
        const size_t count = long_length() / (widths[k] + 16) + 1;
        int64_t *offsets = host_array(int64_t, count + 1);
        for (size_t s = 0; s <= count; s++)
            offsets[s] = (int64_t)(s * widths[k]);
        const Segments rows = {count * widths[k], count, offsets, offsets + 1};
        check_segments(floats, rows, rj_rows(count, widths[k]), k % 2 ? CANCELLING : CARRYING);
    }
}

/* One lane takes all of a segment of 256, and a warp all of a longer one that no share cuts. */
SLOW_TEST(exact_sums_carry_before_a_limb_overflows)
{
    enum { N = 1024, WINDOWS = 64 };
    const Segments windows = {N, WINDOWS, host_array(int64_t, WINDOWS), host_array(int64_t, WINDOWS)};
    for (size_t s = 0; s < WINDOWS; s++)
        windows.ends[s] = s % 2 ? 256 : N;
    const rj_iter bounds = segments_input(windows);
    double *x = host_array(double, N);
    float *got = blank(float, WINDOWS);
    for (int exponent = 0; exponent < 32; exponent++) {
        for (size_t i = 0; i < N; i++)
            x[i] = ldexp(0x1p24 - 1, exponent);
        assert_ok(rj_segmented_reduce(rj, bounds, input_in(floats, x, N), rj_array(got, WINDOWS),
                                      constant_in(floats, x[0]), rj_exact_plus));
        assert_sums(floats, got, segment_sums(floats, windows, x[0], x), WINDOWS);
    }
}

static Segments runs_of(const int32_t *keys, size_t n)
{
    int64_t *offsets = host_array(int64_t, n + 1);
    size_t count = 0;
    for (size_t i = 1; i <= n; i++)
        if (i == n || keys[i] != keys[i - 1])
            offsets[++count] = (int64_t)i;
    return (Segments){n, count, offsets, offsets + 1};
}

TEST(exact_reduce_by_key_is_right_for_runs_of_any_length)
{
    const size_t means[] = {1, 3, 100, 700, 5000, 200000, 2, 40};
    EACH_PATTERN(pattern) {
        const size_t n = pattern == SPECIAL ? 1000 : long_length();
        const int32_t *keys = random_runs(n, means[pattern]);
        const Segments runs = runs_of(keys, n);
        const double *x = hard_terms(doubles, pattern, n);
        int32_t *firsts = blank(int32_t, n);
        double *got = blank(double, n);
        size_t count = 0;
        assert_ok(rj_reduce_by_key(rj, input(keys, n), input_in(doubles, x, n), rj_array(firsts, n), rj_array(got, n),
                                   rj_equal_to, rj_exact_plus, &count));
        assert_int_equal(count, runs.count);
        assert_items(firsts + count - 1, keys + n - 1, 1);
        assert_sums(doubles, got, segment_sums(doubles, runs, -0.0, x), count);
        assert_blank(got + count, n - count);
    }
}

TEST(exact_reduce_by_key_fills_a_short_output_and_gives_the_count)
{
    const rj_iter keys = input_of(int32_t, 1, 1, 1, 2, 3, 3);
    const rj_iter values = input_of(double, 1e300, 1, -1e300, 2, 3, 4);
    const rj_iter firsts = rj_array(blank(int32_t, 6), 6);
    for (size_t room = 0; room < 3; room++) {
        double *got = blank(double, 3);
        size_t count = 0;
        assert_refused(rj_reduce_by_key(rj, keys, values, firsts, rj_array(got, room), rj_equal_to, rj_exact_plus, &count),
                       RJ_ERROR_LENGTH, "values_out", "3 elements");
        assert_int_equal(count, 3);
        assert_items(got, ((double[]){1, 2}), room);
        assert_blank(got + room, 3 - room);
    }

    size_t count = 1;
    assert_ok(rj_reduce_by_key(rj, rj_sliced(keys, 0, 0), rj_sliced(values, 0, 0), firsts, rj_discard(), rj_equal_to,
                               rj_exact_plus, &count));
    assert_int_equal(count, 0);
}

SLOW_TEST(exact_scatter_reduce_is_right_for_few_bins_and_for_many)
{
    const size_t counts[] = {1, 7, 300, 30000};
    for (size_t k = 0; k < 2 * COUNT(counts); k++) {
        const size_t n = long_length() / 2;
        const size_t bins = counts[k % COUNT(counts)];
        const int32_t *map = random_integers(n, bins);
        const double *x = hard_terms(floats, (Pattern)k, n + 1);
        BigSum *sums = host_array(BigSum, bins);
        double *want = host_array(double, bins);
        for (size_t b = 0; b < bins; b++) {
            sums[b] = big_sum_of_none();
            big_sum_add(&sums[b], x[n]);
        }
        for (size_t i = 0; i < n; i++)
            big_sum_add(&sums[map[i]], x[i]);
        for (size_t b = 0; b < bins; b++)
            want[b] = rounded_to(floats, &sums[b]);

        float *got = blank(float, bins);
        assert_ok(rj_scatter_reduce(rj, input_in(floats, x, n), input(map, n), rj_array(got, bins),
                                    constant_in(floats, x[n]), rj_exact_plus));
        assert_sums(floats, got, want, bins);
    }
}

/* ---- Plans, and lengths on the device ---- */

SLOW_TEST(exact_sums_in_a_plan_follow_a_length_on_the_device)
{
    enum { N = 9000, WIDTH = 9 };
    const double *x = hard_terms(doubles, CANCELLING, N);
    const int32_t *keys = random_runs(N, 400);
    size_t *lengths = blank(size_t, 2);
    size_t *count = blank(size_t, 1);
    double *whole = blank(double, 1);
    double *of_runs = blank(double, N);
    double *of_rows = blank(double, N / WIDTH);
    const rj_iter in = rj_truncated(input_in(doubles, x, N), rj_scalar(lengths));
    const rj_iter in_keys = rj_truncated(input(keys, N), rj_scalar(lengths));
    const rj_iter rows = rj_truncated(rj_rows(N / WIDTH, WIDTH), rj_scalar(lengths + 1));
    rj_plan *plan = plan_of(
        rj_reduce(rj, in, rj_constant(1), rj_exact_plus, rj_scalar(whole)) ||
        rj_reduce_by_key(rj, in_keys, in, rj_discard(), rj_array(of_runs, N), rj_equal_to, rj_exact_plus, count) ||
        rj_segmented_reduce(rj, rows, in, rj_array(of_rows, N / WIDTH), rj_constant(1), rj_exact_plus));

    const size_t tried[] = {N, 0, 1, 4097, N};
    for (size_t k = 0; k < COUNT(tried); k++) {
        const size_t n = tried[k];
        const size_t given[] = {n, n / WIDTH};
        assert_ok(rj_copy(rj, ALL(given), rj_array(lengths, 2)));
        assert_ok(rj_plan_run(plan));

        const Segments runs = runs_of(keys, n);
        assert_values(whole, true_sum(doubles, 1, x, n));
        assert_values(count, runs.count);
        assert_sums(doubles, of_runs, segment_sums(doubles, runs, -0.0, x), runs.count);
        const double *got = fetched(of_rows, N / WIDTH);
        for (size_t r = 0; r < n / WIDTH; r++)
            assert_values(got + r, true_sum(doubles, 1, x + r * WIDTH, WIDTH));
    }
    rj_plan_destroy(plan);
}
