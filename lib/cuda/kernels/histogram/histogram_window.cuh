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
    /* Issue all the atomics before waiting for any. A count that no cell holds goes to the output. */
    u32 old_words[N] = {};
    EACH(k, N) {
        u32 *word = (u32 *)shared_memory() + places[k] / CELLS_IN_WORD;
        if (places[k] < q.window_bins && counts[k] <= FULL_CELL)
            old_words[k] = atomic_add(word, counts[k] << shift_of(places[k]));
        else if (places[k] < q.window_bins)
            update_output(p, q, q.first_bin + places[k], counts[k]);
    }

    /* Cells seldom wrap, so one branch serves the batch. */
    const auto has_wrapped = [&](u32 k) {
        return (Cell)(old_words[k] >> shift_of(places[k])) > FULL_CELL - counts[k];
    };
    bool any = false;
    EACH(k, N)
        any |= has_wrapped(k);
    if (!any)
        return;
    EACH(k, N)
        if (has_wrapped(k))
            correct_wrap(p, q, places[k], old_words[k]);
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
        if (places[k] < q.window_bins)
            update_shared((Value *)shared_memory() + places[k], values[k]);
}
#endif

DEVICE void flush_table(const Arguments &p, const HistogramParameters &q)
{
    for (u32 at = thread_index(); at < q.window_bins; at += THREADS)
        update_output(p, q, q.first_bin + at, (Value)((const Cell *)shared_memory())[at]);
}
