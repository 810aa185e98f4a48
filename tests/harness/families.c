#include "tests/harness/families.h"

/* ---- Arrays ---- */

Arrays random_arrays(size_t n, size_t used)
{
    const Arrays a = {n,
                      random_array(int32_t, n),
                      random_runs(n, 3),
                      host_array(int32_t, SEGMENTS + 1),
                      random_integers(2 * n + 1, 5),
                      random_integers(2 * n + 1, 1000),
                      random_array(size_t, 2),
                      host_array(bool, 1)};
    for (size_t i = 0; i < used; i++)
        a.items[i] = (int32_t)random_below(used);
    for (size_t k = 0; k <= SEGMENTS; k++)
        a.offsets[k] = (int32_t)(used * k / SEGMENTS);
    return a;
}

/* X(member, its length) */
#define MEMBERS(X, n) \
    X(items, n) X(sorted, n) X(offsets, SEGMENTS + 1) X(x, 2 * (n) + 1) X(y, 2 * (n) + 1) X(counts, 2) X(answer, 1)

Arrays placed_arrays(const Arrays *from)
{
#define PLACED(member, length) placed(from->member, length),
    return (Arrays){from->n, MEMBERS(PLACED, from->n)};
}

void copy_arrays(const Arrays *from, const Arrays *to)
{
#define COPY(member, length) assert_ok(rj_copy(rj, rj_array(from->member, length), rj_array(to->member, length)));
    MEMBERS(COPY, from->n)
}

static void compare_bytes(const void *got, const void *want, size_t bytes, const char *what, const char *member)
{
    const char *fetched_got = fetch_bytes(got, bytes);
    const char *fetched_want = fetch_bytes(want, bytes);
    size_t at = 0;
    while (at < bytes && fetched_got[at] == fetched_want[at])
        at++;
    if (at < bytes)
        fail_msg("%s: `%s` differs at byte %zu of %zu", what, member, at, bytes);
}

