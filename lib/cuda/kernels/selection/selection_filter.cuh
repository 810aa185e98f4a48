/* One pass of a selection over a list of entries: it counts those below a bracket, and keeps those within. It is
 * part of selection.cuh. Warps work by themselves, each on tiles of 32 * ITEMS elements. */
#pragma once

#include "selection_entries.cuh"

/* The entries from `low` to just before `high`. A missing pivot is no bound. */
struct Bracket {
    Entry low, high;
    bool has_low, has_high;
};

struct Tally {
    Index below, inside;
};

/* Elements `begin` to `end - 1` of the input, or of the candidates that an earlier pass has kept. */
struct List {
    const Entry *candidates; /* Null for the input. */
    Index begin, end;
};

DEVICE Entry entry_at(const Arguments &p, const List &list, Index at)
{
    return list.candidates ? list.candidates[at] : Entry{get<In>(p, at), at};
}

/* ---- A thread's part of a tile ---- */

/* N entries, in chunks of CHUNK neighbours that are striped across the warp. Masks have a bit for each. */
template <u32 N, u32 CHUNK, bool FROM_INPUT> struct Part {
    static constexpr u32 COUNT = N;
    static constexpr u32 ALL = ~0u >> (32 - N);
    Entry entries[N];
    u32 valid;

    static DEVICE Index place(Index first, u32 k)
    {
        return first + lane_index() * CHUNK + k / CHUNK * 32 * CHUNK + k % CHUNK;
    }

    DEVICE void load(const Arguments &p, const List &list, Index first)
    {
        /* A whole tile of an aligned input is read by vectors. */
        if (FROM_INPUT && is_wide<In>(p) && first >= list.begin && list.end - first >= 32 * N) {
            Item items[N / CHUNK][CHUNK];
            EACH(c, N / CHUNK)
                In::read<true>(p, (u64)place(first, 0) + c * 32 * CHUNK, items[c]);
            EACH(k, N)
                entries[k] = {items[k / CHUNK][k % CHUNK], place(first, k)};
            valid = ALL;
            return;
        }

        /* In any other, a place outside the list reads the nearest one within, which needs no branch. */
        valid = 0;
        EACH(k, N) {
            const Index at = smaller(larger(place(first, k), list.begin), list.end - 1);
            entries[k] = FROM_INPUT ? Entry{get<In>(p, at), place(first, k)} : list.candidates[at];
            if (at == place(first, k))
                valid |= 1u << k;
        }
    }

    /* Those whose index is below the pivot's. In the input that is all or none, in every tile but the pivot's. */
    DEVICE u32 earlier_than(const Entry &pivot) const
    {
        if (FROM_INPUT && (entries[N - 1].index < pivot.index || entries[0].index >= pivot.index))
            return entries[0].index < pivot.index ? ALL : 0;
        u32 earlier = 0;
        EACH(k, N)
            if (entries[k].index < pivot.index)
                earlier |= 1u << k;
        return earlier;
    }

    /* Those that go before the pivot. Each takes one call of the comparator, with its operands in a fixed order. */
    DEVICE u32 before(const Arguments &p, const Entry &pivot) const
    {
        const u32 earlier = earlier_than(pivot);
        u32 greater = 0;
        u32 less = 0;
        if (earlier)
            EACH(k, N)
                if (Test::apply(p, pivot.item, entries[k].item))
                    greater |= 1u << k;
        if (earlier != ALL)
            EACH(k, N)
                if (Test::apply(p, entries[k].item, pivot.item))
                    less |= 1u << k;
        return (earlier & ~greater) | (~earlier & less);
    }
};

typedef Part<ITEMS, smaller<u32>(In::CHUNK, ITEMS), true> InputPart;
typedef Part<CANDIDATE_ITEMS, 1, false> CandidatePart;

/* ---- The pass ---- */

constexpr u32 KEEP_ALL = ~0u;

struct Filter {
    Bracket bracket;
    u32 rate, seed; /* An entry within the bracket is kept if its hash is at most `rate`. */
};

/* A block's share of a list: it is number `part` of the `parts` blocks that take its tiles in turn. So candidates
 * that cluster, as those of a sorted input do, are still spread over them. */
struct Turn {
    u32 part, parts;
};

template <class P> DEVICE Index first_tile(const List &list, const Turn &turn)
{
    return list.begin / 32 * 32 + (Index)turn.part * block_threads() * P::COUNT;
}

/* Appends the warp's kept entries, in no fixed order. One lane calls `reserve(count)` for their Room. */
template <class P, class Reserve> DEVICE void append(const P &part, u32 kept, Reserve reserve)
{
    const u32 through = warp_scan(count_ones(kept), 32, [](u32 a, u32 b) { return a + b; });
    Room room = {};
    if (lane_index() == 31)
        room = reserve(through);
    room = shuffle(room, 31);

    u32 place = through - count_ones(kept);
    EACH(k, P::COUNT) {
        if (kept >> k & 1 && place < room.count) {
            room.at[place] = part.entries[k];
            place++;
        }
    }
}

template <class P, class Reserve>
DEVICE Tally filter_tiles(const Arguments &p, const List &list, const Turn &turn, const Filter &filter,
                          Reserve reserve)
{
    constexpr u32 TILE = 32 * P::COUNT;
    const Index stride = (Index)turn.parts * block_threads() * P::COUNT;
    Tally tally = {};
    ROLLED
    for (Index first = first_tile<P>(list, turn) + warp_index() * TILE; first < list.end; first += stride) {
        /* Load a tile, and ask for the warp's next one. */
        P part;
        part.load(p, list, first);
        if (!list.candidates && lane_index() == 0 && list.end - first >= stride + TILE)
            In::prefetch(p, first + stride, TILE);

        /* Compare it with each pivot. */
        u32 below = 0;
        u32 inside = part.valid;
        if (filter.bracket.has_high)
            inside &= part.before(p, filter.bracket.high);
        if (HAS_RANKS && filter.bracket.has_low)
            below = part.valid & part.before(p, filter.bracket.low);
        inside &= ~below;
        tally.below += count_ones(below);
        tally.inside += count_ones(inside);

        /* Keep those within the bracket, or a random share of them. */
        if (filter.rate != KEEP_ALL)
            EACH(k, P::COUNT)
                if (hash_of(part.entries[k].index, filter.seed) > filter.rate)
                    inside &= ~(1u << k);
        if (ballot(inside))
            append(part, inside, reserve);
    }
    return tally;
}

/* The whole block calls this with a list that is not empty. It begins and ends with a barrier, and leaves the tally
 * in shared memory. */
template <class Reserve>
DEVICE void filter_list(const Arguments &p, const List &list, const Turn &turn, const Filter &filter,
                        Reserve reserve)
{
    Shared &shared = shared_state();
    sync_block();
    if (thread_index() == 0)
        shared = {0, 0, 0, ~Index(0), {}, {}};
    sync_block();

    const Tally own = list.candidates ? filter_tiles<CandidatePart>(p, list, turn, filter, reserve)
                                      : filter_tiles<InputPart>(p, list, turn, filter, reserve);

    /* Add up the threads' tallies. */
    const Tally warp = warp_reduce(own, 32, [](Tally a, Tally b) {
        return Tally{a.below + b.below, a.inside + b.inside};
    });
    if (lane_index() == 0) {
        atomic_add(&shared.below, warp.below);
        atomic_add(&shared.inside, warp.inside);
    }
    sync_block();
}
