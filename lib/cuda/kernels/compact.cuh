/* Select, partition, unique and reduce_by_key, in one pass: each element is read once and each result written once.
 * Flags mark the keys to keep, and a scan of their counts tells each warp where its results go. With values, the
 * same scan carries the open run's total, and each flagged place comes to hold the total of the run that ends
 * there. */
#include "flags.cuh"
#include "tile_tree.cuh"

#if HAS_IN
#include "runs.cuh"
typedef In::Item Item;
typedef Runs<Item, u64> Total;
DEVICE Total join(const Arguments &p, const Total &a, const Total &b) { return join_runs(p, a, b); }
#else
struct Total {
    u64 heads;
};
DEVICE Total join(const Arguments &, const Total &a, const Total &b) { return {a.heads + b.heads}; }
#endif

/* The strips follow. */
struct alignas(128) Shared {
    Total warps[WARPS], levels[MAX_LEVELS];
    u32 rows[WARPS][FLAG_WORDS];
};
static_assert(sizeof(Shared) <= FIXED_BYTES);

/* Turns the threads' flags into a word for each row of 32 elements. */
DEVICE void flags_to_rows(const Strip &strip, u64 flags, u32 *rows)
{
    rows[lane_index()] = rows[32 + lane_index()] = 0;
    sync_warp();
    const u32 shift = strip.own % 32,
              words[] = {u32(flags << shift), u32(flags >> (32 - shift)), u32(flags >> 32 >> (32 - shift))};
    EACH(k, 3)
        if (words[k]) atomic_or(rows + strip.own / 32 + k, words[k]);
    sync_warp();
}

/* Calls `visit(at, flagged, rank)` with every lane for each row, where `rank` counts the flags before `at`. */
template <class Visit> DEVICE void each_row(const Strip &strip, const u32 *rows, Visit visit)
{
    u32 rank = 0;
    ROLLED
    for (u32 row = 0; row * 32 < strip.count; row += 4) {
        u32 words[4];
        load_dense<false>((const char *)(rows + row), words);
        if (!HAS_REST && !(words[0] | words[1] | words[2] | words[3])) continue;
        EACH(b, 4) {
            visit((row + b) * 32 + lane_index(), bool(words[b] >> lane_index() & 1),
                  rank + count_ones(words[b] & ((1u << lane_index()) - 1)));
            rank += count_ones(words[b]);
        }
    }
}

/* Moves the flagged elements to the front of the strip. */
template <class T> DEVICE void close_up(const Strip &strip, const u32 *rows, T *items)
{
    u32 rank = 0;
    ROLLED
    for (u32 row = 0; row * 32 < strip.count; row += 4) {
        u32 words[4];
        T x[4];
        load_dense<false>((const char *)(rows + row), words);
        if (!(words[0] | words[1] | words[2] | words[3])) continue;
        EACH(b, 4)
            if (words[b] >> lane_index() & 1) x[b] = items[(row + b) * 32 + lane_index()];
        sync_warp();
        EACH(b, 4) {
            if (words[b] >> lane_index() & 1)
                items[rank + count_ones(words[b] & ((1u << lane_index()) - 1))] = x[b];
            rank += count_ones(words[b]);
        }
    }
    sync_warp();
}

