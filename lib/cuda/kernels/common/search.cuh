/* A search of an iterator's numbers, which never fall, by a whole warp. */
#pragma once

/* Returns the first of `count` elements that is above `value`, or `count` if there is none. */
template <class It, class Count> DEVICE Count first_above(const Arguments &p, Count count, u64 value)
{
    /* This is a 32-ary search: each lane probes one element, and each step settles five bits of the answer. */
    Count below = 0;
    ROLLED
    for (int shift = highest_one(count) / 5 * 5; shift >= 0; shift -= 5) {
        const Count probe = below + ((Count)(lane_index() + 1) << shift) - 1;
        const bool is_below = probe < count && get<It>(p, probe) <= value;
        below += (Count)count_ones(ballot(is_below)) << shift;
    }
    return below;
}
