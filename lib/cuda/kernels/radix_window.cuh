/* Sorts a window of whole buckets in shared memory. An element's tag is its key, scaled to the window's range and
 * cut short, followed by its index. So the order of tags is the stable one, except among keys too close to tell
 * apart. Tags go in any order to bins, by their top bits, and each then counts the lesser ones in its bin. */
#pragma once

#include "radix_keys.cuh"

constexpr u32 WINDOW = THREADS * WINDOW_ITEMS;
constexpr u32 INDEX_BITS = 13, INDEX_MASK = (1 << INDEX_BITS) - 1;
/* Counting within a bin takes quadratic time, which from here on is more than mending takes. */
constexpr u32 CROWD = 48;
/* Few bins hold more. */
constexpr u32 USUAL = 4;
static_assert(WINDOW <= 1 << INDEX_BITS && BINS % (4 * THREADS) == 0);

struct WindowMemory {
    /* Bin b is at BIN_0 + b, after a zero. It holds its count, then its start, and at last its end. The first word
     * counts what is left out, to save a branch. */
    static constexpr u32 BIN_0 = 4;
    alignas(Vector) u32 edges[BIN_0 + BINS];
    u32 sums[WARPS], count;
    u32 tags[WINDOW + USUAL]; /* The last are followed by some that are greater than any. */
    Slot slots[WINDOW];

    DEVICE u32 *bin_of(u32 tag) { return edges + BIN_0 + tag / (u32)((1ull << 32) / BINS); }
};
static_assert(sizeof(WindowMemory) <= FINISH_BYTES);

/* Spreads the keys from `low` to `low + range` over 32 bits, in order. */
struct Scale {
    static constexpr u32 KEPT_BITS = 33 - INDEX_BITS;
    Key low, range;
    u32 shift, factor;

    DEVICE Scale(Key low, Key high) : low(low), range(high - low), shift(8 * sizeof(Key) - 1 - highest_one(range))
    {
        factor = larger(~0u / (top_of(range) + 1), 1u << (32 - KEPT_BITS));
    }

    DEVICE u32 top_of(Key offset) const { return offset << shift >> (8 * sizeof(Key) - KEPT_BITS); }
    DEVICE bool holds(Key key) const { return key - low <= range; }
    DEVICE u32 tag_of(Key key, u32 index) const { return (top_of(key - low) * factor & ~INDEX_MASK) | index; }
    /* Whether different keys are sure to get different tags. */
    DEVICE bool is_exact() const { return range >> (KEPT_BITS - 1) == 0; }
};

/* Turns the bins' counts into their starts. Returns whether one of this thread's is crowded. */
DEVICE bool find_bin_starts(WindowMemory &memory)
{
    constexpr u32 OWN = BINS / THREADS;
    char *own = (char *)(memory.bin_of(0) + thread_index() * OWN);
    u32 counts[OWN], starts[OWN], sum = 0, most = 0;
    load<sizeof(Vector)>(own, counts);
    EACH(k, OWN) sum += counts[k], most = larger(most, counts[k]);
    sum = sum_before(sum, THREADS, memory.sums);
    EACH(k, OWN) starts[k] = sum, sum += counts[k];
    store<sizeof(Vector)>(own, starts);
    if (thread_index() == THREADS - 1) memory.count = sum;
    return most > CROWD;
}

/* Takes those of the first `count` items that the scale holds, which come first. False if a bin is crowded. */
DEVICE bool fill_bins(const Arguments &p, const RadixParameters &q, const Item (&items)[WINDOW_ITEMS], u32 count,
                      const Scale &scale, WindowMemory &memory)
{
    u32 tags[WINDOW_ITEMS];
    EACH(k, BINS / THREADS / 4) ((Vector *)memory.bin_of(0))[thread_index() + k * THREADS] = {};
    if (thread_index() == 0) memory.bin_of(0)[-1] = 0;
    sync_block();
    EACH(k, WINDOW_ITEMS) {
        const u32 index = thread_index() + k * THREADS;
        const Key key = flipped_key(p, q, items[k]);
        memory.slots[index].set(items[k]);
        tags[k] = scale.tag_of(key, index);
        atomic_add(index < count && scale.holds(key) ? memory.bin_of(tags[k]) : memory.edges, 1u);
    }
    sync_block();
    if (sync_block_any(find_bin_starts(memory))) return false;
    const u32 taken = memory.count;
    u32 seats[WINDOW_ITEMS];
    EACH(k, WINDOW_ITEMS) {
        seats[k] = thread_index() + k * THREADS;
        if (seats[k] < taken) seats[k] = atomic_add(memory.bin_of(tags[k]), 1u);
    }
    EACH(k, WINDOW_ITEMS)
        if (seats[k] < taken) memory.tags[seats[k]] = tags[k];
    if (thread_index() < USUAL) memory.tags[taken + thread_index()] = ~0u;
    sync_block();
    return true;
}

/* The slow way, for a key whose tag may not tell it from another. */
DEVICE u32 rank_by_keys(const Arguments &p, const RadixParameters &q, Key key, u32 index, u32 begin, u32 end,
                        const WindowMemory &memory)
{
    u32 rank = begin;
    ROLLED
    for (u32 at = begin; at < end; at++) {
        const u32 other_index = memory.tags[at] & INDEX_MASK;
        const Key other = flipped_key(p, q, memory.slots[other_index].get());
        rank += other < key || (other == key && other_index < index);
    }
    return rank;
}

/* Neighbouring threads take neighbouring tags, so they read the same few words and write the same few sectors. */
template <bool EXACT>
DEVICE void empty_bins(const Arguments &p, const RadixParameters &q, u64 first, WindowMemory &memory)
{
    const u32 count = memory.count;
    ROLLED
    for (u32 at = thread_index(); at < count; at += THREADS) {
        const u32 tag = memory.tags[at], begin = memory.bin_of(tag)[-1], end = *memory.bin_of(tag);
        const Item item = memory.slots[tag & INDEX_MASK].get();
        u32 rank = begin, alike = 0;
        const auto compare = [&](u32 other) { rank += other < tag, alike += (other ^ tag) <= INDEX_MASK; };
        EACH(k, USUAL) compare((memory.tags + begin)[k]); /* Any from later bins are greater. */
        ROLLED
        for (u32 other = begin + USUAL; other < end; other++) compare(memory.tags[other]);
        if (!EXACT && alike > 1)
            rank = rank_by_keys(p, q, flipped_key(p, q, item), tag & INDEX_MASK, begin, end, memory);
        put<Out>(p, first + rank, item);
    }
}
