/* The segmented reduce, scans and find, against serial loops. */
#include <string.h>

#include "tests/harness/operators.h"
#include "tests/harness/segments.h"

enum { INIT = 0x30005 };

RJ_FUNCTION(bool, is_rare, (uint32_t x), { return x % 61 == 0; });

static size_t many_tiles(void)
{
    return running_on(ON_CARD) ? 1500007 : running_on(ON_CPU) ? 400009 : SEVERAL_TILES;
}

static void check_reduce(Segments s, rj_iter segments)
{
    const uint32_t *in = random_array(uint32_t, s.n);
    uint32_t *want = host_array(uint32_t, s.count);
    uint32_t *out = blank(uint32_t, s.count + 1);
    for (size_t k = 0; k < s.count; k++) {
        want[k] = INIT;
        for (int64_t i = s.begins[k]; i < s.ends[k]; i++)
            want[k] = compose32(want[k], in[i]);
    }
    assert_ok(rj_segmented_reduce(rj, segments, input(in, s.n), rj_array(out, s.count + 1), rj_constant(INIT),
                                  rj_fn(compose32)));
    assert_items(out, want, s.count);
    assert_blank(out + s.count, 1);
}

static void check_find(Segments s)
{
    const uint32_t *in = random_array(uint32_t, s.n);
    size_t *want = host_array(size_t, s.count);
    size_t *out = blank(size_t, s.count);
    for (size_t k = 0; k < s.count; k++)
        for (int64_t i = s.begins[k]; i < s.ends[k] && !is_rare(in[i]); i++)
            want[k]++;
    assert_ok(rj_segmented_find_if(rj, segments_input(s), input(in, s.n), rj_array(out, s.count), rj_fn(is_rare)));
    assert_items(out, want, s.count);
}

static uint32_t *scanned(Segments s, const uint32_t *in, bool exclusive)
{
    uint32_t *want = memcpy(host_array(uint32_t, s.n + 1), in, s.n * sizeof *in);
    for (size_t k = 0; k < s.count; k++)
        for (int64_t i = s.begins[k]; i < s.ends[k]; i++) {
            const bool first = i == s.begins[k];
            want[i] = first ? exclusive ? INIT : in[i] : compose32(want[i - 1], in[i - exclusive]);
        }
    return want;
}

static void check_scan(Segments s, rj_iter segments, bool exclusive, bool in_place)
{
    const uint32_t *in = random_array(uint32_t, s.n + 1);
    uint32_t *from = placed(in, s.n);
    uint32_t *to = in_place ? from : blank(uint32_t, s.n);
    if (exclusive)
        assert_ok(rj_segmented_exclusive_scan(rj, segments, rj_array(from, s.n), rj_array(to, s.n),
                                              rj_constant(INIT), rj_fn(compose32)));
    else
        assert_ok(
            rj_segmented_inclusive_scan(rj, segments, rj_array(from, s.n), rj_array(to, s.n), rj_fn(compose32)));
    assert_items(to, scanned(s, in, exclusive), s.n);
}

static Segments scattered(size_t n, size_t count, size_t longest)
{
    const Segments s = {n, count, host_array(int64_t, count), host_array(int64_t, count)};
    for (size_t k = 0; k < count; k++) {
        const size_t length = random_below(longest + 1);
        s.begins[k] = (int64_t)random_below(n - length + 1);
        s.ends[k] = s.begins[k] + (int64_t)length;
    }
    return s;
}

TEST(segmented_reduce_takes_every_layout)
{
    EACH_LAYOUT(s, many_tiles())
        check_reduce(s, segments_input(s));
}

/* The GPU gives a few segments of an input of up to 2^20 elements a kernel of their own. */
TEST_ON(ON_GPU | SLOW, segmented_reduce_takes_every_layout_on_both_sides_of_the_short_kernels_limit)
{
    for (size_t n = 1 << 20; n <= (1 << 20) + 1; n++) {
        EACH_LAYOUT(s, n)
            check_reduce(s, segments_input(s));
        const Segments long_ones = scattered(n, 520, 6000);
        check_reduce(long_ones, segments_input(long_ones));
    }
}

TEST(segmented_scan_takes_every_layout_and_copies_the_gaps)
{
    EACH_LAYOUT(s, many_tiles())
        check_scan(s, segments_input(s), false, false);
}

SLOW_TEST(segmented_exclusive_scan_takes_every_layout)
{
    EACH_LAYOUT(s, many_tiles())
        check_scan(s, segments_input(s), true, false);
}

SLOW_TEST(segmented_scan_takes_every_layout_in_place)
{
    EACH_LAYOUT(s, many_tiles()) {
        check_scan(s, segments_input(s), false, true);
        check_scan(s, segments_input(s), true, true);
    }
}

SLOW_TEST(segmented_find_if_takes_every_layout)
{
    EACH_LAYOUT(s, many_tiles())
        check_find(s);
}

/* A shorter input is cut into small tiles. */
SLOW_TEST(segmented_scan_takes_full_tiles_with_gaps)
{
    Segments s;
    layout_at(GAPPY_LAYOUT, 4000037, &s);
    check_scan(s, segments_input(s), true, false);
}

