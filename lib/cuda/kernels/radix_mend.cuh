/* A radix sort of a span by one block, for what a window cannot take. It makes a pass for each place at which the
 * span's keys differ, to and fro between the data and the spare. */
#pragma once

#include "radix_tile.cuh"

typedef RadixTile<THREADS, WINDOW_ITEMS> MendTile;

struct MendMemory {
    MendTile::Memory tile;
    u32 counts[KEY_BYTES][DIGITS], sums[WARPS];
};
static_assert(sizeof(MendMemory) <= MEND_BYTES);

/* Calls `visit(item, position)` for the span's elements, with several loads in flight for each thread. */
template <class Visit> DEVICE void sweep(const Arguments &p, Span span, bool spare, Visit visit)
{
    constexpr u32 LENGTH = MendTile::LENGTH;
    ROLLED
    for (u64 first = span.begin; first < span.end; first += LENGTH) {
        const u32 count = smaller<u64>(span.end - first, LENGTH);
        if (thread_index() == 0)
            prefetch_side(p, spare, first + count, smaller<u64>(span.end - first - count, LENGTH));
        Item items[WINDOW_ITEMS];
        read_strided<THREADS>(p, spare, first, count, thread_index(), LENGTH, items);
        EACH(k, WINDOW_ITEMS)
            if (thread_index() + k * THREADS < count) visit(items[k], first + thread_index() + k * THREADS);
    }
}

DEVICE void bring_home(const Arguments &p, Span span)
{
    sweep(p, span, true, [&](const Item &item, u64 i) { put<Out>(p, i, item); });
}

/* Counts the digits at every place, and returns a bit for each place at which they differ. */
DEVICE u32 survey_span(const Arguments &p, Span span, bool spare, MendMemory &memory)
{
    if (MendTile::has_digit())
        EACH(place, KEY_BYTES) memory.counts[place][thread_index()] = 0;
    sync_block();
    sweep(p, span, spare, [&](const Item &item, u64) {
        const Key key = key_of(p, item);
        EACH(place, KEY_BYTES) atomic_add(&memory.counts[place][byte_of(key, place)], 1u);
    });
    const Key first = key_of(p, read_side(p, spare, span.begin));
    sync_block();
    const u32 place = lane_index();
    return ballot(place < KEY_BYTES && memory.counts[place][byte_of(first, place)] < span.end - span.begin);
}

DEVICE void mend_place(MendTile &tile, Span span, bool spare, MendMemory &memory)
{
    const u32 own = tile.has_digit() ? memory.counts[tile.place][digit_at(tile.q, tile.place, thread_index())] : 0;
    tile.load(spare, span.begin, span.end);
    u64 target = span.begin + sum_before(own, DIGITS, memory.sums);
    ROLLED
    for (u64 next = span.begin + tile.length;; next += tile.length) {
        const u32 total = tile.count(), count = total - tile.fillers(), slot = tile.allot_slots(total);
        tile.rank();
        if (tile.has_digit()) tile.aim({target, slot, count});
        if (next < span.end) tile.load(spare, next, span.end);
        sync_block();
        tile.store(!spare);
        target += count;
        if (next == span.end) return sync_block();
    }
}

DEVICE bool is_in_order(const Arguments &p, const RadixParameters &q, Span span, bool spare)
{
    bool falls = false;
    sweep(p, {span.begin + 1, span.end}, spare, [&](const Item &item, u64 i) {
        falls |= flipped_key(p, q, item) < flipped_key(p, q, read_side(p, spare, i - 1));
    });
    return !sync_block_any(falls);
}

/* The span has fewer than 2^32 elements, and ends up in the data. What crowds a window is mostly equal keys, and so
 * few different ones that two places tell them apart: that is tried first. */
DEVICE void mend_span(const Arguments &p, const RadixParameters &q, Span span, bool spare)
{
    MendMemory &memory = *(MendMemory *)shared_memory();
    const u32 varying = survey_span(p, span, spare, memory);
    u32 places = varying;
    if (span.end - span.begin <= MendTile::LENGTH && count_ones(varying) > 3)
        while (count_ones(places) > 2) places &= places - 1;
    for (;; places = varying) {
        for (u32 left = places; left; left &= left - 1, spare = !spare) {
            MendTile tile = {p, q, memory.tile, lowest_one(left)};
            mend_place(tile, span, spare, memory);
        }
        if (places == varying || is_in_order(p, q, span, spare)) break;
    }
    if (spare) bring_home(p, span);
}
