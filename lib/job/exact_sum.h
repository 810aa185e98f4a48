/* Reductions by rj_exact_plus. It has no accumulator that a formula could hold, so it has a primitive of its own.
 */
#ifndef JOB_EXACT_SUM_H
#define JOB_EXACT_SUM_H

#include "lib/job/segments.h"

static inline bool is_exact_plus(const Functor *op)
{
    return op && op->kind == NODE_BUILTIN && op->words[0] == RJ_EXACT_PLUS;
}

/* As add_reduce, add_segmented_reduce and add_compaction, which turn to these. */
void add_exact_sum(Call *call, Iter *in, Iter *init, Iter *out);
void add_exact_sums_of_segments(Call *call, Iter *segments, SegmentedReduction reduction);
void add_exact_sums_of_runs(Call *call, Compaction given);

#endif
