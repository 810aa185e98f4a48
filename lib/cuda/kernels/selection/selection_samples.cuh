/* How a block draws a sample of a list, and finds pivots in it. It is part of selection.cuh. */
#pragma once

#include "selection_filter.cuh"
#include "selection_rank.cuh"

/* `count` consecutive ranks, counted from the least entry of a list. */
struct WantedRanks {
    Index first;
    u32 count;
};

/* Entries in shared memory. They stand for the least of `drawn` entries, taken at random from `population`. */
struct Sample {
    u32 held, drawn;
    Index population;
};

/* A thread has this many draws in flight. */
constexpr u32 DRAW_BATCH = smaller<u32>(ITEMS, 8);

/* A list, cut into equal strata. A draw takes a random entry of one. */
struct Strata {
    List list;
    Index width;
    u32 remainder; /* What that leaves of the list is spread over them, in units of 2^-16. */
    u32 seed;
};

DEVICE Strata strata_of(const List &list, u32 count, u32 seed)
{
    const Index population = list.end - list.begin;
    return {list, population / count, ((u32)(population % count) << 16) / count, seed};
}

DEVICE Index place_of_draw(const Strata &strata, u32 number)
{
    const Index offset = (u64)hash_of(number, strata.seed) * smaller<Index>(strata.width, ~0u) >> 32;
    return strata.list.begin + number * strata.width + (number * strata.remainder >> 16) + offset;
}

/* Holds `count` draws, which may be the whole list. */
DEVICE Sample draw_sample(const Arguments &p, const List &list, u32 count, u32 seed)
{
    const Strata strata = strata_of(list, count, seed);
    ROLLED
    for (u32 first = thread_index(); first < count; first += DRAW_BATCH * block_threads()) {
        Entry entries[DRAW_BATCH];
        EACH(b, DRAW_BATCH)
            entries[b] = entry_at(p, list, place_of_draw(strata, smaller(first + b * block_threads(), count - 1)));
        EACH(b, DRAW_BATCH)
            if (first + b * block_threads() < count)
                shared_entries()[first + b * block_threads()] = entries[b];
    }
    return {count, count, list.end - list.begin};
}

/* A top-k needs only the least of its sample. So each entry that this holds is the least of several draws, which
 * can only move a pivot later, and that is safe. There are `drawn` draws, which are at least `held`. If they
 * come IN_ORDER of their indices, they need no tie-break. */
template <bool IN_ORDER, class Draw> DEVICE void hold_least(const Arguments &p, u32 held, u32 drawn, Draw draw)
{
    ROLLED
    for (u32 slot = thread_index(); slot < held; slot += block_threads()) {
        /* The last batch repeats the slot's last draw. */
        const u32 last = slot + (drawn - 1 - slot) / held * held;
        Entry least = draw(slot);
        ROLLED
        for (u32 first = slot + held; first <= last; first += DRAW_BATCH * held) {
            Entry others[DRAW_BATCH];
            EACH(b, DRAW_BATCH)
                others[b] = draw(smaller(first + b * held, last));
            EACH(b, DRAW_BATCH)
                if (IN_ORDER ? Test::apply(p, others[b].item, least.item) : goes_before(p, others[b], least))
                    least = others[b];
        }
        shared_entries()[slot] = least;
    }
}

/* Random reads fetch whole sectors, so one entry in SPARSITY costs a twentieth of a pass. A pass over 2-byte
 * elements has more candidates for each byte, so there a closer pivot repays more draws. */
constexpr u32 SPARSITY = sizeof(Item) == 2 ? 32 : 256;

OUT_OF_LINE Sample draw_least(const Arguments &p, const List &list, u32 held, u32 most_drawn, u32 seed)
{
    const Index population = list.end - list.begin;
    const u32 drawn = larger<u32>(held, smaller<Index>(population / SPARSITY, most_drawn));
    const Strata strata = strata_of(list, drawn, seed);
    hold_least<false>(p, held, drawn, [&](u32 number) { return entry_at(p, list, place_of_draw(strata, number)); });
    return {held, drawn, population};
}

/* The same of a whole list that is short enough to stay in the cache. Its reads are coalesced, and it leaves no
 * doubt. */
DEVICE Sample take_least(const Arguments &p, const List &list, u32 held)
{
    const u32 population = list.end - list.begin;
    if (list.candidates) {
        hold_least<false>(p, held, population, [&](u32 number) { return list.candidates[list.begin + number]; });
    } else {
        if (thread_index() == 0)
            In::prefetch(p, list.begin, population);
        hold_least<true>(p, held, population, [&](u32 number) {
            return Entry{get<In>(p, list.begin + number), list.begin + number};
        });
    }
    return {held, population, population};
}

/* Narrows a bracket to pivots that lie at least `deviations` standard deviations outside the wanted ranks, and
 * returns the share of the population that is likely to remain. Of the sample, the number that go before a rank is
 * hypergeometric. The last term of the margin is for ranks near either end, where that is far from normal. */
DEVICE float narrow(const Arguments &p, Bracket &bracket, const Sample &sample, const WantedRanks &ranks,
                    float deviations)
{
    const float scale = (float)sample.drawn / (float)sample.population;
    float remaining = sample.drawn + 1;
    ROLLED
    for (u32 side = HAS_RANKS ? 0 : 1; side < 2; side++) {
        /* Work out the pivot's place in the sample. A little further out will do too, and saves rounds. */
        const float likely = (ranks.first + side * ranks.count) * scale;
        const float deviation = sqrtf(larger(likely * (1 - likely / sample.drawn) * (1 - scale), 0.0f));
        const float margin = deviations * (deviation + deviations / 3 * (1 - scale));
        const float place = side ? likely + margin : likely - margin;
        if (place < 0 || place >= sample.held)
            continue;
        const u32 nearest = place;
        const u32 slack = larger(deviation / 2, scale * ranks.count / 8) + 1;

        const Ranked pivot = find_rank(p, sample.held, side ? nearest : nearest - smaller(nearest, slack),
                                       side ? nearest + slack : nearest);
        if (side) {
            bracket.high = pivot.entry;
            bracket.has_high = true;
            remaining -= sample.drawn - pivot.rank;
        } else {
            bracket.low = pivot.entry;
            bracket.has_low = true;
            remaining -= pivot.rank + 1;
        }
    }
    return remaining / (sample.drawn + 1);
}
