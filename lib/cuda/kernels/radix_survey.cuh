/* Counts the digits at every place in one read of the input, which it copies to the output if that is elsewhere.
 * The last block to finish then writes the schedule. */
#pragma once

#include "radix_keys.cuh"

/* Lanes count in different copies, which lie in different banks. */
typedef u32 SurveyCounters[KEY_BYTES * DIGITS][COPIES];

template <bool COPIES_INPUT>
DEVICE void count_all_digits(const Arguments &p, const RadixParameters &q, SurveyCounters &counters)
{
    constexpr u32 BATCH = smaller<u32>(divide_up<u32>(64, sizeof(Item)), 16), ROUND = SURVEY_THREADS * BATCH;
    const auto count = [&](const Item &item, u64 i) {
        if (COPIES_INPUT) put<Out>(p, i, item);
        const Key key = key_of(p, item);
        EACH(place, KEY_BYTES)
            atomic_add(&counters[place * DIGITS + byte_of(key, place)][lane_index() % COPIES], 1u);
    };
    u64 first = (u64)block_index() * ROUND;
    for (; first + ROUND <= q.length; first += (u64)block_count() * ROUND) {
        Item items[BATCH];
        EACH(k, BATCH) items[k] = get<In>(p, first + thread_index() + k * SURVEY_THREADS);
        EACH(k, BATCH) count(items[k], first + thread_index() + k * SURVEY_THREADS);
    }
    for (u64 i = first + thread_index(); i < q.length; i += SURVEY_THREADS) count(get<In>(p, i), i);
}

/* By a warp. Replaces a place's counts by where each digit's elements start, and returns the greatest in lane 0. */
DEVICE u64 find_starts(const RadixParameters &q, u32 place)
{
    constexpr u32 OWN = DIGITS / 32;
    const auto word = [&](u32 k) { return &q.schedule->starts[place][digit_at(q, place, lane_index() * OWN + k)]; };
    u64 counts[OWN], sum = 0, most = 0;
    EACH(k, OWN) counts[k] = peek(word(k)), sum += counts[k], most = larger(most, counts[k]);
    u64 start = scan_warp(sum, 32, [](u64 a, u64 b) { return a + b; }) - sum;
    EACH(k, OWN) *word(k) = start, start += counts[k];
    return fold_warp(most, 32, [](u64 a, u64 b) { return larger(a, b); });
}

/* The lowest place that needs a pass, if the rest is left to windows; else 0. A bucket is the elements that agree
 * from that place up. The largest should fit a window if the places are independent. If they are not, one block has
 * to mend it, so some place must prove that it is a small part of the whole. Windows cost more than one pass. */
DEVICE u32 lowest_place(u64 length, const u64 *most, u32 varying)
{
    constexpr u32 WINDOW = THREADS * WINDOW_ITEMS, SMALL_PART = 160;
    f32 likely = length;
    u64 certain = length;
    for (u32 place = KEY_BYTES - 1; count_ones(varying & ((1u << place) - 1)) >= 2; place--) {
        likely *= (f32)most[place] / (f32)length, certain = smaller(certain, most[place]);
        if (likely <= 0.95f * WINDOW && certain <= larger<u64>(length / SMALL_PART, WINDOW)) return place;
    }
    return 0;
}

DEVICE void write_schedule(const RadixParameters &q, const u64 *most)
{
    u32 varying = 0;
    EACH(place, KEY_BYTES) varying |= (most[place] < q.length) << place;
    const u32 lowest = lowest_place(q.length, most, varying);
    q.schedule->places = varying >> lowest << lowest;
    q.schedule->unsorted = (1ull << 8 * lowest) - 1;
}

KERNEL(SURVEY_THREADS, 1) survey(UNIFORM Arguments p, UNIFORM RadixParameters q)
{
    SurveyCounters &counters = *(SurveyCounters *)shared_memory();
    for (u32 k = thread_index(); k < sizeof counters / sizeof(Vector); k += SURVEY_THREADS)
        ((Vector *)counters)[k] = {};
    sync_block();
    if (q.copies)
        count_all_digits<true>(p, q, counters);
    else
        count_all_digits<false>(p, q, counters);
    sync_block();
    for (u32 k = thread_index(); k < KEY_BYTES * DIGITS; k += SURVEY_THREADS) {
        u64 sum = 0;
        EACH(copy, COPIES) sum += counters[k][(copy + k) % COPIES];
        if (sum) atomic_add(&q.schedule->starts[k / DIGITS][k % DIGITS], sum);
    }
    fence(), sync_block();
    if (!is_last_block(p.header)) return;

    u64 *most = (u64 *)shared_memory();
    if (warp_index() < KEY_BYTES) {
        const u64 own = find_starts(q, warp_index());
        if (lane_index() == 0) most[warp_index()] = own;
    }
    sync_block();
    if (thread_index() == 0) write_schedule(q, most);
}
