/* A stable merge sort that makes few trips through memory. Blocks first sort tiles of TILE elements. Each pass then
 * merges up to 2^LEVELS runs at once: one kernel finds where the runs are cut at each tile's start, and another has
 * a block fetch the pieces between two such cuts, merge them and write the tile. The first kernel and each pass
 * read and write every element once, to and fro between the data and the spare. */
#include "gate.cuh"
#include "sort_cuts.cuh"
#include "sort_tile.cuh"

/* ---- Which runs are merged when ---- */

DEVICE u32 levels_of(Span span)
{
    const u64 boundaries = (span.end - 1) / TILE - span.begin / TILE;
    return boundaries ? highest_one(boundaries) + 1 : 0;
}

DEVICE u32 passes_of(Span span) { return divide_up<u32>(levels_of(span), LEVELS); }

/* The runs that a pass merges into one. */
struct Group {
    Span span;
    u64 first_tile;
    u32 run_levels, ways; /* A run has 2^run_levels tiles. */
    bool in_spare;

    DEVICE u64 edge(u64 tile) const { return smaller(larger(tile * TILE, span.begin), span.end); }
    DEVICE u64 run_edge(u32 way) const { return edge(first_tile + ((u64)smaller(way, ways) << run_levels)); }
    DEVICE bool ends_with(u64 tile) const { return edge(tile + 1) == run_edge(ways); }
};

/* A span's levels are shared evenly among its passes, the last of which ends in the data. */
DEVICE Group group_of(Span span, u64 tile, u32 pass)
{
    const u32 levels = levels_of(span), passes = passes_of(span);
    const u32 done = levels * pass / passes, after = levels * (pass + 1) / passes;
    const u64 origin = span.begin / TILE;
    return {span, origin + ((tile - origin) >> after << after), done, 1u << (after - done),
            (passes - pass) % 2 == 1};
}

/* ---- Sorting tiles ---- */

KERNEL(THREADS, BLOCKS) sort_tiles(UNIFORM Arguments p, UNIFORM SortParameters q)
{
    if (is_shut(p)) return;
    const u64 origin = (u64)block_index() * TILE;
    const u32 count = smaller<u64>(q.length - origin, TILE), own = thread_index() * ITEMS;
    fetch_range(p, false, origin, {0, count});
    await_strip();
    sort_own_items((1ull << smaller<u32>(count - smaller(count, own), ITEMS)) - 1, Order{p});
    ROLLED
    for (u32 width = 1; width * ITEMS < count; width *= 2) {
        const u32 member = thread_index() & (2 * width - 1), begin = own - member * ITEMS;
        merge_pair({begin, begin + width * ITEMS, smaller(begin + 2 * width * ITEMS, count), member}, width >= 32,
                   Order{p});
    }
    sync_block();
    deliver_range(p, passes_of({0, q.length}) % 2, origin, {0, count});
}

/* ---- Cutting runs ---- */

DEVICE u64 *cuts_of(const SortParameters &q, u64 tile) { return q.cuts + (tile << LEVELS); }
DEVICE u64 *meeting_at(const SortParameters &q, u64 tile) { return q.tags + 2 * tile; }
DEVICE u64 *crossing_of(const SortParameters &q, const Group &group) { return q.tags + 2 * group.first_tile + 1; }

/* An inconsistent comparator can put a tile's end before its start in some run. The second of the two warps that
 * cut a tile looks for that, and marks the whole group, which is then copied and not merged. */
DEVICE void check_cuts(const SortParameters &q, const Group &group, u64 tile, u64 cut)
{
    const u64 mark = (u64)q.tag << 32;
    fence(), sync_warp();
    const bool shares =
        lane_index() == 0 ? tile > group.first_tile + 1 : lane_index() == 1 && !group.ends_with(tile);
    const u32 met = ballot(shares && atomic_max(meeting_at(q, tile - 1 + lane_index()), mark) == mark);
    sync_warp(), fence();
    if (lane_index() >= group.ways) return;
    const u64 earlier = met & 1 ? peek(cuts_of(q, tile - 1) + lane_index()) : cut;
    const u64 later = met & 2 ? peek(cuts_of(q, tile + 1) + lane_index()) : cut;
    if (earlier > cut || cut > later) post(crossing_of(q, group), mark);
}

/* A warp for the start of each tile but the first. */
KERNEL(CUT_THREADS, 1) cut_runs(UNIFORM Arguments p, UNIFORM SortParameters q)
{
    if (is_shut(p)) return;
    const u64 tile = (u64)block_index() * (CUT_THREADS / 32) + warp_index() + 1;
    if (tile * TILE >= q.length) return;
    const Group group = group_of({0, q.length}, tile, q.pass);
    if (tile == group.first_tile) return;
    const u64 run = group.run_edge(lane_index());
    const auto read = [&](u64 i) {
        return Cell<Item>::of(group.in_spare ? get<Spare>(p, run + i) : get<In>(p, run + i));
    };
    const u64 cut = select_cut<Item>(read, Order{p}, group.ways, group.run_edge(lane_index() + 1) - run,
                                     (u64)TILE << group.run_levels, tile * TILE - group.run_edge(0));
    if (lane_index() < group.ways) cuts_of(q, tile)[lane_index()] = cut;
    check_cuts(q, group, tile, cut);
}

/* ---- Merging runs ---- */

/* By one warp, with a lane for each run. */
DEVICE void lay_out_pieces(const SortParameters &q, const Group &group, u64 tile)
{
    const u32 way = lane_index();
    const u64 run = group.run_edge(way);
    u64 from = run, to = group.run_edge(way + 1);
    if (way < group.ways && tile > group.first_tile) from = run + cuts_of(q, tile)[way];
    if (way < group.ways && !group.ends_with(tile)) to = run + cuts_of(q, tile + 1)[way];
    if (*crossing_of(q, group) >> 32 == q.tag) from = group.edge(tile), to = way ? from : group.edge(tile + 1);
    const u32 end = scan_warp<u32>(to - from, 32, [](u32 a, u32 b) { return a + b; });
    margin().sources[way] = to - end, margin().bounds[way + 1] = end;
    if (way == 0) margin().bounds[0] = 0;
}

KERNEL(THREADS, BLOCKS) merge_runs(UNIFORM Arguments p, UNIFORM SortParameters q)
{
    if (is_shut(p)) return;
    const u64 tile = block_index();
    const Group group = group_of({0, q.length}, tile, q.pass);
    if (warp_index() == 0) lay_out_pieces(q, group, tile);
    sync_block();
    const u32 *bounds = margin().bounds;
    const Range piece = in_own_strip({bounds[lane_index()], bounds[lane_index() + 1]});
    ROLLED
    for (u32 ways = ballot(piece.begin < piece.end); ways; ways &= ways - 1) {
        const u32 way = lowest_one(ways);
        fetch_range(p, group.in_spare, margin().sources[way], {bounds[way], bounds[way + 1]});
    }
    await_copies();
    merge_pieces(group.ways, Order{p});
    deliver_range(p, !group.in_spare, group.edge(tile), {0, bounds[32]});
}
