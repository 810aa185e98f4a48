/* A stable merge sort of one tile in shared memory, like CUB's BlockMergeSort. The merge sort's kernels and the
 * radix sort's fallback use it. The tile is read from device memory once, and written once.
 *
 * Each thread sorts its ITEMS consecutive elements in registers, by odd-even transposition. Teams of 2, 4, 8 and
 * more threads then merge adjacent runs in place, by merge path: see merge_path.cuh. A costly comparator is instead
 * called as seldom as may be, and only from rolled loops, which halves the time to compile it.
 *
 * A tile may hold many segments, which are sorted separately but at the same time. In this file a segment means
 * only the part that lies within the tile. A plain sort has just one. */
#pragma once

#include "merge_path.cuh"
#include "warp_tile.cuh"

typedef In::Item Item;
constexpr u32 SIZE = sizeof(Item);
constexpr u32 WARP_ITEMS = 32 * ITEMS;

#if HAS_SEGMENTS
constexpr bool SEGMENTED = true;
#else
constexpr bool SEGMENTED = false;
#endif

#if HAS_COSTLY_ORDER
constexpr bool COSTLY = true;
#else
constexpr bool COSTLY = false;
#endif

/* The offsets in the first run at which a thread's part of a merge path starts and ends. */
struct alignas(8) PathRange {
    u32 start, end;
};

/* What follows the elements in shared memory. */
struct alignas(16) SortStorage {
    PathRange paths[THREADS];
    u64 sources[32];    /* For each piece that is to be merged, its index in device memory less its offset here. */
    u32 bounds[32 + 1]; /* The pieces' offsets in the tile. */
#if HAS_SEGMENTS
    /* sort_segments.cuh fills these in. */
    u32 segments[THREADS]; /* The segment that crosses the start of each thread's items, in two 16-bit halves. */
    u32 head_masks[WARPS]; /* A bit for each thread that has the head of a segment. */
    u32 longest;           /* The greatest length among `segments`. */
    u32 edges[2 * WARPS * FLAG_WORDS];
#endif
};

DEVICE Item *tile()
{
    return (Item *)shared_memory();
}
DEVICE SortStorage &storage()
{
    return *(SortStorage *)(tile() + THREADS * ITEMS);
}

/* ---- Loading and storing. Each warp moves the part of a range that lies in its own warp tile. ---- */

struct Range {
    u32 begin, end;
};

DEVICE Range within_warp_tile(Range range)
{
    const u32 begin = larger(range.begin, warp_index() * WARP_ITEMS);
    return {begin, larger(begin, smaller(range.end, (warp_index() + 1) * WARP_ITEMS))};
}

/* A striped loop over `count` elements. It calls `visit(at, k)` for each of this lane's, whose index is the sum of
 * `at`, `k` and the lane's index. */
template <class Visit> DEVICE void each_of_lane(i32 count, Visit visit)
{
    constexpr u32 BATCH = SIZE > 16 ? 2 : smaller(ITEMS, 8);

    /* A batch is unrolled. That makes `k` a constant, which an address can include without an instruction. */
    u64 at = 0;
    i32 left = count - lane_index();
    ROLLED
    while (left > 0) {
        EACH(k, BATCH)
            if (left > i32(k * 32))
                visit(at, k * 32);
        left -= BATCH * 32;
        at += BATCH * 32;
    }
}

/* Whether single elements can move by wider accesses than their type promises. */
template <class It> DEVICE bool moves_wide(const Arguments &p)
{
    return SIZE > alignof(Item) && is_wide<It>(p);
}

/* Starts loading a range of the tile, which await_load completes. Here and below, offset i of the tile is element
 * `origin + i` of the iterator. */
template <class It> DEVICE void load_range(const Arguments &p, u64 origin, Range whole)
{
    const Range range = within_warp_tile(whole);
    typedef Unit<unit_in(SIZE)> U;

    /* A plain array is copied asynchronously, if it is aligned well enough. */
    if constexpr (It::DENSE && sizeof(U) >= 4) {
        if (alignof(Item) >= sizeof(U) || is_wide<It>(p)) {
            const U *from = (const U *)(It::address(p) + (origin + range.begin)) + lane_index();
            U *to = (U *)(tile() + range.begin) + lane_index();
            each_of_lane((range.end - range.begin) * (SIZE / sizeof(U)),
                         [&](u64 at, u32 k) { copy_async(to + at + k, from + at + k); });
            return;
        }
    }

    /* Anything else goes through registers. */
    if (moves_wide<It>(p))
        load_chunks<It, true, 1>(p, origin, range.begin, range.end, tile());
    else
        load_chunks<It, false, 1>(p, origin, range.begin, range.end, tile());
}

template <class It, bool WIDE> DEVICE void store_items(const Arguments &p, u64 origin, Range range)
{
    const Item *from = tile() + range.begin + lane_index();
    each_of_lane(range.end - range.begin, [&](u64 at, u32 k) {
        const Item x[1] = {Packed<Item>::at(from + at + k).item()};
        It::template write<WIDE>(p, origin + range.begin + lane_index() + at + k, x);
    });
}

