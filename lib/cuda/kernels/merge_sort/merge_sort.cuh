/* A stable multiway merge sort, for any comparator.
 *
 *     sort_tiles       Each block sorts a tile of TILE elements in shared memory: see sort_tile.cuh.
 *     partition_runs   For each tile of a pass's output, a warp finds the cut in each input run at which the
 *                      tile starts: see sort_partition.cuh.
 *     merge_runs       Each block loads the pieces between two such cuts, merges them in shared memory by merge
 *                      path (Green, McColl and Bader, 2012), and writes one tile.
 *
 * The last two make a pass, which merges up to 2^LEVELS runs into one. With 32 runs at once it does the work of
 * five passes of a two-way merge sort. sort_tiles and each pass read and write every element once. They alternate
 * between the output and a spare buffer, and start in whichever makes them end in the output.
 *
 * A span is a range that is sorted as a whole: all of the input or, in a segmented sort, a segment that crosses
 * from one tile to the next. An inconsistent comparator gives an unspecified order, but never loses an element. */
#include "look_back.cuh"
#include "sort_partition.cuh"
#include "sort_tile.cuh"

static_assert(sizeof(SortStorage) <= STORAGE_BYTES);

struct Order {
    const Arguments &p;
    DEVICE bool operator()(const Packed<Item> &a, const Packed<Item> &b) const
    {
        return Test::apply(p, a.item(), b.item());
    }
};

/* Fits the parameters to lengths that are read on the device, and returns the number of tiles. */
DEVICE u32 divide_input(const Arguments &p, SortParameters &q)
{
#if HAS_SEGMENTS
    q.segment_count = Segments::length(p, q.segment_count);
#endif
    return divide_up<u64>(q.tiling.length, TILE);
}

#if HAS_SEGMENTS
#include "sort_segments.cuh"
#else
/* Without segments, the whole input is one span. */
DEVICE Span span_at(const SortParameters &q, u64)
{
    return {0, q.tiling.length};
}
DEVICE void sort_tile(const Arguments &p, const SortParameters &, u64, u32 count)
{
    sort_whole_tile(count, Order{p});
}
DEVICE void store_sorted(const Arguments &p, const SortParameters &, u64 origin, Range range)
{
    store_range<Out>(p, origin, range);
}
#endif

/* ---- Which runs are merged when ---- */

/* How many levels of two-way merging a span needs, once its tiles are sorted. */
DEVICE u32 levels_of(Span span)
{
    const u64 boundaries = span.begin < span.end ? (span.end - 1) / TILE - span.begin / TILE : 0;
    return boundaries ? highest_one(boundaries) + 1 : 0;
}

DEVICE u32 passes_of(Span span)
{
    return divide_up<u32>(levels_of(span), LEVELS);
}

/* The runs that a pass merges into one. */
struct MergeGroup {
    Span span;
    u64 first_tile;
    u32 run_levels; /* A run has 2^run_levels tiles. */
    u32 ways;       /* The number of runs, some of which may be empty. */
    bool in_spare;  /* Whether the runs are in the spare buffer. */

    /* These return the index at which a tile or a run starts, clamped to the span. */
    DEVICE u64 edge(u64 tile) const
    {
        return smaller(larger(tile * TILE, span.begin), span.end);
    }
    DEVICE u64 run_edge(u32 way) const
    {
        return edge(first_tile + ((u64)smaller(way, ways) << run_levels));
    }
    DEVICE bool ends_with(u64 tile) const
    {
        return edge(tile + 1) == run_edge(ways);
    }
};

/* Returns the group that a tile belongs to in a pass. */
DEVICE MergeGroup group_of(Span span, u64 tile, u32 pass)
{
    /* The span's levels are divided evenly among its passes. */
    const u32 levels = levels_of(span);
    const u32 passes = passes_of(span);
    const u32 done = levels * pass / passes;
    const u32 after = levels * (pass + 1) / passes;
    const u64 origin = span.begin / TILE;

    /* Groups are counted from the span's first tile. The last pass reads from the spare buffer. */
    const u64 first_tile = origin + ((tile - origin) >> after << after);
    const u32 ways = 1u << (after - done);
    const bool in_spare = (passes - pass) % 2 == 1;
    return {span, first_tile, done, ways, in_spare};
}

#if PROBES
/* ---- Probing, for a comparator that reads host memory ---- */

