/* The binary searches, and the iterators that search segments. */
#include "tests/harness/harness.h"

#include <math.h>

enum { N = SEVERAL_TILES, SAMPLED = (1 << 18) + 77 };

/* The test's own search, of another form than the library's. */
static uint32_t bound(const int32_t *sorted, size_t n, int32_t needle, bool upper)
{
    size_t low = 0;
    while (low < n) {
        const size_t middle = (low + n) / 2;
        if (sorted[middle] < needle || (upper && sorted[middle] == needle))
            low = middle + 1;
        else
            n = middle;
    }
    return (uint32_t)low;
}

typedef struct {
    rj_iter sorted, needles;
    uint32_t *lower, *upper;
    bool *found;
} Problem;

/* Odd numbers that repeat, and needles from below the least to above the greatest. Most of the first `ascending`
 * ascend. */
static Problem problem_with_order(size_t n, size_t count, size_t ascending)
{
    int32_t *sorted = random_runs(n, 2);
    const size_t limit = (n ? 2 * (size_t)sorted[n - 1] : 0) + 3;
    int32_t *needles = random_integers(count, limit);
    for (size_t i = 0; i < ascending; i++) {
        const size_t nearby = i * limit / ascending + (random_below(9000) ? 0 : random_below(200));
        needles[i] = random_below(20000) ? (int32_t)nearby - 1 : needles[i];
    }
    for (size_t i = 0; i < n; i++)
        sorted[i] = 2 * sorted[i] + 1;
    const Problem p = {input(sorted, n), input(needles, count), host_array(uint32_t, count),
                       host_array(uint32_t, count), host_array(bool, count)};
    for (size_t i = 0; i < count; i++) {
        p.lower[i] = bound(sorted, n, needles[i], false);
        p.upper[i] = bound(sorted, n, needles[i], true);
        p.found[i] = p.lower[i] < p.upper[i];
    }
    return p;
}

static Problem problem(size_t n, size_t count)
{
    return problem_with_order(n, count, count >= SAMPLED ? count - count / 8 : 0);
}

static void check_lower_bounds(size_t n, size_t count)
{
    const Problem p = problem(n, count);
    uint32_t *out = blank(uint32_t, count + 1);
    assert_ok(rj_lower_bound(rj, p.sorted, p.needles, rj_array(out, count + 1), rj_less));
    assert_items(out, p.lower, count);
    assert_blank(out + count, 1);
}

static void check_other_searches(size_t n, size_t count)
{
    const Problem p = problem(n, count);
    uint32_t *out = blank(uint32_t, count);
    uint32_t *begins = blank(uint32_t, count);
    uint32_t *ends = blank(uint32_t, count);
    bool *found = blank(bool, count);
    assert_ok(rj_upper_bound(rj, p.sorted, p.needles, rj_array(out, count), rj_less));
    assert_ok(rj_equal_range(rj, p.sorted, p.needles, rj_array(begins, count), rj_array(ends, count), rj_less));
    assert_ok(rj_binary_search(rj, p.sorted, p.needles, rj_array(found, count), rj_less));
    assert_items(out, p.upper, count);
    assert_items(begins, p.lower, count);
    assert_items(ends, p.upper, count);
    assert_items(found, p.found, count);
}

TEST(lower_bounds_are_found_in_a_sequence_of_any_length)
{
    for (size_t n = 0; n < 70; n++)
        check_lower_bounds(n, 200);
    check_lower_bounds(N, 0);
    check_lower_bounds(N, 1);
    check_lower_bounds(N, N);
}

TEST(lower_bound_of_many_needles_in_a_long_sequence_goes_through_samples)
{
    check_lower_bounds(SAMPLED, N);
}

SLOW_TEST(searches_for_many_needles_are_right_where_those_ascend_and_where_they_do_not)
{
    check_lower_bounds(0, SAMPLED);
    check_lower_bounds(1, SAMPLED);
    check_lower_bounds(N, SAMPLED);
    check_other_searches(N, SAMPLED);
}

