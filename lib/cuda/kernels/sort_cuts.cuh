/* Selection in up to 32 sorted runs, by a warp with a lane for each: how many elements of each are among the first
 * `rank` of their stable merge.
 *
 * Only every stride-th element of a run counts, as a sample. Among the samples the cut is exact: all on one side of
 * a pivot are taken. Each time the stride halves, one comparison with the pivot places a run's new sample, and then
 * the pivot walks from sample to sample until its likely rank is the one wanted. At a stride of 1 that is exact.
 * Whatever the comparator says, the cuts add up to `rank` and lie within their runs. */
#pragma once

#include "merge_path.cuh"

constexpr u32 NO_LANE = 32;

template <class T> struct Sample {
    Cell<T> cell;
    u32 lane;
};

/* Of the samples that the first `ways` lanes offer, the one that a stable merge puts first, or else last. */
template <class T, class Before> DEVICE Sample<T> extreme(Sample<T> own, u32 ways, bool first, Before before)
{
    ROLLED
    for (u32 distance = 1; distance < ways; distance *= 2) {
        const Sample<T> later = {shuffle_down(own.cell, distance), shuffle_down(own.lane, distance)};
        const bool wins = later.lane != NO_LANE && (own.lane == NO_LANE || before(later.cell, own.cell) == first);
        own = {pick(wins, later.cell, own.cell), wins ? later.lane : own.lane};
    }
    return {shuffle(own.cell, 0), shuffle(own.lane, 0)};
}

/* `read(i)` gives element i of this lane's run, which has `length` of them. */
template <class T, class Read, class Before> struct Selection {
    Read read;
    Before before;
    u32 ways;
    i64 length, stride;
    i64 cut;              /* A sample's count of elements. Samples that count none or fewer are always taken. */
    i64 taken;            /* The sum of all lanes' cuts. */
    Cell<T> below, above; /* The samples on each side of the cut, where they exist. */
    Sample<T> pivot;
    bool pivot_taken;

    /* Moves the pivot to the next sample up or down, if there is one. */
    DEVICE bool walk(bool up)
    {
        const bool offers = up ? cut + stride <= length : cut > 0;
        if (!ballot(offers)) return false;
        pivot = extreme<T>({pick(up, above, below), offers ? lane_index() : NO_LANE}, ways, up, before);
        pivot_taken = up;
        taken += up ? stride : -stride;
        if (pivot.lane != lane_index()) return true;
        cut += up ? stride : -stride;
        const i64 next = up ? cut + stride : cut;
        const Cell<T> beyond = next > 0 && next <= length ? read(next - 1) : pivot.cell;
        below = pick(up, pivot.cell, beyond), above = pick(up, beyond, pivot.cell);
        return true;
    }

    DEVICE bool precedes_pivot(const Cell<T> &cell) const
    {
        if (pivot.lane == NO_LANE || pivot.lane == lane_index()) return !pivot_taken;
        const bool earlier = lane_index() < pivot.lane;
        return before(pick(earlier, pivot.cell, cell), pick(earlier, cell, pivot.cell)) != earlier;
    }

    DEVICE void halve_stride()
    {
        stride /= 2;
        bool takes = cut + stride <= 0;
        if (!takes && cut + stride <= length) {
            const Cell<T> cell = read(cut + stride - 1);
            takes = precedes_pivot(cell);
            below = pick(takes, cell, below), above = pick(takes, above, cell);
        }
        cut += takes ? stride : 0;
        taken += count_ones(ballot(takes)) * stride;
    }
};

template <class T, class Read, class Before>
DEVICE u64 select_cut(Read read, Before before, u32 ways, u64 length, u64 longest, u64 rank)
{
    Selection<T, Read, Before> s = {read, before, ways, (i64)length, 2ll << highest_one(longest)};
    /* Runs start their samples at scattered offsets. So on average, whatever the data, half a stride lies between a
     * run's cut and the pivot, and walks are short. */
    s.cut = length ? -i64((lane_index() * 0x9E3779B97F4A7C15ull >> 20) & (s.stride - 1)) : 0;
    s.taken = shuffle(fold_warp(s.cut, 32, [](i64 a, i64 b) { return a + b; }), 0);
    if (s.cut + s.stride <= s.length) s.above = read(s.cut + s.stride - 1);
    s.pivot.lane = NO_LANE, s.pivot_taken = true;
    const u32 others = count_ones(ballot(length)) - 1;
    ROLLED
    while (s.stride > 1) {
        s.halve_stride();
        const i64 wanted = rank - others * (s.stride / 2);
        ROLLED
        while ((wanted - s.taken >= s.stride || s.taken - wanted >= s.stride) && s.walk(s.taken < wanted)) continue;
    }
    return s.cut;
}
