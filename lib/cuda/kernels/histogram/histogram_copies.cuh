/* A histogram's table where all bins fit in shared memory. It keeps several copies of each, interleaved so that
 * lanes with different copies use different banks. With 32 copies, skewed data is as fast as uniform data. An extra
 * last bin takes the elements that are out of range, which saves a branch. */
#pragma once

#include "histogram_atomics.cuh"

typedef u32 Place;

DEVICE Place place_of(const HistogramParameters &q, Bin bin)
{
    return smaller<Bin>(bin, q.bins);
}

DEVICE void clear_table(const Arguments &p, const HistogramParameters &q)
{
    const u32 count = (q.bins + 1) * q.row_bytes / sizeof(Value);
    for (u32 at = thread_index(); at < count; at += THREADS)
        ((Value *)shared_memory())[at] = identity(p);
}

template <u32 N>
DEVICE void update_table(const Arguments &, const HistogramParameters &q, const Place (&places)[N],
                         const Value (&values)[N])
{
    /* An offset takes one multiply-add, so long as the compiler cannot regroup it. */
    const u32 own_copy = lane_index() * sizeof(Value) & (q.row_bytes - 1);
    char *bins = (char *)shared_memory();
    EACH(k, N)
        update_shared((Value *)(bins + opaque(places[k] * q.row_bytes + own_copy)), values[k]);
}

DEVICE void flush_table(const Arguments &p, const HistogramParameters &q)
{
    const u32 copies = q.row_bytes / sizeof(Value);
    for (u32 bin = thread_index(); bin < q.bins; bin += THREADS) {
        /* Reduce the bin's copies. Each thread starts at a different copy, and so in a different bank. */
        const Value *row = (const Value *)shared_memory() + bin * copies;
        Total total = identity(p);
        for (u32 k = 0; k < copies; k++)
            total = Op::apply(p, total, row[(bin + k) & (copies - 1)]);
        update_output(p, q, bin, total);
    }
}