SLOW_TEST(a_binary_search_takes_any_number_of_needles)
{
    EACH_SIZE(n)
        check_lower_bounds(n, n < 1000000 ? n : n / 8);
}

SLOW_TEST(the_binary_searches_other_than_lower_bound_agree_with_a_serial_search)
{
    for (size_t n = 0; n < 20; n++)
        check_other_searches(n, 100);
    check_other_searches(N, 0);
    check_other_searches(N, N);
    check_other_searches(SAMPLED, N);
}

RJ_DECLARE(typedef struct {
    char name[300];
    int32_t age;
} Person;);
RJ_FUNCTION(bool, older_than, (const Person *person, double age), { return person->age > age; });
RJ_FUNCTION(bool, at_random, (int32_t a, int32_t b),
            { return ((uint32_t)a * 0x9E3779B1U + (uint32_t)b * 0x85EBCA6BU) >> 20 & 1; });

SLOW_TEST(the_needles_of_a_search_may_have_another_type_than_the_elements)
{
    const Person people[] = {{"Ann", 70}, {"Bo", 41}, {"Cy", 41}, {"Di", 8}};
    size_t *out = blank(size_t, 4);
    assert_ok(rj_lower_bound(rj, input(people, 4), input_of(double, 41, 40.5, 99, 0), rj_array(out, 4),
                             rj_fn(older_than)));
    assert_values(out, 1, 3, 0, 4);
}

SLOW_TEST(zips_are_searched_lexicographically_with_nan_last)
{
    const rj_iter sorted = rj_zip(input_of(int32_t, 1, 1, 1, 2), input_of(float, 0, 5, NAN, 0));
    int32_t *begins = blank(int32_t, 3);
    int32_t *ends = blank(int32_t, 3);
    assert_ok(rj_equal_range(rj, sorted, rj_zip(rj_constant(1), input_of(float, -0.0F, INFINITY, NAN)),
                             rj_array(begins, 3), rj_array(ends, 3), rj_less));
    assert_values(begins, 0, 2, 2);
    assert_values(ends, 1, 2, 3);
}

SLOW_TEST(one_needle_is_found_beyond_32_bits)
{
    size_t place = 0;
    assert_ok(
        rj_upper_bound(rj, rj_indices(PTRDIFF_MAX), rj_constant((size_t)5 << 60), rj_scalar(&place), rj_less));
    assert_int_equal(place, ((size_t)5 << 60) + 1);
}

SLOW_TEST(the_output_of_a_search_may_overlap_both_inputs)
{
    int32_t *items = placed(((int32_t[]){1, 1, 4, 4, 9}), 5);
    assert_ok(rj_upper_bound(rj, rj_array(items, 5), rj_array(items, 5), rj_array(items, 5), rj_less));
    assert_values(items, 2, 2, 4, 4, 5);
}

SLOW_TEST(a_search_with_an_inconsistent_comparator_gives_positions_within_bounds)
{
    const Problem p = problem(SAMPLED, N);
    uint32_t *out = blank(uint32_t, N);
    assert_ok(rj_lower_bound(rj, p.sorted, p.needles, rj_array(out, N), rj_fn(at_random)));
    out = fetched(out, N);
    for (size_t i = 0; i < N; i++)
        assert_in_range(out[i], 0, SAMPLED);
}

TEST(a_search_refuses_a_position_that_does_not_fit_the_output)
{
    int32_t *sorted = host_array(int32_t, 300);
    uint8_t *out = blank(uint8_t, 1);
    for (int32_t i = 0; i < 300; i++)
        sorted[i] = i;
    assert_ok(rj_lower_bound(rj, input(sorted, 300), input_of(int32_t, 255), rj_scalar(out), rj_less));
    assert_values(out, 255);
    assert_refused(rj_lower_bound(rj, input(sorted, 300), input_of(int32_t, 256), rj_scalar(out), rj_less),
                   RJ_ERROR_RANGE, "out", "256");
}

