/* What a selection compares, and how a block orders some of it in shared memory. It is part of selection.cuh.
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

/* The outcome of a round of find_rank: how many went before the pivot, and a next pivot from each side. */
struct Votes {
    u32 count, before, after;
};

/* The start of shared memory. Entries follow it. */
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
    return (Entry *)((char *)shared_memory() + FIXED_BYTES);
}

/* ---- Quickselect (Hoare, 1961) ----
 *
 * No entry moves. They are striped across the block, and each thread has masks with a bit for each of its own, of
 * which there are at most 32. */

DEVICE u32 own_place(u32 bit)
{
    return bit * block_threads() + thread_index();
}

/* A random priority above the place of one of these entries, or 0 if there is none. */
DEVICE u32 nominate(u32 mask, u32 random)
{
    if (!mask)
        return 0;
    const u32 from = (random & 0xFF) * (highest_one(mask) + 1) >> 8;
    return (random | 1u << 31) >> 16 << 16 | own_place(from + lowest_one(mask >> from));
}

struct Ranked {
    Entry entry;
    u32 rank;
    u32 before; /* This thread's entries that go before it. */
};

/* Finds, among the first `count` entries, one whose rank is from `least` to `most`. There must be such a rank. Each
 * round drops its pivot and one side, so it ends whatever the comparator says. It begins with a barrier. */
DEVICE Ranked find_rank(const Arguments &p, u32 count, u32 least, u32 most)
{
    const Entry *entries = shared_entries();
    Votes *votes = shared_state().votes;
    sync_block();
    if (thread_index() < 3)
        votes[thread_index()] = {};
    sync_block();

    const u32 shift = lowest_one(block_threads());
    u32 open = (1ull << ((count + block_threads() - 1 - thread_index()) >> shift)) - 1;
    u32 place = least;
    Ranked found = {};
    ROLLED
    for (u32 round = 0, turn = 0;; round++, turn = turn == 2 ? 0 : turn + 1) {
        /* Compare the entries that are still open with the pivot. */
        found.entry = entries[place];
        const u32 pivot = own_place(place >> shift) == place ? 1u << (place >> shift) : 0;
        u32 before = 0;
        open &= ~pivot;
        for (u32 rest = open; rest; rest &= rest - 1)
            if (goes_before(p, entries[own_place(lowest_one(rest))], found.entry))
                before |= rest & -rest;

        /* Count those before it, and draw a pivot from each side. */
        if (ballot(open)) {
            const u32 random = hash_of(thread_index(), round);
            const Votes warp = {warp_sum(count_ones(before)), warp_max(nominate(before, random)),
                                warp_max(nominate(open & ~before, random))};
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
        if (found.rank + block.count > most) {
            open = before;
            place = block.before & 0xFFFF;
            continue;
        }
        found.rank += block.count;
        found.before |= before;
        if (found.rank >= least)
            return found;
        found.rank++;
        found.before |= pivot;
        open &= ~before;
        place = block.after & 0xFFFF;
    }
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