/* Each element is compared with both its neighbours, and the results are dropped. That logs the pages that the
 * comparator misses in a fraction of the time of sort_tiles, and if they are many, the round ends here. */
DEVICE void probe_tile(const Arguments &p, const SortParameters &q)
{
    const u64 first = (u64)tile_index(q.tiling) * TILE;
    const u64 end = smaller<u64>(first + TILE, q.tiling.length);
    ROLLED
    for (u64 i = first + thread_index(); i < end; i += THREADS) {
        const u64 next = i + 1 < q.tiling.length ? i + 1 : 0;
        if (next != i)
            Test::apply(p, get<In>(p, i), get<In>(p, next));
    }
}

KERNEL(THREADS, 1) probe_neighbours(UNIFORM Arguments p, UNIFORM SortParameters q)
{
    each_tile<divide_input, probe_tile>(p, q);
}
#endif

/* ---- Sorting tiles ---- */

/* Returns the index of the first element that a tile's block sorts, given the span at the tile's start. */
DEVICE u64 start_of(Span span, u64 tile)
{
    return span.begin < span.end ? smaller(tile * TILE, span.end) : span.end;
}

DEVICE void load_sort_and_store(const Arguments &p, const SortParameters &q)
{
    /* Load the tile and sort it. */
    const u64 tile = tile_index(q.tiling);
    const u64 origin = start_of(span_at(q, tile), tile);
    const u32 count = start_of(span_at(q, tile + 1), tile + 1) - origin;
    load_range<In>(p, origin, {0, count});
    sort_tile(p, q, origin, count);

    /* A span that needs an odd number of passes goes to the spare buffer, and all else to the output. One span may
     * end in this tile, below `low`, and another may begin in it, at `high`. */
    const Span head = span_at(q, tile);
    const Span tail = span_at(q, tile + 1);
    const u32 low = passes_of(head) % 2 ? smaller<u64>(head.end - origin, count) : 0;
    const u32 high = passes_of(tail) % 2 ? larger(tail.begin, origin + low) - origin : count;
    store_range<SpareOut>(p, origin, {0, low});
    store_sorted(p, q, origin, {low, high});
    if (HAS_SEGMENTS)
        store_range<SpareOut>(p, origin, {high, count});
}

KERNEL(THREADS, BLOCKS) sort_tiles(UNIFORM Arguments p, UNIFORM SortParameters q)
{
    each_tile<divide_input, load_sort_and_store>(p, q);
}

/* A short input does not need all the passes that were launched for its capacity. */
DEVICE u32 tiles_in_pass(const Arguments &p, SortParameters &q)
{
    const u32 tiles = divide_input(p, q);
    return q.pass < passes_of({0, q.tiling.length}) ? tiles : 0;
}

/* ---- Cutting runs ---- */

/* A tile's status words hold a flag and then a cut for each run, in two words each. A cut says how many of the
 * run's elements go before the tile. */
DEVICE u64 *inconsistency_flag(const SortParameters &q, u64 tile)
{
    return q.tiling.status + tile * TILE_WORDS;
}
DEVICE u64 *own_cut(const SortParameters &q, u64 tile)
{
    return inconsistency_flag(q, tile) + 2 + 2 * lane_index();
}

/* Publishes this lane's cut, and compares it with the previous tile's. An inconsistent comparator can make them
 * cross. Then the whole group is flagged, at its first tile, and merge_runs copies it without merging. */
DEVICE void publish_cut(const SortParameters &q, const MergeGroup &group, u64 tile, u64 cut)
{
    publish_at(q.tiling, own_cut(q, tile), cut);
    if (tile > group.first_tile + 1 && await_node<u64>(q.tiling, own_cut(q, tile - 1)) > cut)
        publish_at(q.tiling, inconsistency_flag(q, group.first_tile), true);
}

/* One warp takes the start of each tile but the first. It mostly waits for memory, so many should be resident. */
DEVICE void cut_runs(const Arguments &p, const SortParameters &q)
{
    /* Find the tile and its group. The shuffle tells the compiler that the tile is the same in all lanes. */
    const u64 tile = (u64)tile_index(q.tiling) * (CUT_THREADS / 32) + shuffle(warp_index(), 0) + 1;
    if (tile * TILE >= q.tiling.length || q.pass >= passes_of(span_at(q, tile)))
        return;
    const MergeGroup group = group_of(span_at(q, tile), tile, q.pass);
    if (tile == group.first_tile)
        return;

    /* Each lane takes one run. Together they select the elements that go before the tile. */
    const Count length = group.run_edge(lane_index() + 1) - group.run_edge(lane_index());
    const auto read = [&](u64 i) {
        return Packed<Item>::of(group.in_spare ? get<Spare>(p, i) : get<Written>(p, i));
    };
    const SortedRun run = {group.run_edge(length ? lane_index() : 0), length};
    const u64 longest = (u64)TILE << group.run_levels;
    const u64 rank = tile * TILE - group.run_edge(0);
    const u64 cut = select_cut<Item>(read, Order{p}, run, longest, rank);
    if (lane_index() < group.ways)
        publish_cut(q, group, tile, cut);
}

