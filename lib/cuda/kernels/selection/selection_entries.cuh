/* What a selection compares, and how a block sorts some of it in shared memory. It is part of selection.cuh.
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

/* Random bits that depend only on the two numbers. */
DEVICE u32 hash_of(u32 number, u32 seed)
{
    u32 bits = (number + seed * 0x61C88647u) * 0x9E3779B1u;
    bits = (bits ^ bits >> 15) * 0x8DA6B343u;
    return bits ^ bits >> 14;
}

/* ---- Shared memory ---- */

/* Where some kept entries go, and how many of them fit there. */
struct Room {
    Entry *at;
    u32 count;
};

/* The outcome of a round of quickselect: how many went before the pivot, and a next pivot from each side. */
struct Votes {
    u32 count, before, after;
};

/* The start of shared memory. The buckets follow it if there are keys, and then entries. */
struct alignas(16) Shared {
    Index below, inside; /* The block's Tally. */
    Index reserved;      /* Places that warps have asked for among the entries. It may pass their capacity. */
    Index first_refused; /* The first place of the first warp that found no room. */
    Room room;           /* For the entries, in device memory. */
    Votes votes[3];      /* Rounds take turns, so that one barrier for each is enough. */
};
static_assert(sizeof(Shared) <= FIXED_BYTES);

DEVICE Shared &shared_state()
{
    return *(Shared *)shared_memory();
}

DEVICE Entry *shared_entries()
{
    const u32 bucket_bytes = KEY_BYTES ? BUCKETS_BYTES + block_threads() * sizeof(Vector) : 0;
    return (Entry *)((char *)shared_memory() + FIXED_BYTES + bucket_bytes);
}

/* ---- Bitonic sort (Batcher, 1968) ---- */

/* One step of the sorting network. It orders pairs that lie within aligned runs of `2 * half` entries. An entry's
 * partner is its mirror image in the run if `mirrors`, and otherwise lies `half` further on. */
DEVICE void order_pairs(const Arguments &p, Entry *entries, u32 count, u32 half, bool mirrors)
{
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

/* In this form every exchange puts the lesser entry first, so the count need not be a power of two. It begins and
 * ends with a barrier. */
DEVICE void sort_entries(const Arguments &p, Entry *entries, u32 count)
{
    /* Steps on runs of up to 64 entries stay within a warp, and so only those warps take them that have entries. */
    const bool has_entries = warp_index() * 64 < count;
    sync_block();
    ROLLED
    for (u32 run = 1; run < count; run *= 2) {
        u32 half = run;
        ROLLED
        for (; half > 32; half /= 2) {
            order_pairs(p, entries, count, half, half == run);
            sync_block();
        }
        ROLLED
        for (; half && has_entries; half /= 2) {
            order_pairs(p, entries, count, half, half == run);
            sync_warp();
        }
        if (run >= 32)
            sync_block();
    }
    sync_block();
}
