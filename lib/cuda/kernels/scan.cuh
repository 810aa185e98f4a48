/* Scan, with or without keys, in one pass: each element is read once and written once.
 * A tile is staged in shared memory. Each thread folds its elements, the block and then the tree of tiles scan
 * those totals, and each thread goes through its elements again from the carry that reaches it. */
#include "runs.cuh"
#include "strip.cuh"
#include "tile_tree.cuh"
#if HAS_KEYS
#include "flags.cuh"
#endif

typedef In::Item Item;

#if HAS_KEYS
typedef Runs<Item, bool> Total;
DEVICE Total join(const Arguments &p, const Total &a, const Total &b) { return join_runs(p, a, b); }
DEVICE Total total_of(const Item &tail, u64 heads) { return {tail, heads != 0}; }
#else
struct Total {
    Item tail;
};
DEVICE Total join(const Arguments &p, const Total &a, const Total &b) { return {Op::apply(p, a.tail, b.tail)}; }
DEVICE Total total_of(const Item &tail, u64) { return {tail}; }
#endif

/* The tile's elements follow. */
struct alignas(128) Shared {
    Total warps[WARPS], levels[MAX_LEVELS];
    u32 flags[WARPS][HAS_KEYS ? 66 : 1];
};
static_assert(sizeof(Shared) <= FIXED_BYTES);

KERNEL(THREADS, BLOCKS) scan(UNIFORM Arguments p, UNIFORM ScanParameters q)
{
    Shared &shared = *(Shared *)shared_memory();
    const Strip strip = strip_of(q.tiling);
    Item *items = (Item *)(&shared + 1) + strip.offset, *own = items + strip.own;
    const auto combine = [&](const Total &a, const Total &b) { return join(p, a, b); };

    stage<In>(p, strip, items);
    prefetch_ahead<In>(p, q.tiling, strip);
#if HAS_KEYS
    prefetch_ahead<Keys>(p, q.tiling, strip);
    const u64 heads = flag_keys(p, strip, shared.flags[warp_index()], nullptr);
#else
    const u64 heads = block_index() == 0 && thread_index() == 0;
#endif
    const Item init = get<Init>(p, 0);
    const auto start = [&](const Item &x) { return q.has_init ? Op::apply(p, init, x) : x; };
    await_strip();

    Item tail = init;
    if (strip.owned) tail = heads & 1 ? start(own[0]) : own[0];
    each_item<false>(own, strip.owned, heads, [&](u32 k, bool head, const Item &x) {
        if (k) tail = HAS_KEYS && head ? start(x) : Op::apply(p, tail, x);
    });

    const BlockScan<Total> block = scan_block(total_of(tail, heads), strip.threads, shared.warps, combine);
    post_total(q.tiling, block.total);
    Total carry = await_prefix(q.tiling, block.total, shared.levels, combine);
    if (thread_index() && strip.owned) carry = block_index() ? combine(carry, block.before) : block.before;

    /* The one thread that no carry reaches starts at a head. */
    tail = carry.tail;
    each_item<true>(own, strip.owned, heads, [&](u32 k, bool head, Item &x) {
        head = head && (HAS_KEYS || k == 0);
        const Item before = head ? init : tail;
        tail = head && !q.has_init ? x : Op::apply(p, before, x);
        x = q.exclusive ? before : tail;
    });
    deliver<Out>(p, strip, items);
}