SLOW_TEST(segmented_calls_take_offsets_at_every_size)
{
    EACH_SIZE(n) {
        const Segments s = random_segments(n, n % 2 ? 5 : n / 3 + 1);
        const rj_iter segments = rj_offsets(input(s.begins, s.count + 1));
        check_reduce(s, segments);
        check_scan(s, segments, false, false);
    }
}

TEST(segmented_reduce_takes_segments_in_any_order_and_overlapping)
{
    const size_t n = many_tiles();
    const Segments layouts[] = {scattered(n, 3000, 9), scattered(n, 700, 700), scattered(n, 9, n)};
    for (size_t k = 0; k < COUNT(layouts); k++)
        check_reduce(layouts[k], segments_input(layouts[k]));
}

SLOW_TEST(segmented_find_if_takes_segments_in_any_order_and_overlapping)
{
    check_find(scattered(many_tiles(), 3000, 150));
}

SLOW_TEST(segmented_find_if_gives_the_first_hit_far_into_a_segment_and_the_length_for_a_miss)
{
    const size_t n = many_tiles();
    uint8_t *in = host_array(uint8_t, 2 * n);
    int32_t *out = blank(int32_t, 2);
    in[n - 7] = in[n - 2] = 1;
    assert_ok(rj_segmented_find_if(rj, rj_rows(2, n), input(in, 2 * n), rj_array(out, 2), rj_nonzero));
    assert_values(out, (int32_t)n - 7, (int32_t)n);
}

/* ---- Other operators and types ---- */

RJ_FUNCTION(uint32_t, compose_if, (uint32_t f, uint32_t g, bool wanted), { return wanted ? compose32(f, g) : 0; });

/* An operator with a bound value has no loop of its own on the CPU. */
SLOW_TEST(segmented_calls_take_an_operator_with_a_bound_value)
{
    const rj_functor op = rj_bind(rj_fn(compose_if), rj_constant((bool)true));
    EACH_LAYOUT(s, SEVERAL_TILES) {
        const uint32_t *in = random_array(uint32_t, s.n);
        const uint32_t *inclusive = scanned(s, in, false);
        uint32_t *out = blank(uint32_t, s.n);
        uint32_t *totals = blank(uint32_t, s.count);
        uint32_t *want = host_array(uint32_t, s.count);
        for (size_t k = 0; k < s.count; k++)
            want[k] = s.begins[k] < s.ends[k] ? compose32(INIT, inclusive[s.ends[k] - 1]) : INIT;
        const rj_iter segments = segments_input(s);
        const rj_iter from = input(in, s.n);
        assert_ok(rj_segmented_reduce(rj, segments, from, rj_array(totals, s.count), rj_constant(INIT), op));
        assert_items(totals, want, s.count);
        assert_ok(rj_segmented_inclusive_scan(rj, segments, from, rj_array(out, s.n), op));
        assert_items(out, inclusive, s.n);
        assert_ok(rj_segmented_exclusive_scan(rj, segments, from, rj_array(out, s.n), rj_constant(INIT), op));
        assert_items(out, scanned(s, in, true), s.n);
    }
}

SLOW_TEST(segmented_calls_take_zips)
{
    const rj_iter segments = rj_zip(input_of(int8_t, 1, 4), input_of(uint64_t, 3, 6));
    const rj_iter in = rj_zip(input_of(int32_t, 9, 1, 2, 8, 3, 4), input_of(double, 9, 7, 5, 8, 1, 2));
    const rj_iter init = rj_zip(rj_constant(10), rj_constant(6.0));
    const rj_functor op = rj_members(rj_plus, rj_min);
    int32_t *sums = blank(int32_t, 6);
    double *least = blank(double, 6);
    assert_ok(
        rj_segmented_exclusive_scan(rj, segments, in, rj_zip(rj_array(sums, 6), rj_array(least, 6)), init, op));
    assert_values(sums, 9, 10, 11, 8, 10, 13);
    assert_values(least, 9, 6, 6, 8, 6, 1);
    assert_ok(rj_segmented_reduce(rj, segments, in, rj_zip(rj_array(sums, 2), rj_array(least, 2)), init, op));
    assert_values(sums, 13, 17);
    assert_values(least, 5, 1);
}

RJ_DECLARE(typedef struct { int64_t values[32]; } Wide;);
RJ_FUNCTION(Wide, widened, (int32_t x), {
    Wide wide = {{0}};
    wide.values[31] = x;
    return wide;
});
RJ_FUNCTION(Wide, wide_sum, (Wide a, Wide b), {
    a.values[31] += b.values[31];
    return a;
});
RJ_FUNCTION(int32_t, narrowed, (Wide wide), { return (int32_t)wide.values[31]; });