/* How many of `count` results from `rank` on an output has room for. */
DEVICE u32 fitting(u32 count, u64 rank, const Room &room)
{
    return smaller<u64>(count, room.length - smaller(rank, room.length));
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
    char *memory = (char *)(&shared + 1) + strip.offset * ITEM_BYTES;
    Key *keys = (Key *)memory;
    u32 *rows = shared.rows[warp_index()];
    const auto combine = [&](const Total &a, const Total &b) { return join(p, a, b); };

    prefetch_ahead<Keys>(p, q.tiling, strip);
#if HAS_IN
    Item *items = (Item *)(memory + (V_SEPARATE ? 32 * q.tiling.items * sizeof(Key) : 0));
    if (V_SEPARATE) stage<In>(p, strip, items);
    if (!V_OWN) prefetch_ahead<In>(p, q.tiling, strip);
    if (V_OWN == 1 && lane_index() == 0) In::prefetch(p, strip.first, strip.count);
#endif
    const u64 flags = flag_keys(p, strip, keys);
    Total mine = {};
    mine.heads = count_ones(flags);
    const u32 up_to = scan_warp((u32)mine.heads, 32, [](u32 a, u32 b) { return a + b; }), kept = shuffle(up_to, 31);
#if HAS_IN
    /* The values take the keys' place. Unless runs are very short, the heads' keys fit beside them. */
    Key *saved = V_SEPARATE ? keys : (Key *)(memory + 32 * q.tiling.items * SLOT_BYTES);
    const bool saves = V_SEPARATE || kept * sizeof(Key) <= 32 * q.tiling.items * (ITEM_BYTES - SLOT_BYTES);
    if (!V_SEPARATE) {
        u32 at = up_to - mine.heads;
        if (saves)
            for (u64 bits = flags; bits; bits &= bits - 1)
                saved[at++] = key_at(p, strip, keys, strip.own + lowest_one(bits));
        sync_warp();
        stage<In>(p, strip, items);
    }
    flags_to_rows(strip, flags, rows);
    await_strip();
    each_item<true, GROUP>(items + strip.own, strip.owned, flags, [&](u32 k, bool head, Item &x) {
        const Item ended = mine.tail;
        mine.tail = head || k == 0 ? x : Op::apply(p, ended, x);
        x = ended;
    });
#endif
    const BlockScan<Total> block = scan_block(mine, strip.threads, shared.warps, combine);
    post_total(q.tiling, block.total);

#if HAS_IN
    /* The run that ends at a thread's first head began before the thread. Only the tile's first began before the
     * tile. */
    if (flags && thread_index()) {
        Item &ended = items[strip.own + lowest_one(flags)];
        ended = flags & 1 ? block.before.tail : Op::apply(p, block.before.tail, ended);
    }
    sync_warp();
    close_up(strip, rows, items);
    if (V_SEPARATE) close_up(strip, rows, keys);
#else
    flags_to_rows(strip, flags, rows);
    if (V_PRE && !HAS_REST && STAGES_KEYS) close_up(strip, rows, keys);
#endif

    const Total prefix = await_prefix(q.tiling, block.total, shared.levels, combine);
    if (thread_index() == 0 && block_index() + 1 == block_count())
        conclude(p, q, block_index() ? combine(prefix, block.total) : block.total);
    if (strip.count == 0) return;
    const u64 in_tile = warp_index() ? shuffle(block.before.heads, 0) : 0,
              rank = in_tile + (block_index() ? prefix.heads : 0);
    const u32 room = fitting(kept, rank, q.keys_out);

#if HAS_IN
    if (block_index() && in_tile == 0 && kept && lane_index() == 0)
        items[0] = thread_index() == 0 && flags & 1 ? prefix.tail : Op::apply(p, prefix.tail, items[0]);
    for (u32 j = lane_index(); j < kept; j += 32)
        if (rank + j - 1 < q.out.length) put<Out>(p, rank + j - 1, items[j]);
    if (saves)
        for (u32 j = lane_index(); j < room; j += 32) put<KeysOut>(p, rank + j, saved[j]);
    else
        each_row(strip, rows, [&](u32 at, bool flagged, u32 j) {
            if (flagged && j < room) put<KeysOut>(p, rank + j, get<Keys>(p, strip.first + at));
        });
#else
    if (V_PRE && !HAS_REST && STAGES_KEYS) {
        for (u32 j = lane_index(); j < room; j += 32) put<KeysOut>(p, rank + j, keys[j]);
        return;
    }
    const u32 rest_room = fitting(strip.count - kept, strip.first - rank, q.rest);
    each_row(strip, rows, [&](u32 at, bool flagged, u32 j) {
        if (flagged && j < room) put<KeysOut>(p, rank + j, key_at(p, strip, keys, at));
#if HAS_REST
        if (!flagged && at - j < rest_room) put<Rest>(p, strip.first - rank + (at - j), key_at(p, strip, keys, at));
#endif
    });
#endif
}
