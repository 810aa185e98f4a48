/* Segmented reduce, load-balanced so that its speed depends little on the segments' lengths. Segments may come in
 * any order, and may overlap. Each segment's elements are read once, and each result is written once.
 *
 * Every segment is divided into chunks of up to SEGMENT_CHUNK elements. The chunks of all segments, laid end to
 * end, are shared equally among the warps of reduce_shares. A warp finds its first chunk through the index that
 * check_segments.cuh built, and then works in rounds of 32 chunks. Each lane reduces one, and a segmented scan
 * across the warp combines those of the same segment.
 *
 * A segment that is split between warps leaves partial results, which a second, small kernel combines. The grouping
 * of the operations depends only on the bounds and the types, so float results repeat bit for bit. */
#include "look_back.cuh"
#include "runs.cuh"
#include "segments.cuh"

typedef In::Item Item;
typedef Runs<Item, bool> Total;

/* What a warp leaves for the second kernel. */
struct Partials {
    Item head; /* Its part of a segment that began in an earlier share, and ends in this one. */
    /* The carry-out: its part of a segment that goes on into the next share. The head flag is clear only if the
     * whole share lies within a segment that began earlier. */
    Total open;
    u64 finishes; /* The number of the segment that `head` belongs to, or NONE. */
};
static_assert(sizeof(Partials) <= PARTIALS_BYTES);

constexpr u64 NONE = ~0ull;

/* ---- Chunks ---- */

/* The elements from `base + from` to `base + to - 1`. `base` is aligned, and `from` is below CHUNK_ALIGNMENT. */
struct Chunk {
    Index base;
    u32 from, to;
};

/* The chunk at `base`, clipped to a segment. */
DEVICE Chunk chunk_at(const Segment &segment, Index base)
{
    return {base, (u32)(larger(segment.begin, base) - base),
            (u32)smaller<Index>(segment.end - base, SEGMENT_CHUNK)};
}

/* A lane holds HELD elements at once, and reads STRIDE of them with one access. */
constexpr u32 HELD = sizeof(Item) <= 8 ? SEGMENT_CHUNK : sizeof(Item) <= 32 ? SEGMENT_CHUNK / 4 : 1;
constexpr u32 STRIDE = smaller<u32>(smaller(In::CHUNK, HELD), CHUNK_ALIGNMENT);

/* Reads HELD elements of a chunk, from offset `at` on. */
DEVICE void read_chunk(const Arguments &p, u64 length, const Chunk &chunk, u32 at, Item (&x)[HELD / STRIDE][STRIDE])
{
    /* If READS_ARE_PURE, reading has no side effects, so whole vectors may be read even where only a part is
     * wanted. */
    const bool whole =
        READS_ARE_PURE ? chunk.base + SEGMENT_CHUNK <= (Index)length : chunk.to - chunk.from == SEGMENT_CHUNK;
    if (whole && is_wide<In>(p)) {
        EACH(v, HELD / STRIDE)
            if (at + v * STRIDE < chunk.to)
                In::read<true>(p, (u64)chunk.base + at + v * STRIDE, x[v]);
    } else {
        /* Clamping the index keeps every read within the chunk, without a branch. */
        EACH(k, HELD)
            x[k / STRIDE][k % STRIDE] = get<In>(p, chunk.base + smaller(larger(at + k, chunk.from), chunk.to - 1));
    }
}

/* One lane reduces a chunk, which must not be empty. */
DEVICE Item reduce_chunk(const Arguments &p, u64 length, const Chunk &chunk)
{
    Item total = {};
    u32 at = HELD < SEGMENT_CHUNK ? chunk.from / HELD * HELD : 0;
    ROLLED
    do {
        Item x[HELD / STRIDE][STRIDE];
        read_chunk(p, length, chunk, at, x);

        /* The total starts afresh at each element up to `from`, which discards those before the chunk. */
        EACH(k, HELD) {
            const Item &next = x[k / STRIDE][k % STRIDE];
            if (at + k < CHUNK_ALIGNMENT && at + k <= chunk.from)
                total = next;
            else if (at + k < chunk.to)
                total = Op::apply(p, total, next);
        }
        at += HELD;
    } while (HELD < SEGMENT_CHUNK && at < chunk.to);
    return total;
}

