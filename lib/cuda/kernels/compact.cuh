/* Stream compaction: select, partition, unique and reduce_by_key, in a single pass with decoupled look-back (see
 * look_back.cuh). Each element is read once, and each result is written once.
 *
 * A flag marks each key that is kept: one that passes the test, or the head of a run. A scan of the flags' counts
 * tells each warp where its results go. A partition (HAS_REST) also writes the other keys, to a second output.
 *
 * In reduce_by_key (HAS_IN), the same scan carries the total of the run that is still open. Each head's slot in
 * shared memory receives the total of the run that ends just before it. So values are written one position lower
 * than their keys, and the last tile writes the last run's value. */
#include "flags.cuh"
#include "look_back.cuh"
#include "rows.cuh"

/* A Total summarizes a range of elements: how many are flagged and, with values, the total of its last run. */
#if HAS_IN
#include "runs.cuh"
typedef In::Item Item;
typedef Runs<Item, u64> Total;
DEVICE Total join(const Arguments &p, const Total &a, const Total &b)
{
    return join_runs(p, a, b);
}
#else
struct Total {
    u64 heads;
};
DEVICE Total join(const Arguments &, const Total &a, const Total &b)
{
    return {a.heads + b.heads};
}
#endif

/* The start of shared memory. The warp tiles follow it. */
struct alignas(128) Shared {
    Total warps[WARPS], levels[MAX_LEVELS];
    u32 rows[WARPS][FLAG_WORDS];
};
static_assert(sizeof(Shared) <= FIXED_BYTES);

/* Returns how many of `count` results, from index `rank` on, an output has room for. */
DEVICE u32 count_that_fits(u32 count, u64 rank, const Capacity &room)
{
    return smaller<u64>(count, room.length - smaller(rank, room.length));
}

/* The last tile calls this with the grand total. It writes the number of results and the last run's value. */
DEVICE void write_count(const Arguments &p, const CompactParameters &q, const Total &all)
{
    put<CountOut>(p, 0, all.heads);

    /* Only now is it known whether the outputs were long enough. */
    check_capacity(p.header, all.heads, q.keys_out);
    if (HAS_REST)
        check_capacity(p.header, q.tiling.length - all.heads, q.rest);
#if HAS_IN
    check_capacity(p.header, all.heads, q.out);
    if (all.heads <= q.out.length)
        put<Out>(p, all.heads - 1, all.tail);
#endif
}

/* Writes a warp's keys without compacting them in shared memory first. `kept` of them are flagged, and those go to
 * the output from index `rank` on. */
DEVICE void write_rows(const Arguments &p, const CompactParameters &q, const WarpTile &warp_tile, const u32 *rows,
                       const Key *keys, u32 kept, u64 rank)
{
    const u64 rest_rank = warp_tile.first - rank;
    const u32 room = count_that_fits(kept, rank, q.keys_out);
    const u32 rest_room = count_that_fits(warp_tile.count - kept, rest_rank, q.rest);
    each_batch_of_rows<!HAS_REST>(warp_tile, rows, [&](const RowItem(&lane_items)[ROW_BATCH]) {
        /* Read a batch of keys. */
        Key batch[ROW_BATCH];
        EACH(b, ROW_BATCH) {
            const u32 at = lane_items[b].at;
            if (HAS_REST ? at < warp_tile.count : lane_items[b].flagged)
                batch[b] = key_at(p, warp_tile, keys, at);
        }

        /* Scatter each to its rank among the flagged keys, or among the others. */
        EACH(b, ROW_BATCH) {
            const RowItem &item = lane_items[b];
            if (item.flagged && item.rank < room)
                put<KeysOut>(p, rank + item.rank, batch[b]);
#if HAS_REST
            if (!item.flagged && item.at - item.rank < rest_room)
                put<Rest>(p, rest_rank + (item.at - item.rank), batch[b]);
#endif
        }
    });
}

#if HAS_IN
/* How many of the warp tile's first keys can be set aside. Those after them begin on a vector. */
DEVICE u32 saved_count(const WarpTile &warp_tile)
{
    return warp_tile.count * (ITEM_BYTES - SLOT_BYTES) / sizeof(Key) / 32 * 32;
}

DEVICE void copy_keys(const Key *from, u32 count, Key *to)
{
    for (u32 k = lane_index(); k < count; k += 32)
        to[k] = from[k];
}

/* Copies the heads' keys aside, before the values overwrite them. If the runs are so short that they do not fit, it
 * saves the first keys as they are, and returns false. */
DEVICE bool save_heads(const Arguments &p, const WarpTile &warp_tile, const Key *keys, u64 flags, u32 before,
                       u32 kept, Key *saved)
{
    if (kept * sizeof(Key) > warp_tile.count * (ITEM_BYTES - SLOT_BYTES)) {
        if (STAGES_KEYS)
            copy_keys(keys, saved_count(warp_tile), saved);
        return false;
    }
    for (; flags; flags &= flags - 1) {
        saved[before] = key_at(p, warp_tile, keys, warp_tile.thread_first + lowest_one(flags));
        before++;
    }
    return true;
}

/* After that, this brings all the keys back. */
DEVICE void restore_keys(const Arguments &p, const WarpTile &warp_tile, const Key *saved, Key *keys)
{
    const u32 count = saved_count(warp_tile);
    WarpTile rest = warp_tile;
    rest.first += count;
    rest.count -= count;
    sync_warp();
    load_warp_tile<Keys>(p, rest, keys + count);
    copy_keys(saved, count, keys);
    await_load();
}

