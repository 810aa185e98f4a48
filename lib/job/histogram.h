/* The primitive that reduces elements by bin, in no fixed order. */
#ifndef JOB_HISTOGRAM_H
#define JOB_HISTOGRAM_H

#include "lib/job/primitives.h"

/* Whether the result of `op` on accumulators of `type` is the same in any order, and has an atomic form. */
bool is_atomic(const Functor *op, const Type *type);

/* A temporary of `count` accumulators: `init[0]`, combined with each of `values` whose place in `bins` has its
 * number. `bins` is bounded and unsigned, and a number from `count` on is ignored. `op` must be atomic.
 * PRIMITIVE_HISTOGRAM: ROLE_KEYS is `bins`. ROLE_OUT is a dense array of 32- or 64-bit integers, which it updates.
 * `op` is one operation, and ROLE_INIT is its identity. Without ROLE_IN, it counts. */
Iter *binned_totals(Call *call, Iter *bins, size_t count, Iter *values, Iter *init, const Functor *op);
/* The same for a sum of ones, as uint64_t. */
Iter *binned_counts(Call *call, Iter *bins, size_t count);

#endif