SLOW_TEST(segmented_calls_take_the_largest_accumulator)
{
    enum { ROWS = 3, WIDTH = 2500, N = ROWS * WIDTH };
    const rj_iter ones = rj_transformed(rj_sliced(rj_constant(1), 0, N), rj_fn(widened));
    int32_t *out = blank(int32_t, N);
    int32_t *want = host_array(int32_t, N);
    const rj_iter results = rj_transformed_output(rj_array(out, N), rj_fn(narrowed));
    for (int32_t i = 0; i < N; i++)
        want[i] = i % WIDTH + 1;
    assert_ok(rj_segmented_inclusive_scan(rj, rj_rows(ROWS, WIDTH), ones, results, rj_fn(wide_sum)));
    assert_items(out, want, N);
    assert_ok(rj_segmented_reduce(rj, rj_rows(ROWS, WIDTH), ones, results, ones, rj_fn(wide_sum)));
    assert_values(out, WIDTH + 1, WIDTH + 1, WIDTH + 1, 4);
}

RJ_FUNCTION(float, add_floats, (float a, float b), { return a + b; });

SLOW_TEST(a_gap_between_segments_does_not_pass_through_a_narrower_accumulator)
{
    const double in[] = {0.1, 1, 2, 1e300, 4, 0.3};
    const rj_iter segments = rj_zip(input_of(int, 1, 4), input_of(int, 3, 5));
    double *items = placed(in, 6);
    double *out = blank(double, 6);
    assert_ok(rj_segmented_inclusive_scan(rj, segments, rj_array(items, 6), rj_array(out, 6), rj_fn(add_floats)));
    assert_values(out, 0.1, 1, 3, 1e300, 4, 0.3);
    const rj_iter negated = rj_transformed_output(rj_array(out, 6), rj_negate);
    assert_ok(rj_segmented_inclusive_scan(rj, segments, rj_array(items, 6), negated, rj_fn(add_floats)));
    assert_values(out, -0.1, -1, -3, -1e300, -4, -0.3);
    assert_ok(rj_segmented_inclusive_scan(rj, segments, rj_array(items, 6), rj_array(items, 6), rj_fn(add_floats)));
    assert_values(items, 0.1, 1, 3, 1e300, 4, 0.3);
}

/* An element is its segment's number, or -1 in a gap. */
RJ_FUNCTION(int32_t, same_segment, (int32_t a, int32_t b, int32_t *mixed), {
    if (a != b || a < 0)
        *mixed = 1;
    return a;
});
RJ_FUNCTION(bool, is_in_gap, (int32_t x, int32_t *mixed), { return x < 0 && (*mixed = 1); });

SLOW_TEST(the_functor_of_a_segmented_call_sees_neither_gaps_nor_two_segments)
{
    int32_t *mixed = placed(&(int32_t){0}, 1);
    EACH_LAYOUT(s, SEVERAL_TILES) {
        int32_t *in = memset(host_array(int32_t, s.n), -1, s.n * sizeof *in);
        for (size_t k = 0; k < s.count; k++)
            for (int64_t i = s.begins[k]; i < s.ends[k]; i++)
                in[i] = (int32_t)k;
        const rj_iter segments = segments_input(s);
        const rj_iter items = input(in, s.n);
        assert_ok(rj_segmented_inclusive_scan(rj, segments, items, rj_discard(),
                                              rj_bind(rj_fn(same_segment), rj_scalar(mixed))));
        assert_ok(
            rj_segmented_find_if(rj, segments, items, rj_discard(), rj_bind(rj_fn(is_in_gap), rj_scalar(mixed))));
    }
    assert_values(mixed, 0);
}

SLOW_TEST(segmented_float_sums_repeat_whatever_the_threads_and_the_alignment)
{
    const size_t n = many_tiles();
    const float *in = random_floats(n);
    const Segments s = random_segments(n, n / 7);
    float *scans[2];
    float *sums[2];
    for (size_t shift = 0; shift < 2; shift++) {
        const rj_iter items = rj_array(blank(float, n + 1) + shift, n);
        scans[shift] = blank(float, n + 1) + shift;
        sums[shift] = blank(float, s.count);
        assert_ok(rj_copy(rj, rj_array(in, n), items));
        assert_ok(rj_set_threads(rj, shift ? 3 : 1));
        assert_ok(rj_segmented_inclusive_scan(rj, segments_input(s), items, rj_array(scans[shift], n), rj_plus));
        assert_ok(rj_segmented_reduce(rj, segments_input(s), items, rj_array(sums[shift], s.count), rj_constant(0),
                                      rj_plus));
    }
    assert_items(scans[0], fetched(scans[1], n), n);
    assert_items(sums[0], fetched(sums[1], s.count), s.count);
}

TEST_ON(ON_CARD, segmented_calls_reach_past_32_bits)
{
    const uint64_t far = (1ULL << 32) + 5;
    const rj_iter segments = rj_offsets(input_of(uint64_t, 0, far, far + 3));
    const rj_iter in = rj_sliced(rj_constant((uint64_t)1), 0, far + 3);
    uint64_t *out = blank(uint64_t, 2);
    assert_ok(rj_segmented_reduce(rj, segments, in, rj_array(out, 2), rj_constant(0), rj_plus));
    assert_values(out, far, 3);
    assert_ok(rj_segmented_find_if(rj, segments, rj_indices(far + 3), rj_array(out, 2),
                                   rj_bind(rj_greater, rj_constant(far - 2))));
    assert_values(out, far - 1, 0);
}
