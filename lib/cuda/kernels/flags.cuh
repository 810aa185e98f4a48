/* One bit for each element of a strip: whether Test keeps its key or, if Test takes two, whether it heads a run. */
#pragma once

#include "strip.cuh"

typedef Keys::Item Key;

template <class T = Test> DEVICE bool flag_of(const Arguments &p, const Key &key, Key &last, bool wanted)
{
    if constexpr (T::ARITY == 1) {
        return wanted && T::apply(p, key);
    } else {
        /* Lane 31 hands lane 0 the end of the row before. */
        const Key previous = shuffle(lane_index() == 31 ? last : key, (lane_index() + 31) % 32);
        last = key;
        return wanted && !T::apply(p, previous, key);
    }
}

/* Reads the keys in rows of 32, and returns this thread's bits, of which there are fewer than 64.
 * `words` has room for a word a row and two more. Unless `kept_keys` is null, the keys are left there. */
DEVICE u64 flag_keys(const Arguments &p, const Strip &strip, u32 *words, Key *kept_keys)
{
    constexpr u32 BATCH = larger<u32>(1, 64 / larger<u32>(sizeof(Key), 4));
    if (strip.count == 0) return 0;
    /* The very first key heads a run, and has no neighbour to be asked about. */
    const bool opens = Test::ARITY == 2 && strip.first == 0;
    Key last = get<Keys>(p, strip.first - (Test::ARITY == 2 && !opens));
    ROLLED
    for (u32 row = 0; row * 32 < strip.count; row += BATCH) {
        Key keys[BATCH];
        EACH(b, BATCH)
            keys[b] = get<Keys>(p, strip.first + smaller((row + b) * 32 + lane_index(), strip.count - 1));
        u32 mine = 0;
        EACH(b, BATCH) {
            const u32 at = (row + b) * 32 + lane_index();
            if (kept_keys && at < strip.count) kept_keys[at] = keys[b];
            const u32 word = ballot(flag_of(p, keys[b], last, at < strip.count && (b || at || !opens)));
            if (lane_index() == b) mine = word;
        }
        if (lane_index() < BATCH && (row + lane_index()) * 32 < strip.count) words[row + lane_index()] = mine;
    }
    return own_flags(strip, words) | (opens && lane_index() == 0);
}
