/* Where ascending segments begin within a strip, and where they leave gaps. */
#pragma once

#include "segments.cuh"
#include "strip.cuh"

/* A bit for each of a thread's elements. One in a gap heads a run of its own. */
struct SegmentFlags {
    u64 heads, gaps;
};

/* `words` has room for twice FLAG_WORDS. */
DEVICE SegmentFlags flag_segments(const Arguments &p, u64 count, const Strip &strip, u32 *words)
{
    if (strip.count == 0) return {};
    u32 *begins = words, *ends = words + FLAG_WORDS;
    for (u32 word = lane_index(); word < 2 * FLAG_WORDS; word += 32) words[word] = 0;
    sync_warp();
    const Index first = strip.first;
    bool entered = false;
    each_segment(p, count, strip.first, strip.first + strip.count, [&](const Segment &segment) {
        const Index begin = segment.begin - first, end = segment.end - first;
        if (begin == end) return;
        if (begin < strip.count) atomic_or(begins + begin / 32, 1u << begin % 32);
        if (end < strip.count) atomic_or(ends + end / 32, 1u << end % 32);
        entered |= segment.begin < first && segment.end >= first;
    });
    const u64 own_begins = own_flags(strip, begins), own_ends = own_flags(strip, ends);

    /* A segment's bits are 2^end - 2^begin. One that is open at the thread's start is as if begun at its bit 0. */
    const u32 odd = ballot(count_ones(own_begins ^ own_ends) % 2);
    const bool open = (count_ones(odd & lower_lanes()) + (ballot(entered) != 0)) % 2;
    const u64 gaps = ~(own_ends - own_begins - open) & ((1ull << strip.owned) - 1);
    return {own_begins | gaps, gaps};
}
