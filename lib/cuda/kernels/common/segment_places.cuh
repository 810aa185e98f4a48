/* How one thread finds the segments that hold some elements, for rj_segment_numbers and rj_segment_ranks. It
 * searches for the first element's. If the elements are consecutive, it then merges them with the segments from
 * there on. iterators/segment_places.c has the method. */
#pragma once

struct NoIndex {
};

template <class Number> DEVICE void narrow_window(const Arguments &, NoIndex, u64, Number &, Number &)
{
}

template <class Index, class Number>
DEVICE void narrow_window(const Arguments &p, Index, u64 slot, Number &low, Number &high)
{
    low = get<Index>(p, slot);
    high = get<Index>(p, slot + 1);
}

/* A Number holds that of any segment, and a Position any of their bounds. */
template <class Number, class Position, class Bounds, class Reaches, class Index> struct SegmentFinder {
    const Arguments &p;
    Number count;
    Position total_reach = 0;
    u32 shift = 0;

    DEVICE SegmentFinder(const Arguments &arguments, u64 segments, u64 slots) : p(arguments), count(segments)
    {
        if (count)
            total_reach = get<Reaches>(p, count - 1);
        if (total_reach)
            shift = larger<int>(highest_one(total_reach) + 1 - highest_one(slots), 0);
    }

    /* The first segment that reaches beyond an element which some segment does. */
    DEVICE Number search(Position element) const
    {
        Number low = 0;
        Number high = count;
        narrow_window(p, Index(), (u64)element >> shift, low, high);
        ROLLED
        while (low < high) {
            const Number middle = (low + high) / 2;
            if ((Position)get<Reaches>(p, middle) <= element)
                low = middle + 1;
            else
                high = middle;
        }
        return low;
    }

    /* An entry of the index. */
    DEVICE u64 slot(u64 slot_number) const
    {
        return slot_number << shift < total_reach ? search(slot_number << shift) : count;
    }

    /* Sets those of N consecutive elements that a segment holds. Some segment must reach beyond the first. */
    template <bool RANKS, u32 N> DEVICE void merge(Position first, u64 (&x)[N]) const
    {
        /* So many steps may be passing over a long run of empty segments, which a search does sooner. */
        constexpr u32 STEPS_FOR_SEARCH = 4;
        typedef Unit<(N < 32 ? 4 : 8)> Mask;
        static_assert(N < 64);
        const auto offset_of = [&](Position at) -> u32 { return smaller<Position>(larger(at, first) - first, N); };
        Number number = search(first);
        ROLLED
        for (u32 steps = 1; steps <= N * STEPS_FOR_SEARCH; steps++) {
            /* Set the elements of this segment. */
            const typename Bounds::Item bounds = get<Bounds>(p, number);
            const Position reach = get<Reaches>(p, number);
            const Mask held = (Mask(1) << offset_of(bounds.m1)) - (Mask(1) << offset_of(bounds.m0));
            EACH(k, N)
                if (held >> k & 1)
                    x[k] = RANKS ? Position(first + k - (Position)bounds.m0) : number;

            /* Go on, if a later one can hold any. */
            if (offset_of(reach) >= offset_of(total_reach))
                return;
            number = steps % STEPS_FOR_SEARCH ? number + 1 : search(reach);
        }
    }

    /* Gives each of N elements, `step` apart, its segment's number, or if RANKS its rank in that. */
    template <bool RANKS, u32 N> DEVICE void place(u64 first, u64 step, u64 (&x)[N]) const
    {
        EACH(k, N)
            x[k] = RANKS ? ~0ull : count;
        if (N > 1 && step == 1) {
            if (first < total_reach)
                merge<RANKS>(first, x);
            return;
        }

        /* Otherwise each takes a search. */
        EACH(k, N) {
            const u64 element = first + k * step;
            if (element >= total_reach)
                continue;
            const Number number = search(element);
            const Position begin = get<Bounds>(p, number).m0;
            if (element >= begin)
                x[k] = RANKS ? element - begin : number;
        }
    }
};
