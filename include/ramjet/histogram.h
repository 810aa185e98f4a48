/** @file
 * Counting and reducing by bin.
 *
 * A histogram overwrites its counts. Its bins are half-open; items outside them, and NaN, are ignored. Counts
 * are integers or floats, and one that its output's type cannot hold exactly is RJ_ERROR_RANGE. */
#ifndef RAMJET_HISTOGRAM_H
#define RAMJET_HISTOGRAM_H

#include "context.h"
#include "types.h"

RJ_BEGIN_

/** Counts the numbers of `in` that fall in each of `rj_length(counts)` bins of equal width, from `lower[0]` to
 * below `upper[0]`.
 *
 * Bin `k` starts at `lower + (upper - lower) * k / bins`. If the items and both bounds are integers, that is exact,
 * and need not be whole. Otherwise it is computed in double, as written, and the items are compared with it as
 * doubles. Bounds that are equal, reversed or not finite, or integers 2^64 or more apart, are RJ_ERROR_RANGE.
 * @code
 * rj_histogram_even(rj, rj_array(pixels, n), rj_array(counts, 256), rj_constant(0), rj_constant(256));
 * @endcode */
RJ_CHECKED rj_status rj_histogram_even(rj_context *rj, rj_iter in, rj_iter counts, rj_iter lower, rj_iter upper);

/** `counts[k]` is how many items lie from `edges[k]` to below `edges[k + 1]`, by rj_less. Edges that are out of
 * order, NaN or all equal are RJ_ERROR_RANGE. Unbounded edges give as many bins as there are counts. */
RJ_CHECKED rj_status rj_histogram_range(rj_context *rj, rj_iter in, rj_iter counts, rj_iter edges);

/** A group by on small integer keys, a scatter-add or a weighted histogram: `out[k]` is `init[0]`, combined by `op`
 * with each `in[i]` whose `map[i]` is `k`, in the order of `i`. All of `out` is written. An index outside it is
 * RJ_ERROR_RANGE.
 *
 * The operator need not commute, and floating-point results are deterministic. On integers of up to 64 bits,
 * rj_plus, rj_min, rj_max and the bitwise built-ins need no sort, nor do zips of these, nor rj_min and rj_max on
 * floats of a fixed length. Anything else needs none up to about 22,000 bins of 4 bytes, or 12,000 of 8.
 * rj_exact_plus always sorts.
 * @code
 * rj_scatter_reduce(rj, rj_array(price, n), rj_array(shop, n), rj_array(takings, shops), rj_constant(0), rj_plus);
 * @endcode */
RJ_CHECKED rj_status rj_scatter_reduce(rj_context *rj, rj_iter in, rj_iter map, rj_iter out, rj_iter init,
                                       rj_functor op);

RJ_END_

#endif
