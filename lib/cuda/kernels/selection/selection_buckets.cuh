/* A step of radix select: a block counts keys in equal buckets, and finds the bucket that has a rank. It is part of
 * selection.cuh, where the order has a numeric key. `each_key(visit)` goes through a thread's keys. */
#pragma once

#include "selection_entries.cuh"

#if KEY_BYTES
typedef Unit<(KEY_BYTES <= 4 ? 4 : 8)> Key;

/* Keys compare as their entries do, but for ties. */
DEVICE Key key_of(const Arguments &p, const Item &item)
{
    return Op::apply(p, item) ^ (Key)((u64)FLIP_HIGH << 32 | FLIP_LOW);
}

struct KeyRange {
    Key low, high;
};

/* A vector of counts for each thread follows this. */
struct alignas(16) Buckets {
    KeyRange range;
    u32 chosen, before_chosen, in_chosen;
    u32 below, inside, nominee; /* The outcome of keep_range. */
    u32 warps[WARPS];
};
static_assert(sizeof(Buckets) <= BUCKETS_BYTES);

DEVICE Buckets &shared_buckets()
{
    return *(Buckets *)((char *)shared_memory() + FIXED_BYTES);
}

DEVICE Vector *bucket_counts()
{
    return (Vector *)(&shared_buckets() + 1);
}

/* A barrier must come between this and the functions below. */
DEVICE void clear_buckets()
{
    bucket_counts()[thread_index()] = {};
    if (thread_index() == 0)
        shared_buckets().range = {~Key(0), 0};
}

template <class EachKey> DEVICE KeyRange range_of_keys(EachKey each_key)
{
    const auto unite = [](KeyRange a, KeyRange b) {
        return KeyRange{smaller(a.low, b.low), larger(a.high, b.high)};
    };
    KeyRange range = {~Key(0), 0};
    each_key([&](Key key) { range = unite(range, {key, key}); });

    range = warp_reduce(range, 32, unite);
    if (lane_index() == 0) {
        atomic_min(&shared_buckets().range.low, range.low);
        atomic_max(&shared_buckets().range.high, range.high);
    }
    sync_block();
    return shared_buckets().range;
}

/* Of the keys that were counted, `before` lie in earlier buckets, and `count` in this one. */
struct Bucket {
    KeyRange range;
    u32 before, count;
};

/* Cuts a range of more than one key into buckets, and returns the one that has this rank. A key outside the range
 * counts as its last. */
template <class EachKey> DEVICE Bucket bucket_at(EachKey each_key, const KeyRange &range, u32 rank)
{
    Buckets &buckets = shared_buckets();
    const u32 bits = highest_one(range.high - range.low) + 1;
    const u32 shift = bits - smaller(bits, lowest_one(4 * block_threads()));

    /* Count the keys in each bucket. */
    each_key([&](Key key) {
        const Key offset = smaller(key - range.low, range.high - range.low);
        atomic_add((u32 *)bucket_counts() + (offset >> shift), 1u);
    });
    sync_block();

    /* Scan the counts, of which a thread takes four, and clear them for the next time. */
    const Vector own = bucket_counts()[thread_index()];
    const u32 total = own.x + own.y + own.z + own.w;
    const u32 through = warp_scan(total, 32, [](u32 a, u32 b) { return a + b; });
    bucket_counts()[thread_index()] = {};
    if (lane_index() == 31)
        buckets.warps[warp_index()] = through;
    if (thread_index() == 0) {
        buckets.below = 0;
        buckets.inside = 0;
        buckets.nominee = 0;
    }
    sync_block();
    u32 earlier = warp_sum(lane_index() < warp_index() ? buckets.warps[lane_index()] : 0) + through - total;

    /* One thread has the rank in one of its buckets. */
    const u32 counts[] = {own.x, own.y, own.z, own.w};
    EACH(k, 4) {
        if (rank - earlier < counts[k]) {
            buckets.chosen = 4 * thread_index() + k;
            buckets.before_chosen = earlier;
            buckets.in_chosen = counts[k];
        }
        earlier += counts[k];
    }
    sync_block();
    const Key low = range.low + ((Key)buckets.chosen << shift);
    const Key high = low + smaller<Key>(range.high - low, (Key(1) << shift) - 1);
    return {{low, high}, buckets.before_chosen, buckets.in_chosen};
}
#endif
