/* The merge sort, which takes any comparator: argsort, awkward iterators and sizes, and comparators that check
 * their arguments or are inconsistent. */
#include "tests/harness/harness.h"

#include <stdlib.h>
#include <string.h>

/* The second length takes a GPU's large tiles. */
#define EACH_LENGTH(n) \
    for (size_t n = SEVERAL_TILES, n##_end = running_on(ON_CARD) ? 4500000 : 140000; n <= n##_end; \
         n = n < n##_end ? n##_end : SIZE_MAX)

enum { N = SEVERAL_TILES };

RJ_FUNCTION(bool, by_first_byte, (const void *a, const void *b),
            { return *(const uint8_t *)a < *(const uint8_t *)b; });
/* It reads a bound array, which makes it costly. */
RJ_FUNCTION(bool, by_rank_of_first_byte, (const void *a, const void *b, const int32_t *ranks),
            { return ranks[*(const uint8_t *)a] < ranks[*(const uint8_t *)b]; });
/* Real elements are multiples of 77, other than 0. */
RJ_FUNCTION(bool, watchful, (uint64_t a, uint64_t b, int32_t *strayed), {
    if (a % 77 || b % 77 || !a || !b)
        *strayed = 1;
    return a < b;
});
RJ_FUNCTION(bool, naively, (float a, float b), { return a < b; });
RJ_FUNCTION(bool, by_dice, (float a, float b, uint32_t *state), {
    *state = *state * 1664525 + 1013904223;
    return *state >> 22 ? a < b : a > b;
});
RJ_FUNCTION(uint8_t, scrambled, (size_t i), { return (uint8_t)(i * 0x9E3779B97F4A7C15U >> 56); });
RJ_FUNCTION(uint64_t, cubed, (uint8_t x), { return (uint64_t)x * x * x; });

/* The indices that put `n` keys, which lie `stride` bytes apart, stably in order. */
static uint32_t *ranking(const void *keys, size_t stride, size_t n)
{
    const uint8_t *bytes = keys;
    uint32_t next[257] = {0};
    uint32_t *order = host_array(uint32_t, n);
    for (size_t i = 0; i < n; i++)
        next[bytes[i * stride] + 1]++;
    for (size_t k = 1; k < 256; k++)
        next[k] += next[k - 1];
    for (size_t i = 0; i < n; i++)
        order[next[bytes[i * stride]]++] = (uint32_t)i;
    return order;
}

static uint8_t *in_order(const void *items, size_t size, size_t n)
{
    const uint32_t *order = ranking(items, size, n);
    uint8_t *sorted = host_array(uint8_t, n * size);
    for (size_t i = 0; i < n; i++)
        memcpy(sorted + i * size, (const char *)items + order[i] * size, size);
    return sorted;
}

static rj_iter opaque(const void *first, size_t size, size_t alignment, size_t n)
{
    return rj_array_of((rj_type){RJ_BYTES, (uint16_t)alignment, (uint32_t)size}, first, n, (ptrdiff_t)size, false);
}

static void check_size_by(rj_functor before, size_t size, size_t alignment, size_t offset, size_t n)
{
    const uint8_t *in = random_array(uint8_t, offset + n * size);
    uint8_t *items = placed(in, offset + n * size);
    assert_ok(rj_sort(rj, opaque(items + offset, size, alignment, n), before));
    assert_items(items, in, offset);
    assert_items(items + offset, in_order(in + offset, size, n), n * size);
}

static void check_size(size_t size, size_t alignment, size_t offset, size_t n)
{
    check_size_by(rj_fn(by_first_byte), size, alignment, offset, n);
}

TEST(merge_sort_takes_structs_whether_or_not_they_are_aligned_for_vectors)
{
    EACH_LENGTH(n) {
        check_size(16, 4, 0, n);
        check_size(16, 4, 4, n);
    }
}

SLOW_TEST(merge_sort_takes_tiny_elements_at_odd_addresses)
{
    EACH_LENGTH(n) {
        check_size(1, 1, 3, n);
        check_size(3, 1, 1, n);
        check_size(6, 2, 2, n);
    }
}

SLOW_TEST(merge_sort_takes_the_largest_elements_that_move_whole_and_the_smallest_that_do_not)
{
    check_size(64, 4, 0, N);
    check_size(65, 1, 1, N);
}

SLOW_TEST(merge_sort_takes_elements_of_8_and_24_bytes)
{
    EACH_LENGTH(n) {
        check_size(8, 8, 8, n);
        check_size(24, 8, 0, n);
    }
}

SLOW_TEST(merge_sort_merges_every_count_of_tiles)
{
    for (size_t n = 900; n < (running_on(ON_STANDIN) ? 300000 : 6000000); n += n / 3)
        check_size(4, 4, 0, n);
}

SLOW_TEST(merge_sort_by_a_costly_comparator_is_stable_at_every_size_of_element_and_of_input)
{
    int32_t *ranks = blank(int32_t, 256);
    assert_ok(rj_copy(rj, rj_indices(256), rj_array(ranks, 256)));
    const rj_functor before = rj_bind(rj_fn(by_rank_of_first_byte), rj_array(ranks, 256));
    EACH_SIZE(n)
        check_size_by(before, 4, 4, 0, n);
    EACH_LENGTH(n) {
        check_size_by(before, 3, 1, 1, n);
        check_size_by(before, 8, 8, 0, n);
        check_size_by(before, 16, 4, 4, n);
        check_size_by(before, 40, 8, 0, n);
    }
}

RJ_FUNCTION(bool, byte_before, (uint8_t a, uint8_t b), { return a < b; });
RJ_FUNCTION(bool, byte_ranks_before, (uint8_t a, uint8_t b, const int32_t *ranks), { return ranks[a] < ranks[b]; });

/* A comparator that reads memory gets shorter tiles, which have more cuts. */
TEST_ON(ON_GPU, a_long_merge_sort_of_bytes_needs_at_most_a_twentieth_more_scratch_than_one_copy)
{
    const size_t n = 100000000;
    const rj_iter bytes = rj_array((uint8_t *)rj_placeholder(n, 1), n);
    const rj_iter ranks = rj_array(blank(int32_t, 256), 256);
    size_t scratch = 0;
    assert_ok(rj_begin_dry_run(rj, 0));
    assert_ok(rj_sort(rj, bytes, rj_fn(byte_before)));
    assert_ok(rj_sort(rj, bytes, rj_bind(rj_fn(byte_ranks_before), ranks)));
    assert_ok(rj_end_dry_run(rj, &scratch, NULL));
    assert_in_range(scratch, n, n + n / 20);
}

/* To that end it merges fewer runs at once. */
TEST_ON(ON_CARD, a_long_merge_sort_of_bytes_by_a_bound_table_is_right)
{
    const size_t n = 4500000;
    const uint8_t *in = random_array(uint8_t, n);
    uint8_t *items = placed(in, n);
    int32_t *ranks = blank(int32_t, 256);
    assert_ok(rj_copy(rj, rj_indices(256), rj_array(ranks, 256)));
    assert_ok(rj_sort(rj, rj_array(items, n), rj_bind(rj_fn(byte_ranks_before), rj_array(ranks, 256))));
    assert_items(items, in_order(in, 1, n), n);
}

SLOW_TEST(merge_sort_sorts_a_permuted_iterator_through_its_map)
{
    const uint32_t *in = random_array(uint32_t, 2 * N);
    uint32_t *map = host_array(uint32_t, N);
    uint32_t *seen = host_array(uint32_t, N);
    uint32_t *items = placed(in, 2 * N);
    for (size_t i = 0; i < N; i++) {
        map[i] = (uint32_t)(i * 7919 % (2 * N));
        seen[i] = in[map[i]];
    }
    uint32_t *want = fetched(in, 2 * N);
    const uint32_t *order = ranking(seen, sizeof *seen, N);
    for (size_t i = 0; i < N; i++)
        want[map[i]] = seen[order[i]];
    assert_ok(rj_sort(rj, rj_permuted(rj_array(items, 2 * N), input(map, N)), rj_fn(by_first_byte)));
    assert_items(items, want, 2 * N);
}

SLOW_TEST(the_comparator_of_a_merge_sort_sees_only_real_elements)
{
    uint64_t *in = host_array(uint64_t, N);
    uint64_t *want = host_array(uint64_t, N);
    for (size_t i = 0; i < N; i++)
        in[i * 7919 % N] = want[i] = 77 * (i + 1);
    uint64_t *items = placed(in, N);
    int32_t *strayed = placed(&(int32_t){0}, 1);
    assert_ok(rj_sort(rj, rj_array(items, N), rj_bind(rj_fn(watchful), rj_scalar(strayed))));
    assert_items(items, want, N);
    assert_values(strayed, 0);
}

SLOW_TEST(merge_sort_works_with_a_comparator_that_is_true_for_ties)
{
    EACH_LENGTH(n) {
        uint8_t *in = random_array(uint8_t, n);
        uint8_t *items = placed(in, n);
        assert_ok(rj_sort(rj, rj_array(items, n), rj_less_equal));
        assert_items(items, in_order(in, 1, n), n);
    }
}

static int by_bits(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(float));
}

