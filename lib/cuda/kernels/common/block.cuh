/* Reductions and scans across a warp and across a block of THREADS, like CUB's WarpReduce, WarpScan and BlockScan.
 * Warps use shuffles, and a block passes one value for each warp through shared memory.
 *
 * Only the first `count` threads hold a value, so no identity element is needed. `combine` is given only adjacent
 * ranges, the earlier one first, so it need not commute. */
#pragma once

#include "tiles.cuh"

constexpr u32 WARPS = THREADS / 32;

DEVICE u32 lower_lanes()
{
    return (1u << lane_index()) - 1;
}

/* Returns how many of the block's first `count` threads are in this warp. */
DEVICE u32 lanes_among(u32 count)
{
    return smaller(count - smaller(count, warp_index() * 32), 32u);
}

/* Reduces by a binary tree, and returns the total in lane 0. */
template <class T, class Combine> DEVICE T warp_reduce(T value, u32 count, Combine combine)
{
    EACH(level, 5) {
        const T later = shuffle_down(value, 1 << level);
        if (lane_index() + (1 << level) < count)
            value = combine(value, later);
    }
    return value;
}

/* An inclusive scan in five steps, each of which doubles the distance (Kogge-Stone). */
template <class T, class Combine> DEVICE T warp_scan(T value, u32 count, Combine combine)
{
    EACH(level, 5) {
        const T earlier = shuffle_up(value, 1 << level);
        if (lane_index() >= 1 << level && lane_index() < count)
            value = combine(earlier, value);
    }
    return value;
}

/* Reduces the values in lane 0 of the first `warps` warps, and returns the total in thread 0. */
template <class T, class Combine> DEVICE T reduce_warp_totals(T value, u32 warps, T *shared, Combine combine)
{
    if (lane_index() == 0)
        shared[warp_index()] = value;
    sync_block();

    /* Thread 0 adds them up in order. */
    if (thread_index() == 0) {
        ROLLED
        for (u32 warp = 1; warp < warps; warp++)
            value = combine(value, shared[warp]);
    }
    return value;
}

template <class T> struct ScanResult {
    T prefix; /* The exclusive prefix. It is undefined in the first thread, and in a thread without a value. */
    T total;
};

/* An exclusive scan of the block. Every thread gets the total. `shared` must have room for WARPS values. */
template <class T, class Combine> DEVICE ScanResult<T> block_scan(T value, u32 count, T *shared, Combine combine)
{
    /* Each warp scans its own values, and shares their total. */
    const u32 lanes = lanes_among(count);
    const T so_far = warp_scan(value, lanes, combine);
    if (lane_index() + 1 == lanes)
        shared[warp_index()] = so_far;
    ScanResult<T> scan;
    scan.prefix = shuffle_up(so_far, 1);
    sync_block();

    /* Every thread adds up the warps' totals, and extends its prefix on reaching its own warp. */
    scan.total = shared[0];
    ROLLED
    for (u32 warp = 1; warp * 32 < count; warp++) {
        if (warp == warp_index() && lane_index() < lanes)
            scan.prefix = lane_index() ? combine(scan.total, scan.prefix) : scan.total;
        scan.total = combine(scan.total, shared[warp]);
    }
    return scan;
}

/* Returns true in the one of so many blocks that calls this last. That block then sees everything that thread 0 of
 * each block wrote before the call. */
DEVICE bool is_last_block(const Header &header, u32 blocks)
{
    if (blocks == 1)
        return true;

    /* Each block takes a ticket. The one that takes the last resets the counter for the next kernel. */
    bool last = false;
    if (thread_index() == 0) {
        fence();
        const u64 ticket = atomic_add(header.counters + COUNTER_TICKETS, 1ull);
        last = ticket == blocks - 1;
        if (last) {
            header.counters[COUNTER_TICKETS] = 0;
            fence();
        }
    }
    return sync_block_any(last);
}