/* ---- Shares ---- */

/* The next 32 chunks. */
struct Round {
    Chunk chunk; /* This lane's chunk. */
    u32 rank;    /* How many segments of the round precede this lane's. */
    u32 head;    /* The first lane that works on the same segment. */
    u32 lasts;   /* A bit for each lane that has the last chunk of a segment. */
};

/* Assigns the next 32 chunks to the lanes. Lane k passes in the k-th segment from the cursor on. */
DEVICE Round round_from(const Cursor &cursor, Segment segment)
{
    if (lane_index() == 0 && cursor.resume)
        segment.begin = cursor.resume;
    const u32 chunks = smaller<Index>(chunks_of(segment), 33);

    /* If every segment is a single chunk, each lane keeps its own. Otherwise a scan of the chunk counts shows where
     * the segments end, and each lane fetches the segment that its chunk belongs to. */
    Round round = {{}, lane_index(), lane_index(), ~0u};
    if (ballot(chunks > 1)) {
        const u32 through = warp_scan(chunks, 32, [](u32 a, u32 b) { return a + b; });
        round.lasts = warp_or(through <= 32 ? 1u << (through - 1) : 0);
        const u32 earlier = round.lasts & lower_lanes();
        round.rank = count_ones(earlier);
        round.head = earlier ? highest_one(earlier) + 1 : 0;
        segment = shuffle(segment, round.rank);
    }

    round.chunk = chunk_at(segment, first_chunk(segment) + (lane_index() - round.head) * SEGMENT_CHUNK);
    return round;
}

/* An inclusive segmented scan across the warp. Each lane gets the total of its segment's chunks in this round, up
 * to its own. */
DEVICE Item scan_chunks(const Arguments &p, const Round &round, Item value, bool real)
{
    EACH(level, 5) {
        const Item earlier = shuffle_up(value, 1 << level);
        if (real && lane_index() - round.head >= 1 << level)
            value = Op::apply(p, earlier, value);
    }
    return value;
}

DEVICE void reduce_own_shares(const Arguments &p, const SegmentedReduceParameters &q)
{
    /* Find this warp's share of the chunks. To begin with, it has no partial results. */
    const u64 number = (u64)tile_index(q.tiling) * WARPS + warp_index();
    const u64 chunks = get<Groups>(p, groups_among(q.count) - 1);
    const u64 share = 32 * divide_up(chunks, 32 * q.tiling.length);
    const u64 first = number * share;
    Partials &partials = ((Partials *)q.partials)[number];
    const Item init = get<Init>(p, 0);
    if (lane_index() == 0)
        partials = {init, {init, true}, NONE};
    if (first >= chunks)
        return;
    sync_warp();

    /* Find the segment in which the share starts. */
    Cursor cursor = cursor_at(p, q.count, first);
    Segments::Item bounds = get_bounds(p, cursor.segment + lane_index(), q.count);
    Item carry = init;
    Index carried = 0; /* Nonzero if `carry` holds an earlier round's part of the cursor's segment. */
    Index began_earlier = cursor.resume; /* Nonzero if that segment began before this share. */
    ROLLED
    for (u64 left = divide_up<u64>(smaller(share, chunks - first), 32); left; left--) {
        /* Assign this round's chunks, and start loading the next round's segments. */
        const Round round = round_from(cursor, as_segment(bounds));
        const Index segment = cursor.segment + round.rank;
        cursor.segment += count_ones(round.lasts);
        bounds = get_bounds(p, cursor.segment + lane_index(), q.count);

        /* Each lane reduces its chunk. */
        const bool real = segment < (Index)q.count;
        const bool filled = real && round.chunk.from < round.chunk.to;
        Item value = filled ? reduce_chunk(p, q.length, round.chunk) : init;
        if (carried && lane_index() == 0)
            value = Op::apply(p, carry, value);

        /* Combine the chunks of each segment, and carry an unfinished one into the next round. */
        cursor.resume = 0;
        if (~round.lasts) {
            value = scan_chunks(p, round, value, real);
            carry = shuffle(value, 31);
            cursor.resume = shuffle(round.lasts >> 31 ? 0 : round.chunk.base + SEGMENT_CHUNK, 31);
        }

        /* The lane with a segment's last chunk writes the result, unless an earlier warp has a part of it. */
        if (real && round.lasts >> lane_index() & 1) {
            if (began_earlier && round.rank == 0) {
                partials.head = value;
                partials.finishes = segment;
            } else {
                put<Out>(p, segment, filled ? Op::apply(p, init, value) : init);
            }
        }
        carried = cursor.resume;
        began_earlier = round.lasts ? 0 : began_earlier;
    }

    /* Leave the carry-out for the second kernel. */
    if (lane_index() == 0)
        partials.open = {carry, !began_earlier};
}

