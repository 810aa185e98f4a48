/* The primitive that finds a few places of the sorted order without sorting the rest. */
#ifndef JOB_SELECTION_H
#define JOB_SELECTION_H

#include "lib/job/segments.h"

typedef struct {
    Iter *in; /* Bounded. */
    Functor *before;
    Iter *segments; /* Optional, and bounded. */
    Iter *ranks;    /* Optional: a uint64_t for each segment. Without, the first `k` of each are wanted. */
    Length k;       /* With ranks it is 1. With segments it is fixed. */
    Iter *out;      /* It has room for `k` elements of each segment. */
} Selection;

/* Whether the primitive can do it, and faster than a sort. */
bool suits_selection(Selection selection);
/* A rank past a segment's end is RJ_ERROR_RANGE. Without segments, the caller sees to that. */
void add_selection(Call *call, Selection given);

/* The same selection. If its elements are too wide to carry along, it is one among their indices, and the output
 * looks each up. */
Selection with_narrow_elements(Call *call, Selection selection);
/* Adds the check of the ranks. The segments must have been checked. */
void add_rank_check(Call *call, Iter *segments, Iter *ranks);

#endif
