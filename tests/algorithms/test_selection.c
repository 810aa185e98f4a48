/* Top-k and the element at a rank, of long inputs and of segments, against a stable sort. An element carries its
 * place in bits that the order ignores, so a wrong one among equals shows. */
#include <stdlib.h>
#include <string.h>

#include "tests/harness/harness.h"

RJ_DECLARE(typedef struct { int32_t key, place; } Tagged;);
RJ_FUNCTION(bool, key_before, (Tagged a, Tagged b), { return a.key < b.key; });

RJ_FUNCTION(int32_t, key_of, (Tagged a), { return a.key; });

/* One order, as a comparator or as a numeric key, which has a method of its own. */
static rj_functor order_at(size_t turn)
{
    return turn % 2 ? rj_by(rj_fn(key_of), rj_less) : rj_fn(key_before);
}

typedef enum { SPREAD, FEW, EQUAL, ASCENDING, DESCENDING, PERIODIC, SHAPES } Shape;

static Tagged *tagged(size_t n, Shape shape)
{
    Tagged *items = host_array(Tagged, n);
    for (size_t i = 0; i < n; i++) {
        const int32_t place = (int32_t)i;
        const int32_t keys[] = {(int32_t)random_bits(), (int32_t)random_below(3), 7, place / 4, -place, place % 64};
        items[i] = (Tagged){keys[shape], place};
    }
    return items;
}

static int by_key_and_place(const void *a, const void *b)
{
    const Tagged *x = a;
    const Tagged *y = b;
    return x->key != y->key ? (x->key > y->key) - (x->key < y->key) : x->place - y->place;
}

static Tagged *sorted(const Tagged *items, size_t n)
{
    Tagged *copy = fetched(items, n);
    qsort(copy, n, sizeof *copy, by_key_and_place);
    return copy;
}

/* One block takes the first two alone. The others have a round before that, and on a card a median of the last has
 * two. */
static size_t length_at(size_t k)
{
    const size_t lengths[] = {300, 9001, 70001, running_on(ON_STANDIN) ? 400003 : 3000017};
    return k < COUNT(lengths) ? lengths[k] : 0;
}

#define EACH_LENGTH(n) for (size_t n##_k = 0, n; ((n) = length_at(n##_k)); n##_k++)

/* ---- The whole input ---- */

SLOW_TEST(top_k_of_any_shape_of_data_is_the_start_of_the_stable_order)
{
    static const size_t wanted[] = {1, 37, 1024};
    EACH_LENGTH(n) {
        for (Shape shape = 0; shape < SHAPES; shape++) {
            const Tagged *items = tagged(n, shape);
            const Tagged *want = sorted(items, n);
            const rj_iter in = input(items, n);
            for (size_t row = 0; row < COUNT(wanted) && wanted[row] <= n / 4; row++) {
                for (size_t turn = 0; turn < 2; turn++) {
                    Tagged *out = blank(Tagged, wanted[row]);
                    assert_ok(rj_top_k(rj, in, rj_array(out, wanted[row]), order_at(turn)));
                    assert_items(out, want, wanted[row]);
                }
            }
        }
    }
}

TEST(nth_value_of_any_shape_of_data_is_that_of_the_stable_order)
{
    EACH_LENGTH(n) {
        for (Shape shape = 0; shape < SHAPES; shape++) {
            const Tagged *items = tagged(n, shape);
            const Tagged *want = sorted(items, n);
            const rj_iter in = input(items, n);
            const size_t ranks[] = {n / 2, shape % 2 ? 0 : n - 1, random_below(n)};
            for (size_t row = 0; row < COUNT(ranks); row++) {
                for (size_t turn = 0; turn < 2; turn++) {
                    Tagged *out = blank(Tagged, 1);
                    assert_ok(rj_nth_value(rj, in, ranks[row], order_at(turn), rj_scalar(out)));
                    assert_items(out, want + ranks[row], 1);
                }
            }
        }
    }
}

/* Random bits hold NaNs, and keys that span the whole range of their type. */
#define CHECK_NUMBERS(T, before) \
    do { \
        enum { N = 20011, K = 300 }; \
        T *items = host_array(T, N); \
        for (size_t i = 0; i < N; i++) \
            memcpy(items + i, &(uint64_t){random_bits()}, sizeof(T)); \
        T *want = placed(items, N); \
        T *out = blank(T, K + 1); \
        assert_ok(rj_sort(rj, rj_array(want, N), before)); \
        assert_ok(rj_top_k(rj, input(items, N), rj_array(out, K), before)); \
        assert_ok(rj_nth_value(rj, input(items, N), N / 3, before, rj_scalar(out + K))); \
        assert_items(out, fetched(want, K), K); \
        assert_items(out + K, fetched(want + N / 3, 1), 1); \
    } while (0)