void assert_same_arrays(const Arrays *got, const Arrays *want, const char *what)
{
#define COMPARE(member, length) \
    compare_bytes(got->member, want->member, (length) * sizeof *got->member, what, #member);
    MEMBERS(COMPARE, want->n)
}

Operands whole_operands(const Arrays *a)
{
    const rj_iter x = rj_array(a->x, a->n);
    const rj_iter y = rj_array(a->y, a->n);
    return (Operands){.items = rj_array(a->items, a->n),
                      .keys = rj_array(a->sorted, a->n),
                      .half_items = rj_array(a->items, a->n / 2),
                      .half_keys = rj_array(a->sorted, a->n / 2),
                      .x = x,
                      .y = y,
                      .x_out = x,
                      .y_out = y,
                      .map = rj_reversed(rj_indices(a->n)),
                      .offsets = rj_array(a->offsets, SEGMENTS + 1),
                      .arrays = a};
}

/* ---- The calls ---- */

#define IN o->items
#define KEYS o->keys
#define HALF_IN o->half_items
#define HALF_KEYS o->half_keys
#define X o->x
#define Y o->y
#define X_OUT o->x_out
#define Y_OUT o->y_out
#define LONG_X rj_array(o->arrays->x, 2 * o->arrays->n + 1)
#define LONG_Y rj_array(o->arrays->y, 2 * o->arrays->n + 1)
#define BINS rj_array(o->arrays->y, SEGMENTS)
#define PARTS rj_offsets(o->offsets)
#define COUNTS o->arrays->counts
#define ANSWER o->arrays->answer
#define ZERO rj_constant(0)
#define ONE rj_constant(1)

RJ_FUNCTION(void, increment, (int32_t * x), { ++*x; });
RJ_FUNCTION(bool, is_greater, (int32_t a, int32_t b), { return a > b; });

/* ROW(family, whether it is basic, name, call) */
// clang-format off
#define CALLS(ROW) \
    ROW(transforms, true, copy, rj_copy(c, IN, X_OUT)) \
    ROW(transforms, true, fill, rj_fill(c, Y, ONE)) \
    ROW(transforms, true, overlapping_copy, rj_copy(c, X, rj_array(o->arrays->x + 1, o->arrays->n))) \
    ROW(transforms, false, sequence, rj_sequence(c, Y, ONE, ONE)) \
    ROW(transforms, false, tabulate, rj_tabulate(c, Y, rj_negate)) \
    ROW(transforms, false, transform, rj_transform(c, IN, Y_OUT, rj_negate)) \
    ROW(transforms, false, transform_where, rj_transform_where(c, KEYS, IN, Y_OUT, rj_negate)) \
    ROW(transforms, false, for_each, rj_for_each(c, X, rj_fn(increment))) \
    ROW(transforms, false, adjacent_difference, rj_adjacent_difference(c, X, X, rj_minus)) \
    ROW(transforms, false, replace, rj_replace(c, X, ZERO, ONE)) \
    ROW(transforms, false, replace_if, rj_replace_if(c, Y, rj_nonzero, ONE)) \
    ROW(transforms, false, replace_copy_if, rj_replace_copy_if(c, Y, Y, rj_nonzero, IN)) \
    ROW(rearrangements, true, gather, rj_gather(c, IN, KEYS, X_OUT)) \
    ROW(rearrangements, false, gather_where, rj_gather_where(c, KEYS, IN, IN, X_OUT)) \
    ROW(rearrangements, false, scatter, rj_scatter(c, IN, o->map, Y)) \
    ROW(rearrangements, false, scatter_where, rj_scatter_where(c, KEYS, o->map, IN, Y)) \
    ROW(rearrangements, true, reverse, rj_reverse(c, X)) \
    ROW(rearrangements, false, swap_ranges, rj_swap_ranges(c, X, Y)) \
    ROW(rearrangements, false, shuffle, rj_shuffle(c, X, 7)) \
    ROW(reductions, true, reduce_by_key, \
        rj_reduce_by_key(c, KEYS, IN, X_OUT, Y_OUT, rj_equal_to, rj_plus, COUNTS)) \
    ROW(reductions, true, reduce, rj_reduce(c, IN, ZERO, rj_plus, LONG_X)) \
    ROW(reductions, false, reduce_nonempty, rj_reduce_nonempty(c, IN, rj_max, LONG_Y)) \
    ROW(reductions, false, transform_reduce, rj_transform_reduce(c, IN, rj_negate, ZERO, rj_plus, LONG_X)) \
    ROW(reductions, false, inner_product, rj_inner_product(c, IN, KEYS, ZERO, rj_plus, rj_multiplies, LONG_Y)) \
    ROW(counts, true, count_if, rj_count_if(c, IN, rj_nonzero, COUNTS)) \
    ROW(counts, false, count, rj_count(c, IN, ONE, COUNTS)) \
    ROW(counts, false, unique_count, rj_unique_count(c, KEYS, rj_equal_to, COUNTS + 1)) \
    ROW(counts, false, run_length_encode, rj_run_length_encode(c, KEYS, X_OUT, Y_OUT, COUNTS)) \
    ROW(counts, false, counts_to_offsets, \
        rj_counts_to_offsets(c, rj_transformed(IN, rj_bind(rj_bit_and, ONE)), LONG_X)) \
    ROW(extrema, true, min_element, rj_min_element(c, IN, rj_less, COUNTS)) \
    ROW(extrema, false, max_element, rj_max_element(c, IN, rj_less, COUNTS)) \
    ROW(extrema, false, minmax_element, rj_minmax_element(c, IN, rj_less, COUNTS, COUNTS + 1)) \
    ROW(extrema, false, top_k, rj_top_k(c, IN, rj_array(o->arrays->x, 5), rj_less)) \
    ROW(extrema, false, nth_value, rj_nth_value(c, IN, 7, rj_less, LONG_Y)) \
    ROW(scans, true, inclusive_scan, rj_inclusive_scan(c, IN, X_OUT, rj_plus)) \
    ROW(scans, true, exclusive_scan, rj_exclusive_scan(c, X, X, ONE, rj_plus)) \
    ROW(scans, true, inclusive_scan_from, rj_inclusive_scan_from(c, X, Y_OUT, ONE, rj_plus)) \
    ROW(scans, false, inclusive_scan_by_key, rj_inclusive_scan_by_key(c, KEYS, Y, Y, rj_equal_to, rj_plus)) \
    ROW(scans, false, exclusive_scan_by_key, \
        rj_exclusive_scan_by_key(c, KEYS, Y, X_OUT, ONE, rj_equal_to, rj_plus)) \
    ROW(finds, true, find_if, rj_find_if(c, KEYS, rj_nonzero, COUNTS + 1)) \
    ROW(finds, false, find, rj_find(c, IN, ONE, COUNTS)) \
    ROW(finds, false, find_if_not, rj_find_if_not(c, IN, rj_nonzero, COUNTS)) \
    ROW(finds, false, mismatch, rj_mismatch(c, IN, KEYS, rj_equal_to, COUNTS)) \
    ROW(finds, false, equal, rj_equal(c, IN, IN, rj_equal_to, ANSWER)) \
    ROW(finds, false, all_of, rj_all_of(c, IN, rj_nonzero, ANSWER)) \
    ROW(finds, false, any_of, rj_any_of(c, IN, rj_nonzero, ANSWER)) \
    ROW(finds, false, none_of, rj_none_of(c, IN, rj_nonzero, ANSWER)) \
    ROW(finds, false, is_sorted, rj_is_sorted(c, KEYS, rj_less, ANSWER)) \
    ROW(finds, false, is_sorted_until, rj_is_sorted_until(c, IN, rj_less, COUNTS)) \
    ROW(finds, false, is_partitioned, rj_is_partitioned(c, IN, rj_nonzero, ANSWER)) \
    ROW(finds, false, partition_point, rj_partition_point(c, rj_reversed(KEYS), rj_nonzero, COUNTS)) \
    ROW(searches, true, lower_bound, rj_lower_bound(c, KEYS, IN, X_OUT, rj_less)) \
    ROW(searches, false, upper_bound, rj_upper_bound(c, KEYS, IN, X_OUT, rj_less)) \
    ROW(searches, false, equal_range, rj_equal_range(c, KEYS, IN, X_OUT, Y_OUT, rj_less)) \
    ROW(searches, false, binary_search, rj_binary_search(c, KEYS, IN, Y_OUT, rj_less)) \
    ROW(selections, true, copy_if, rj_copy_if(c, IN, X_OUT, rj_nonzero, COUNTS)) \
    ROW(selections, false, copy_where, rj_copy_where(c, IN, KEYS, Y_OUT, COUNTS)) \
    ROW(selections, false, remove, rj_remove(c, X, ONE, COUNTS)) \
    ROW(selections, false, remove_if, rj_remove_if(c, Y, rj_nonzero, COUNTS)) \
    ROW(selections, false, unique, rj_unique(c, X, rj_equal_to, COUNTS)) \
    ROW(selections, false, unique_copy, rj_unique_copy(c, KEYS, X_OUT, rj_equal_to, COUNTS)) \
    ROW(selections, false, unique_by_key, rj_unique_by_key(c, X, Y, rj_equal_to, COUNTS)) \
    ROW(selections, false, unique_by_key_copy, \
        rj_unique_by_key_copy(c, KEYS, IN, X_OUT, Y_OUT, rj_equal_to, COUNTS)) \
    ROW(selections, false, partition, rj_partition(c, X, rj_nonzero, COUNTS)) \
    ROW(selections, false, partition_copy, rj_partition_copy(c, IN, X_OUT, Y_OUT, rj_nonzero, NULL)) \
    ROW(sorts, true, copy_to_sort, rj_copy(c, IN, X_OUT)) \
    ROW(sorts, true, sort, rj_sort(c, X, rj_less)) \
    ROW(sorts, false, sort_copy, rj_sort_copy(c, IN, X_OUT, rj_fn(is_greater))) \
    ROW(sorts, false, argsort, rj_argsort(c, IN, Y_OUT, rj_less)) \
    ROW(sorts, false, sort_by_key, rj_sort_by_key(c, Y, X, rj_less)) \
    ROW(merges, true, merge, rj_merge(c, KEYS, HALF_KEYS, LONG_X, rj_less)) \
    ROW(merges, false, merge_by_key, rj_merge_by_key(c, KEYS, HALF_KEYS, IN, HALF_IN, LONG_X, LONG_Y, rj_less)) \
    ROW(merges, false, set_union, rj_set_union(c, KEYS, HALF_KEYS, LONG_X, rj_less, COUNTS)) \
    ROW(merges, false, set_intersection, rj_set_intersection(c, KEYS, HALF_KEYS, LONG_X, rj_less, COUNTS)) \
    ROW(merges, false, set_difference, rj_set_difference(c, KEYS, HALF_KEYS, LONG_X, rj_less, COUNTS)) \
    ROW(merges, false, set_symmetric_difference, \
        rj_set_symmetric_difference(c, KEYS, HALF_KEYS, LONG_X, rj_less, COUNTS)) \
    ROW(merges, false, set_union_by_key, \
        rj_set_union_by_key(c, KEYS, HALF_KEYS, IN, HALF_IN, LONG_X, LONG_Y, rj_less, COUNTS)) \
    ROW(merges, false, set_intersection_by_key, \
        rj_set_intersection_by_key(c, KEYS, HALF_KEYS, IN, LONG_X, LONG_Y, rj_less, COUNTS)) \
    ROW(merges, false, set_difference_by_key, \
        rj_set_difference_by_key(c, KEYS, HALF_KEYS, IN, HALF_IN, LONG_X, LONG_Y, rj_less, COUNTS)) \
    ROW(merges, false, set_symmetric_difference_by_key, \
        rj_set_symmetric_difference_by_key(c, KEYS, HALF_KEYS, IN, HALF_IN, LONG_X, LONG_Y, rj_less, COUNTS)) \
    ROW(segmented_calls, true, segmented_inclusive_scan, \
        rj_segmented_inclusive_scan(c, PARTS, IN, X_OUT, rj_plus)) \
    ROW(segmented_calls, true, segmented_reduce, rj_segmented_reduce(c, PARTS, X, LONG_Y, ZERO, rj_plus)) \
    ROW(segmented_calls, false, segmented_exclusive_scan, \
        rj_segmented_exclusive_scan(c, PARTS, IN, X_OUT, ONE, rj_plus)) \
    ROW(segmented_calls, false, segmented_find_if, rj_segmented_find_if(c, PARTS, IN, LONG_Y, rj_nonzero)) \
    ROW(segmented_calls, false, segmented_sort, rj_segmented_sort(c, PARTS, X, rj_less)) \
    ROW(segmented_calls, false, segmented_sort_copy, rj_segmented_sort_copy(c, PARTS, IN, Y_OUT, rj_less)) \
    ROW(segmented_calls, false, segmented_sort_by_key, rj_segmented_sort_by_key(c, PARTS, Y, X, rj_less)) \
    ROW(segmented_calls, false, segmented_top_k, rj_segmented_top_k(c, PARTS, IN, LONG_Y, 1, rj_less)) \
    ROW(segmented_calls, false, segmented_nth_value, \
        rj_segmented_nth_value(c, PARTS, IN, ZERO, rj_less, LONG_Y)) \
    ROW(histograms, true, histogram_even, \
        rj_histogram_even(c, IN, BINS, ZERO, rj_constant((int32_t)o->arrays->n))) \
    ROW(histograms, false, histogram_range, \
        rj_histogram_range(c, IN, BINS, rj_array(o->arrays->offsets, SEGMENTS + 1))) \
    ROW(histograms, false, scatter_sum, rj_scatter_reduce(c, KEYS, IN, X, ZERO, rj_plus)) \
    ROW(histograms, false, scatter_product, rj_scatter_reduce(c, KEYS, IN, X, ONE, rj_multiplies))
// clang-format on

#define DEFINE_CALL(family, is_basic, name, call) \
    static rj_status call_##name(rj_context *c, const Operands *o) \
    { \
        return call; \
    }
CALLS(DEFINE_CALL)

#define TABLE_ROW(family, is_basic, name, call) {family_of_##family, is_basic, #name, call_##name},
const Algorithm algorithms[] = {CALLS(TABLE_ROW){0}};

rj_status call_family(Family family, rj_context *context, const Arrays *arrays)
{
    const Operands operands = whole_operands(arrays);
    rj_status status = RJ_OK;
    EACH_ALGORITHM(algorithm, family)
    status = status ? status : algorithm->call(context, &operands);
    return status;
}
