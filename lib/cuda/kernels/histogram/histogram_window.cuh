/* A histogram's table where a window of the bins fills a multiprocessor's shared memory. If one window does not
 * hold them all, neighbouring blocks read the same elements, and each keeps those of its own window.
 *
 * Counts may be packed, with CELL_BITS of 16 or 8. They stay exact: the thread whose addition makes a cell wrap
 * sees that in the old word, and corrects the output. */
#pragma once

#include "histogram_atomics.cuh"

typedef u32 Place;
typedef Unit<CELL_BITS / 8> Cell;

/* A bin outside the window has a place past its end. */
DEVICE Place place_of(const HistogramParameters &q, Bin bin)
{
    return (u32)smaller<Bin>(bin, ~0u) - q.first_bin;
}

/* Each lane has a spare word after the window, which takes what lies outside. That saves a branch. */
constexpr u32 CELLS_IN_WORD = larger(32 / CELL_BITS, 1);

DEVICE Place place_or_spare(const HistogramParameters &q, Place place)
{
    return smaller(place, q.window_bins + lane_index() * CELLS_IN_WORD);
}

#if CELL_BITS < 32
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
        update_output(p, q, q.first_bin + place, FULL_CELL + 1);
        place++;
        if (place % CELLS_IN_WORD == 0)
            return;
        update_output(p, q, q.first_bin + place, Total(-1));
    } while ((Cell)(old_word >> shift_of(place)) == FULL_CELL);
}

template <u32 N>
DEVICE void update_table(const Arguments &p, const HistogramParameters &q, const Place (&places)[N],
                         const u32 (&counts)[N])
{
    /* Cells seldom wrap, so one branch serves the batch. A count that no cell holds is left for later too. */
    Place cells[N];
    u32 old_words[N];
    bool is_unusual = false;
    EACH(k, N) {
        cells[k] = place_or_spare(q, places[k]);
        const u32 unit = opaque(1u << shift_of(cells[k]));
        const u32 added = counts[k] <= FULL_CELL ? counts[k] * unit : 0;
        old_words[k] = atomic_add((u32 *)shared_memory() + cells[k] / CELLS_IN_WORD, added);
        is_unusual |= counts[k] > FULL_CELL || ((old_words[k] + added) & unit * FULL_CELL) < added;
    }
    if (!is_unusual)
        return;

    /* Both are put right in the output. */
    EACH(k, N) {
        if (cells[k] >= q.window_bins)
            continue;
        if (counts[k] > FULL_CELL)
            update_output(p, q, q.first_bin + cells[k], counts[k]);
        else if ((Cell)(old_words[k] >> shift_of(cells[k])) > FULL_CELL - counts[k])
            correct_wrap(p, q, cells[k], old_words[k]);
    }
}
#else
DEVICE void clear_table(const Arguments &p, const HistogramParameters &q)
{
    for (u32 at = thread_index(); at < q.window_bins; at += THREADS)
        ((Value *)shared_memory())[at] = identity(p);
}

template <u32 N>
DEVICE void update_table(const Arguments &, const HistogramParameters &q, const Place (&places)[N],
                         const Value (&values)[N])
{
    EACH(k, N)
        update_shared((Value *)shared_memory() + place_or_spare(q, places[k]), values[k]);
}
#endif

DEVICE void flush_table(const Arguments &p, const HistogramParameters &q)
{
    for (u32 at = thread_index(); at < q.window_bins; at += THREADS)
        update_output(p, q, q.first_bin + at, (Value)((const Cell *)shared_memory())[at]);
}
