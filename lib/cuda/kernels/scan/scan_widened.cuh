/* The scan of one tile of 16-bit floats, which are summed as floats. It is part of scan.cuh, for a scan without
 * keys or segments.
 *
 * It makes the additions of scan_sums.cuh, and so has its properties. But a tile of floats would hold half as many
 * elements, and have too few bytes in flight. So the elements stay narrow in shared memory, where there is no room
 * for their running sums. Each thread computes those twice: for its total, and again to add the carries. */
#pragma once

#include "scan_sums.cuh"

/* Calls `visit(element, sum)` for each of a thread's elements, with its running sum. Returns the last of those. */
template <bool CHANGES, class Visit> DEVICE Item each_running_sum(Stored *own, u32 count, Visit visit)
{
    Item in_vector = 0;
    Item last = -Item(0);
    Item before_vector = last;
    each_item<CHANGES, GROUP>(own, count, 0, [&](u32 k, bool, Stored &x) {
        const bool starts_vector = k % GROUP == 0;
        if (starts_vector)
            before_vector = last;
        in_vector = starts_vector ? Item(x) : in_vector + Item(x);
        last = before_vector + in_vector;
        visit(x, last);
    });
    return last;
}

/* Replaces a thread's elements by their results, each of which is rounded once. */
template <u32 LEVELS>
DEVICE void round_results(const Arguments &p, const ScanParameters &q, const TileCarries &tile, const Total *tree,
                          Stored *own, u32 count)
{
    const Carries<LEVELS> carries(q.tiling, tile, tree);
    if (!q.has_init) {
        each_running_sum<true>(own, count, [&](Stored &x, Item sum) { x = carries.added_to(p, sum); });
        return;
    }

    /* The init is the outermost carry. An exclusive scan also moves each result to the next place. */
    const Item init = get<Init>(p, 0);
    Item before = init + carries.entering(p);
    each_running_sum<true>(own, count, [&](Stored &x, Item sum) {
        const Item result = init + carries.added_to(p, sum);
        x = q.exclusive ? before : result;
        before = result;
    });
}

/* The whole block calls this, once its tile is in shared memory. `own` points to this thread's elements. */
DEVICE void scan_tile(const Arguments &p, const ScanParameters &q, Shared &shared, const WarpTile &warp_tile,
                      Stored *own, u64, u64)
{
    const u32 count = warp_tile.thread_items;
    const Total own_total = {each_running_sum<false>(own, count, [](Stored &, Item) {})};
    TileCarries tile;
    const u32 levels = find_carries(p, q.tiling, shared, warp_tile, own_total, tile);

    /* Three levels are enough for 2^15 tiles. */
    if (levels <= 3)
        round_results<3>(p, q, tile, shared.levels, own, count);
    else
        round_results<MAX_LEVELS>(p, q, tile, shared.levels, own, count);
}