/* Replaces the value at each head by this thread's part of the run before it. Returns its part of its last run. */
DEVICE Item reduce_runs(const Arguments &p, const WarpTile &warp_tile, u64 flags, Item *items)
{
    Item tail = {};
    Item *own = items + warp_tile.thread_first;

    /* Each element gives way to the running total before it, which at a head is the total of the run that ended. */
    each_item<true, GROUP>(own, warp_tile.thread_items, flags, [&](u32 k, bool head, Item &x) {
        const Item ended = tail;
        tail = head || k == 0 ? x : Op::apply(p, ended, x);
        x = ended;
    });
    return tail;
}

/* Adds to a run's total the part that came earlier. If `is_all`, the run has no other part. */
DEVICE void prepend(const Arguments &p, const Item &earlier, bool is_all, Item &total)
{
    total = is_all ? earlier : Op::apply(p, earlier, total);
}
#endif

DEVICE void compact_tile(const Arguments &p, const CompactParameters &q)
{
    Shared &shared = *(Shared *)shared_memory();
    const WarpTile warp_tile = warp_tile_of(q.tiling);
    char *slots = (char *)(&shared + 1) + warp_tile.offset * ITEM_BYTES;
    Key *keys = (Key *)slots;
    u32 *rows = shared.rows[warp_index()];
    const auto combine = [&](const Total &a, const Total &b) { return join(p, a, b); };

    /* Load and flag the keys, and count the flags in the warp. */
    prefetch_ahead<Keys>(p, q.tiling, warp_tile);
    const u64 flags = flag_keys(p, warp_tile, keys);
    Total mine;
    mine.heads = count_ones(flags);
    const u32 up_to = warp_scan((u32)mine.heads, 32, [](u32 a, u32 b) { return a + b; });
    const u32 kept = shuffle(up_to, 31);
#if HAS_IN
    /* Load the values over the keys, and reduce the runs within each thread. */
    Item *items = (Item *)slots;
    Key *kept_keys = (Key *)(slots + 32 * q.tiling.items * SLOT_BYTES);
    const bool gathered = save_heads(p, warp_tile, keys, flags, up_to - mine.heads, kept, kept_keys);
    sync_warp();
    load_warp_tile<In>(p, warp_tile, items);
    flags_to_rows(warp_tile, flags, rows);
    await_load();
    mine.tail = reduce_runs(p, warp_tile, flags, items);
#endif

    /* Scan the threads' totals, and publish the tile's. */
    const ScanResult<Total> block = block_scan(mine, warp_tile.threads, shared.warps, combine);
    publish_total(q.tiling, block.total);

    /* While the earlier tiles finish, compact the results in shared memory, so that the stores coalesce. */
#if HAS_IN
    if (flags && thread_index())
        prepend(p, block.prefix.tail, flags & 1, items[warp_tile.thread_first + lowest_one(flags)]);
    sync_warp();
    compact_warp_tile(warp_tile, rows, items);
#else
    const Key *kept_keys = keys;
    constexpr bool gathered = STAGES_KEYS && !HAS_REST;
    flags_to_rows(warp_tile, flags, rows);
    if (gathered)
        compact_warp_tile(warp_tile, rows, keys);
#endif

    /* Look back to find where this warp's results go. */
    const Total prefix = look_back(q.tiling, block.total, shared.levels, combine);
    if (thread_index() == 0 && tile_index(q.tiling) + 1 == tile_count(q.tiling))
        write_count(p, q, tile_index(q.tiling) ? combine(prefix, block.total) : block.total);
    if (warp_tile.count == 0)
        return;
    const u64 in_tile = warp_index() ? shuffle(block.prefix.heads, 0) : 0;
    const u64 rank = in_tile + (tile_index(q.tiling) ? prefix.heads : 0);
#if HAS_IN
    /* Write the values. The tile's first one may belong to a run that began in an earlier tile. */
    if (tile_index(q.tiling) && in_tile == 0 && kept && lane_index() == 0)
        prepend(p, prefix.tail, thread_index() == 0 && flags & 1, items[0]);
    for (u32 j = lane_index(); j < kept; j += 32)
        if (rank + j - 1 < q.out.length)
            put<Out>(p, rank + j - 1, items[j]);
    if (STAGES_KEYS && !gathered)
        restore_keys(p, warp_tile, kept_keys, keys);
#endif

    /* Write the keys. */
    if (gathered) {
        const u32 room = count_that_fits(kept, rank, q.keys_out);
        for (u32 j = lane_index(); j < room; j += 32)
            put<KeysOut>(p, rank + j, kept_keys[j]);
    } else {
        write_rows(p, q, warp_tile, rows, keys, kept, rank);
    }
}

DEVICE u32 divide_work(const Arguments &p, CompactParameters &q)
{
    q.keys_out.length = KeysOut::length(p, q.keys_out.length);
#if HAS_REST
    q.rest.length = Rest::length(p, q.rest.length);
#endif
#if HAS_IN
    q.out.length = Out::length(p, q.out.length);
#endif
    return divide_tiling<GROUP>(q.tiling);
}

KERNEL(THREADS, BLOCKS) compact(UNIFORM Arguments p, UNIFORM CompactParameters q)
{
    each_tile<divide_work, compact_tile>(p, q);
}
