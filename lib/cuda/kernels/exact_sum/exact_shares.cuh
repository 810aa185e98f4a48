/* The three layouts of an exact sum's work: segments, runs, and one sum of the whole input. Each has:
 *
 *     read_work(p, q, length)   how many sums there are, and how much work they make
 *     range_of(p, work, sum)    the elements of one sum
 *     cut_at(p, work, place)    where a place in the work lies. The whole warp calls this.
 *     SHARE_UNIT_WORK           the work of EXACT_SHARE_UNIT elements */
#pragma once

#include "exact_terms.cuh"

struct Work {
    u64 sums, total;
};

struct Cut {
    u64 sum;
    u64 done;    /* How much of that sum's work lies before the cut. */
    u64 element; /* If that is not 0, the first element after the cut. */
};

#if HAS_SEGMENTS
#include "segments.cuh"

/* Work is measured in chunks, as check_segments.cuh has counted them. */
constexpr u32 SHARE_UNIT_WORK = EXACT_SHARE_UNIT / SEGMENT_CHUNK;

DEVICE Work read_work(const Arguments &p, const ExactSumParameters &, u64 length)
{
    return {length, get<Groups>(p, groups_among(length) - 1)};
}

DEVICE Range range_of(const Arguments &p, const Work &, u64 sum)
{
    const Segments::Item bounds = get<Segments>(p, sum);
    return {bounds.m0, bounds.m1};
}

DEVICE Cut cut_at(const Arguments &p, const Work &work, u64 place)
{
    const Cursor cursor = cursor_at(p, work.sums, place);
    const Index first = first_chunk(as_segment(get<Segments>(p, cursor.segment)));
    return {cursor.segment, cursor.resume ? (cursor.resume - first) / SEGMENT_CHUNK : 0, cursor.resume};
}

#elif HAS_RUN_ENDS
#include "search.cuh"

/* No run is empty, so work is measured in elements. */
constexpr u32 SHARE_UNIT_WORK = EXACT_SHARE_UNIT;

/* Runs for which the output has no room are left out. */
DEVICE Work read_work(const Arguments &p, const ExactSumParameters &q, u64)
{
    const u64 runs = smaller<u64>(get<RunCount>(p, 0), RunEnds::length(p, q.room));
    return {runs, runs ? get<RunEnds>(p, runs - 1) : 0};
}

DEVICE Range range_of(const Arguments &p, const Work &, u64 sum)
{
    return {sum ? get<RunEnds>(p, sum - 1) : 0, get<RunEnds>(p, sum)};
}

DEVICE Cut cut_at(const Arguments &p, const Work &work, u64 place)
{
    const u64 run = first_above<RunEnds>(p, work.sums, place);
    return {run, place - range_of(p, work, run).begin, place};
}

#else
constexpr u32 SHARE_UNIT_WORK = EXACT_SHARE_UNIT;

/* The step's length is one more than the input's. */
DEVICE Work read_work(const Arguments &, const ExactSumParameters &, u64 length)
{
    return {1, length - 1};
}

DEVICE Range range_of(const Arguments &, const Work &work, u64)
{
    return {0, work.total};
}

DEVICE Cut cut_at(const Arguments &, const Work &, u64 place)
{
    return {0, place, place};
}
#endif
