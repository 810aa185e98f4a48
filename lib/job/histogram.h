/* The two primitives that reduce elements by bin: one by atomics, and one that keeps the operands in order. */
#ifndef JOB_HISTOGRAM_H
#define JOB_HISTOGRAM_H

#include "lib/job/primitives.h"

/* Whether the result of `op` on accumulators of `type` is the same in any order, and has an atomic form. */
bool is_atomic(const Functor *op, const Type *type);

typedef struct {
    Iter *bins; /* Bounded integers. */
    Iter *out;
    /* These have the accumulator's type, for which `op` is atomic. Without them, the elements are counted. */
    Iter *values, *init;
    const Functor *op;
    bool checks_bins; /* One that `out` does not have is an error. Otherwise it is ignored. */
} Binning;

/* `out[k]` is `init[0]`, combined with each value whose bin is k. */
void add_binning(Call *call, Binning binning);

/* The most bins that add_ordered_bins takes, with this accumulator. It may be 0. */
size_t most_ordered_bins(const Type *type);

/* `out[k]` is `init[0]`, combined in order with each `in[i]` whose `bins[i]` is k. `in` and `out` are bounded, and
 * `bins` are as many integers as `in` has elements. */
void add_ordered_bins(Call *call, Iter *bins, Folding folding);

#endif