template <class It> DEVICE void store_range(const Arguments &p, u64 origin, Range range)
{
    const Range own = within_warp_tile(range);
    if (moves_wide<It>(p))
        store_items<It, true>(p, origin, own);
    else
        store_items<It, false>(p, origin, own);
}

/* These choose between the spare buffer and the output, which is read through `Written`. */
DEVICE void load_from_buffer(const Arguments &p, bool spare, u64 origin, Range range)
{
    if (spare)
        load_range<Spare>(p, origin, range);
    else
        load_range<Written>(p, origin, range);
}

DEVICE void store_to_buffer(const Arguments &p, bool spare, u64 origin, Range range)
{
    if (spare)
        store_range<SpareOut>(p, origin, range);
    else
        store_range<Out>(p, origin, range);
}

/* ---- Sorting a thread's own elements ---- */

/* For a constant k this is one instruction at most, where the compiler's own form would take three. */
DEVICE bool has_bit(u64 bits, u32 k)
{
    return opaque(u32(bits >> k / 32 * 32) & 1u << k % 32);
}

/* Sorts N items in registers by odd-even transposition. Only neighbours are swapped, so it is stable. If MASKED,
 * item k may be swapped with the one before it only if bit k of `joined` is set. */
template <u32 N, bool MASKED, class Order> DEVICE void odd_even_sort(Item *own, u32 joined, Order before)
{
    Packed<Item> items[N];
    EACH(k, N)
        items[k] = Packed<Item>::at(own + k);

    /* A segment of n items is in order after n rounds. `left` counts those down, by losing one bit of every segment
     * in each round. An iteration is an even round and an odd one. */
    ROLLED
    for (u32 left = joined; MASKED ? ballot(joined) : joined; left &= left >> 1) {
        EACH(round, 2)
            EACH(pair, (N - round) / 2) {
                const u32 k = 2 * pair + round;
                const Packed<Item> x = items[k];
                const Packed<Item> y = items[k + 1];
                const bool swaps = (!MASKED || has_bit(joined, k + 1)) && before(y, x);
                items[k] = pick(swaps, y, x);
                items[k + 1] = pick(swaps, x, y);
            }
        left &= left >> 1;
        if (!left)
            joined = 0;
    }
    EACH(k, N)
        items[k].put(own + k);
}

/* The same by binary insertion, in shared memory. It makes half as many comparisons, but moves more. */
template <u32 N, class Order> DEVICE void insertion_sort(Item *own, u32 joined, Order before)
{
    ROLLED
    for (u32 k = 1, head = 0; k < N; k++) {
        if (!(joined >> k & 1))
            head = k;

        /* Find the item's place in its segment, after any that equal it. */
        const Packed<Item> item = Packed<Item>::at(own + k);
        u32 low = head;
        ROLLED
        for (u32 high = k; low < high;) {
            const u32 middle = (low + high) / 2;
            if (before(item, Packed<Item>::at(own + middle)))
                high = middle;
            else
                low = middle + 1;
        }

        /* Make room for it there. */
        ROLLED
        for (u32 to = k; to > low; to--)
            Packed<Item>::at(own + to - 1).put(own + to);
        item.put(own + low);
    }
}

/* Sorts N of the thread's items from FIRST on. A warp without any segment boundary takes the faster, unmasked
 * form of transposition. */
template <u32 FIRST, u32 N, class Order> DEVICE void sort_own_part(u64 joined, Order before)
{
    constexpr u32 ALL = (1ull << N) - 2;
    Item *own = tile() + thread_index() * ITEMS + FIRST;
    const u32 bits = joined >> FIRST & ALL;
    if constexpr (COSTLY)
        insertion_sort<N>(own, bits, before);
    else if (ballot(bits != ALL))
        odd_even_sort<N, true>(own, bits, before);
    else
        odd_even_sort<N, false>(own, ALL, before);
}

/* Transposition takes quadratic time, so a thread with many items sorts two halves and then merges them. */
constexpr u32 HALF = ITEMS > 16 ? ITEMS / 2 : 0;

/* Returns the segment that crosses from the thread's first half to its second, or an empty one if none does. */
DEVICE Range segment_across_halves(u64 joined)
{
    const u64 heads = ~joined | 1 | 1ull << ITEMS;
    const u32 first = thread_index() * ITEMS;
    return {first + highest_one(heads & ((2ull << HALF) - 1)), first + HALF + lowest_one(heads >> HALF)};
}

/* ---- Merging neighbouring runs in place ---- */

/* A team of neighbouring threads merges the runs on each side of `middle`. This thread is number `member` in it. */
struct Pair {
    u32 begin, middle, end, member;
};

DEVICE void sync_teams(bool across_warps)
{
    if (across_warps)
        sync_block();
    else
        sync_warp();
}

/* Whether each thread of the team started on the merge path where the one before it ended. */
DEVICE bool paths_connect(Pair pair)
{
    const PathRange *paths = storage().paths + thread_index() - pair.member;
    ROLLED
    for (u32 k = 1; pair.begin + k * ITEMS < pair.end; k++)
        if (paths[k - 1].end != paths[k].start)
            return false;
    return true;
}

