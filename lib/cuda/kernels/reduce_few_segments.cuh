/* A segmented reduce of a few segments of a short input, where launches would be most of the time. It is part of
 * segmented_reduce.cuh, and takes the place of that file's two kernels and of the check.
 *
 * Every block checks all the segments, so that none writes if any is bad. A group of lanes then reduces each
 * segment, and the whole block each that is far longer than the mean. */
#pragma once

constexpr u32 FEW_WARPS = FEW_THREADS / 32;

/* A group takes up to this many chunks for each of its lanes. */
constexpr u32 MOST_GROUP_ROUNDS = 8;

struct FewShared {
    Item totals[FEW_WARPS];
    u32 long_ones[FEW_WARPS]; /* A bit for the first lane of each group whose segment is long. */
};
static_assert(sizeof(FewShared) <= FEW_BYTES);

DEVICE bool is_bad(const Arguments &p, const SegmentedReduceParameters &q, u32 segment)
{
    const Segments::Item bounds = get_bounds(p, segment, q.count);
    return (bounds.m0 > bounds.m1) | (bounds.m1 > q.length);
}

/* Whether any of this thread's share of all the segments leaves the input. */
DEVICE bool sees_bad_segment(const Arguments &p, const SegmentedReduceParameters &q)
{
    /* The first few are read before the loop, so that their loads join those of the thread's own bounds. */
    constexpr u32 FIRST = 1024 / FEW_THREADS;
    constexpr u32 BATCH = 10;
    bool any = false;
    EACH(k, FIRST)
        any |= is_bad(p, q, k * FEW_THREADS + thread_index());
    ROLLED
    for (u32 first = FIRST * FEW_THREADS + thread_index(); first < q.count; first += BATCH * FEW_THREADS)
        EACH(k, BATCH)
            any |= is_bad(p, q, first + k * FEW_THREADS);
    return any;
}

DEVICE void report_first_bad_segment(const Arguments &p, const SegmentedReduceParameters &q)
{
    u32 segment = 0;
    ROLLED
    while (!is_bad(p, q, segment) && segment + 1 < q.count)
        segment++;
    report_error(p.header, DATA_ERROR_SEGMENT_RANGE, q.argument, segment, q.length);
}

/* Each group of `lanes` in the warp reduces a range, and its first lane gets the total, unless the range is empty.
 */
DEVICE Item reduce_range(const Arguments &p, u64 length, const Segment &range, u32 lanes)
{
    const u32 lane = lane_index() & (lanes - 1);
    const Index end = range.begin < range.end ? range.end : 0;
    Item total = {};
    ROLLED
    for (Index first = first_chunk(range); ballot(first < end); first += lanes * SEGMENT_CHUNK) {
        /* Each lane reduces a chunk. */
        const Index base = first + lane * SEGMENT_CHUNK;
        Item value = {};
        if (base < end)
            value = reduce_chunk(p, length, chunk_at(range, base));

        /* A tree combines them. */
        ROLLED
        for (u32 distance = 1; distance < lanes; distance *= 2) {
            const Item later = shuffle_down(value, distance);
            if (lane + distance < lanes && base + distance * SEGMENT_CHUNK < end)
                value = Op::apply(p, value, later);
        }
        if (lane == 0 && first < end)
            total = first <= range.begin ? value : Op::apply(p, total, value);
    }
    return total;
}

/* The warps take equal parts. Thread 0 writes the result. */
DEVICE void reduce_long_segment(const Arguments &p, const SegmentedReduceParameters &q, u32 number, Item *totals)
{
    constexpr u32 WARP_ITEMS = 32 * SEGMENT_CHUNK;
    const Segment segment = as_segment(get_bounds(p, number, q.count));
    const Index part = divide_up<Index>(segment.end - segment.begin, FEW_WARPS * WARP_ITEMS) * WARP_ITEMS;
    const Index begin = segment.begin + warp_index() * part;
    Item total = reduce_range(p, q.length, {begin, smaller<Index>(begin + part, segment.end)}, 32);
    sync_block();
    total = reduce_warp_totals(total, divide_up<Index>(segment.end - segment.begin, part), totals,
                               [&](const Item &a, const Item &b) { return Op::apply(p, a, b); });
    if (thread_index() == 0)
        put<Out>(p, number, Op::apply(p, get<Init>(p, 0), total));
}

DEVICE void reduce_own_segments(const Arguments &p, const SegmentedReduceParameters &q)
{
    FewShared &shared = *(FewShared *)shared_memory();
    const u32 lanes = q.tiling.items;
    const auto segment_of = [&](u32 thread) {
        return (tile_index(q.tiling) * FEW_THREADS + thread) >> lowest_one(lanes);
    };
    const u32 number = segment_of(thread_index());
    const Segment segment = as_segment(get_bounds(p, number, q.count));
    const Item init = get<Init>(p, 0);
    const bool sees_bad = sees_bad_segment(p, q);

    /* The check's barrier also tells all warps which segments are long. */
    const bool is_real = number < q.count;
    const bool is_long = segment.end - segment.begin > MOST_GROUP_ROUNDS * lanes * SEGMENT_CHUNK;
    const bool leads = is_real && (thread_index() & (lanes - 1)) == 0;
    const u32 long_ones = ballot(leads && is_long);
    if (lane_index() == 0)
        shared.long_ones[warp_index()] = long_ones;
    if (sync_block_any(sees_bad)) {
        if (tile_index(q.tiling) == 0 && thread_index() == 0)
            report_first_bad_segment(p, q);
        return;
    }

    /* Each group's own, if that is short. */
    const Item total = reduce_range(p, q.length, is_real && !is_long ? segment : Segment{}, lanes);
    if (leads && !is_long)
        put<Out>(p, number, segment.begin < segment.end ? Op::apply(p, init, total) : init);

    /* The long ones, one after another. */
    ROLLED
    for (u32 warps = ballot(lane_index() < FEW_WARPS && shared.long_ones[lane_index()]); warps;
         warps &= warps - 1) {
        const u32 warp = lowest_one(warps);
        ROLLED
        for (u32 rest = shared.long_ones[warp]; rest; rest &= rest - 1)
            reduce_long_segment(p, q, segment_of(32 * warp + lowest_one(rest)), shared.totals);
    }
}

DEVICE u32 divide_few_segments(const Arguments &p, SegmentedReduceParameters &q)
{
    read_lengths(p, q);
    if (!are_few_segments(q.count, q.length))
        return 0;
    q.tiling.items = lanes_for_segment(q.count, q.length);
    return divide_up<u64>(q.count * q.tiling.items, FEW_THREADS);
}

KERNEL(FEW_THREADS, 1) reduce_few_segments(UNIFORM Arguments p, UNIFORM SegmentedReduceParameters q)
{
    each_tile<divide_few_segments, reduce_own_segments>(p, q);
}
