/** @file
 * Sorting. Every sort is stable, and keeps each element's bits. Ramjet chooses the method, such as a radix sort or
 * a merge sort, from the comparator, the type and the length.
 *
 * A comparator returns `bool` (`a` goes before `b`), has the signature of `qsort`'s or `qsort_r`'s with pointers
 * of any type, or is wrapped in rj_three_way(). With one that is not a strict weak ordering, the sort still ends,
 * and leaves a permutation of the input.
 *
 * A sort of host arrays that the GPU has no room for goes in pieces, unless it is segmented. */
#ifndef RAMJET_SORT_H
#define RAMJET_SORT_H

#include "context.h"
#include "types.h"

RJ_BEGIN_

/** Sorts `it` in place. */
RJ_CHECKED rj_status rj_sort(rj_context *rj, rj_iter it, rj_functor before);

/** Sorts into `out`. It is as rj_copy() followed by rj_sort() of what that wrote, without the extra pass. */
RJ_CHECKED rj_status rj_sort_copy(rj_context *rj, rj_iter in, rj_iter out, rj_functor before);

/** Sorts `keys` in place, and moves each of `values` with its key. */
RJ_CHECKED rj_status rj_sort_by_key(rj_context *rj, rj_iter keys, rj_iter values, rj_functor before);

/** Writes the indices that would sort `in`: `in[indices_out[0]]` goes first. `in` is only read.
 * An index that the output's type cannot hold is RJ_ERROR_RANGE. */
RJ_CHECKED rj_status rj_argsort(rj_context *rj, rj_iter in, rj_iter indices_out, rj_functor before);

/** A drop-in replacement for `qsort`: a stable sort of `count` elements of `size` bytes, in host memory. It runs
 * on the calling thread's rj_default() context, so on the GPU or on all cores, and rj_explain() says which.
 *
 * It cannot fail. If the GPU, threads or memory are not to be had, it sorts without them.
 *
 * `compare` is called from several threads at once, on copies of the elements, or runs on the GPU. So it must be
 * thread-safe, must not rely on thread-local variables or on the elements' addresses, and must return. */
RJ_API void rj_qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *));

/** rj_qsort() with the signature of glibc's and POSIX's `qsort_r`. `state` is handed to `compare` as it is, and may
 * be NULL. */
RJ_API void rj_qsort_r(void *base, size_t count, size_t size, int (*compare)(const void *, const void *, void *),
                       void *state);

#define rj_stable_sort rj_sort               /**< Thrust's name for it. */
#define rj_stable_sort_by_key rj_sort_by_key /**< Thrust's name for it. */

RJ_END_

#endif
