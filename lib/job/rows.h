/* Segments of one width, evenly spaced, as rj_rows gives them. They need no check on the device, and each is
 * reduced in an order that depends on the width alone: not on its place, nor on how many there are. */
#ifndef JOB_ROWS_H
#define JOB_ROWS_H

#include "lib/job/segments.h"

/* A longer row is reduced in pieces of this many elements, whose totals make a row in turn. */
enum { ROW_PIECE = 4096 };

static inline size_t pieces_in_row(Rows rows)
{
    return divide_up(rows.width, ROW_PIECE);
}

/* Whether they are such rows, and not empty ones. */
bool are_rows(const Iter *segments, Rows *rows);

/* As add_segmented_reduce, but segments that are such rows get the primitive for rows. */
void add_reduce_of_segments(Call *call, Iter *segments, SegmentedReduction reduction);

#endif