static void check_permutes(float *in, size_t n, rj_functor before)
{
    float *items = placed(in, n);
    assert_ok(rj_sort(rj, rj_array(items, n), before));
    float *got = fetched(items, n);
    qsort(in, n, sizeof *in, by_bits);
    qsort(got, n, sizeof *got, by_bits);
    assert_items(got, in, n);
}

/* A few NaNs leave most merges sound, so the faults are rare and deep. */
SLOW_TEST(merge_sort_of_nans_by_a_naive_comparator_leaves_a_permutation)
{
    EACH_LENGTH(n) {
        float *in = random_floats(n);
        for (size_t k = 0; k < 20; k++)
            in[random_below(n)] = __builtin_nanf("");
        check_permutes(in, n, rj_fn(naively));
    }
}

SLOW_TEST(merge_sort_by_a_random_comparator_leaves_a_permutation)
{
    assert_ok(rj_set_threads(rj, 1));
    check_permutes(random_floats(N), N, rj_bind(rj_fn(by_dice), input_of(uint32_t, 1)));
}

static uint64_t fingerprint(rj_iter bytes)
{
    uint64_t sum = 0;
    assert_ok(rj_reduce(rj, rj_transformed(bytes, rj_fn(cubed)), rj_constant(0), rj_plus, rj_scalar(&sum)));
    return sum;
}

