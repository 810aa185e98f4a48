/* How a thread or a warp adds a range of `In` to superaccumulators. Each thread has its own in shared memory, as a
 * column of a table, so there are no atomics and no bank conflicts, whatever the terms' exponents. */
#pragma once

#include "block.cuh"

#define LIMB_STRIDE THREADS
#include "superaccumulator.h"

typedef In::Item Item;
typedef Large<sizeof(ExactTotal), alignof(ExactTotal)> LargeTotal;

struct Range {
    u64 begin, end;
};

/* ---- Batches of terms, of which only the first `count` are real ---- */

template <u32 N> DEVICE void add_terms(Superaccumulator &sum, const f32 (&x)[N], u32 count = N)
{
    static_assert(N * DEPOSITS_FOR_FLOAT <= MOST_DEPOSITS);
    Survey survey = empty_survey();
    make_room(&sum, N * DEPOSITS_FOR_FLOAT);
    EACH(k, N) {
        if (k >= count)
            continue;
        survey = surveyed(survey, same_bits<u32>(x[k]));
        deposit_float(&sum, same_bits<u32>(x[k]));
    }

    /* One long sum gains nothing by skipping a few low limbs. So the work of finding the least term is left out. */
    if (!HAS_SEGMENTS && !HAS_RUN_ENDS)
        survey.least = 0;
    note_survey(&sum, survey, false);
}

template <u32 N> DEVICE void add_terms(Superaccumulator &sum, const f64 (&x)[N], u32 count = N)
{
    Survey survey = empty_survey();
    make_room(&sum, N);
    EACH(k, N) {
        if (k >= count)
            continue;
        survey = surveyed(survey, leading_word(same_bits<u64>(x[k])));
        deposit_double(&sum, same_bits<u64>(x[k]));
    }
    note_survey(&sum, survey, true);
}

DEVICE void add_terms(Superaccumulator &sum, const LargeTotal (&x)[1], u32 = 1)
{
    add_total(&sum, (const ExactTotal *)x[0].at);
}

/* ---- Ranges, each for one thread or for a whole warp: a team of LANES ---- */

constexpr bool ARE_NUMBERS = !IN_IS_TOTAL;
constexpr u32 CHUNK = ARE_NUMBERS && !In::STRIDED ? In::CHUNK : 1;

/* Reads a lane's chunks of one batch, which begins at a multiple of CHUNK. */
template <bool WIDE, u32 LANES, u32 N> DEVICE void read_batch(const Arguments &p, u64 first, Item (&x)[N])
{
    EACH(c, N / CHUNK) {
        Item chunk[CHUNK];
        In::read<WIDE>(p, first + (c * LANES + lane_index() % LANES) * CHUNK, chunk);
        EACH(k, CHUNK)
            x[c * CHUNK + k] = chunk[k];
    }
}

/* Adds as many whole batches as the range has, by vectors. Returns the part of it that they cover. */
template <u32 LANES> DEVICE Range add_batches(const Arguments &p, Superaccumulator &sum, const Range &range)
{
    constexpr u32 N = larger<u32>(LANES > 1 ? BATCH_BYTES / sizeof(Item) : LONE_ITEMS, CHUNK);
    constexpr u32 BATCH = N * LANES;
    const u64 begin = smaller(divide_up<u64>(range.begin, CHUNK) * CHUNK, range.end);
    const u64 end = begin + (range.end - begin) / BATCH * BATCH;
    ROLLED
    for (u64 first = begin; first < end; first += BATCH) {
        /* All the limbs leave room for few warps, whose own loads would not keep memory busy. */
        if (PREFETCHES && LANES > 1 && lane_index() == 0 && first + BATCH < end)
            In::prefetch(p, first + BATCH, BATCH);
        Item x[N];
        if (is_wide<In>(p))
            read_batch<true, LANES>(p, first, x);
        else
            read_batch<false, LANES>(p, first, x);
        add_terms(sum, x);
    }
    return {begin, end};
}

template <u32 LANES> DEVICE void add_range(const Arguments &p, Superaccumulator &sum, const Range &range)
{
    Range batches = {range.end, range.end};
    if constexpr (ARE_NUMBERS)
        batches = add_batches<LANES>(p, sum, range);

    /* The elements before and after the batches are read singly, as if those had been cut out. */
    constexpr u32 N = ARE_NUMBERS ? LONE_ITEMS : 1;
    const u64 gap = batches.end - batches.begin;
    const u64 end = range.end - gap;
    ROLLED
    for (u64 first = range.begin + lane_index() % LANES; first < end; first += N * LANES) {
        const u32 count = smaller<u64>(divide_up<u64>(end - first, LANES), N);
        Item x[N] = {};
        EACH(k, N) {
            const u64 at = first + k * LANES;
            if (k < count)
                x[k] = get<In>(p, at < batches.begin ? at : at + gap);
        }
        add_terms(sum, x, count);
    }
}

/* Every lane gets the range that covers those of all lanes' limbs. */
DEVICE void share_limb_range(Superaccumulator &sum)
{
    sum.low = ALL_LIMBS - (int)warp_max(ALL_LIMBS - sum.low);
    sum.high = (int)warp_max(sum.high + 1) - 1;
}

/* Moves all lanes' sums to that of lane 0. */
DEVICE void gather_sums(Superaccumulator &sum)
{
    propagate_carries(&sum);
    share_limb_range(sum);
    sum.flags = warp_or(sum.flags);

    /* A warp adds 32-bit words, so each limb goes in two halves. */
    ROLLED
    for (int k = sum.low; k <= sum.high; k++) {
        const Limb own = LIMB(&sum, k);
        const Limb low = warp_sum(own & 0xFFFF);
        const Limb high = (i32)warp_sum(own >> 16);
        LIMB(&sum, k) = lane_index() ? 0 : high * 0x10000 + low;
    }
    sum.deposits = 1;
    if (lane_index())
        forget_terms(&sum);
}
