/* How one thread finds the segments that hold some elements, for rj_segment_numbers and rj_segment_ranks. It
 * searches for the first element's, and steps from there while the elements ascend. iterators/segment_places.c has
 * the method. */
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

template <class Number, class Bounds, class Reaches, class Index> struct SegmentCursor {
    const Arguments &p;
    Number count;
    u64 total_reach = 0;
    u32 shift = 0;

    /* `number` is the first segment that reaches beyond each element from `passed` to `reach - 1`. */
    Number number = 0;
    u64 passed = ~0ull;
    u64 reach = 0;
    u64 begin = 0;

    DEVICE SegmentCursor(const Arguments &arguments, u64 segments, u64 slots) : p(arguments), count(segments)
    {
        if (count)
            total_reach = get<Reaches>(p, count - 1);
        if (total_reach)
            shift = larger<int>(highest_one(total_reach) + 1 - highest_one(slots), 0);
    }

    /* The first segment that reaches beyond an element which some segment does. */
    DEVICE Number search(u64 element) const
    {
        Number low = 0;
        Number high = count;
        narrow_window(p, Index(), element >> shift, low, high);
        ROLLED
        while (low < high) {
            const Number middle = (low + high) / 2;
            if (get<Reaches>(p, middle) <= element)
                low = middle + 1;
            else
                high = middle;
        }
        return low;
    }

    /* Returns whether a segment holds the element. */
    DEVICE bool move_to(u64 element)
    {
        if (element >= passed && element < reach)
            return element >= begin;
        if (element >= total_reach)
            return false;

        /* The next segment is the likeliest. */
        if (element >= passed) {
            number++;
            reach = get<Reaches>(p, number);
        }
        if (element < passed || element >= reach) {
            number = search(element);
            reach = get<Reaches>(p, number);
        }
        passed = element;
        begin = get<Bounds>(p, number).m0;
        return element >= begin;
    }

    DEVICE u64 number_of(u64 element)
    {
        return move_to(element) ? number : count;
    }

    DEVICE u64 rank_of(u64 element)
    {
        return move_to(element) ? element - begin : ~0ull;
    }

    /* An entry of the index. */
    DEVICE u64 slot(u64 slot_number) const
    {
        return slot_number << shift < total_reach ? search(slot_number << shift) : count;
    }
};
