/* rj_exact_plus by segment, by key and by bin, and in plans. Results are compared, bit for bit, with big integers.
 */
#include "tests/algorithms/exact_terms.h"
#include "tests/harness/segments.h"
#include "tests/pipelines/plans.h"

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
        assert_ok(rj_reduce_by_key(rj, input(keys, n), input_in(doubles, x, n), rj_array(firsts, n),
                                   rj_array(got, n), rj_equal_to, rj_exact_plus, &count));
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
        assert_refused(
            rj_reduce_by_key(rj, keys, values, firsts, rj_array(got, room), rj_equal_to, rj_exact_plus, &count),
            RJ_ERROR_LENGTH, "values_out", "3 elements");
        assert_int_equal(count, 3);
        assert_items(got, ((double[]){1, 2}), room);
        assert_blank(got + room, 3 - room);
    }

    size_t count = 1;
    assert_ok(rj_reduce_by_key(rj, rj_sliced(keys, 0, 0), rj_sliced(values, 0, 0), firsts, rj_discard(),
                               rj_equal_to, rj_exact_plus, &count));
    assert_int_equal(count, 0);
}

TEST(exact_reduce_by_key_works_in_place)
{
    int32_t *keys = placed(((int32_t[]){1, 1, 1, 2, 3, 3}), 6);
    double *values = placed(((double[]){1e300, 1, -1e300, 2, 3, 4}), 6);
    size_t count = 0;
    assert_ok(rj_reduce_by_key(rj, rj_array(keys, 6), rj_array(values, 6), rj_array(keys, 6), rj_array(values, 6),
                               rj_equal_to, rj_exact_plus, &count));
    assert_int_equal(count, 3);
    assert_values(keys, 1, 2, 3);
    assert_values(values, 1, 2, 7);
}

SLOW_TEST(exact_scatter_reduce_reports_a_bad_index_and_takes_an_empty_input)
{
    const rj_iter values = input_of(float, 1, 2);
    const rj_iter map = input_of(int32_t, 0, 2);
    float *got = blank(float, 2);
    assert_refused(rj_scatter_reduce(rj, values, map, rj_array(got, 2), rj_constant(5), rj_exact_plus),
                   RJ_ERROR_RANGE, "index 2");
    assert_ok(rj_scatter_reduce(rj, rj_sliced(values, 0, 0), rj_sliced(map, 0, 0), rj_array(got, 2), rj_constant(5),
                                rj_exact_plus));
    assert_values(got, 5, 5);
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
