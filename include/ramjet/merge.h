/** @file
 * Merging, and operations on sets held as sorted sequences.
 *
 * Both inputs must be bounded, and in the order of `before`. If they are not, the result is unspecified, but the
 * call ends and stays within bounds. They have one type, or are numbers or zips of numbers that one type holds
 * exactly.
 *
 * Sets may have duplicates, as in C++: if `a` has `m` equivalent elements and `b` has `n`, the first of each are
 * paired off as matches. `count` receives the length of the result. An output may be shorter than the inputs; if it
 * proves too short, that is RJ_ERROR_LENGTH, and `count` is the length needed. To count only, pass rj_discard().
 *
 * In the calls by key, keys alone are compared, and each value goes where its key goes. */
#ifndef RAMJET_MERGE_H
#define RAMJET_MERGE_H

#include "context.h"
#include "types.h"

RJ_BEGIN_

/** Writes all elements of `a` and `b` in order. Of equivalent ones, those of `a` come first. */
RJ_CHECKED rj_status rj_merge(rj_context *rj, rj_iter a, rj_iter b, rj_iter out, rj_functor before);

/** rj_merge() of keys, with their values. */
RJ_CHECKED rj_status rj_merge_by_key(rj_context *rj, rj_iter keys_a, rj_iter keys_b, rj_iter values_a,
                                     rj_iter values_b, rj_iter keys_out, rj_iter values_out, rj_functor before);

/** Writes, in order, all elements of `a`, and those of `b` that have no match. */
RJ_CHECKED rj_status rj_set_union(rj_context *rj, rj_iter a, rj_iter b, rj_iter out, rj_functor before,
                                  size_t *count);

/** Writes the elements of `a` that have a match in `b`. */
RJ_CHECKED rj_status rj_set_intersection(rj_context *rj, rj_iter a, rj_iter b, rj_iter out, rj_functor before,
                                         size_t *count);

/** Writes the elements of `a` that have no match in `b`. */
RJ_CHECKED rj_status rj_set_difference(rj_context *rj, rj_iter a, rj_iter b, rj_iter out, rj_functor before,
                                       size_t *count);

/** Writes, in order, the elements of `a` and of `b` that have no match. */
RJ_CHECKED rj_status rj_set_symmetric_difference(rj_context *rj, rj_iter a, rj_iter b, rj_iter out,
                                                 rj_functor before, size_t *count);

/** rj_set_union() of keys, with their values. */
RJ_CHECKED rj_status rj_set_union_by_key(rj_context *rj, rj_iter keys_a, rj_iter keys_b, rj_iter values_a,
                                         rj_iter values_b, rj_iter keys_out, rj_iter values_out, rj_functor before,
                                         size_t *count);

/** rj_set_intersection() of keys, with their values. All come from `a`, so `b` needs no values. */
RJ_CHECKED rj_status rj_set_intersection_by_key(rj_context *rj, rj_iter keys_a, rj_iter keys_b, rj_iter values_a,
                                                rj_iter keys_out, rj_iter values_out, rj_functor before,
                                                size_t *count);

/** rj_set_difference() of keys, with their values. `values_b` is there to match Thrust: none of it is written. */
RJ_CHECKED rj_status rj_set_difference_by_key(rj_context *rj, rj_iter keys_a, rj_iter keys_b, rj_iter values_a,
                                              rj_iter values_b, rj_iter keys_out, rj_iter values_out,
                                              rj_functor before, size_t *count);

/** rj_set_symmetric_difference() of keys, with their values. */
RJ_CHECKED rj_status rj_set_symmetric_difference_by_key(rj_context *rj, rj_iter keys_a, rj_iter keys_b,
                                                        rj_iter values_a, rj_iter values_b, rj_iter keys_out,
                                                        rj_iter values_out, rj_functor before, size_t *count);

RJ_END_

#endif
