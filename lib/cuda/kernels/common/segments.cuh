/* Reading and searching a list of segments, by a whole warp.
 *
 * `Segments` gives the begin and the end of each. `Groups` is an index over them, which check_segments.cuh writes,
 * with one number for each GROUP_SEGMENTS segments. These numbers never fall, so they can be searched. If the
 * segments must ascend, a group's number is the greatest end so far. Otherwise it is the count of chunks so far.
 *
 * INDEX_BYTES is 4 if the number of segments and every valid bound are below 2^31, and otherwise 8. */
#pragma once

#include "block.cuh"
#include "search.cuh"

typedef Unit<INDEX_BYTES> Index;

constexpr u32 GROUP_ROWS = GROUP_SEGMENTS / 32;

struct Segment {
    Index begin, end;
};

/* Reads one of `count` segments, where `count` is not 0. Past the end it reads the last again, to avoid a
 * branch. */
DEVICE Segments::Item get_bounds(const Arguments &p, u64 number, u64 count)
{
    return get<Segments>(p, smaller<Index>(number, count - 1));
}

/* Narrows a segment's bounds. That loses nothing if they are valid. */
DEVICE Segment as_segment(const Segments::Item &bounds)
{
    return {(Index)bounds.m0, (Index)bounds.m1};
}

/* Reads a group in a striped arrangement: row r holds the group's segments from 32 * r on, one for each lane. */
DEVICE void read_group(const Arguments &p, u64 group, u64 count, Segments::Item (&rows)[GROUP_ROWS])
{
    const u64 first = group * GROUP_SEGMENTS + lane_index();
    if ((group + 1) * GROUP_SEGMENTS <= count) {
        EACH(r, GROUP_ROWS)
            rows[r] = get<Segments>(p, first + 32 * r);
    } else {
        /* The last group is padded with empty segments. */
        EACH(r, GROUP_ROWS)
            rows[r] = get_bounds(p, first + 32 * r, count);
        EACH(r, GROUP_ROWS)
            if (first + 32 * r >= count)
                rows[r] = {};
    }
}

/* A segmented reduce measures its work in chunks of the input. Even an empty segment has one. */
DEVICE Index first_chunk(const Segment &segment)
{
    return segment.begin / CHUNK_ALIGNMENT * CHUNK_ALIGNMENT;
}
DEVICE Index chunks_of(const Segment &segment)
{
    return larger<Index>(1, divide_up<Index>(segment.end - first_chunk(segment), SEGMENT_CHUNK));
}

#if HAS_GROUPS
DEVICE u64 groups_among(u64 count)
{
    return divide_up<u64>(count, GROUP_SEGMENTS);
}

/* Returns the first group whose number is above `value`, or the count of groups if there is none. */
DEVICE u64 group_above(const Arguments &p, u64 count, u64 value)
{
    return first_above<Groups, Index>(p, groups_among(count), value);
}

struct GroupRange {
    u64 first;
    u32 count;
};

/* Calls `visit(segment)` for every segment that has an element from `first` to `end - 1`. The segments must ascend.
 * It may visit others too, which are empty or lie outside that range. All lanes call this together, and a TEAM of
 * several warps divides the groups among them. Returns the last few groups that end before `end`. */
template <u32 TEAM = 1, class Visit>
DEVICE GroupRange each_segment(const Arguments &p, u64 count, u64 first, u64 end, Visit visit)
{
    const u64 groups = groups_among(count);
    GroupRange passed = {};
    u64 reach = first;
    ROLLED
    while (reach < end) {
        /* Search for the next group that reaches further. That skips any number of empty segments. */
        const u64 group = group_above(p, count, reach);
        if (group >= groups)
            break;

        /* Each lane looks at one of the next 32 groups, to see whether it covers more of the range. */
        const u64 own = get<Groups>(p, smaller(group + lane_index(), groups - 1));
        const u64 earlier = shuffle_up(own, 1);
        const bool needed = lane_index() == 0 || (earlier < own && earlier < end);

        /* The warp reads and visits each of those that fall to it. */
        const bool is_own = needed && lane_index() % TEAM == warp_index() % TEAM;
        ROLLED
        for (u32 wanted = ballot(is_own); wanted; wanted &= wanted - 1) {
            Segments::Item rows[GROUP_ROWS];
            read_group(p, group + lowest_one(wanted), count, rows);
            EACH(r, GROUP_ROWS)
                visit(as_segment(rows[r]));
        }
        reach = shuffle(own, 31);
        passed = {group, count_ones(ballot(own < end))};
    }
    return passed;
}

/* Prefetches into L2 the segments that lie `ahead` groups beyond a range. */
DEVICE void prefetch_groups(const Arguments &p, u64 count, const GroupRange &range, u32 ahead)
{
    const u64 first = (range.first + ahead) * GROUP_SEGMENTS;
    if (first + range.count * GROUP_SEGMENTS <= count)
        Segments::prefetch(p, first, range.count * GROUP_SEGMENTS);
}

/* A position in the sequence of all chunks. */
struct Cursor {
    Index segment;
    Index resume; /* The index of the element at which that segment resumes, or 0 if it has not begun. */
};

/* Finds the segment that holds a given chunk. The whole warp calls this. */
DEVICE Cursor cursor_at(const Arguments &p, u64 count, u64 chunk)
{
    /* Search the index for the group. */
    const u64 group = group_above(p, count, chunk);
    u64 left = chunk - (group ? get<Groups>(p, group - 1) : 0);
    if (lane_index() == 0)
        prefetch_groups(p, count, {group, 1}, 0);

    /* Scan the chunk counts of its segments, 32 at a time, until they pass the chunk. */
    ROLLED
    for (Index row = group * GROUP_SEGMENTS;; row += 32) {
        const Segment segment = as_segment(get_bounds(p, row + lane_index(), count));
        const u64 own = chunks_of(segment);
        const u64 through = warp_scan(own, 32, [](u64 a, u64 b) { return a + b; });
        if (const u32 beyond = ballot(through > left)) {
            const Index done = left - (through - own);
            const Index resume = first_chunk(segment) + done * SEGMENT_CHUNK;
            return {row + lowest_one(beyond), shuffle<Index>(done ? resume : 0, lowest_one(beyond))};
        }
        left -= shuffle(through, 31);
    }
}
#endif
