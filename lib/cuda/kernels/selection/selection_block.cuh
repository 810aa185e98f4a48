/* The selection of some ranks from a list by one block. It is part of selection.cuh.
 *
 * The block takes from a sample two pivots that very likely bracket the wanted ranks. A pass over the list counts
 * exactly how many entries go before each. If few lie between them, the pass has kept them all in shared memory,
 * and the answer is found there. Otherwise it has kept a sample of them, and the bracket narrows again. */
#pragma once

#include "selection_held.cuh"

/* A bracket that is known to hold the wanted ranks. Its own are those from `begin` to `end - 1`. */
struct Bounds {
    Bracket bracket;
    Index begin, end;
};

/* Moves a bound to a pivot that `rank` entries go before, if the wanted ranks all lie on one side of it. */
DEVICE void tighten(Bounds &bounds, const Entry &pivot, Index rank, const WantedRanks &ranks)
{
    if (HAS_RANKS && rank > bounds.begin && rank <= ranks.first) {
        bounds.bracket.low = pivot;
        bounds.bracket.has_low = true;
        bounds.begin = rank;
    }
    if (rank < bounds.end && rank >= ranks.first + ranks.count) {
        bounds.bracket.high = pivot;
        bounds.bracket.has_high = true;
        bounds.end = rank;
    }
}

/* What to do after so many passes in a row that have not tightened the bounds. Keeping all entries fills shared
 * memory with more than are wanted, and a middling one of those is sure to tighten a bound. So only an inconsistent
 * comparator gets as far as giving up. */
enum { KEEP_ALL_AFTER = 1, TAKE_MIDDLE_AFTER = 2, GIVE_UP_AFTER = 4 };

/* A miss costs one block another pass, so the margin is small. */
constexpr float BLOCK_DEVIATIONS = 2.5f;

/* A top-k reads a list of up to this length twice, the second time from the cache. */
constexpr u32 LONGEST_CACHED = 16384;

DEVICE Sample first_sample(const Arguments &p, const List &list, u32 wanted, u32 capacity)
{
    const Index population = list.end - list.begin;
    if (!HAS_RANKS) {
        const u32 enough = smaller(divide_up(2 * wanted, block_threads()) * block_threads(), capacity);
        const u32 held = population <= capacity ? population : enough;
        const bool is_cached = list.candidates ? population <= 8 * LONGEST_CACHED : population <= LONGEST_CACHED;
        return is_cached ? take_least(p, list, held) : draw_least(p, list, held, 8 * held, 0);
    }

    /* A short list is taken whole. Of a longer one, this many leave candidates for about two thirds of the
     * capacity. */
    const float root = 1.7f * BLOCK_DEVIATIONS * population / capacity;
    const u32 enough = smaller<float>(root * root + 2 * block_threads(), capacity);
    return draw_sample(p, list, population <= capacity ? population : enough, 0);
}

/* `capacity` is at least one and a half times the number of wanted ranks. */
DEVICE Shortlist shortlist_in_block(const Arguments &p, const List &list, const WantedRanks &ranks, u32 capacity)
{
#if HELD_KEYS
    const Index length = list.end - list.begin;
    if (!list.candidates && length > 4 * block_threads() && length <= HELD_KEYS * block_threads()) {
        const Shortlist shortlist = shortlist_by_held_keys(p, list, ranks, capacity);
        if (shortlist.count)
            return shortlist;
    }
#endif

    Shared &shared = shared_state();
    const auto reserve = [&](u32 count) {
        const u32 place = smaller<Index>(atomic_add(&shared.reserved, (Index)count), capacity);
        return Room{shared_entries() + place, capacity - place};
    };

    Bounds bounds = {{}, 0, list.end - list.begin};
    Sample sample = first_sample(p, list, ranks.count, capacity);
    bool has_sample = true;
    ROLLED
    for (u32 pass = 1, stalls = 0; stalls < GIVE_UP_AFTER; pass++) {
        const Index population = bounds.end - bounds.begin;
        if (has_sample && sample.held == population)
            return {sample.held, (u32)(ranks.first - bounds.begin)};

        /* Choose the next bracket. After a miss there is no sample of what lies within the bounds, so the pass
         * takes one. The middle is found as the high pivot of a sample that leaves no doubt. */
        Filter filter = {bounds.bracket, KEEP_ALL, pass};
        WantedRanks aim = {ranks.first - bounds.begin, ranks.count};
        if (stalls >= TAKE_MIDDLE_AFTER) {
            sample.population = sample.held;
            aim = {0, larger(sample.held / 2, ranks.count)};
        }
        float likely = population;
        if (has_sample && sample.held)
            likely *= narrow(p, filter.bracket, sample, aim, BLOCK_DEVIATIONS);
        if (likely > capacity && stalls < KEEP_ALL_AFTER)
            filter.rate = 0.875f * capacity / likely * 0x1p32f;

        /* Make the pass, and learn from its exact counts. */
        filter_list(p, list, {0, 1}, filter, reserve);
        const Index begin = shared.below;
        const Index end = begin + shared.inside;
        if (filter.bracket.has_low)
            tighten(bounds, filter.bracket.low, begin, ranks);
        if (filter.bracket.has_high)
            tighten(bounds, filter.bracket.high, end, ranks);
        stalls = bounds.end - bounds.begin < population ? 0 : stalls + 1;
        has_sample = bounds.begin == begin && bounds.end == end;
        sample.held = smaller<Index>(shared.reserved, capacity);
        sample.drawn = sample.held;
        sample.population = end - begin;
    }

    /* There is no order to go by, so any of the list's entries will do. */
    for (u32 k = thread_index(); k < ranks.count; k += block_threads())
        shared_entries()[k] = entry_at(p, list, list.begin + k);
    return {ranks.count, 0};
}

/* Sorts at least the first `wanted` of `count` entries, and returns where they are. `spare` has room for the least
 * power of two that is no smaller than `wanted`. */
DEVICE const Entry *sort_least(const Arguments &p, u32 count, u32 wanted, Entry *spare)
{
    Shared &shared = shared_state();
    Entry *entries = shared_entries();
    const u32 most = 1u << highest_one(2 * wanted - 1);

    /* A sort takes far longer than quickselect does, unless one warp can do it. */
    if (count > larger(most, 64u)) {
        const Ranked pivot = find_rank(p, count, wanted, most);
        if (thread_index() == 0)
            shared.reserved = 0;
        sync_block();
        u32 place = pivot.before ? atomic_add(&shared.reserved, (Index)count_ones(pivot.before)) : 0;
        for (u32 rest = pivot.before; rest; rest &= rest - 1) {
            spare[place] = entries[own_place(lowest_one(rest))];
            place++;
        }
        entries = spare;
        count = pivot.rank;
    }
    sort_entries(p, entries, count);
    return entries;
}
