/* Prefix sums (scans): plain, by key or by segment, in a single pass with decoupled look-back (Merrill and Garland,
 * 2016). Each element is read once and written once.
 *
 * A block loads a tile into shared memory, reduces it, and publishes its total. It then looks back for the total of
 * all earlier tiles, scans the tile from there, and writes it out. The look-back goes through a tree of fixed
 * shape, so results repeat bit for bit: see look_back.cuh. Keys and segments become head flags, at which the scan
 * starts again.
 *
 * scan_tile does the arithmetic. It has a version for any operator in scan_any.cuh, one for float sums in
 * scan_sums.cuh, and one for sums of 16-bit floats in scan_widened.cuh. */
#include "look_back.cuh"
#include "runs.cuh"
#include "warp_tile.cuh"
#if HAS_KEYS
#include "flags.cuh"
#elif HAS_SEGMENTS
#include "segment_flags.cuh"
#endif

#define HAS_RUNS (HAS_KEYS || HAS_SEGMENTS)

/* A tile holds elements as they are Stored, and the operator works on Items. */
typedef In::Item Stored;
#if WIDENS
typedef f32 Item;
#else
typedef Stored Item;
#endif

/* A Total summarizes a range of elements. With keys or segments it also says whether the range has a head. */
#if HAS_RUNS
typedef Runs<Item, u32> Total;
DEVICE Total join(const Arguments &p, const Total &a, const Total &b)
{
    return join_runs(p, a, b);
}
DEVICE Total total_of(const Item &tail, u64 heads)
{
    return {tail, heads != 0};
}
DEVICE bool has_head(const Total &total)
{
    return total.heads;
}
#else
struct Total {
    Item tail;
};
DEVICE Total join(const Arguments &p, const Total &a, const Total &b)
{
    return {Op::apply(p, a.tail, b.tail)};
}
DEVICE Total total_of(const Item &tail, u64)
{
    return {tail};
}
DEVICE bool has_head(const Total &)
{
    return false;
}
#endif

/* The start of shared memory. The tile's elements follow it. */
struct alignas(128) Shared {
#if SUMS_ONE_FLOAT
    Item lanes[WARPS][32];
#endif
    Total warps[WARPS], levels[MAX_LEVELS];
#if HAS_SEGMENTS
    Edges edges;
#endif
};
static_assert(sizeof(Shared) <= FIXED_BYTES);

#if WIDENS
#include "scan_widened.cuh"
#elif SUMS_FLOATS
#include "scan_sums.cuh"
#else
#include "scan_any.cuh"
#endif

DEVICE void load_scan_and_store(const Arguments &p, const ScanParameters &q)
{
    Shared &shared = *(Shared *)shared_memory();
    const WarpTile warp_tile = warp_tile_of(q.tiling);
    char *slots = (char *)(&shared + 1) + warp_tile.offset * ITEM_BYTES;
    Stored *items = (Stored *)slots;
    Stored *own = items + warp_tile.thread_first;

    /* Load the tile, and find the heads of its runs. */
#if HAS_KEYS
    /* The values will overwrite the keys. Prefetching them too would only push other data out of L2. */
    prefetch_ahead<Keys>(p, q.tiling, warp_tile);
    const u64 heads = flag_keys(p, warp_tile, (Key *)slots);
    const u64 gaps = 0;
    sync_warp();
#endif
    load_warp_tile<In>(p, warp_tile, items);
    if (!HAS_KEYS)
        prefetch_ahead<In>(p, q.tiling, warp_tile);

    /* Asking this only now hides its latency behind the load. */
    if (is_cancelled(p.header))
        return;
#if HAS_SEGMENTS
    const u64 first = warp_tile.first - warp_tile.offset;
    const u32 count = smaller<u64>(q.tiling.length - first, THREADS * q.tiling.items);
    const SegmentFlags flags = flag_segments(p, q.segments, first, count, q.tiling.items, shared.edges);
    const u64 heads = flags.heads;
    const u64 gaps = flags.gaps;
#elif !HAS_KEYS
    const u64 heads = tile_index(q.tiling) == 0 && thread_index() == 0;
    const u64 gaps = 0;
#endif
    await_load();

    /* Scan it in shared memory, with the look-back in the middle. */
    scan_tile(p, q, shared, warp_tile, own, heads, gaps);

    /* Write it out. */
#if HAS_SEGMENTS
    if (q.skips_gaps && ballot(gaps != 0))
        store_around_gaps<Out>(p, warp_tile.first, items, 0, warp_tile.count, q.tiling.items, gaps);
    else
#endif
        store_warp_tile<Out>(p, warp_tile, items);
#if HAS_SEGMENTS
    /* Prefetch a later tile's segments. Doing so sooner would delay this tile's total, which others wait for. */
    if (q.groups_ahead && thread_index() == 0)
        prefetch_groups(p, q.segments, flags.passed, q.groups_ahead);
#endif
}

DEVICE u32 divide_work(const Arguments &p, ScanParameters &q)
{
#if HAS_SEGMENTS
    q.segments = Segments::length(p, q.segments);
#endif
    return divide_tiling<GROUP>(q.tiling);
}

KERNEL(THREADS, BLOCKS) scan(UNIFORM Arguments p, UNIFORM ScanParameters q)
{
    each_tile<divide_work, load_scan_and_store, true>(p, q);
}
