/* Where to cut sorted runs, so that the pieces of their merge can be made one at a time. */
#ifndef DISPATCH_CUTS_H
#define DISPATCH_CUTS_H

#include "lib/core/call.h"
#include "lib/cuda/runtime/exchange.h"

/* A sequence in pieces of one length, but for the last, which may be shorter. */
typedef struct {
    size_t length;
    size_t piece_length;
    size_t count;
} Pieces;

/* In at most `count` pieces. */
static inline Pieces pieces_of(size_t length, size_t count)
{
    const size_t piece_length = divide_up(length, count);
    return (Pieces){length, piece_length, divide_up(length, piece_length)};
}

static inline Slice piece_at(Pieces pieces, size_t number)
{
    const size_t first = number * pieces.piece_length;
    return (Slice){first, smaller(pieces.piece_length, pieces.length - first)};
}

/* `slices[r].count` elements of each run r, `step` apart from `slices[r].first` on. */
typedef struct {
    const Slice *slices;
    size_t step;
    size_t count; /* In all. */
} Sample;

/* Lays a sample's elements end to end and sorts them stably. `runs` has the number of each one's run, and is sorted
 * with them. False with a fault. */
typedef bool SampleSort(void *state, Sample sample, uint32_t *runs);

/* The most elements in a sample. */
size_t longest_sample(Pieces pieces);

/* Each of the pieces is a sorted run, and is longer than longest_sample. Returns, for each piece of their stable
 * merge in turn, the slice of each run that goes into it. Whatever the order does, each element is in just one
 * slice. NULL with a fault. */
const Slice *cut_runs(Call *call, Pieces pieces, SampleSort *sort, void *state);

#endif