TEST(bad_arguments_to_a_search_are_refused)
{
    int32_t *places = blank(int32_t, 3);
    const rj_iter three = input_of(int32_t, 1, 2, 3);
    const rj_iter out = rj_array(places, 3);
    const rj_iter two = rj_array(blank(int32_t, 2), 2);
    assert_refused(rj_lower_bound(rj, rj_counting(0), three, out, rj_less), RJ_ERROR_LENGTH, "sorted");
    assert_refused(rj_upper_bound(rj, three, three, two, rj_less), RJ_ERROR_LENGTH, "out");
    assert_refused(rj_equal_range(rj, three, three, out, two, rj_less), RJ_ERROR_LENGTH, "ends");
    assert_refused(rj_equal_range(rj, three, three, out, out, rj_less), RJ_ERROR_ARGUMENT, "overlaps");
    assert_refused(rj_binary_search(rj, three, three, out, rj_minus), RJ_ERROR_TYPE, "before");
    assert_blank(places, 3);
}

/* ---- Segments ---- */

/* A stretch of them is empty, and one is long. */
static void check_places(size_t count)
{
    const size_t length = 12 * count;
    int32_t *begins = host_array(int32_t, count);
    int32_t *ends = host_array(int32_t, count);
    int32_t at = 2;
    size_t *numbers = host_array(size_t, length);
    size_t *ranks = host_array(size_t, length);
    size_t *got = blank(size_t, length);
    for (size_t i = 0; i < length; i++) {
        numbers[i] = count;
        ranks[i] = SIZE_MAX;
    }
    for (size_t s = 0; s < count; s++) {
        const bool is_empty = s > count / 2 && s < count / 2 + 300;
        at += is_empty ? 0 : (int32_t)random_below(2);
        begins[s] = at;
        at += is_empty ? 0 : (int32_t)(s == 77 ? count : random_below(10));
        ends[s] = at;
        for (int32_t i = begins[s]; i < ends[s]; i++) {
            numbers[i] = s;
            ranks[i] = (size_t)(i - begins[s]);
        }
    }
    const rj_iter segments = rj_zip(input(begins, count), input(ends, count));
    assert_ok(rj_copy(rj, rj_segment_numbers(segments), rj_array(got, length)));
    assert_items(got, numbers, length);
    assert_ok(rj_copy(rj, rj_segment_ranks(segments), rj_array(got, length)));
    assert_items(got, ranks, length);
}

TEST(segment_numbers_and_ranks_give_each_elements_segment_and_place)
{
    check_places(3000);
}

SLOW_TEST(segment_numbers_and_ranks_are_right_among_so_many_segments_that_they_are_indexed)
{
    check_places(9000);
}

/* Segments of one element, with up to 6 empty ones between them, take the most steps for each element. */
TEST(segment_numbers_are_right_among_many_empty_segments_whatever_the_types)
{
    enum { LENGTH = 9001, FIRST = 3 };
    int32_t *narrow = host_array(int32_t, 7 * LENGTH);
    int64_t *wide = host_array(int64_t, 7 * LENGTH);
    int32_t *want = host_array(int32_t, LENGTH);
    size_t count = 0;
    for (int32_t i = FIRST; i < LENGTH; i++) {
        for (size_t starts = 1 + random_below(7); starts; starts--, count++) {
            narrow[count] = i;
            wide[count] = i;
        }
        want[i] = (int32_t)count - 1;
    }
    for (size_t i = 0; i < FIRST; i++)
        want[i] = (int32_t)count - 1;

    const rj_iter offsets[] = {input(narrow, count), input(wide, count)};
    for (size_t k = 0; k < COUNT(offsets); k++) {
        int32_t *got = blank(int32_t, LENGTH);
        assert_ok(rj_copy(rj, rj_segment_numbers(rj_offsets(offsets[k])), rj_array(got, LENGTH)));
        assert_items(got, want, LENGTH);
    }
}

