/* How a block finds the entry at a rank among those in shared memory. It is part of selection.cuh.
 *
 * No entry moves. They are striped across the block, and each thread has masks with a bit for each of its own, of
 * which there are at most 32. Quickselect (Hoare, 1961) finds the entry. If the order has a numeric key, histograms
 * of the keys first rule out nearly all the others, which saves most of its rounds. */
#pragma once

#include "selection_buckets.cuh"

DEVICE u32 own_place(u32 bit)
{
    return bit * block_threads() + thread_index();
}

/* How many of `count` places are this thread's. */
DEVICE u32 own_entries(u32 count)
{
    return (count + block_threads() - 1 - thread_index()) >> lowest_one(block_threads());
}

/* Calls `visit(bit, entry)` for each of this thread's entries in `mask`. */
template <class Visit> DEVICE void each_own_entry(u32 mask, Visit visit)
{
    ROLLED
    for (; mask; mask &= mask - 1)
        visit(mask & -mask, shared_entries()[own_place(lowest_one(mask))]);
}

/* A random priority above the place of one of these entries, or 0 if there is none. */
DEVICE u32 nominate(u32 mask, u32 random)
{
    if (!mask)
        return 0;
    const u32 from = (random & 0xFF) * (highest_one(mask) + 1) >> 8;
    return (random | 1u << 31) >> 16 << 16 | own_place(from + lowest_one(mask >> from));
}

struct Search {
    u32 open;   /* This thread's entries that may be the answer, */
    u32 before; /* and those that go before all such. */
    u32 rank;   /* How many of the block's entries do. */
    u32 place;  /* Of an open entry, which is the next pivot. */
};

/* ---- Histograms of keys ---- */

#if KEY_BYTES
/* Quickselect is faster by itself on so few entries, and on so few more than would do as the answer. */
constexpr u32 LONGEST_UNBUCKETED = 128;
constexpr u32 FEW_OPEN = 2;

/* Rules out the open entries whose keys lie outside a range, and returns how many are left. A key function need not
 * answer the same twice, so if that would lose the rank, this changes nothing and returns 0. */
DEVICE u32 keep_range(const Arguments &p, Search &search, const KeyRange &range, u32 rank)
{
    Buckets &buckets = shared_buckets();
    u32 below = 0;
    u32 inside = 0;
    each_own_entry(search.open, [&](u32 bit, const Entry &entry) {
        const Key key = key_of(p, entry.item);
        below |= key < range.low ? bit : 0;
        inside |= key >= range.low && key <= range.high ? bit : 0;
    });

    /* Count both kinds, and draw a pivot. */
    const u32 warp_below = warp_sum(count_ones(below));
    if (lane_index() == 0)
        atomic_add(&buckets.below, warp_below);
    if (inside) {
        atomic_add(&buckets.inside, count_ones(inside));
        atomic_max(&buckets.nominee, nominate(inside, hash_of(thread_index(), rank)));
    }
    sync_block();

    if (rank - buckets.below >= buckets.inside)
        return 0;
    search = {inside, search.before | below, search.rank + buckets.below, buckets.nominee & 0xFFFF};
    return buckets.inside;
}

/* Narrows a search among `count` entries to `enough` or fewer around a rank, unless their keys tie. */
DEVICE void narrow_by_keys(const Arguments &p, Search &search, u32 count, u32 rank, u32 enough)
{
    const auto each_key = [&](auto visit) {
        each_own_entry(search.open, [&](u32, const Entry &entry) { visit(key_of(p, entry.item)); });
    };
    KeyRange range = range_of_keys(each_key);
    ROLLED
    while (count > enough && range.low < range.high) {
        range = bucket_at(each_key, range, rank - search.rank).range;
        count = keep_range(p, search, range, rank - search.rank);
    }
}
#endif

/* ---- Quickselect ---- */

struct Ranked {
    Entry entry;
    u32 rank;
    u32 before; /* This thread's entries that go before it. */
};

/* Each round drops its pivot and one side, so this ends whatever the comparator says. */
DEVICE Ranked quickselect(const Arguments &p, Search search, u32 least, u32 most)
{
    Votes *votes = shared_state().votes;
    const u32 shift = lowest_one(block_threads());
    ROLLED
    for (u32 round = 0, turn = 0;; round++, turn = turn == 2 ? 0 : turn + 1) {
        /* Compare the entries that are still open with the pivot. */
        const Entry pivot = shared_entries()[search.place];
        const u32 pivot_bit = own_place(search.place >> shift) == search.place ? 1u << (search.place >> shift) : 0;
        u32 before = 0;
        search.open &= ~pivot_bit;
        each_own_entry(search.open, [&](u32 bit, const Entry &entry) {
            if (goes_before(p, entry, pivot))
                before |= bit;
        });

        /* Count those before it, and draw a pivot from each side. */
        if (ballot(search.open)) {
            const u32 random = hash_of(thread_index(), round);
            const Votes warp = {warp_sum(count_ones(before)), warp_max(nominate(before, random)),
                                warp_max(nominate(search.open & ~before, random))};
            if (lane_index() == 0) {
                atomic_add(&votes[turn].count, warp.count);
                atomic_max(&votes[turn].before, warp.before);
                atomic_max(&votes[turn].after, warp.after);
            }
        }
        sync_block();
        const Votes block = votes[turn];
        if (thread_index() == 0)
            votes[turn ? turn - 1 : 2] = {};

        /* Go on with the side that has the wanted ranks. */
        const u32 rank = search.rank + block.count;
        if (rank > most)
            search = {before, search.before, search.rank, block.before & 0xFFFF};
        else if (rank < least)
            search = {search.open & ~before, search.before | before | pivot_bit, rank + 1, block.after & 0xFFFF};
        else
            return {pivot, rank, search.before | before};
    }
}

/* Finds, among the first `count` entries, one whose rank is from `least` to `most`. There must be such a rank. It
 * begins with a barrier. */
OUT_OF_LINE Ranked find_rank(const Arguments &p, u32 count, u32 least, u32 most)
{
    sync_block();
    if (thread_index() < 3)
        shared_state().votes[thread_index()] = {};
#if KEY_BYTES
    clear_buckets();
#endif
    sync_block();

    Search search = {(u32)((1ull << own_entries(count)) - 1), 0, 0, least};
#if KEY_BYTES
    if (count > LONGEST_UNBUCKETED)
        narrow_by_keys(p, search, count, smaller((least + most) / 2, count - 1), most - least + FEW_OPEN);
#endif
    return quickselect(p, search, least, most);
}
