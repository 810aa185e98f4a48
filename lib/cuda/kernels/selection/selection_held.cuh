/* The selection from a segment so short that a block holds all its keys in registers. Radix select needs no sample,
 * and reads the segment only once. It is part of selection.cuh. */
#pragma once

#include "selection_samples.cuh"

/* `count` entries in shared memory, among which the wanted ones have the ranks from `first` on. */
struct Shortlist {
    u32 count, first;
};

#if HELD_KEYS
/* Quickselect finishes so few entries, and one warp sorts so few, sooner than the block makes another histogram. */
constexpr u32 FEW_RANKED = 16;
constexpr u32 FEW_SORTED = 64;

/* The keys are striped across the block. Places past the end of the segment repeat its last element. */
DEVICE void load_keys(const Arguments &p, const List &list, Key (&keys)[HELD_KEYS])
{
    EACH(k, HELD_KEYS)
        keys[k] = key_of(p, get<In>(p, smaller<Index>(list.begin + own_place(k), list.end - 1)));
}

/* Returns a bucket of the whole segment that has the last of the wanted ranks. It is small, unless its keys tie. */
DEVICE Bucket narrow_held_keys(const Key (&keys)[HELD_KEYS], u32 population, const WantedRanks &ranks)
{
    const u32 rank = ranks.first + ranks.count - 1;
    const u32 own = own_entries(population);
    const auto each_key = [&](auto visit) {
        EACH(k, HELD_KEYS)
            visit(keys[k]);
    };
    Bucket bucket = {range_of_keys(each_key), 0, population};
    const auto each_key_in_bucket = [&](auto visit) {
        EACH(k, HELD_KEYS)
            if (k < own && keys[k] - bucket.range.low <= bucket.range.high - bucket.range.low)
                visit(keys[k]);
    };

    const u32 most_sorted = larger(FEW_SORTED, 1u << highest_one(2 * ranks.count - 1));
    ROLLED
    while (bucket.range.low < bucket.range.high &&
           (HAS_RANKS ? bucket.count > FEW_RANKED : bucket.before + bucket.count > most_sorted)) {
        const Bucket part = bucket_at(each_key_in_bucket, bucket.range, rank - bucket.before);
        bucket = {part.range, bucket.before + part.before, part.count};
    }
    return bucket;
}

/* The shortlist is empty if more than `capacity` entries would be on it, because their keys tie. */
DEVICE Shortlist shortlist_by_held_keys(const Arguments &p, const List &list, const WantedRanks &ranks,
                                        u32 capacity)
{
    /* Load the keys. */
    Shared &shared = shared_state();
    const u32 population = list.end - list.begin;
    Key keys[HELD_KEYS];
    load_keys(p, list, keys);
    sync_block();
    clear_buckets();
    if (thread_index() == 0)
        shared.reserved = 0;
    sync_block();

    /* A quantile needs the entries in the bucket, and a top-k those before it too. */
    const Bucket bucket = narrow_held_keys(keys, population, ranks);
    const Key low = HAS_RANKS ? bucket.range.low : 0;
    const u32 dropped = HAS_RANKS ? bucket.before : 0;
    const u32 count = bucket.before + bucket.count - dropped;
    if (count > capacity)
        return {};

    /* Read those few again, into shared memory. */
    u32 kept = 0;
    EACH(k, HELD_KEYS)
        if (keys[k] - low <= bucket.range.high - low)
            kept |= 1u << k;
    kept &= (1ull << own_entries(population)) - 1;
    u32 place = kept ? atomic_add(&shared.reserved, (Index)count_ones(kept)) : 0;
    ROLLED
    for (; kept; kept &= kept - 1) {
        const Index at = list.begin + own_place(lowest_one(kept));
        shared_entries()[place] = {get<In>(p, at), at};
        place++;
    }
    return {count, (u32)ranks.first - dropped};
}
#endif