SLOW_TEST(segment_ranks_are_right_on_both_sides_of_element_two_to_the_32)
{
    enum { LENGTH = 9000, WIDTH = 7 };
    const size_t first = ((size_t)1 << 32) - LENGTH / 2;
    size_t *offsets = host_array(size_t, LENGTH);
    size_t *want = host_array(size_t, LENGTH);
    for (size_t i = 0; i < LENGTH; i++) {
        offsets[i] = first + i * WIDTH;
        want[i] = i % WIDTH;
    }
    size_t *got = blank(size_t, LENGTH);
    const rj_iter ranks = rj_segment_ranks(rj_offsets(input(offsets, LENGTH)));
    assert_ok(rj_copy(rj, rj_sliced(ranks, first, LENGTH), rj_array(got, LENGTH)));
    assert_items(got, want, LENGTH);

    /* Bounds of 32 bits hold no element from there on. */
    for (size_t i = 0; i < LENGTH; i++)
        want[i] = first + i < UINT32_MAX ? first + i : SIZE_MAX;
    const rj_iter in_one = rj_segment_ranks(rj_offsets(input_of(uint32_t, 0, UINT32_MAX)));
    assert_ok(rj_copy(rj, rj_sliced(in_one, first, LENGTH), rj_array(got, LENGTH)));
    assert_items(got, want, LENGTH);
}

SLOW_TEST(the_numbers_of_truncated_segments_are_those_of_a_slice)
{
    enum { CAPACITY = 6000, WIDTH = 3, LENGTH = CAPACITY * WIDTH };
    static const size_t counts[] = {0, 1, 2, 9, CAPACITY};
    int32_t *offsets = host_array(int32_t, CAPACITY);
    for (size_t s = 0; s < CAPACITY; s++)
        offsets[s] = (int32_t)(s * WIDTH);
    for (size_t k = 0; k < COUNT(counts); k++) {
        const size_t segments = counts[k] ? counts[k] - 1 : 0;
        size_t *want = host_array(size_t, LENGTH);
        for (size_t i = 0; i < LENGTH; i++)
            want[i] = i / WIDTH < segments ? i / WIDTH : segments;
        size_t *got = blank(size_t, LENGTH);
        const rj_iter truncated = rj_truncated(input(offsets, CAPACITY), input(counts + k, 1));
        assert_ok(rj_copy(rj, rj_segment_numbers(rj_offsets(truncated)), rj_array(got, LENGTH)));
        assert_items(got, want, LENGTH);
    }
}

SLOW_TEST(segment_numbers_nest_like_any_iterator)
{
    int32_t *out = blank(int32_t, 5);
    const rj_iter numbers = rj_segment_numbers(rj_offsets(input_of(int32_t, 0, 2, 2, 5)));
    assert_ok(rj_copy(rj, rj_permuted(input_of(int32_t, 7, 8, 9), rj_reversed(rj_sliced(numbers, 0, 5))),
                      rj_array(out, 5)));
    assert_values(out, 9, 9, 9, 7, 7);
    assert_ok(rj_copy(rj, rj_strided(rj_segment_ranks(rj_rows(9, 3)), 2), rj_array(out, 5)));
    assert_values(out, 0, 2, 1, 0, 2);
    assert_ok(rj_copy(rj, rj_segment_numbers(rj_rows(0, 3)), rj_array(out, 2)));
    assert_values(out, 0, 0, 1);
}

TEST(segment_numbers_and_ranks_refuse_segments_that_cannot_be_searched)
{
    const rj_iter out = rj_array(blank(int32_t, 3), 3);
    assert_refused(rj_copy(rj, rj_segment_numbers(rj_offsets(rj_counting(0))), out), RJ_ERROR_LENGTH, "unbounded");
    assert_refused(rj_copy(rj, rj_segment_ranks(rj_indices(3)), out), RJ_ERROR_TYPE, "rj_offsets");
    assert_refused(rj_fill(rj, rj_sliced(rj_segment_ranks(rj_rows(1, 3)), 0, 3), rj_constant(0)), RJ_ERROR_ARGUMENT,
                   "written");
}
