/* What a selection compares, and how a block sorts a sample of it. It is part of selection.cuh.
 *
 * An entry is an element with its index in the input. Equal elements are ordered by their indices, so no two
 * entries tie. That makes a selection stable, and as fast on equal keys as on distinct ones. */
#pragma once

struct Entry {
    Item item;
    Index index;
};
static_assert(sizeof(Entry) == ENTRY_BYTES);

/* One call of the comparator decides: the earlier of two entries goes first unless the later goes before it. */
DEVICE bool goes_before(const Arguments &p, const Entry &a, const Entry &b)
{
    const bool is_earlier = a.index < b.index;
    const Item later = is_earlier ? b.item : a.item;
    const Item earlier = is_earlier ? a.item : b.item;
    return Test::apply(p, later, earlier) != is_earlier;
}

/* Where some kept entries go, and how many of them fit there. */
struct Room {
    Entry *at;
    u32 count;
};

/* The start of shared memory. Entries follow it. */
struct alignas(16) Shared {
    Index below, inside; /* The block's Tally. */
    Index reserved;      /* Places that warps have asked for among the entries. It may pass their capacity. */
    Index first_refused; /* The first place of the first warp that found no room. */
    Room room;           /* For the entries, in device memory. */
};
static_assert(sizeof(Shared) <= FIXED_BYTES);

DEVICE Shared &shared_state()
{
    return *(Shared *)shared_memory();
}

DEVICE Entry *shared_entries()
{
    return (Entry *)((char *)shared_memory() + FIXED_BYTES);
}

/* One step of the sorting network. It orders pairs that lie within aligned runs of `2 * half` entries. An entry's
 * partner is its mirror image in the run if `mirrors`, and otherwise lies `half` further on. */
DEVICE void order_pairs(const Arguments &p, u32 count, u32 half, bool mirrors)
{
    Entry *entries = shared_entries();
    ROLLED
    for (u32 pair = thread_index();; pair += block_threads()) {
        const u32 low = 2 * pair - (pair & (half - 1));
        const u32 high = low ^ (mirrors ? 2 * half - 1 : half);
        if (low >= count)
            return;
        if (high >= count)
            continue;
        const Entry first = entries[low];
        const Entry second = entries[high];
        if (goes_before(p, second, first)) {
            entries[low] = second;
            entries[high] = first;
        }
    }
}

/* Sorts the first `count` entries in shared memory by a bitonic network (Batcher, 1968). In this form every
 * exchange puts the lesser entry first, so the count need not be a power of two. It begins and ends with a barrier.
 */
DEVICE void sort_entries(const Arguments &p, u32 count)
{
    sync_block();
    ROLLED
    for (u32 run = 1; run < count; run *= 2) {
        ROLLED
        for (u32 half = run; half; half /= 2) {
            order_pairs(p, count, half, half == run);

            /* Steps on runs of up to 64 entries stay within a warp. */
            const u32 next_half = half > 1 ? half / 2 : 2 * run;
            if (larger(half, next_half) > 32)
                sync_block();
            else
                sync_warp();
        }
    }
    sync_block();
}
