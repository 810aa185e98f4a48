/* The calls that the sweep draws from, each with the bytes that it must move. */
#include "benchmarks/sweep/draw.h"

enum {
    SECTOR = 32,    /* Memory moves no fewer bytes at a time. */
    SORT_PASSES = 3 /* A sort is allowed so many round trips: two that distribute, and one that finishes. */
};

/* ---- A draw's iterators and functors ---- */

static rj_iter input(const Draw *draw)
{
    const size_t size = draw->element.type.size;
    const rj_iter forward = rj_array_of(draw->element.type, draw->arrays->in + draw->skipped * size, draw->n,
                                        (ptrdiff_t)(draw->step * size), false);
    return draw->is_reversed ? rj_reversed(forward) : forward;
}

static rj_iter half(const Draw *draw, size_t which)
{
    return rj_sliced(input(draw), which * (draw->n / 2), draw->n / 2);
}

static rj_iter transposed(const Draw *draw)
{
    return rj_pitched(rj_strided(input(draw), draw->length), draw->length, draw->element.type.size);
}

static rj_iter output(const Draw *draw, size_t n)
{
    return rj_array_of(draw->element.type, draw->arrays->out, n, draw->element.type.size, false);
}

static rj_iter indices(const Draw *draw)
{
    return rj_array(draw->arrays->indices, draw->n);
}

static rj_iter indices_out(const Draw *draw, size_t n)
{
    return rj_array((int32_t *)draw->arrays->out, n);
}

/* It lies past any output() of the input's length. */
static rj_iter second_indices_out(const Draw *draw, size_t n)
{
    return rj_array((int32_t *)(draw->arrays->out + 2 * draw->arrays->bytes), n);
}

static size_t pieces(const Draw *draw)
{
    return (draw->n + draw->length - 1) / draw->length;
}

static rj_iter segments(const Draw *draw)
{
    if (draw->layout == EQUAL_ROWS)
        return rj_rows(pieces(draw), draw->length);
    return rj_offsets(rj_array(draw->arrays->indices, pieces(draw) + 1));
}

static rj_functor order(const Draw *draw)
{
    return draw->by_function ? draw->element.users_less : draw->element.less;
}

static rj_functor plus(const Draw *draw)
{
    return draw->by_function ? draw->element.users_plus : rj_plus;
}

static rj_functor is_below(const Draw *draw, double share)
{
    return rj_bind(draw->element.is_below, rj_constant(share * draw->element.range));
}

/* ---- Traffic ---- */

static double elements(const Draw *draw, size_t n)
{
    return (double)n * draw->element.type.size;
}

static double words(size_t n)
{
    return (double)n * sizeof(int32_t);
}

/* Of `n` elements that lie apart. */
static double sectors(const Draw *draw)
{
    const size_t each = (draw->element.type.size + SECTOR - 1) / SECTOR;
    return (double)(draw->n * each * SECTOR);
}

/* A strided view brings the bytes between its elements along, up to whole sectors. */
static double read_once(const Draw *draw)
{
    const double span = elements(draw, draw->n * draw->step);
    return span < sectors(draw) ? span : sectors(draw);
}

static double round_trip(const Draw *draw)
{
    return read_once(draw) + elements(draw, draw->n);
}

static double sorting(const Draw *draw)
{
    return round_trip(draw) + (SORT_PASSES - 1) * 2 * elements(draw, draw->n);
}

static double bounds(const Draw *draw)
{
    return draw->layout == EQUAL_ROWS ? 0 : words(pieces(draw));
}

/* ---- X(name, traits, traffic, call). The traffic may use the `count` that the call gives. ---- */