SLOW_TEST(selection_among_numbers_of_any_width_follows_the_sort)
{
    CHECK_NUMBERS(int8_t, rj_less);
    CHECK_NUMBERS(float, rj_greater);
    CHECK_NUMBERS(int64_t, rj_greater);
}

/* What one sample misses, as it does any short run of low keys, a later pass must find. */
SLOW_TEST(top_k_is_right_wherever_its_elements_cluster)
{
    enum { N = 5000, K = 20 };
    Tagged *items = tagged(N, SPREAD);
    Tagged *out = blank(Tagged, K);
    for (size_t round = 0; round < 100; round++) {
        const size_t first = random_below(N - K);
        for (size_t i = first; i < first + K; i++)
            items[i].key = INT32_MIN + (int32_t)random_below(1000);
        assert_ok(rj_top_k(rj, input(items + round % 2, N - 1), rj_array(out, K), rj_fn(key_before)));
        assert_items(out, sorted(items + round % 2, N - 1), K);
    }
}

SLOW_TEST(selection_among_wide_elements_gives_them_whole)
{
    enum { N = 40001, K = 9 };
    const Tagged *items = tagged(N, FEW);
    const Tagged *want = sorted(items, N);
    const double *load = random_array(double, N);
    const rj_iter in = rj_zip(input(items, N), input(load, N), rj_indices(N));
    Tagged *out = blank(Tagged, K);
    double *load_out = blank(double, K);
    const rj_iter outs = rj_zip(rj_array(out, K), rj_array(load_out, K), rj_discard());
    assert_ok(rj_top_k(rj, in, outs, rj_by(rj_member(0), rj_fn(key_before))));
    assert_items(out, want, K);
    for (size_t k = 0; k < K; k++)
        assert_items(load_out + k, load + want[k].place, 1);
}

/* ---- Segments ---- */

/* Their lengths are from 0, or from `least`, to twice the mean. Three are far longer, and there are gaps. */
typedef struct {
    size_t count, length;
    int32_t *begins, *ends;
} Layout;

static Layout random_layout(size_t count, size_t mean, size_t least)
{
    Layout layout = {count, 0, host_array(int32_t, count), host_array(int32_t, count)};
    for (size_t s = 0; s < count; s++) {
        const bool is_long = s == 1 || s == 2 || s + 1 == count;
        layout.length += random_below(4) ? 0 : random_below(50);
        layout.begins[s] = (int32_t)layout.length;
        layout.length += least + (random_below(8) ? random_below(2 * mean) : 0) + (is_long ? 100 * mean : 0);
        layout.ends[s] = (int32_t)layout.length;
    }
    return layout;
}

static rj_iter segments_of(Layout layout)
{
    return rj_zip(input(layout.begins, layout.count), input(layout.ends, layout.count));
}

SLOW_TEST(segmented_top_k_is_the_start_of_each_segments_stable_order)
{
    enum { K = 12 };
    for (Shape shape = 0; shape < SHAPES; shape++) {
        const Layout layout = random_layout(shape % 2 ? 9 : 300, 600, 0);
        const Tagged *items = tagged(layout.length, shape);
        Tagged *out = blank(Tagged, layout.count * K);
        assert_ok(rj_segmented_top_k(rj, segments_of(layout), input(items, layout.length),
                                     rj_array(out, layout.count * K), K, order_at(shape / 2)));
        for (size_t s = 0; s < layout.count; s++) {
            const size_t length = (size_t)(layout.ends[s] - layout.begins[s]);
            const size_t filled = length < K ? length : K;
            assert_items(out + s * K, sorted(items + layout.begins[s], length), filled);
            assert_blank(out + s * K + filled, K - filled);
        }
    }
}

static void check_quantiles(Layout layout, Shape shape)
{
    const Tagged *items = tagged(layout.length, shape);
    int32_t *ranks = host_array(int32_t, layout.count);
    Tagged *want = host_array(Tagged, layout.count);
    for (size_t s = 0; s < layout.count; s++) {
        const size_t length = (size_t)(layout.ends[s] - layout.begins[s]);
        ranks[s] = (int32_t)random_below(length);
        want[s] = sorted(items + layout.begins[s], length)[ranks[s]];
    }
    Tagged *out = blank(Tagged, layout.count);
    assert_ok(rj_segmented_nth_value(rj, segments_of(layout), input(items, layout.length),
                                     input(ranks, layout.count), order_at(shape / 2), rj_array(out, layout.count)));
    assert_items(out, want, layout.count);
}

