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

constexpr u32 NEW_SAMPLES = (1 << STRIDE_BITS) - 1;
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

    /* What a run has next in the direction of a walk. */
    struct Offer {
        Cell<T> cell;
        bool stands;
    };

    DEVICE Offer offer(i64 sample) const { return {fetch(sample), exists(sample)}; }

    /* The other lanes whose offers the pivot would pass on its way to `goal`. */
    DEVICE u32 passed(const Offer &own, const Sample<T> &goal, bool up) const
    {
        return ballot(own.stands && goal.lane != lane_index() && precedes(own.cell, goal) == up);
    }

    /* Moves the pivot to the furthest of the `near` samples that it can reach without passing a `far` one, or more
     * than `most` in all, and returns the lanes that it takes one from. This is a quickselect. */
    DEVICE u32 step_across_runs(const Offer &near, const Offer &far, bool up, u32 most)
    {
        u32 best = 0, last = 0;
        ROLLED
        for (u32 open = ballot(near.stands); open && count_ones(best) < most;) {
            const u32 lane = middle_lane(open);
            const Sample<T> trial = {shuffle(near.cell, lane), lane};
            const u32 nearer = passed(near, trial, up), own = last = 1u << lane;
            const bool fits = !passed(far, trial, up) & (count_ones(nearer) < most);
            pivot = {pick(fits || !best, trial.cell, pivot.cell), fits || !best ? lane : pivot.lane};
            best = fits ? nearer | own : best;
            open &= fits ? ~best : nearer;
        }
        /* Only an inconsistent comparator lets no trial fit. */
        return best ? best : last;
    }

    /* In sorted input and among equal elements, the whole way lies in the pivot's own run. */
    DEVICE bool leap_within_run(const Offer &near, const Offer &landing, bool up)
    {
        if (!ballot(landing.stands)) return false;
        const Sample<T> goal = {shuffle(landing.cell, pivot.lane), pivot.lane};
        if (passed(near, goal, up)) return false;
        pivot = goal;
        return true;
    }

    /* Moves the pivot up or down over `most` samples at most. False if there is none that way. */
    DEVICE bool walk(bool up, u32 most)
    {
        const i64 step = up ? 1ll << shift : -(1ll << shift), first = up ? cut + step : cut;
        const Offer near = offer(first), far = offer(first + step);
        const Offer landing = offer(pivot.lane == lane_index() && near.stands ? first + (most - 1) * step : 0);
        const bool leaps = leap_within_run(near, landing, up);
        const u32 lanes = leaps ? 1u << pivot.lane : step_across_runs(near, far, up, most);
        const i64 distance = leaps ? most * step : step;
        if (lanes >> lane_index() & 1) cut += distance;
        missing -= count_ones(lanes) * distance;
        if (lanes) pivot_taken = up;
        return lanes;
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
