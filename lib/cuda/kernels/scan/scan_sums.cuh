/* The scan of one tile in shared memory, for an operator that adds floats. It is part of scan.cuh.
 *
 * Float addition is not associative, so an ordinary parallel scan of nonnegative numbers can step downwards where
 * two threads meet. This one is monotonic on such input, adding a zero changes nothing, and the error grows with
 * the logarithm of the length.
 *
 * The input is divided into nested parts: vectors, threads, warps, tiles, and the nodes of the look-back tree. At
 * every level, a part's results are its carry plus its own running sums, and its last result is exactly the next
 * part's carry. Rounding is monotonic, so the results are too. Carries are never added to each other: an element
 * gets them one by one, innermost first. That takes about eight additions for each element, which the wait for
 * memory hides. */
#pragma once

/* ---- A sum that may have no terms yet ---- */

#if SUMS_ONE_FLOAT
/* Adding -0 changes no number, not even a zero's sign. */
typedef Item Sum;
DEVICE Sum sum_if(bool has_terms, const Item &value)
{
    return has_terms ? value : -Item(0);
}
DEVICE Item value_of(const Sum &sum)
{
    return sum;
}
DEVICE Item add(const Arguments &, const Sum &sum, const Item &x)
{
    return sum + x;
}
DEVICE Sum add_sums(const Arguments &, const Sum &a, const Sum &b)
{
    return a + b;
}
#else
struct Sum {
    Item value;
    bool has_terms;
};
DEVICE Sum sum_if(bool has_terms, const Item &value)
{
    return {value, has_terms};
}
DEVICE Item value_of(const Sum &sum)
{
    return sum.value;
}
DEVICE Item add(const Arguments &p, const Sum &sum, const Item &x)
{
    return sum.has_terms ? Op::apply(p, sum.value, x) : x;
}
DEVICE Sum add_sums(const Arguments &p, const Sum &a, const Sum &b)
{
    return b.has_terms ? Sum{add(p, a, b.value), true} : a;
}
#endif

/* ---- A thread's own elements ---- */

/* Replaces a thread's elements by their running sums, which start again at each head. Returns the last. */
DEVICE Item sum_own(const Arguments &p, Item *own, u32 count, u64 heads)
{
    Item in_vector = {};
    Sum last = sum_if(false, in_vector);
    Sum before_vector = last;
    each_item<true, GROUP>(own, count, heads, [&](u32 k, bool flagged, Item &x) {
        /* A vector's carry is the last result before it. A head cancels the carry. */
        const bool head = HAS_RUNS && flagged;
        const bool starts_vector = k % GROUP == 0;
        if (starts_vector)
            before_vector = last;
        if (head)
            before_vector = sum_if(false, x);

        /* The result is that carry plus the running sum within the vector. A head keeps its bits. */
        in_vector = head || starts_vector ? x : Op::apply(p, in_vector, x);
        if (!head)
            x = add(p, before_vector, in_vector);
        last = sum_if(true, x);
    });
    return value_of(last);
}

/* Calls `visit(lane, value)` for each lane of the warp but the last, in order. */
template <class Visit> DEVICE void each_lane(const Item &own, Visit visit)
{
#if SUMS_ONE_FLOAT
    /* Vectors from shared memory are far faster at this than shuffles. */
    Item *row = ((Shared *)shared_memory())->lanes[warp_index()];
    sync_warp();
    row[lane_index()] = own;
    sync_warp();
    EACH(vector, 32 / GROUP) {
        Item values[GROUP];
        load_dense<true>((const char *)(row + vector * GROUP), values);
        EACH(k, GROUP)
            if (vector * GROUP + k < 31)
                visit(vector * GROUP + k, values[k]);
    }
#else
    constexpr u32 UNROLLED = sizeof(Item) <= 16 ? 31 : 1;
    UNROLL_BY(UNROLLED)
    for (u32 lane = 0; lane < 31; lane++)
        visit(lane, shuffle(own, lane));
#endif
}

/* Joins, strictly from left to right, the totals of the lanes that this lane names in `lanes`. Those are the warp's
 * first few. So a lane's prefix is exactly the previous lane's prefix plus that lane's value. */
DEVICE Total total_of_lanes(const Arguments &p, const Total &own, u32 lanes)
{
    const u32 heads = HAS_RUNS ? ballot(has_head(own)) & lanes : 0;
    const u32 terms = heads ? lanes >> highest_one(heads) << highest_one(heads) : lanes;
    Sum sum = sum_if(false, own.tail);
    each_lane(own.tail, [&](u32 lane, const Item &next) {
        if (terms >> lane & 1)
            sum = sum_if(true, add(p, sum, next));
    });
    return total_of(value_of(sum), heads);
}

/* The total of the earlier lanes in a thread's warp, and of the earlier warps in its block. */
struct TileCarries {
    Total in_warp;
    Total in_block;
};

