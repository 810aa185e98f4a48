/* Selection in up to 32 sorted runs, by a warp with a lane for each: how many elements of each are among the first
 * `rank` of their stable merge.
 *
 * Only every stride-th element of a run counts, as a sample. Among the samples the cut is exact: all on one side of
 * a pivot are taken. Each time the stride shrinks, a run compares its new samples with the pivot, and then the
 * pivot walks over samples until its likely rank is the one wanted. At a stride of 1 that is exact. Whatever the
 * comparator says, the cuts add up to `rank` and lie within their runs. */
#pragma once

#include "block.cuh"
#include "merge_path.cuh"

/* The stride shrinks by this many bits at once. More would save trips to memory, and lengthen the walks. */
constexpr u32 STRIDE_BITS = MODE >> 3 ? MODE >> 3 : 2, NEW_SAMPLES = (1 << STRIDE_BITS) - 1;
constexpr u32 NO_LANE = 32;

template <class T> struct Sample {
    Cell<T> cell;
    u32 lane;
};

/* One of the lanes from the middle of a set, so that runs in any order make a short search. */
DEVICE u32 middle_lane(u32 lanes)
{
    const u32 middle = (lowest_one(lanes) + highest_one(lanes)) / 2;
    return middle + lowest_one(lanes >> middle);
}

/* `read(i)` gives element i of this lane's run, which has `length` of them. A sample is known by the count of
 * elements that ends with it. Those that count none or fewer are always taken. */
template <class T, class Read, class Before> struct Selection {
    Read read;
    Before before;
    i64 length;
    u32 shift;   /* The stride is 2^shift. */
    i64 cut;     /* The last sample taken. */
    i64 missing; /* The rank, less the sum of all lanes' cuts. */
    Sample<T> pivot;
    bool pivot_taken;

    DEVICE bool exists(i64 sample) const { return u64(sample - 1) < u64(length); }
    DEVICE Cell<T> fetch(i64 sample) const { return exists(sample) ? read(sample - 1) : Cell<T>{}; }

    /* Of a sample of this lane and one of another. */
    DEVICE bool precedes(const Cell<T> &cell, const Sample<T> &other) const
    {
        const bool earlier = lane_index() < other.lane;
        return before(pick(earlier, other.cell, cell), pick(earlier, cell, other.cell)) != earlier;
    }

    DEVICE void shrink_stride()
    {
        shift -= STRIDE_BITS;
        const i64 start = cut, stride = 1ll << shift;
        const bool compares = pivot.lane != NO_LANE && pivot.lane != lane_index();
        Cell<T> cells[NEW_SAMPLES];
        EACH(k, NEW_SAMPLES) cells[k] = fetch(start + (k + 1) * stride);
        u32 own = 0, all = 0;
        EACH(k, NEW_SAMPLES) {
            const i64 sample = start + (k + 1) * stride;
            const bool takes = exists(sample) ? (compares ? precedes(cells[k], pivot) : !pivot_taken) : sample <= 0;
            own += takes, all += count_ones(ballot(takes));
        }
        cut += (i64)own << shift, missing -= (i64)all << shift;
    }

    /* Moves the pivot up or down over at least one sample, if there is any, and at most `most`. It passes no more
     * than one of a run, and finds the furthest such place by quickselect among those. */
    DEVICE bool walk(bool up, u32 most)
    {
        const i64 step = up ? 1ll << shift : -1ll << shift, first = up ? cut + step : cut;
        const Cell<T> near = fetch(first), far = fetch(first + step);
        const bool offers = exists(first), guards = offers && exists(first + step);
        u32 moving = 0;
        bool sound = false;
        ROLLED
        for (u32 open = ballot(offers); open;) {
            const u32 lane = middle_lane(open);
            const Sample<T> trial = {shuffle(near, lane), lane};
            const bool other = lane != lane_index();
            const u32 passed = ballot(offers && other && precedes(near, trial) == up) | 1u << lane;
            const bool fits = !ballot(guards && other && precedes(far, trial) == up) && count_ones(passed) <= most;
            /* Only an inconsistent comparator lets no trial fit. */
            if (fits || !sound) pivot = trial, moving = fits ? passed : 1u << lane;
            sound |= fits;
            open &= fits ? ~passed : passed ^ 1u << lane;
            if (count_ones(moving) == most && sound) break;
        }
        if (!moving) return false;
        if (moving >> lane_index() & 1) cut += step;
        missing -= count_ones(moving) * step, pivot_taken = up;
        return true;
    }
};

/* No run is longer than `longest`. */
template <class T, class Read, class Before>
DEVICE u64 select_cut(Read read, Before before, u64 length, u64 longest, u64 rank)
{
    Selection<T, Read, Before> s = {read, before, (i64)length,
                                    (highest_one(longest) / STRIDE_BITS + 1) * STRIDE_BITS};
    /* Runs start their samples at scattered offsets. So on average, whatever the data, half a stride lies between a
     * run's cut and the pivot, and walks are short. */
    s.cut = length ? -i64(lane_index() * 0x9E3779B97F4A7C15ull >> 20 & ((1ull << s.shift) - 1)) : 0;
    s.missing = rank - shuffle(fold_warp(s.cut, 32, [](i64 a, i64 b) { return a + b; }), 0);
    s.pivot.lane = NO_LANE, s.pivot_taken = true;
    const u64 others = count_ones(ballot(length)) - 1;
    ROLLED
    while (s.shift) {
        s.shrink_stride();
        ROLLED
        for (bool walks = true; walks;) {
            const i64 error = s.missing - others * ((1ull << s.shift) / 2);
            const u32 samples = smaller<u64>((error < 0 ? -error : error) >> s.shift, 32);
            walks = samples && s.walk(error > 0, samples);
        }
    }
    return s.cut;
}
