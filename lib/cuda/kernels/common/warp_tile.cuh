/* Loading and storing a tile through shared memory, like CUB's BlockLoad and BlockStore with a warp transpose.
 *
 * Each warp owns a contiguous part of the block's tile, its warp tile, and moves that in and out with coalesced
 * accesses. In between the arrangement is blocked: each thread works serially through consecutive elements. These
 * stay in shared memory, so a tile can be larger than the registers would hold, and still costs only one scan
 * across the block. Each thread has an odd number of vectors, which avoids bank conflicts. */
#pragma once

#include "block.cuh"

/* Where this warp's part of the tile lies, and this thread's part of that. */
struct WarpTile {
    u64 first;        /* The index of its first element in the input. */
    u32 offset;       /* The index of that element in the block's tile. */
    u32 count;        /* How many elements it has. */
    u32 thread_first; /* The index of this thread's first element in the warp tile. */
    u32 thread_items; /* How many elements this thread has. */
    u32 threads;      /* How many threads of the block have any. */
};

DEVICE WarpTile warp_tile_of(const Tiling &tiling)
{
    /* Find the block's tile. Only the last one can be partial. */
    const u64 first = (u64)tile_index(tiling) * THREADS * tiling.items;
    const u32 count = smaller<u64>(tiling.length - first, THREADS * tiling.items);

    /* Divide it among the warps, and then among the lanes. */
    WarpTile warp_tile;
    warp_tile.offset = warp_index() * 32 * tiling.items;
    warp_tile.first = first + warp_tile.offset;
    warp_tile.count = smaller(count - smaller(count, warp_tile.offset), 32 * tiling.items);
    warp_tile.thread_first = lane_index() * tiling.items;
    warp_tile.thread_items =
        smaller(warp_tile.count - smaller(warp_tile.count, warp_tile.thread_first), tiling.items);
    warp_tile.threads = count == THREADS * tiling.items ? THREADS : divide_up(count, tiling.items);
    return warp_tile;
}

/* For a length that is read on the device: sets the items for each thread, and returns the number of tiles. */
template <u32 GROUP_ITEMS> DEVICE u32 divide_tiling(Tiling &tiling)
{
    tiling.items = tile_items(tiling.length, THREADS, GROUP_ITEMS, tiling.items);
    return divide_up<u64>(tiling.length, THREADS * tiling.items);
}

/* Prefetches this warp's part of a later tile into L2, so that tile holds its shared memory for less time. */
template <class It> DEVICE void prefetch_ahead(const Arguments &p, const Tiling &tiling, const WarpTile &warp_tile)
{
    const u64 first = warp_tile.first + (u64)tiling.ahead * THREADS * tiling.items;
    if (tiling.ahead && lane_index() == 0 && first + 32 * tiling.items <= tiling.length)
        It::prefetch(p, first, 32 * tiling.items);
}

/* How many elements one access to shared memory moves. */
template <class T> constexpr u32 GROUP_OF = sizeof(Vector) % sizeof(T) ? 1 : sizeof(Vector) / sizeof(T);

/* Loads elements `first + begin` to `first + end - 1` of any iterator through registers, in chunks of N. */
template <class It, bool WIDE, u32 N>
DEVICE void load_chunks(const Arguments &p, u64 first, u32 begin, u32 end, typename It::Item *warp_tile)
{
    typedef typename It::Item Item;
    constexpr u32 BATCH = N * sizeof(Item) < 4 ? 12 : larger<u32>(1, smaller<u32>(8, 128 / (N * sizeof(Item))));
    ROLLED
    for (u32 at = begin + lane_index() * N; at < end; at += BATCH * 32 * N) {
        /* Issue a batch of loads. A lane past the end reads the last chunk again, which needs no branch. */
        Item x[BATCH][N];
        EACH(b, BATCH)
            It::template read<WIDE>(p, first + smaller(at + b * 32 * N, end - N), x[b]);

        /* Store the real ones to shared memory. */
        EACH(b, BATCH)
            if (at + b * 32 * N < end)
                store_dense<true>((char *)(warp_tile + at + b * 32 * N), x[b]);
    }
}

template <class U, class Item> DEVICE void copy_units_async(Item *to, const Item *from, u32 count)
{
    for (u32 at = lane_index(); at < count * (u32)sizeof(Item) / (u32)sizeof(U); at += 32)
        copy_async((U *)to + at, (const U *)from + at);
}

/* Starts loading a warp tile into shared memory. It may be used after await_load. */
template <class It>
DEVICE void load_warp_tile(const Arguments &p, const WarpTile &warp_tile, typename It::Item *items)
{
    typedef typename It::Item Item;
    constexpr u32 N = It::DENSE ? sizeof(Vector) / unit_in(sizeof(Item)) : smaller(It::CHUNK, GROUP_OF<Item>);
    const u32 whole = is_wide<It>(p) && !It::STRIDED ? warp_tile.count / N * N : 0;

    /* A plain array is copied asynchronously, by vectors if it is aligned. Other iterators go through registers. */
    if constexpr (It::DENSE) {
        if constexpr (alignof(Item) >= 4)
            if (!is_wide<It>(p))
                return copy_units_async<Unit<unit_in(alignof(Item))>>(items, It::address(p) + warp_tile.first,
                                                                      warp_tile.count);
        copy_units_async<Vector>(items, It::address(p) + warp_tile.first, whole);
    } else {
        load_chunks<It, true, N>(p, warp_tile.first, 0, whole, items);
    }

    /* What is left is loaded an element at a time. */
    load_chunks<It, false, 1>(p, warp_tile.first, whole, warp_tile.count, items);
}

DEVICE void await_load()
{
    await_copies();
    sync_warp();
}

template <class It, bool WIDE, u32 N>
DEVICE void store_chunks(const Arguments &p, u64 first, u32 begin, u32 end, const typename It::Item *warp_tile)
{
    for (u32 at = begin + lane_index() * N; at < end; at += 32 * N) {
        typename It::Item x[N];
        load_dense<true>((const char *)(warp_tile + at), x);
        It::template write<WIDE>(p, first + at, x);
    }
}

/* Writes a warp tile to an iterator: by vectors as far as possible, and then an element at a time. */
template <class It>
DEVICE void store_warp_tile(const Arguments &p, const WarpTile &warp_tile, const typename It::Item *items)
{
    constexpr u32 N = smaller(It::CHUNK, GROUP_OF<typename It::Item>);
    const u32 whole = is_wide<It>(p) && !It::STRIDED ? warp_tile.count / N * N : 0;
    sync_warp();
    store_chunks<It, true, N>(p, warp_tile.first, 0, whole, items);
    store_chunks<It, false, 1>(p, warp_tile.first, whole, warp_tile.count, items);
}

/* Calls `visit(k, flag, item)` for each of a thread's elements in order, where `flag` is bit k of `flags`. If
 * CHANGES, what `visit` leaves in `item` is written back. */
template <bool CHANGES, u32 N, class T, class Visit>
DEVICE void each_item(T *own, u32 count, u64 flags, Visit visit)
{
    /* Whole groups of N take one access to shared memory. */
    u32 k = 0;
    while (k + N <= count) {
        T x[N];
        load_dense<true>((const char *)(own + k), x);
        EACH(j, N)
            visit(k + j, bool((u32)flags & 1 << j), x[j]);
        if (CHANGES)
            store_dense<true>((char *)(own + k), x);
        k += N;
        flags >>= N;
    }

    /* The end of the input may leave a partial group. */
    if (N > 1) {
        ROLLED
        for (; k < count; k++) {
            visit(k, bool(flags & 1), own[k]);
            flags >>= 1;
        }
    }
}