/* Merges a pair of runs in place. All threads call this, each with the pair of its own team. */
template <class Order> DEVICE void merge_pair(Pair pair, bool across_warps, Order before)
{
    const u32 first = pair.begin + pair.member * ITEMS;
    const u32 rank = pair.member * ITEMS * SIZE;
    const Merge merge = {pair.begin * SIZE, pair.middle * SIZE, pair.end * SIZE};
    bool works = pair.begin < pair.middle && pair.middle < pair.end && first < pair.end;
    PathRange *path = &storage().paths[thread_index()];
    Packed<Item> items[ITEMS];

    /* Each thread finds its start on the merge path, and merges ITEMS into registers. */
    sync_teams(across_warps);
    if (works) {
        const u32 start = merge_path<Item, ITEMS, COSTLY>(merge, rank, before);
        if constexpr (COSTLY)
            *path = {start, choose_and_merge_items(merge, rank, start, items, before)};
        else
            *path = {start, merge_items(merge, rank, start, items, before)};
    }

    /* An inconsistent comparator can make the threads' parts overlap, which would lose elements. A team whose parts
     * do not connect leaves its runs as they were. */
    sync_teams(across_warps);
    const bool is_disconnected = works && pair.member && path[-1].end != path->start;
    if (across_warps ? sync_block_any(is_disconnected) : ballot(is_disconnected))
        works = works && paths_connect(pair);

    /* Write the items back, except for any beyond the end of the pair. */
    const u64 real = (1ull << smaller<u32>(pair.end - first, ITEMS)) - 1;
    Item *own = tile() + opaque(first);
    if (works)
        EACH(k, ITEMS)
            if (has_bit(real, k))
                items[k].put(own + k);
}

/* Sorts each segment of a tile of `count` elements. Bit k of `joined` says that the thread's item k is in the same
 * segment as the item before it. `segment_at(thread)` gives the segment that crosses the start of a thread's items,
 * or an empty one. None of those is longer than `longest`. */
template <class SegmentAt, class Order>
DEVICE void block_sort_segments(u32 count, u64 joined, SegmentAt segment_at, u32 longest, Order before)
{
    /* Each thread sorts its own items. */
    if constexpr (HALF > 0)
        sort_own_part<0, HALF>(joined, before);
    sort_own_part<HALF, ITEMS - HALF>(joined, before);

    /* Merge runs of `width` threads' items, doubling the width each time. A width of 0 merges a thread's halves. */
    const Range own = segment_across_halves(joined);
    Pair pair = {own.begin, thread_index() * ITEMS + HALF, own.end, 0};
    bool last = false;
    ROLLED
    for (u32 width = 0;;) {
        if (HALF || width)
            merge_pair(pair, width >= 32 || last, before);
        width = larger(2 * width, 1u);
        if (last || width * ITEMS >= count)
            break;

        /* Once no segment is longer than a run, each has at most one merge left, and those can all be done at
         * once. */
        last = SEGMENTED && longest <= width * ITEMS;

        /* Find this thread's next pair of runs. Only the segment that crosses their boundary has to be merged. */
        const u32 member = thread_index() & (last ? width - 1 : 2 * width - 1);
        const u32 thread = thread_index() - member + (last ? 0 : width);
        const u32 middle = thread * ITEMS;
        const Range segment = segment_at(thread);
        const u32 begin = larger<i32>(segment.begin, middle - width * ITEMS);
        const u32 end = smaller(segment.end, middle + width * ITEMS);
        pair = {begin, middle, end, member};
    }
    sync_block();
}

/* Waits for the tile to be loaded, and sorts it as one segment. */
template <class Order> DEVICE void sort_whole_tile(u32 count, Order before)
{
    await_load();
    const u32 owned = smaller<u32>(count - smaller(count, thread_index() * ITEMS), ITEMS);
    const auto segment_at = [&](u32) { return Range{0, count}; };
    block_sort_segments(count, (1ull << owned) - 1, segment_at, count, before);
}

/* Merges the `ways` sorted pieces that `storage().bounds` marks out, in pairs, level by level. */
template <class Order> DEVICE void merge_pieces(u32 ways, Order before)
{
    const u32 *bounds = storage().bounds;
    ROLLED
    for (u32 width = 2; width <= ways; width *= 2) {
        /* Pair j of a level, if it begins at element e, gets the threads from e / ITEMS + j on. So no thread serves
         * two pairs, but a tile must leave one thread spare for each pair. */
        const auto first_thread = [&](u32 pair) { return bounds[pair * width] / ITEMS + pair; };

        /* Find this thread's pair by binary search, and merge it. */
        u32 pair = 0;
        ROLLED
        for (u32 step = ways / 2 >> lowest_one(width); step; step /= 2)
            if (first_thread(pair + step) <= thread_index())
                pair += step;
        const u32 *own = bounds + pair * width;
        merge_pair({own[0], own[width / 2], own[width], thread_index() - first_thread(pair)}, true, before);
    }
    sync_block();
}
