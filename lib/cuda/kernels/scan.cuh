/* Scan, plain, by key or by segment, in one pass: each element is read once and written once.
 * A tile is staged in shared memory. Each thread folds its elements, the block and then the tree of tiles scan
 * those totals, and each thread goes through its elements again from the carry that reaches it. */
#include "gate.cuh"
#include "runs.cuh"
#include "strip.cuh"
#include "tile_tree.cuh"
#if HAS_KEYS
#include "flags.cuh"
#elif HAS_SEGMENTS
#include "segment_flags.cuh"
#endif

#define HAS_RUNS (HAS_KEYS || HAS_SEGMENTS)

typedef In::Item Item;

#if HAS_RUNS
typedef Runs<Item, u32> Total;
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
#if HAS_SEGMENTS
    Edges edges;
#endif
};
static_assert(sizeof(Shared) <= FIXED_BYTES);

/* With runs, the instructions for each element decide the speed, so a scan without an init has a loop of its own.
 */
DEVICE void scan_own(const Arguments &p, Item *own, u32 count, u64 heads, Item tail)
{
    each_item<true, GROUP>(own, count, heads,
                           [&](u32, bool head, Item &x) { x = tail = head ? x : Op::apply(p, tail, x); });
}

/* An element in a gap is a run of its own, without an init. */
DEVICE void scan_own_from(const Arguments &p, const ScanParameters &q, Item *own, u32 count, u64 heads, u64 gaps,
                          Item tail)
{
    const Item init = get<Init>(p, 0);
    each_item<true, GROUP>(own, count, heads, [&](u32 k, bool head, Item &x) {
        if (gaps >> k & 1) return;
        head = head && (HAS_RUNS || k == 0);
        const Item before = head ? init : tail;
        tail = !HAS_RUNS && head && !q.has_init ? x : Op::apply(p, before, x);
        x = q.exclusive ? before : tail;
    });
}

KERNEL(THREADS, BLOCKS) scan(UNIFORM Arguments p, UNIFORM ScanParameters q)
{
    Shared &shared = *(Shared *)shared_memory();
    const Strip strip = strip_of(q.tiling);
    char *slots = (char *)(&shared + 1) + strip.offset * ITEM_BYTES;
    Item *items = (Item *)slots, *own = items + strip.own;
    const auto combine = [&](const Total &a, const Total &b) { return join(p, a, b); };

#if HAS_KEYS
    /* The values take the keys' place. Prefetching them too would only push other data out of L2. */
    prefetch_ahead<Keys>(p, q.tiling, strip);
    const u64 heads = flag_keys(p, strip, (Key *)slots), gaps = 0;
    sync_warp();
#endif
    stage<In>(p, strip, items);
    if (!HAS_KEYS) prefetch_ahead<In>(p, q.tiling, strip);
    if (is_shut(p)) return;
#if HAS_SEGMENTS
    const u64 first = strip.first - strip.offset;
    const u32 count = smaller<u64>(q.tiling.length - first, THREADS * q.tiling.items);
    const SegmentFlags flags = flag_segments(p, q.segments, first, count, q.tiling.items, shared.edges);
    const u64 heads = flags.heads, gaps = flags.gaps;
#elif !HAS_KEYS
    const u64 heads = block_index() == 0 && thread_index() == 0, gaps = 0;
#endif
    const Item init = get<Init>(p, 0);
    await_strip();

    Item tail = init;
    each_item<false, GROUP>(own, strip.owned, heads | 1, [&](u32 k, bool head, const Item &x) {
        tail = (HAS_RUNS ? head : k == 0) ? x : Op::apply(p, tail, x);
    });
    if (q.has_init && heads && !(gaps >> highest_one(heads) & 1)) tail = Op::apply(p, init, tail);

    const BlockScan<Total> block = scan_block(total_of(tail, heads), strip.threads, shared.warps, combine);
    post_total(q.tiling, block.total);
    Total carry = await_prefix(q.tiling, block.total, shared.levels, combine);
    if (thread_index() && strip.owned) carry = block_index() ? combine(carry, block.before) : block.before;

    /* The one thread that no carry reaches starts at a head. */
    if (HAS_RUNS && !q.has_init)
        scan_own(p, own, strip.owned, heads, carry.tail);
    else if (HAS_SEGMENTS && ballot(gaps))
        scan_own_from(p, q, own, strip.owned, heads, gaps, carry.tail);
    else
        scan_own_from(p, q, own, strip.owned, heads, 0, carry.tail);
#if SKIPS_GAPS
    for (u32 k = 0; k < strip.owned; k++)
        if (!(gaps >> k & 1)) put<Out>(p, strip.first + strip.own + k, own[k]);
#else
    deliver<Out>(p, strip, items);
#endif
#if HAS_SEGMENTS
    /* Any earlier, this would hold up the tile's total, which later tiles wait for. */
    if (q.groups_ahead && thread_index() == 0) prefetch_groups(p, q.segments, flags.passed, q.groups_ahead);
#endif
}