/* A thread's carries from within the tile, and from LEVELS of the tree, innermost first. */
template <u32 LEVELS> struct Carries {
    Sum at[2 + LEVELS];

    /* One reaches this thread only if no nearer one holds a head. */
    DEVICE Carries(const Tiling &tiling, const TileCarries &tile, const Total *tree)
    {
        bool reaches = true;
        const auto take = [&](u32 level, bool exists, const Total &total) {
            at[level] = sum_if(exists && reaches, total.tail);
            if (exists && has_head(total))
                reaches = false;
        };
        take(0, lane_index() > 0, tile.in_warp);
        take(1, warp_index() > 0, tile.in_block);
        if constexpr (LEVELS > 0)
            EACH(level, LEVELS)
                take(2 + level, earlier_siblings(tiling, level) > 0,
                     earlier_siblings(tiling, level) ? tree[level] : tile.in_warp);
    }

    /* Adds them to a running sum, one at a time. */
    DEVICE Item added_to(const Arguments &p, Item x) const
    {
        EACH(level, 2 + LEVELS)
            x = add(p, at[level], x);
        return x;
    }

    /* The last result of the thread before. */
    DEVICE Sum entering(const Arguments &p) const
    {
        Sum sum = at[0];
        EACH(level, 1 + LEVELS)
            sum = add_sums(p, at[1 + level], sum);
        return sum;
    }
};

/* Adds the carries to `count` of a thread's running sums. Returns the last result of the thread before. */
template <u32 LEVELS>
DEVICE Sum add_carries(const Arguments &p, const Tiling &tiling, const TileCarries &tile, const Total *tree,
                       Item *own, u32 count)
{
    const Carries<LEVELS> carries(tiling, tile, tree);
    each_item<true, GROUP>(own, count, 0, [&](u32, bool, Item &x) { x = carries.added_to(p, x); });
    return carries.entering(p);
}

/* The init is the outermost carry of every element that is not in a gap. An exclusive scan also moves each result
 * to the next place. */
DEVICE void add_init(const Arguments &p, const ScanParameters &q, const Sum &entering, Item *own, u32 count,
                     u64 heads, u64 gaps)
{
    const Item init = get<Init>(p, 0);
    Item before = value_of(add_sums(p, sum_if(true, init), entering));
    each_item<true, GROUP>(own, count, heads, [&](u32 k, bool flagged, Item &x) {
        const Item sum = add(p, sum_if(true, init), x);
        if (!(gaps >> k & 1))
            x = !q.exclusive ? sum : HAS_RUNS && flagged ? init : before;
        before = sum;
    });
}

/* The whole block calls this, with each thread's total. It fills in `tile` and `shared.levels`, and returns how
 * many levels the tree has. */
DEVICE u32 find_carries(const Arguments &p, const Tiling &tiling, Shared &shared, const WarpTile &warp_tile,
                        const Total &own_total, TileCarries &tile)
{
    const auto combine = [&](const Total &a, const Total &b) { return join(p, a, b); };

    /* Scan the lanes' totals from left to right, and then the warps' totals. */
    tile.in_warp = total_of_lanes(p, own_total, lower_lanes());
    if (lane_index() + 1 == lanes_among(warp_tile.threads))
        shared.warps[warp_index()] = lane_index() ? combine(tile.in_warp, own_total) : own_total;
    sync_block();
    Total total = shared.warps[0];
    tile.in_block = total;
    ROLLED
    for (u32 other = 1; other * 32 < warp_tile.threads; other++) {
        if (other == warp_index())
            tile.in_block = total;
        total = combine(total, shared.warps[other]);
    }

    /* Look back: sum this tile's earlier siblings at each level of the tree, also from left to right. */
    publish_total(tiling, total);
    const auto reduce = [&](const Total &sibling, u32 lanes) {
        return total_of_lanes(p, sibling, (1u << lanes) - 1);
    };
    return gather_siblings(tiling, total, shared.levels, combine, reduce);
}

/* The whole block calls this, once its tile is in shared memory. `own` points to this thread's elements. */
DEVICE void scan_tile(const Arguments &p, const ScanParameters &q, Shared &shared, const WarpTile &warp_tile,
                      Item *own, u64 heads, u64 gaps)
{
    /* Each thread computes its own running sums, and learns what comes before them. */
    const u32 count = warp_tile.thread_items;
    const Total own_total = total_of(sum_own(p, own, count, heads), heads);
    TileCarries tile;
    const u32 levels = find_carries(p, q.tiling, shared, warp_tile, own_total, tile);

    /* Carries reach only the elements before a thread's first head, and those of the tree only the warps up to the
     * tile's first. Three levels are enough for 2^15 tiles. Each case takes fewer additions than the next. */
    const u32 leading = HAS_RUNS && heads ? lowest_one(heads) : count;
    Sum entering;
    if (HAS_RUNS && warp_index() && has_head(tile.in_block))
        entering = add_carries<0>(p, q.tiling, tile, shared.levels, own, leading);
    else if (SUMS_ONE_FLOAT && levels <= 3)
        entering = add_carries<3>(p, q.tiling, tile, shared.levels, own, leading);
    else
        entering = add_carries<MAX_LEVELS>(p, q.tiling, tile, shared.levels, own, leading);
    if (q.has_init)
        add_init(p, q, entering, own, count, heads, gaps);
}
