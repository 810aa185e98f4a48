/* Segments in a job: the step that checks them, and the primitives that take them. */
#ifndef JOB_SEGMENTS_H
#define JOB_SEGMENTS_H

#include "lib/job/primitives.h"

/* What segments must keep to. */
typedef struct {
    Length end;
    bool ascending;    /* Those that are not empty ascend without overlap. */
    bool needs_groups; /* As in a CheckSegmentsStep. */
} SegmentRule;

/* Add this before any step that writes an output: a bad segment cancels the later ones. With no segments there is
 * no step, and both iterators are empty. */
Segments add_segment_check(Call *call, Iter *segments, SegmentRule rule);

/* The rule for a scan or a sort of `length` elements. */
static inline SegmentRule ascending_within(Length length)
{
    return (SegmentRule){.end = length, .ascending = true};
}

/* A scan of each segment, without keys. Elements in gaps are copied, unless the scan is in place. */
void add_segmented_scan(Call *call, Iter *segments, Scan scan);

typedef struct {
    Iter *in, *out, *init;
    const Functor *op;
} SegmentedReduction;

void add_segmented_reduce(Call *call, Iter *segments, SegmentedReduction reduction);

#endif
