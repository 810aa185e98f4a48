/* Reading a step's checked segments. Nothing here keeps any of the batch, except what it returns. */
#ifndef CPU_SEGMENTS_H
#define CPU_SEGMENTS_H

#include "lib/cpu/runs.h"
#include "lib/job/segments.h"

/* The bounds of some segments. Unlike runs, these may be empty, and in any order. */
typedef struct {
    size_t count;
    const size_t *begins, *ends;
} Bounds;

/* Those from `first` to below `end`, which are no more than SEGMENT_GROUP. */
Bounds read_bounds(Segments segments, Batch *batch, size_t first, size_t end);
/* Those of the group that begins with segment `first`. */
Bounds read_group(Segments segments, Batch *batch, size_t first);

static inline const size_t *groups_of(Segments segments, const Batch *batch)
{
    return (const void *)array_address(segments.groups, batch->bases);
}

/* The first group whose number is above `value`, or the count of groups. */
size_t group_above(Segments segments, const Batch *batch, size_t value);

/* A place in the work: before the element `at` of a segment, or before its end. */
typedef struct {
    size_t segment, begin, at, end;
} SegmentCut;

/* Of segments that need not ascend, each of whose work is its length plus one. */
SegmentCut cut_at(Segments segments, Batch *batch, size_t work);

/* The parts of ascending segments that lie in a batch, counted from its start. There may be none. */
Runs runs_of_segments(Segments segments, Batch *batch, Positions at);

/* Room for one call of each function here. */
void segments_footprint(Segments segments, Footprint *footprint);

#endif
