/* A histogram's table where the bins are too many for shared memory, or the input is too short to repay flushing
 * them. Atomics on one address of device memory are serialized, so frequent bins are kept in a direct-mapped cache.
 * A slot belongs to the first bin that asks for it, and a frequent bin most likely asks early. The others' atomics
 * go straight to the output. */
#pragma once

#include "histogram_atomics.cuh"

typedef Bin Place;

constexpr u32 SLOTS = 1 << SLOT_BITS;
constexpr u32 UNCLAIMED = ~0u;

struct Cache {
    Value values[SLOTS];
    u32 tags[SLOTS];
};

DEVICE Place place_of(const HistogramParameters &, Bin bin)
{
    return bin;
}

DEVICE void clear_table(const Arguments &p, const HistogramParameters &)
{
    Cache &cache = *(Cache *)shared_memory();
    for (u32 slot = thread_index(); slot < SLOTS; slot += THREADS) {
        cache.values[slot] = identity(p);
        cache.tags[slot] = UNCLAIMED;
    }
}

/* Whether the slot is the bin's, by now. */
DEVICE bool claim_slot(u32 *tag, u32 bin)
{
    u32 owner = *(volatile u32 *)tag;
    if (owner == UNCLAIMED)
        owner = atomic_cas(tag, UNCLAIMED, bin);
    return owner == UNCLAIMED || owner == bin;
}

DEVICE void update_bin(const Arguments &p, const HistogramParameters &q, Place bin, Value value)
{
    if (bin >= q.bins)
        return;

    /* Fibonacci hashing spreads both neighbouring bins and evenly spaced ones. */
    Cache &cache = *(Cache *)shared_memory();
    const u32 slot = (u32)bin * 0x9E3779B9u >> (32 - SLOT_BITS);
    if (bin < UNCLAIMED && claim_slot(cache.tags + slot, bin))
        update_shared(cache.values + slot, value);
    else
        atomic_update<Total>(Out::address(p) + bin, value);
}

template <u32 N>
DEVICE void update_table(const Arguments &p, const HistogramParameters &q, const Place (&places)[N],
                         const Value (&values)[N])
{
    EACH(k, N)
        update_bin(p, q, places[k], values[k]);
}

DEVICE void flush_table(const Arguments &p, const HistogramParameters &q)
{
    const Cache &cache = *(const Cache *)shared_memory();
    for (u32 slot = thread_index(); slot < SLOTS; slot += THREADS)
        update_output(p, q, cache.tags[slot], cache.values[slot]);
}
