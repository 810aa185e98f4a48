/** @file
 * Segmented algorithms, which solve a batch of small problems in one call. The load is balanced by elements, so
 * any mix of lengths keeps the whole GPU busy.
 *
 * `segments` is any iterator of (begin, end) pairs of integers: rj_offsets(), rj_rows(), `rj_zip(begins, ends)`, or
 * one that computes them. A segment is the elements from `begin` to `end - 1`. It may be empty, and segments may
 * leave gaps. A bound that is negative or past the end, or an end before its begin, is RJ_ERROR_RANGE. The message
 * names the first bad segment, and no output has been written.
 *
 * For head flags, where a nonzero flag starts a segment, use a scan by key:
 * @code
 * RJ_FUNCTION(bool, continues, (int previous, int flag), {
 *     (void)previous;
 *     return !flag;
 * });
 * rj_inclusive_scan_by_key(rj, flags, in, out, rj_fn(continues), rj_plus);
 * @endcode */
#ifndef RAMJET_SEGMENTED_H
#define RAMJET_SEGMENTED_H

#include "context.h"
#include "types.h"

RJ_BEGIN_

/** The `k` segments between `k + 1` offsets, as in a compressed sparse row (CSR) matrix. No offsets give no
 * segments. */
RJ_API rj_iter rj_offsets(rj_iter offsets);

/** `count` segments of `length` elements each, from element 0 on: the rows of a matrix. */
RJ_API rj_iter rj_rows(size_t count, size_t length);

/** For element 0, 1 and so on without end, the number of the segment that holds it, as `size_t`. An element that no
 * segment holds gets the number of segments. A call indexes them once, after which a read takes about constant
 * time. `segments` must be bounded. Those that are not empty must ascend without overlap, or the call that reads
 * them gives RJ_ERROR_ARGUMENT.
 * @code
 * rj_copy(rj, rj_segment_numbers(rj_offsets(row_starts)), row_of_each_entry); // 0 2 2 5 gives 0 0 2 2 2
 * @endcode */
RJ_API rj_iter rj_segment_numbers(rj_iter segments);

/** As rj_segment_numbers(), but how far each element lies from its segment's begin: the offsets 0 2 2 5 give
 * 0 1 0 1 2. An element that no segment holds gets `SIZE_MAX`. */
RJ_API rj_iter rj_segment_ranks(rj_iter segments);

/** Reduces each segment. Elements in gaps play no part. Segments may come in any order, and may overlap.
 * `out[s] = init[0] op in[begin] op ... op in[end - 1]`, so an empty segment gives `init[0]`.
 * @code
 * rj_segmented_reduce(rj, rj_rows(height, width), pixels, row_sums, rj_constant(0), rj_plus);
 * @endcode */
RJ_CHECKED rj_status rj_segmented_reduce(rj_context *rj, rj_iter segments, rj_iter in, rj_iter out, rj_iter init,
                                         rj_functor op);

/** Scans each segment. Elements in gaps are copied to `out` unchanged. `out` may be `in`.
 * `out[i] = in[begin] op ... op in[i]`. Segments that are not empty must ascend without overlap, or it is
 * RJ_ERROR_ARGUMENT. */
RJ_CHECKED rj_status rj_segmented_inclusive_scan(rj_context *rj, rj_iter segments, rj_iter in, rj_iter out,
                                                 rj_functor op);

/** Scans each segment from `init`. Elements in gaps are copied to `out` unchanged. `out` may be `in`.
 * `out[i] = init[0] op in[begin] op ... op in[i - 1]`. Segments that are not empty must ascend without overlap, or
 * it is RJ_ERROR_ARGUMENT. */
RJ_CHECKED rj_status rj_segmented_exclusive_scan(rj_context *rj, rj_iter segments, rj_iter in, rj_iter out,
                                                 rj_iter init, rj_functor op);

/** Searches each segment. Elements in gaps play no part. Segments may come in any order, and may overlap.
 * `indices_out[s]` counts from the segment's begin to its first element for which `predicate` holds, or is the
 * segment's length. An index that the output's type cannot hold is RJ_ERROR_RANGE. */
RJ_CHECKED rj_status rj_segmented_find_if(rj_context *rj, rj_iter segments, rj_iter in, rj_iter indices_out,
                                          rj_functor predicate);

/** Sorts each segment in place, stably. Elements in gaps stay as they are. `before` is as for rj_sort(), and never
 * sees elements of two segments together. Segments that are not empty must ascend without overlap, or it is
 * RJ_ERROR_ARGUMENT.
 * @code
 * rj_segmented_sort(rj, rj_offsets(row_starts), columns, rj_less);
 * @endcode */
RJ_CHECKED rj_status rj_segmented_sort(rj_context *rj, rj_iter segments, rj_iter it, rj_functor before);

/** Sorts each segment into `out`. Elements in gaps are copied to `out` unchanged. It is as rj_copy() followed by
 * rj_segmented_sort() of `out`, without the extra pass. An output that cannot be read, such as
 * rj_transformed_output(), receives the elements once they are sorted. */
RJ_CHECKED rj_status rj_segmented_sort_copy(rj_context *rj, rj_iter segments, rj_iter in, rj_iter out,
                                            rj_functor before);

/** Sorts each segment of `keys` in place. Keys and values in gaps stay as they are. Each of `values` moves with its
 * key; the rest is as for rj_segmented_sort(). */
RJ_CHECKED rj_status rj_segmented_sort_by_key(rj_context *rj, rj_iter segments, rj_iter keys, rj_iter values,
                                              rj_functor before);

/** Writes the first `k` of each segment's sorted order: those of segment `s` from `out[s * k]` on. The places that
 * a shorter segment does not fill stay as they are. `in` is only read; the rest is as for rj_segmented_sort().
 * @code
 * rj_segmented_top_k(rj, rj_rows(queries, n), distances, rj_array(nearest, queries * 5), 5, rj_less);
 * @endcode */
RJ_CHECKED rj_status rj_segmented_top_k(rj_context *rj, rj_iter segments, rj_iter in, rj_iter out, size_t k,
                                        rj_functor before);

/** `out[s]` is the element that sorting segment `s` would put `ranks[s]` places from its begin: a median or another
 * quantile of each group. Ranks are integers. One that is negative or past its segment's last element, as any is in
 * an empty segment, is RJ_ERROR_RANGE, and no output has been written. `in` is only read; the rest is as for
 * rj_segmented_sort().
 * @code
 * rj_segmented_nth_value(rj, rj_rows(sensors, n), readings, rj_constant(n / 2), rj_less, medians);
 * @endcode */
RJ_CHECKED rj_status rj_segmented_nth_value(rj_context *rj, rj_iter segments, rj_iter in, rj_iter ranks,
                                            rj_functor before, rj_iter out);

RJ_END_

#endif