DEVICE u32 divide_cuts(const Arguments &p, SortParameters &q)
{
    return divide_up<u32>(tiles_in_pass(p, q), CUT_THREADS / 32);
}

KERNEL(CUT_THREADS, SIZE <= 8 ? CUT_BLOCKS : 1) partition_runs(UNIFORM Arguments p, UNIFORM SortParameters q)
{
    each_tile<divide_cuts, cut_runs>(p, q);
}

/* ---- Merging runs ---- */

/* Records where each run's piece of a tile comes from, and where it goes in shared memory. One warp calls this,
 * with a lane for each run. */
DEVICE void lay_out_pieces(const SortParameters &q, const MergeGroup &group, u64 tile)
{
    /* A piece lies between this tile's cut and the next tile's, or the ends of the run. */
    const u32 way = lane_index();
    const u64 run = group.run_edge(way);
    u64 from = run;
    u64 to = group.run_edge(way + 1);
    const auto cut_at = [&](u64 start) { return own_cut(q, start)[1] << 32 | (u32)own_cut(q, start)[0]; };
    const bool crossed = *inconsistency_flag(q, group.first_tile) >> 32 == q.tiling.epoch;
    if (way < group.ways && tile > group.first_tile)
        from = run + cut_at(tile);
    if (way < group.ways && !group.ends_with(tile))
        to = run + cut_at(tile + 1);

    /* If any cuts of the group cross, the tile is taken as it is, in one piece. */
    if (crossed) {
        from = group.edge(tile);
        to = way ? from : group.edge(tile + 1);
    }

    /* Lay the pieces end to end. */
    const u32 end = warp_scan<u32>(to - from, 32, [](u32 a, u32 b) { return a + b; });
    storage().sources[way] = to - end;
    storage().bounds[way + 1] = end;
    if (way == 0)
        storage().bounds[0] = 0;
}

/* A block writes one tile of a pass's output. In a segmented sort a tile has two blocks: one for the span that
 * enters it, and one for a span that begins in it. */
DEVICE void merge_tile(const Arguments &p, const SortParameters &q)
{
    /* Find the tile and its span, which may have had all its passes already. */
    const bool opens = HAS_SEGMENTS && tile_index(q.tiling) % 2;
    const u64 tile = HAS_SEGMENTS ? tile_index(q.tiling) / 2 : tile_index(q.tiling);
    const Span span = span_at(q, tile + opens);
    if (q.pass >= passes_of(span) || (opens && span.begin < tile * TILE))
        return;

    /* Find the tile's piece of each run. */
    const MergeGroup group = group_of(span, tile, q.pass);
    if (warp_index() == 0)
        lay_out_pieces(q, group, tile);
    sync_block();

    /* Each warp loads the pieces that overlap its part of shared memory. */
    const u32 *bounds = storage().bounds;
    const Range piece = within_warp_tile({bounds[lane_index()], bounds[lane_index() + 1]});
    ROLLED
    for (u32 ways = ballot(piece.begin < piece.end); ways; ways &= ways - 1) {
        const u32 way = lowest_one(ways);
        load_from_buffer(p, group.in_spare, storage().sources[way], {bounds[way], bounds[way + 1]});
    }
    await_copies();

    /* Merge them, and write the tile to the other buffer. */
    merge_pieces(group.ways, Order{p});
    store_to_buffer(p, !group.in_spare, group.edge(tile), {0, bounds[32]});
}

DEVICE u32 divide_pass(const Arguments &p, SortParameters &q)
{
    return tiles_in_pass(p, q) * (HAS_SEGMENTS ? 2 : 1);
}

KERNEL(THREADS, BLOCKS) merge_runs(UNIFORM Arguments p, UNIFORM SortParameters q)
{
    each_tile<divide_pass, merge_tile>(p, q);
}
