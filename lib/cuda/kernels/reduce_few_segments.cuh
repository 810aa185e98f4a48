/* A segmented reduce of a few segments of a short input, where launches would be most of the time. It is part of
 * segmented_reduce.cuh, and takes the place of that file's two kernels and of the check.
 *
 * Every block checks all the segments, so that none writes if any is bad. A warp then reduces each segment, and the
 * whole block each long one. */
#pragma once

constexpr u32 FEW_WARPS = FEW_THREADS / 32;
constexpr u32 WARP_ITEMS = 32 * SEGMENT_CHUNK;

/* Returns whether all segments lie within the input. Otherwise it reports the first that does not. */
DEVICE bool check_few_segments(const Arguments &p, const SegmentedReduceParameters &q)
{
    const auto is_bad = [&](u32 segment) {
        const Segments::Item bounds = get_bounds(p, segment, q.count);
        return bounds.m0 > bounds.m1 || bounds.m1 > q.length;
    };
    bool any = false;
    ROLLED
    for (u32 first = thread_index(); first < q.count; first += 4 * FEW_THREADS)
        EACH(k, 4)
            any |= is_bad(first + k * FEW_THREADS);
    if (!sync_block_any(any))
        return true;

    if (tile_index(q.tiling) == 0 && thread_index() == 0) {
        u32 segment = 0;
        while (!is_bad(segment) && segment + 1 < q.count)
            segment++;
        report_error(p.header, DATA_ERROR_SEGMENT_RANGE, q.argument, segment, q.length);
    }
    return false;
}

/* A warp reduces a range that is not empty, and returns the total in lane 0. */
DEVICE Item reduce_range(const Arguments &p, u64 length, const Segment &range)
{
    const auto combine = [&](const Item &a, const Item &b) { return Op::apply(p, a, b); };
    Item total = {};
    ROLLED
    for (Index first = first_chunk(range); first < range.end; first += WARP_ITEMS) {
        const Index base = first + lane_index() * SEGMENT_CHUNK;
        Item value = {};
        if (base < range.end)
            value = reduce_chunk(p, length, chunk_at(range, base));
        value = warp_reduce(value, divide_up<Index>(smaller<Index>(range.end - first, WARP_ITEMS), SEGMENT_CHUNK),
                            combine);
        if (lane_index() == 0)
            total = first <= range.begin ? value : combine(total, value);
    }
    return total;
}

/* The warps take equal parts. Returns the total in thread 0. */
DEVICE Item reduce_long_segment(const Arguments &p, u64 length, const Segment &segment)
{
    const Index part = divide_up<Index>(segment.end - segment.begin, FEW_WARPS * WARP_ITEMS) * WARP_ITEMS;
    const Index begin = segment.begin + warp_index() * part;
    Item total = {};
    if (begin < segment.end)
        total = reduce_range(p, length, {begin, smaller<Index>(begin + part, segment.end)});
    sync_block();
    return reduce_warp_totals(total, divide_up<Index>(segment.end - segment.begin, part), (Item *)shared_memory(),
                              [&](const Item &a, const Item &b) { return Op::apply(p, a, b); });
}

DEVICE void reduce_own_segments(const Arguments &p, const SegmentedReduceParameters &q)
{
    /* Lane k of each warp has the block's k-th segment. */
    const u32 first = tile_index(q.tiling) * FEW_WARPS;
    const u32 count = smaller<u64>(q.count - first, FEW_WARPS);
    const Segment own = as_segment(get_bounds(p, first + lane_index(), q.count));
    const Item init = get<Init>(p, 0);
    if (!check_few_segments(p, q))
        return;
    const u32 long_ones = ballot(lane_index() < count && own.end - own.begin > LONGEST_FOR_WARP);

    /* Each warp's own, if that is short. */
    const Segment segment = shuffle(own, warp_index());
    if (warp_index() < count && !(long_ones >> warp_index() & 1)) {
        const bool filled = segment.begin < segment.end;
        const Item total = filled ? reduce_range(p, q.length, segment) : init;
        if (lane_index() == 0)
            put<Out>(p, first + warp_index(), filled ? Op::apply(p, init, total) : init);
    }

    /* The long ones, one after another. */
    ROLLED
    for (u32 rest = long_ones; rest; rest &= rest - 1) {
        const Item total = reduce_long_segment(p, q.length, shuffle(own, lowest_one(rest)));
        if (thread_index() == 0)
            put<Out>(p, first + lowest_one(rest), Op::apply(p, init, total));
    }
}

DEVICE u32 divide_few_segments(const Arguments &p, SegmentedReduceParameters &q)
{
    read_lengths(p, q);
    return are_few_segments(q.count, q.length) ? divide_up<u64>(q.count, FEW_WARPS) : 0;
}

KERNEL(FEW_THREADS, 1) reduce_few_segments(UNIFORM Arguments p, UNIFORM SegmentedReduceParameters q)
{
    each_tile<divide_few_segments, reduce_own_segments>(p, q);
}
