/* The stable merge of two sorted runs in shared memory, by the method of Green, McColl and Bader, "GPU Merge Path:
 * A GPU Merging Algorithm" (2012).
 *
 * A merge is a path through a grid whose axes are the two runs. The first k outputs end where that path crosses
 * diagonal k. Each thread finds the crossing for its own first output by binary search, and merges serially from
 * there into registers.
 *
 * `before` is always asked whether an element of the second run precedes one of the first, so ties go to the first.
 * Offsets are in bytes from the start of shared memory, which saves a multiplication at every step. */
#pragma once

/* Finds where the merge path crosses a diagonal: the last offset from `low` to `high` for which `reaches` holds. It
 * is taken to hold at `low`. Elements are UNIT apart, and neighbouring threads' diagonals are N elements apart. If
 * `reaches` is COSTLY, no loop around it is unrolled. */
template <u32 N, u32 UNIT, bool COSTLY = false, class Offset, class Reaches>
DEVICE Offset search_diagonal(Offset low, Offset high, Reaches reaches)
{
    if (low == high)
        return low;
    const auto probe = [&](Offset step) {
        const Offset next = smaller(low + step, high);
        if (reaches(next))
            low = next;
    };

    /* Search in multiples of N first. Then the lanes' probes either coincide or, if N is odd, tend to fall in
     * different banks. */
    const Offset shares = (high - low - 1) / (N * UNIT);
    ROLLED
    for (Offset step = shares ? Offset(1) << highest_one(shares) : 0; step; step /= 2)
        probe(step * N * UNIT);

    /* Finish among the last N + 1 candidates, in a fixed number of steps. */
    UNROLL_BY((N < 64 && !COSTLY ? 8 : 1))
    for (u32 candidates = N + 1; candidates > 1; candidates -= candidates / 2)
        probe(candidates / 2 * UNIT);
    return low;
}

/* An element as plain words, so that it moves by the widest accesses and stays in registers. */
template <class T> struct Packed {
    static constexpr u32 UNIT = smaller(unit_in(sizeof(T)), 8u);
    static constexpr u32 UNITS = sizeof(T) / UNIT;
    Unit<UNIT> units[UNITS];

    static DEVICE Packed of(const T &item)
    {
        return same_bits<Packed>(item);
    }
    DEVICE T item() const
    {
        return same_bits<T>(*this);
    }

    static DEVICE Packed at(u32 offset)
    {
        return at((const T *)((const char *)shared_memory() + offset));
    }
    static DEVICE Packed at(const T *item)
    {
        Packed packed;
        load<unit_in(sizeof(T))>((const char *)item, packed);
        return packed;
    }

    DEVICE void put(T *at) const
    {
        store<unit_in(sizeof(T))>((char *)at, *this);
    }
};

/* Returns `first ? a : b`, a word at a time so that there is no branch. */
template <class T> DEVICE Packed<T> pick(bool first, Packed<T> a, const Packed<T> &b)
{
    EACH(k, Packed<T>::UNITS)
        a.units[k] = first ? a.units[k] : b.units[k];
    return a;
}

/* The byte offsets of two adjacent runs. Neither is empty. */
struct Merge {
    u32 begin, middle, end;
};

/* Returns the offset in the first run that the merge has reached after `rank` bytes of output. */
template <class T, u32 N, bool COSTLY, class Before> DEVICE u32 merge_path(Merge merge, u32 rank, Before before)
{
    const u32 sum = merge.begin + merge.middle + rank;
    const auto reaches = [&](u32 offset) {
        return !before(Packed<T>::at(sum - offset), Packed<T>::at(offset - (u32)sizeof(T)));
    };
    const u32 low = larger<i32>(merge.begin, sum - merge.end);
    const u32 high = smaller(merge.begin + rank, merge.middle);
    return search_diagonal<N, sizeof(T), COSTLY>(low, high, reaches);
}

/* Merges N items serially from `start`, which merge_path gave for `rank`, and returns the offset that it reaches in
 * the first run. Items past the end of the result are meaningless. When a run is used up, another element of the
 * merge stands in for its next, so `before` sees only real elements and needs no branch. */
template <class T, u32 N, class Before>
DEVICE u32 merge_items(Merge merge, u32 rank, u32 start, Packed<T> (&items)[N], Before before)
{
    constexpr u32 SIZE = sizeof(T);

    /* x and y are the next elements of the two runs, at offsets a and b. */
    u32 a = start;
    u32 b = merge.begin + merge.middle + rank - start;
    Packed<T> x = Packed<T>::at(a);
    Packed<T> y = Packed<T>::at(smaller(b, merge.end - SIZE));
    EACH(k, N) {
        /* Take the one that comes first. */
        const bool second = (a == merge.middle) | ((b < merge.end) & before(y, x));
        items[k] = pick(second, y, x);
        add_to_either<SIZE>(second, b, a);

        /* Load its successor. A predicated load for each run saves the selections, which pays unless the element is
         * wide. */
        if constexpr (SIZE < sizeof(Vector)) {
            if (!second)
                x = Packed<T>::at(a);
            if (second & (b < merge.end))
                y = Packed<T>::at(b);
        } else {
            const Packed<T> next = Packed<T>::at(smaller(second ? b : a, merge.end - SIZE));
            x = pick(second, x, next);
            y = pick(second, next, y);
        }
    }
    return a;
}

/* The same for a costly comparator. Only an unrolled loop can fill registers, so the choices are made beforehand,
 * in a rolled one. That has one copy of the comparator, and calls it only while both runs have elements. */
template <class T, u32 N, class Before>
DEVICE u32 choose_and_merge_items(Merge merge, u32 rank, u32 start, Packed<T> (&items)[N], Before before)
{
    constexpr u32 SIZE = sizeof(T);
    static_assert(N <= 32);
    const u32 second_start = merge.begin + merge.middle + rank - start;

    /* Set a bit for each item that comes from the second run. */
    u32 seconds = 0;
    ROLLED
    for (u32 k = 0, a = start, b = second_start; k < N; k++) {
        const bool second = a == merge.middle || (b < merge.end && before(Packed<T>::at(b), Packed<T>::at(a)));
        seconds |= (u32)second << k;
        add_to_either<SIZE>(second, b, a);
    }

    /* Load the items. */
    u32 a = start;
    u32 b = second_start;
    EACH(k, N) {
        const bool second = seconds >> k & 1;
        items[k] = Packed<T>::at(smaller(second ? b : a, merge.end - SIZE));
        add_to_either<SIZE>(second, b, a);
    }
    return a;
}