// clang-format off
#define IN input(draw)
#define OUT output(draw, draw->n)
#define ZERO rj_constant(0)
#define CALLS(X) \
    X(copy, RECORDS, round_trip(draw), rj_copy(rj, IN, OUT)) \
    X(transform, OPERATOR, read_once(draw) + elements(draw, draw->n / 2), \
      rj_transform(rj, rj_zip(half(draw, 0), half(draw, 1)), OUT, plus(draw))) \
    X(reverse, RECORDS, 2 * read_once(draw), rj_reverse(rj, IN)) \
    X(adjacent_difference, 0, round_trip(draw), rj_adjacent_difference(rj, IN, OUT, rj_minus)) \
    X(gather, RECORDS | MAP, words(draw->n) + sectors(draw) + elements(draw, draw->n), \
      rj_gather(rj, indices(draw), IN, OUT)) \
    X(scatter, RECORDS | MAP, words(draw->n) + read_once(draw) + sectors(draw), rj_scatter(rj, IN, indices(draw), OUT)) \
    X(reduce, OPERATOR, read_once(draw), rj_reduce(rj, IN, ZERO, plus(draw), output(draw, 1))) \
    X(inclusive_scan, OPERATOR, round_trip(draw), rj_inclusive_scan(rj, IN, OUT, plus(draw))) \
    X(inclusive_scan_by_key, OPERATOR | KEYS, words(draw->n) + round_trip(draw), \
      rj_inclusive_scan_by_key(rj, indices(draw), IN, OUT, rj_equal_to, plus(draw))) \
    X(reduce_by_key, OPERATOR | KEYS, words(draw->n + count) + read_once(draw) + elements(draw, count), \
      rj_reduce_by_key(rj, indices(draw), IN, second_indices_out(draw, pieces(draw)), OUT, rj_equal_to, plus(draw), &count)) \
    X(count_if, SHARE, read_once(draw), rj_count_if(rj, IN, is_below(draw, draw->share), &count)) \
    X(find_if, 0, read_once(draw), rj_find_if(rj, IN, is_below(draw, 0), &count)) \
    X(min_element, RECORDS | ORDER, read_once(draw), rj_min_element(rj, IN, order(draw), &count)) \
    X(minmax_element, ORDER, read_once(draw), rj_minmax_element(rj, IN, order(draw), &count, NULL)) \
    X(copy_if, RECORDS | SHARE, read_once(draw) + elements(draw, count), \
      rj_copy_if(rj, IN, OUT, is_below(draw, draw->share), &count)) \
    X(partition, RECORDS | SHARE | IN_PLACE, 2 * read_once(draw), rj_partition(rj, IN, is_below(draw, draw->share), &count)) \
    X(unique_copy, IN_RUNS, read_once(draw) + elements(draw, count), rj_unique_copy(rj, IN, OUT, rj_equal_to, &count)) \
    X(run_length_encode, IN_RUNS, read_once(draw) + elements(draw, count) + words(count), \
      rj_run_length_encode(rj, IN, OUT, second_indices_out(draw, pieces(draw)), &count)) \
    X(sort_copy, RECORDS | ORDER, sorting(draw), rj_sort_copy(rj, IN, OUT, order(draw))) \
    X(sort_by_key, RECORDS | MAP | IN_PLACE, sorting(draw) + SORT_PASSES * 2 * words(draw->n), \
      rj_sort_by_key(rj, indices(draw), IN, rj_less)) \
    X(argsort, ORDER, sorting(draw) + SORT_PASSES * 2 * words(draw->n), \
      rj_argsort(rj, IN, indices_out(draw, draw->n), order(draw))) \
    X(merge, RECORDS | ORDER | IN_HALVES, round_trip(draw), rj_merge(rj, half(draw, 0), half(draw, 1), OUT, order(draw))) \
    X(set_union, ORDER | IN_HALVES, read_once(draw) + elements(draw, count), \
      rj_set_union(rj, half(draw, 0), half(draw, 1), OUT, order(draw), &count)) \
    X(lower_bound, ORDER | IN_HALVES, read_once(draw) + words(draw->n / 2), \
      rj_lower_bound(rj, half(draw, 0), half(draw, 1), indices_out(draw, draw->n / 2), order(draw))) \
    X(top_k, RECORDS | ORDER | TOP, read_once(draw), rj_top_k(rj, IN, output(draw, draw->top), order(draw))) \
    X(nth_value, RECORDS | ORDER | SHARE, read_once(draw), \
      rj_nth_value(rj, IN, (size_t)(draw->share * (double)draw->n), order(draw), output(draw, 1))) \
    X(segmented_reduce, OPERATOR | SEGMENTS, bounds(draw) + read_once(draw) + elements(draw, pieces(draw)), \
      rj_segmented_reduce(rj, segments(draw), IN, output(draw, pieces(draw)), ZERO, plus(draw))) \
    X(segmented_inclusive_scan, OPERATOR | SEGMENTS, bounds(draw) + round_trip(draw), \
      rj_segmented_inclusive_scan(rj, segments(draw), IN, OUT, plus(draw))) \
    X(segmented_find_if, SEGMENTS, bounds(draw) + read_once(draw) + words(pieces(draw)), \
      rj_segmented_find_if(rj, segments(draw), IN, indices_out(draw, pieces(draw)), is_below(draw, 0))) \
    X(segmented_sort_copy, RECORDS | ORDER | SEGMENTS, bounds(draw) + sorting(draw), \
      rj_segmented_sort_copy(rj, segments(draw), IN, OUT, order(draw))) \
    X(segmented_top_k, ORDER | SEGMENTS | TOP, bounds(draw) + read_once(draw) + elements(draw, pieces(draw) * draw->top), \
      rj_segmented_top_k(rj, segments(draw), IN, output(draw, pieces(draw) * draw->top), draw->top, order(draw))) \
    X(segmented_nth_value, ORDER | SEGMENTS | SHARE | ONLY_ROWS, bounds(draw) + read_once(draw) + elements(draw, pieces(draw)), \
      rj_segmented_nth_value(rj, segments(draw), IN, rj_constant((size_t)(draw->share * (double)draw->length)), order(draw), \
                             output(draw, pieces(draw)))) \
    X(segment_numbers, SEGMENTS, bounds(draw) + words(draw->n), \
      rj_copy(rj, rj_segment_numbers(segments(draw)), indices_out(draw, draw->n))) \
    X(transpose, RECORDS | MATRIX, round_trip(draw), rj_copy(rj, transposed(draw), OUT)) \
    X(column_sums, OPERATOR | MATRIX, read_once(draw) + elements(draw, draw->length), \
      rj_segmented_reduce(rj, rj_rows(draw->length, pieces(draw)), transposed(draw), output(draw, draw->length), ZERO, plus(draw))) \
    X(histogram_even, BINS, read_once(draw) + words(draw->length), \
      rj_histogram_even(rj, IN, indices_out(draw, draw->length), ZERO, rj_constant((int64_t)draw->element.range))) \
    X(sums_by_bin, OPERATOR | BINS | KEYS, words(draw->n) + read_once(draw) + elements(draw, draw->length), \
      rj_scatter_reduce(rj, IN, indices(draw), output(draw, draw->length), ZERO, plus(draw))) \
    X(maxima_by_bin, BINS | KEYS, words(draw->n) + read_once(draw) + elements(draw, draw->length), \
      rj_scatter_reduce(rj, IN, indices(draw), output(draw, draw->length), ZERO, rj_max))

#define DEFINE(name, traits, bytes, call) \
    static rj_status run_##name(rj_context *rj, const Draw *draw, double *traffic) \
    { \
        size_t count = 0; \
        const rj_status status = call; \
        (void)count; \
        *traffic = bytes; \
        return status; \
    }
CALLS(DEFINE)

#define ENTRY(name, traits, bytes, call) {#name, traits, run_##name},
const Call calls[] = {CALLS(ENTRY)};
// clang-format on
const size_t call_count = sizeof calls / sizeof *calls;