DEVICE void read_lengths(const Arguments &p, SegmentedReduceParameters &q)
{
    q.count = q.tiling.length;
    q.length = In::length(p, q.length);
}

DEVICE u32 divide_into_shares(const Arguments &p, SegmentedReduceParameters &q)
{
    read_lengths(p, q);
    q.tiling.length = are_few_segments(q.count, q.length) ? 0 : shares_for(q.count, q.length, WARPS);
    return q.tiling.length / WARPS;
}

KERNEL(THREADS, BLOCKS) reduce_shares(UNIFORM Arguments p, UNIFORM SegmentedReduceParameters q)
{
    each_tile<divide_into_shares, reduce_own_shares>(p, q);
}

/* ---- Segments that are split between warps ---- */

struct Shared {
    Total warps[WARPS], levels[MAX_LEVELS];
};
static_assert(sizeof(Shared) <= FIXED_BYTES);

/* Finishes the split segments, with one thread for each warp of reduce_shares. */
DEVICE void combine_own_partials(const Arguments &p, const SegmentedReduceParameters &q)
{
    Shared &shared = *(Shared *)shared_memory();
    const auto combine = [&](const Total &a, const Total &b) { return join_runs(p, a, b); };
    const u64 first = (u64)tile_index(q.tiling) * THREADS;
    const u32 count = smaller<u64>(q.tiling.length - first, THREADS);
    const Partials &partials = ((const Partials *)q.partials)[first + smaller(thread_index(), count - 1)];

    /* A segmented scan of the carry-outs gives each share its carry-in. */
    const ScanResult<Total> block = block_scan(partials.open, count, shared.warps, combine);
    publish_total(q.tiling, block.total);
    Total before = look_back(q.tiling, block.total, shared.levels, combine);

    /* A share in which a split segment ends writes its result: the init, the carry-in and its own part. */
    if (thread_index() >= count || partials.finishes == NONE)
        return;
    if (thread_index())
        before = tile_index(q.tiling) ? combine(before, block.prefix) : block.prefix;
    const u64 segment = partials.finishes;
    const Item earlier = Op::apply(p, get<Init>(p, 0), before.tail);
    put<Out>(p, segment, Op::apply(p, earlier, partials.head));
}

DEVICE u32 divide_partials(const Arguments &p, SegmentedReduceParameters &q)
{
    divide_into_shares(p, q);
    return divide_up<u64>(q.tiling.length, THREADS);
}

KERNEL(THREADS, 1) combine_partials(UNIFORM Arguments p, UNIFORM SegmentedReduceParameters q)
{
    each_tile<divide_partials, combine_own_partials>(p, q);
}

#include "reduce_few_segments.cuh"