SLOW_TEST(segmented_nth_value_is_that_of_each_segments_stable_order)
{
    for (Shape shape = 0; shape < SHAPES; shape++)
        check_quantiles(random_layout(shape % 2 ? 9 : 300, 600, 1), shape);
    check_quantiles(random_layout(1000, 5, 1), FEW);
}

SLOW_TEST(segmented_nth_value_refuses_a_rank_outside_its_segment_and_writes_nothing)
{
    static const size_t means[] = {5, 600};
    for (size_t row = 0; row < COUNT(means); row++) {
        const Layout layout = random_layout(5, means[row], 1);
        const rj_iter in = input(tagged(layout.length, FEW), layout.length);
        const int32_t bad[] = {-1, layout.ends[3] - layout.begins[3]};
        Tagged *out = blank(Tagged, 5);
        for (size_t k = 0; k < COUNT(bad); k++)
            assert_refused(rj_segmented_nth_value(rj, segments_of(layout), in,
                                                  input_of(int32_t, 0, 0, 0, bad[k], 0), rj_fn(key_before),
                                                  rj_array(out, 5)),
                           RJ_ERROR_RANGE, "ranks", "past its segment");
        assert_blank(out, 5);
    }
}

TEST_ON(ON_CPU, segmented_nth_value_takes_one_rank_for_all_and_checks_its_arguments)
{
    const rj_iter in = input_of(float, 5, 1, 3, 9, 8, 7);
    float *out = blank(float, 2);
    const rj_iter medians = rj_array(out, 2);
    assert_ok(rj_segmented_nth_value(rj, rj_rows(2, 3), in, rj_constant(1), rj_less, medians));
    assert_values(out, 3, 8);
    assert_ok(rj_segmented_nth_value(rj, rj_rows(0, 3), in, rj_constant(9), rj_less, medians));
    assert_refused(rj_segmented_nth_value(rj, rj_rows(2, 0), rj_sliced(in, 0, 0), rj_constant(0), rj_less, medians),
                   RJ_ERROR_RANGE, "ranks");
    assert_refused(rj_segmented_nth_value(rj, rj_rows(2, 3), in, rj_constant(0.5), rj_less, medians), RJ_ERROR_TYPE,
                   "ranks", "integers");
    assert_refused(rj_segmented_nth_value(rj, rj_rows(2, 3), in, input_of(int, 1, 1, 1), rj_less, medians),
                   RJ_ERROR_LENGTH, "ranks");
    assert_refused(rj_segmented_nth_value(rj, rj_rows(3, 2), in, rj_constant(1), rj_less, medians), RJ_ERROR_LENGTH,
                   "out");
}

/* ---- Comparators that are no order ---- */

RJ_FUNCTION(bool, unruly_before, (uint32_t a, uint32_t b, uint32_t rule), {
    return rule == 0 || (rule == 1 && a <= b) || (rule == 2 && (a * 2654435761U ^ b * 40503U) >> 13 & 1);
});

/* It answers differently every time. */
RJ_FUNCTION(uint32_t, unruly_key, (uint32_t x, uint32_t *calls),
            { return (x + __atomic_fetch_add(calls, 1, __ATOMIC_RELAXED)) * 2654435761U; });

SLOW_TEST(selection_by_an_inconsistent_comparator_ends_with_elements_of_the_input)
{
    enum { N = 50000, K = 30 };
    uint32_t *items = host_array(uint32_t, N);
    for (size_t i = 0; i < N; i++)
        items[i] = (uint32_t)(i * 7919 % N);
    const rj_iter in = input(items, N);
    const rj_functor key = rj_bind(rj_fn(unruly_key), input_of(uint32_t, 0));
    for (uint32_t rule = 0; rule < 5; rule++) {
        const rj_functor before = rule < 4 ? rj_bind(rj_fn(unruly_before), rj_constant(rule)) : rj_by(key, rj_less);
        uint32_t *out = blank(uint32_t, K + 1);
        assert_ok(rj_top_k(rj, in, rj_array(out, K), before));
        assert_ok(rj_nth_value(rj, in, N / 2, before, rj_scalar(out + K)));
        const uint32_t *got = fetched(out, K + 1);
        for (size_t k = 0; k <= K; k++) {
            assert_true(got[k] < N);
            for (size_t other = 0; k < K && other < k; other++)
                assert_int_not_equal(got[other], got[k]);
        }
    }
}
