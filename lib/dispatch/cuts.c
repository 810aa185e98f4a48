/* Multi-sequence selection by regular sampling. It compares nothing itself: it only has samples sorted, so a
 * comparator that cannot run on the CPU serves too.
 *
 * The k runs are divided into blocks of s elements, and the blocks are put in the order of their first elements,
 * or heads. Ties go by run, as in a stable merge. Before the head of block m in that order, the merge has at most
 * m * s elements, and at least (m - k) * s, since in each run only one block can straddle that head. So the cut at
 * rank a lies between the heads of blocks a / s and a / s + k. A sort of the window between those, which has about
 * 2 * k blocks, finds it exactly. */
#include "lib/dispatch/cuts.h"

#include <math.h>

/* A walk along the sorted heads. */
typedef struct {
    size_t passed;
    size_t *begun; /* For each run, how many of its blocks are among those. */
} Walk;

typedef struct {
    Pieces pieces;
    size_t block_length;
    SampleSort *sort;
    void *state;

    size_t block_count;
    uint32_t *heads;  /* The run of each block, in order. */
    uint32_t *window; /* The run of each element of the latest window. */
    Slice *sampled;   /* Of each run. */
    Walk low, high;
} Cutter;

/* With this length the heads are as many as a window's elements, which makes the longest sample shortest. */
static size_t block_length(Pieces pieces)
{
    return (size_t)sqrt((double)pieces.length / (double)(2 * pieces.count)) + 1;
}

size_t longest_sample(Pieces pieces)
{
    const size_t block = block_length(pieces);
    const size_t heads = pieces.count * divide_up(pieces.piece_length, block);
    return larger(heads, (2 * pieces.count + 1) * block);
}

/* Sorts the sample that `sampled` describes. Returns its length, or 0 with a fault. */
static size_t sort_sampled(const Cutter *cutter, size_t step, uint32_t *runs)
{
    size_t count = 0;
    for (size_t run = 0; run < cutter->pieces.count; run++)
        for (size_t i = 0; i < cutter->sampled[run].count; i++)
            runs[count++] = (uint32_t)run;
    return cutter->sort(cutter->state, (Sample){cutter->sampled, step, count}, runs) ? count : 0;
}

static bool sort_heads(Cutter *cutter)
{
    for (size_t run = 0; run < cutter->pieces.count; run++) {
        const Slice whole = piece_at(cutter->pieces, run);
        cutter->sampled[run] = (Slice){whole.first, divide_up(whole.count, cutter->block_length)};
    }
    cutter->block_count = sort_sampled(cutter, cutter->block_length, cutter->heads);
    return cutter->block_count;
}

static void walk_to(const Cutter *cutter, Walk *walk, size_t block)
{
    for (; walk->passed < smaller(block, cutter->block_count); walk->passed++)
        walk->begun[cutter->heads[walk->passed]]++;
}

/* Moves each run's cut on, to where `rank` elements of the merge lie before the cuts. */
static bool advance_cuts(Cutter *cutter, size_t rank, size_t *cuts)
{
    const Pieces pieces = cutter->pieces;
    const size_t block = cutter->block_length;
    walk_to(cutter, &cutter->low, rank / block);
    walk_to(cutter, &cutter->high, divide_up(rank, block) + pieces.count);

    /* The window begins no sooner than the last cut, so an inconsistent order cannot make cuts cross. */
    size_t before = 0;
    for (size_t run = 0; run < pieces.count; run++) {
        const Slice whole = piece_at(pieces, run);
        const size_t end = smaller(cutter->high.begun[run] * block, whole.count);
        cuts[run] = larger(cuts[run], (larger(cutter->low.begun[run], 1) - 1) * block);
        cutter->sampled[run] = (Slice){whole.first + cuts[run], end - cuts[run]};
        before += cuts[run];
    }
    if (before == rank)
        return true;

    /* Its least elements make up the rank. */
    if (!sort_sampled(cutter, 1, cutter->window))
        return false;
    for (size_t i = 0; i < rank - before; i++)
        cuts[cutter->window[i]]++;
    return true;
}

const Slice *cut_runs(Call *call, Pieces pieces, SampleSort *sort, void *state)
{
    const size_t count = pieces.count;
    Cutter cutter = {pieces,
                     block_length(pieces),
                     sort,
                     state,
                     .heads = NEW(call, uint32_t, longest_sample(pieces)),
                     .window = NEW(call, uint32_t, longest_sample(pieces)),
                     .sampled = NEW(call, Slice, count),
                     .low.begun = NEW(call, size_t, count),
                     .high.begun = NEW(call, size_t, count)};
    size_t *cuts = NEW(call, size_t, count);
    Slice *slices = NEW(call, Slice, count * count);
    if (call_failed(call) || !sort_heads(&cutter))
        return NULL;

    /* A piece's slices lie between the cuts at its two ends. The last piece takes all that is left. */
    for (size_t piece = 0; piece < count; piece++) {
        const bool is_last = piece + 1 == count;
        Slice *own = slices + piece * count;
        for (size_t run = 0; run < count; run++)
            own[run].first = piece_at(pieces, run).first + cuts[run];
        if (!is_last && !advance_cuts(&cutter, piece_at(pieces, piece + 1).first, cuts))
            return NULL;
        for (size_t run = 0; run < count; run++) {
            const Slice whole = piece_at(pieces, run);
            own[run].count = whole.first + (is_last ? whole.count : cuts[run]) - own[run].first;
        }
    }
    return slices;
}
