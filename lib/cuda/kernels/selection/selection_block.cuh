/* Sampling, and the selection of some ranks from a list by one block. It is part of selection.cuh.
 *
 * The block sorts a sample in shared memory, and takes from it two pivots that very likely bracket the wanted
 * ranks. A pass over the list counts exactly how many entries go before each. If few lie between them, the pass has
 * kept them all, and sorting those gives the answer. Otherwise it has kept a sample of them, and the bracket
 * narrows again. */
#pragma once

#include "selection_filter.cuh"

/* `count` consecutive ranks, counted from the least entry of a list. */
struct WantedRanks {
    Index first;
    u32 count;
};

/* Sorted entries in shared memory. They are the first of `drawn` entries, taken at random from `population`. */
struct Sample {
    u32 held, drawn;
    Index population;
};

/* Draws about one entry in `sparsity` from evenly spaced strata of the list, and leaves `held` of them in shared
 * memory, unsorted. A top-k needs only the least of its sample, so there each one that is held is the least of
 * several draws. That can only move a pivot later, which is safe. */
DEVICE Sample draw_sample(const Arguments &p, const List &list, u32 wanted, u32 held, u32 sparsity, u32 seed)
{
    constexpr u32 BATCH = 4;
    constexpr u32 MOST_DRAWS = 32;
    const Index population = list.end - list.begin;
    const Index affordable = population / larger(held * sparsity, 8 * wanted);
    const u32 draws = HAS_RANKS ? 1 : larger<u32>(1, smaller<Index>(affordable, MOST_DRAWS));
    const Index stratum = population / (held * draws);

    /* The remainder of that division is spread over the strata, in units of 2^-16. */
    const u32 remainder = ((u64)(population - stratum * held * draws) << 16) / (held * draws);
    const auto draw = [&](u32 number) {
        const Index offset = (u64)hash_of(number, seed) * smaller<Index>(stratum, ~0u) >> 32;
        return entry_at(p, list, list.begin + number * stratum + (number * remainder >> 16) + offset);
    };

    ROLLED
    for (u32 slot = thread_index(); slot < held; slot += block_threads()) {
        Entry least = draw(slot);
        ROLLED
        for (u32 turn = 1; turn < draws; turn += BATCH) {
            Entry others[BATCH];
            EACH(b, BATCH)
                others[b] = draw(smaller(turn + b, draws - 1) * held + slot);
            EACH(b, BATCH)
                if (goes_before(p, others[b], least))
                    least = others[b];
        }
        shared_entries()[slot] = least;
    }
    return {held, held * draws, population};
}

/* Narrows a bracket to the pivots that lie `deviations` standard deviations outside the wanted ranks, and returns
 * the share of the population that is likely to remain. Of the sample, the number that go before a rank is
 * binomial. The last term of the margin is for ranks near either end, where that is far from normal. */
DEVICE float narrow(Bracket &bracket, const Sample &sample, const WantedRanks &ranks, float deviations)
{
    const auto place_of = [&](Index rank, float side) {
        const float share = (float)rank / (float)sample.population;
        const float variance = sample.drawn * share * (1 - share);
        return sample.drawn * share + side * deviations * (sqrtf(variance) + deviations / 3);
    };
    float low = place_of(ranks.first, -1);
    float high = place_of(ranks.first + ranks.count, 1);

    if (low >= 0 && low < sample.held) {
        bracket.low = shared_entries()[(u32)low];
        bracket.has_low = true;
    } else {
        low = 0;
    }
    if (high < sample.held) {
        bracket.high = shared_entries()[(u32)high];
        bracket.has_high = true;
    } else {
        high = sample.drawn;
    }
    return (high - low + 1) / (sample.drawn + 1);
}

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
 * memory with at least twice as many as are wanted, and their median is sure to tighten a bound. So only an
 * inconsistent comparator gets as far as giving up. */
enum { KEEP_ALL_AFTER = 1, TAKE_MEDIAN_AFTER = 2, GIVE_UP_AFTER = 4 };

/* A miss costs one block another pass, so the margin is small. */
constexpr float BLOCK_DEVIATIONS = 2.5f;

/* Leaves the wanted entries in shared memory, in order, and returns the place of the first. `capacity` is at least
 * twice their number. */
DEVICE u32 select_in_block(const Arguments &p, const List &list, const WantedRanks &ranks, u32 capacity)
{
    Shared &shared = shared_state();
    Entry *entries = shared_entries();
    const auto reserve = [&](u32 count) {
        const u32 place = smaller<Index>(atomic_add(&shared.reserved, (Index)count), capacity);
        return Room{entries + place, capacity - place};
    };

    /* The first sample. That of a short list is all of it. */
    Bounds bounds = {{}, 0, list.end - list.begin};
    const u32 held = bounds.end <= capacity ? bounds.end : HAS_RANKS ? capacity : smaller(block_threads(), 256u);
    Sample sample = draw_sample(p, list, ranks.count, held, 8, 0);
    bool has_sample = true;

    ROLLED
    for (u32 pass = 1, stalls = 0; stalls < GIVE_UP_AFTER; pass++) {
        /* Choose the next bracket. After a miss there is no sample of what lies within the bounds, so the pass
         * takes one. */
        const Index population = bounds.end - bounds.begin;
        Filter filter = {bounds.bracket, KEEP_ALL, pass};
        float likely = population;
        if (has_sample) {
            sort_entries(p, sample.held);
            if (sample.held == population)
                return ranks.first - bounds.begin;
            if (stalls >= TAKE_MEDIAN_AFTER && sample.held) {
                filter.bracket.high = entries[sample.held / 2];
                filter.bracket.has_high = true;
            } else {
                likely *=
                    narrow(filter.bracket, sample, {ranks.first - bounds.begin, ranks.count}, BLOCK_DEVIATIONS);
            }
        }
        if (likely > capacity && stalls < KEEP_ALL_AFTER)
            filter.rate = 0.875f * capacity / likely * 0x1p32f;

        /* Make the pass, and learn from its exact counts. */
        filter_list(p, list, filter, reserve);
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
        entries[k] = entry_at(p, list, list.begin + ranks.first + k);
    sync_block();
    return 0;
}
