/* Select, partition, unique and reduce_by_key, in one pass: each element is read once and each result written once.
 * Flags mark the keys to keep, and a scan of their counts tells each warp where its results go. While that scan is
 * under way the warp lists its flagged places, so that it can then write with every lane busy. With values, the
 * same scan carries the open run's total, and a flagged place comes to hold the total of the run that ends there.
 */
#include "flags.cuh"
#include "tile_tree.cuh"

#if HAS_IN
#include "runs.cuh"
typedef In::Item Item;
typedef Runs<Item, u64> Total;
DEVICE Total join(const Arguments &p, const Total &a, const Total &b) { return join_runs(p, a, b); }
#else
typedef Key Item;
struct Total {
    u64 heads;
};
DEVICE Total join(const Arguments &, const Total &a, const Total &b) { return {a.heads + b.heads}; }
#endif

/* A list of places for each strip follows, and then, if STAGES, the tile's values or else its keys. */
struct alignas(128) Shared {
    Total warps[WARPS], levels[MAX_LEVELS];
    u32 flags[WARPS][FLAG_WORDS];
};
static_assert(sizeof(Shared) <= FIXED_BYTES);

DEVICE void list_places(u64 flags, u32 first, u16 *list)
{
    EACH(half, 2)
        for (u32 bits = flags >> 32 * half; bits; bits &= bits - 1) *list++ = first + 32 * half + lowest_one(bits);
}

/* Writes the listed keys from `rank` on. Those that were not staged are read again, mostly from L2. */
template <class It>
DEVICE void write_keys(const Arguments &p, const Strip &strip, const Key *staged, const u16 *list, u32 count,
                       u64 rank, const Room &room)
{
    constexpr u32 BATCH = sizeof(Key) <= 16 ? 4 : 1;
    count = smaller<u64>(count, room.length - smaller(rank, room.length));
    ROLLED
    for (u32 j = lane_index(); j < count; j += 32 * BATCH) {
        Key keys[BATCH];
        EACH(b, BATCH) {
            const u32 at = list[smaller(j + 32 * b, count - 1)];
            keys[b] = staged ? staged[at] : get<Keys>(p, strip.first + at);
        }
        EACH(b, BATCH)
            if (j + 32 * b < count) put<It>(p, rank + j + 32 * b, keys[b]);
    }
}

DEVICE void check_room(const Arguments &p, u64 needed, const Room &room)
{
    if (needed > room.length) note_trouble(p.header, TROUBLE_SHORT_OUTPUT, room.argument, needed, room.length);
}

/* By the last tile, which knows the grand total. */
DEVICE void conclude(const Arguments &p, const CompactParameters &q, const Total &all)
{
    put<Tally>(p, 0, all.heads);
    check_room(p, all.heads, q.keys_out);
    if (HAS_REST) check_room(p, q.tiling.length - all.heads, q.rest);
#if HAS_IN
    check_room(p, all.heads, q.out);
    if (all.heads <= q.out.length) put<Out>(p, all.heads - 1, all.tail);
#endif
}

KERNEL(THREADS, BLOCKS) compact(UNIFORM Arguments p, UNIFORM CompactParameters q)
{
    Shared &shared = *(Shared *)shared_memory();
    const Strip strip = strip_of(q.tiling);
    u16 *list = (u16 *)(&shared + 1) + strip.offset;
    Item *items = (Item *)((u16 *)(&shared + 1) + THREADS * q.tiling.items) + strip.offset;
    Key *staged_keys = STAGES && !HAS_IN ? (Key *)items : nullptr;
    const auto combine = [&](const Total &a, const Total &b) { return join(p, a, b); };

#if HAS_IN
    stage<In>(p, strip, items);
    prefetch_ahead<In>(p, q.tiling, strip);
#endif
    prefetch_ahead<Keys>(p, q.tiling, strip);
    const u64 flags = flag_keys(p, strip, shared.flags[warp_index()], staged_keys);
    Total mine = {};
    mine.heads = count_ones(flags);
#if HAS_IN
    await_strip();
    each_item<true>(items + strip.own, strip.owned, flags, [&](u32 k, bool head, Item &x) {
        const Item ended = mine.tail;
        mine.tail = head || k == 0 ? x : Op::apply(p, ended, x);
        x = ended;
    });
#endif
    const BlockScan<Total> block = scan_block(mine, strip.threads, shared.warps, combine);
    post_total(q.tiling, block.total);

    /* The kept places come first in the list, and the rest after them. */
    const u32 up_to = scan_warp((u32)mine.heads, 32, [](u32 a, u32 b) { return a + b; });
    const u32 before = up_to - mine.heads, kept = shuffle(up_to, 31);
    list_places(flags, strip.own, list + before);
    if (HAS_REST) list_places(~flags & ((1ull << strip.owned) - 1), strip.own, list + kept + strip.own - before);

    const Total prefix = await_prefix(q.tiling, block.total, shared.levels, combine);
    if (thread_index() == 0 && block_index() + 1 == block_count())
        conclude(p, q, block_index() ? combine(prefix, block.total) : block.total);
    if (strip.count == 0) return;
    Total carry = block_index() ? prefix : Total{};
    if (thread_index() && strip.owned) carry = block_index() ? combine(prefix, block.before) : block.before;
    const u64 rank = shuffle(carry.heads, 0);

#if HAS_IN
    /* The run that ends at a thread's first head began before the thread. */
    if (flags) {
        Item &ended = items[strip.own + lowest_one(flags)];
        ended = flags & 1 ? carry.tail : Op::apply(p, carry.tail, ended);
    }
    sync_warp();
    for (u32 j = lane_index(); j < kept; j += 32)
        if (rank + j - 1 < q.out.length) put<Out>(p, rank + j - 1, items[list[j]]);
#else
    sync_warp();
#endif
    write_keys<KeysOut>(p, strip, staged_keys, list, kept, rank, q.keys_out);
#if HAS_REST
    write_keys<Rest>(p, strip, staged_keys, list + kept, strip.count - kept, strip.first - rank, q.rest);
#endif
}
