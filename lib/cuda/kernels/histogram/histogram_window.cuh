/* A histogram's table where a window of the bins fills a multiprocessor's shared memory. If one window does not
 * hold them all, neighbouring blocks read the same elements, and each keeps those of its own window.
 *
 * Counts may be packed, with CELL_BITS of 16 or 8. They stay exact: the thread whose addition makes a cell wrap
 * sees that in the old word, and corrects the output. */
#pragma once

#include "histogram_atomics.cuh"

typedef u32 Place;
typedef Unit<CELL_BITS / 8> Cell;

DEVICE u32 first_bin(const HistogramParameters &q)
{
    return block_index() % q.windows * q.window_bins;
}

/* A bin outside the window has a place past its end. */
DEVICE Place place_of(const HistogramParameters &q, Bin bin)
{
    return (u32)smaller<Bin>(bin, ~0u) - first_bin(q);
}

#if CELL_BITS < 32
constexpr u32 CELLS_IN_WORD = 32 / CELL_BITS;
constexpr u32 FULL_CELL = (1 << CELL_BITS) - 1;

DEVICE void clear_table(const Arguments &, const HistogramParameters &q)
{
    for (u32 at = thread_index(); at < q.window_bins / CELLS_IN_WORD; at += THREADS)
        ((u32 *)shared_memory())[at] = 0;
}

DEVICE u32 shift_of(Place place)
{
    return place * CELL_BITS % 32;
}

/* A cell that wraps has lost FULL_CELL + 1, and its carry has given 1 to the next cell of the word. If that one was
 * full, it has wrapped too. */
DEVICE void correct_wrap(const Arguments &p, const HistogramParameters &q, Place place, u32 old_word)
{
    ROLLED
    do {
        update_output(p, q, first_bin(q) + place, FULL_CELL + 1);
        place++;
        if (place % CELLS_IN_WORD == 0)
            return;
        update_output(p, q, first_bin(q) + place, Total(-1));
    } while ((Cell)(old_word >> shift_of(place)) == FULL_CELL);
}

DEVICE void update_table(const Arguments &p, const HistogramParameters &q, Place place, u32 count)
{
    if (place >= q.window_bins)
        return;
    if (count > FULL_CELL) {
        update_output(p, q, first_bin(q) + place, count);
        return;
    }
    const u32 old_word = atomic_add((u32 *)shared_memory() + place / CELLS_IN_WORD, count << shift_of(place));
    if ((old_word >> shift_of(place) & FULL_CELL) > FULL_CELL - count)
        correct_wrap(p, q, place, old_word);
}
#else
DEVICE void clear_table(const Arguments &p, const HistogramParameters &q)
{
    for (u32 at = thread_index(); at < q.window_bins; at += THREADS)
        ((Value *)shared_memory())[at] = identity(p);
}

DEVICE void update_table(const Arguments &, const HistogramParameters &q, Place place, Value value)
{
    if (place < q.window_bins)
        update_shared((Value *)shared_memory() + place, value);
}
#endif

DEVICE void flush_table(const Arguments &p, const HistogramParameters &q)
{
    for (u32 at = thread_index(); at < q.window_bins; at += THREADS)
        update_output(p, q, first_bin(q) + at, (Value)((const Cell *)shared_memory())[at]);
}