static void assert_sorted(rj_iter bytes, uint64_t want)
{
    bool sorted = false;
    assert_ok(rj_is_sorted(rj, bytes, rj_less, &sorted));
    assert_true(sorted && fingerprint(bytes) == want);
}

TEST_ON(ON_CARD, merge_sort_lengths_and_segments_may_pass_2_to_the_32)
{
    const size_t n = ((size_t)9 << 29) + 77;
    const size_t split = n - 3000000;
    uint8_t *room = rj_new(rj, uint8_t, 2 * n);
    if (!room)
        skip();
    rj_free(rj, room);
    uint8_t *memory = rj_new(rj, uint8_t, n);
    const rj_iter bytes = rj_array(memory, n);
    const rj_iter head = rj_array(memory, split);
    const rj_iter tail = rj_array(memory + split, n - split);
    assert_ok(rj_transform(rj, rj_indices(n), bytes, rj_fn(scrambled)));
    const uint64_t of_head = fingerprint(head);
    const uint64_t of_tail = fingerprint(tail);
    assert_ok(rj_segmented_sort(rj, rj_offsets(input_of(size_t, 0, split, n)), bytes, rj_fn(by_first_byte)));
    assert_sorted(head, of_head);
    assert_sorted(tail, of_tail);
    assert_ok(rj_sort(rj, bytes, rj_fn(by_first_byte)));
    assert_sorted(bytes, of_head + of_tail);
    rj_free(rj, memory);
}

TEST_ON(ON_CPU, merge_sort_gives_one_result_on_any_number_of_threads)
{
    for (int threads = 1; threads < 20; threads += 6) {
        assert_ok(rj_set_threads(rj, threads));
        check_size(4, 4, 0, 5 * N);
    }
}

TEST(argsort_gives_the_stable_order_and_leaves_its_input)
{
    const uint32_t *in = random_array(uint32_t, N);
    const uint32_t *keys = placed(in, N);
    uint32_t *order = blank(uint32_t, N + 1);
    assert_ok(rj_argsort(rj, rj_array(keys, N), rj_array(order, N + 1), rj_fn(by_first_byte)));
    assert_items(order, ranking(in, sizeof *in, N), N);
    assert_blank(order + N, 1);
    assert_items(keys, in, N);
}

SLOW_TEST(argsort_takes_large_elements)
{
    const uint8_t *in = random_array(uint8_t, 300 * 5000);
    uint32_t *order = blank(uint32_t, 5000);
    assert_ok(
        rj_argsort(rj, opaque(placed(in, 300 * 5000), 300, 4, 5000), rj_array(order, 5000), rj_fn(by_first_byte)));
    assert_items(order, ranking(in, 300, 5000), 5000);
}

SLOW_TEST(argsort_takes_a_computed_input_and_may_write_over_an_array)
{
    size_t *order = blank(size_t, 3);
    assert_ok(rj_argsort(rj, rj_counting(7), rj_array(order, 3), rj_greater));
    assert_values(order, 2, 1, 0);
    int32_t *x = placed(((int32_t[]){30, 10, 20}), 3);
    assert_ok(rj_argsort(rj, rj_array(x, 3), rj_array(x, 3), rj_less));
    assert_values(x, 1, 2, 0);
}

TEST(argsort_refuses_an_output_that_is_too_short_or_too_narrow)
{
    const rj_iter keys = input(random_integers(257, 9), 257);
    uint8_t *order = blank(uint8_t, 257);
    assert_refused(rj_argsort(rj, keys, rj_array(order, 257), rj_less), RJ_ERROR_RANGE, "indices_out", "256");
    assert_refused(rj_argsort(rj, rj_sliced(keys, 0, 9), rj_array(order, 8), rj_less), RJ_ERROR_LENGTH,
                   "indices_out");
    assert_blank(order, 257);
}
