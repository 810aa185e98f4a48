/** @file
 * The least and the greatest elements: argmin, argmax, top-k and selection by rank. Comparators follow the rules in
 * sort.h, and the input is only read. Of equal elements the first wins. To a built-in comparator, NaN is greater
 * than every number. An index goes to host or device memory, or nowhere if its pointer is NULL. For empty input it
 * is 0. */
#ifndef RAMJET_EXTREMA_H
#define RAMJET_EXTREMA_H

#include "context.h"
#include "types.h"

RJ_BEGIN_

/** Argmin: the index of the first element that no other goes before. */
RJ_CHECKED rj_status rj_min_element(rj_context *rj, rj_iter in, rj_functor before, size_t *index);

/** Argmax: the index of the first element that goes before no other. */
RJ_CHECKED rj_status rj_max_element(rj_context *rj, rj_iter in, rj_functor before, size_t *index);

/** Both indices, in one pass. */
RJ_CHECKED rj_status rj_minmax_element(rj_context *rj, rj_iter in, rj_functor before, size_t *min_index,
                                       size_t *max_index);

/** Top-k, where k is the length of `out`: fills `out` with the start of the sorted order, or with all of it if `in`
 * is shorter. With any comparator and a k of up to 1,024, it costs little more than one read of a long `in`. So
 * does a larger k that is far below a fixed length of 2^18 or more. Otherwise it costs a sort of a copy.
 * @code
 * // The ten highest scores, and whose they are:
 * rj_top_k(rj, rj_zip(scores, rj_indices(n)), rj_zip(rj_array(best, 10), rj_array(who, 10)),
 *          rj_by(rj_member(0), rj_greater));
 * @endcode */
RJ_CHECKED rj_status rj_top_k(rj_context *rj, rj_iter in, rj_iter out, rj_functor before);

/** `result[0]` is the element that sorting would put at index `n`, such as a median.
 * An `n` past the last element is RJ_ERROR_RANGE. It costs little more than one read of `in`. */
RJ_CHECKED rj_status rj_nth_value(rj_context *rj, rj_iter in, size_t n, rj_functor before, rj_iter result);

RJ_END_

#endif
