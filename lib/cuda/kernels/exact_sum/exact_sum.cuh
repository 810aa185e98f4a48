/* Exact sums of the whole input, of segments or of runs, in one launch that reads each term once. The arithmetic is
 * that of superaccumulator.h.
 *
 * The work of all the sums, laid end to end, is shared equally among the warps. A warp takes the sums of its share
 * 32 at a time. Each lane adds up a short one by itself, and then the whole warp adds up each of the others.
 *
 * A sum that is split between shares has a slot in device memory: that of the share in which it begins. Each warp
 * adds its limbs to the slot by integer atomics, whose order does not matter. The warp that brings the last terms
 * rounds the result. So scratch memory depends on the number of warps, and not on that of the sums. */
#include "exact_shares.cuh"

constexpr u32 LIMBS = LAST_LIMB - FIRST_LIMB + 1;

/* It starts as zeros. */
struct Slot {
    u64 limbs[LIMBS];
    u64 flags;
    u64 terms; /* How many have arrived. */
};
static_assert(sizeof(Slot) == SLOT_BYTES);

/* One thread adds the init to its sum, writes the result, and clears the sum. */
DEVICE void finish_sum(const Arguments &p, Superaccumulator &sum, u64 number)
{
    const Init::Item init[] = {get<Init>(p, 0)};
    add_terms(sum, init);
#if OUT_IS_TOTAL
    ExactTotal total;
    store_total(&sum, &total);
    put<Out>(p, number, {(const char *)&total});
#else
    const Unit<sizeof(Out::Item)> bits = rounded_sum(&sum, sizeof(Out::Item) == sizeof(f64), ROUNDS_TO_ODD);
    put<Out>(p, number, same_bits<Out::Item>(bits));
#endif
    clear_sum(&sum);
}

/* ---- Sums that are split between warps ---- */

/* Lane 0's sum as all lanes see it, so that each can move a limb of it. */
DEVICE Superaccumulator first_lanes_sum(const Superaccumulator &own)
{
    return {own.limbs - lane_index(), shuffle(own.low, 0), shuffle(own.high, 0)};
}

/* Moves lane 0's sum of `terms` to a slot. Returns how many the slot then has. */
DEVICE u64 add_to_slot(Slot &slot, Superaccumulator &sum, u64 terms)
{
    /* Many warps may share the slot, so its limbs are updated side by side, in few transactions. */
    const Superaccumulator first = first_lanes_sum(sum);
    sync_warp();
    ROLLED
    for (int k = first.low + lane_index(); k <= first.high; k += 32)
        atomic_add(&slot.limbs[k - FIRST_LIMB], (u64)LIMB(&first, k));
    if (lane_index() == 0)
        atomic_or(&slot.flags, (u64)sum.flags);

    /* The terms are counted only once their limbs can be seen. */
    fence();
    sync_warp();
    const u64 before = lane_index() == 0 ? atomic_add(&slot.terms, terms) : 0;
    clear_sum(&sum);
    return shuffle(before, 0) + terms;
}

/* Makes a complete slot the sum of lane 0. All lanes' sums are clear, and they load it together. */
DEVICE void take_slot(const Slot &slot, Superaccumulator &sum)
{
    sync_warp();
    fence();
    Superaccumulator first = first_lanes_sum(sum);
    ROLLED
    for (int k = FIRST_LIMB + lane_index(); k <= LAST_LIMB; k += 32) {
        const Limb limb = load_relaxed(&slot.limbs[k - FIRST_LIMB]);
        LIMB(&first, k) = limb;
        if (limb)
            include_limbs(&first, k, k);
    }
    share_limb_range(first);
    first.flags = load_relaxed(&slot.flags);
    sync_warp();

    /* Many warps have added to the limbs, which leaves little room. */
    if (lane_index() == 0) {
        sum = first;
        propagate_carries(&sum);
    }
}

/* ---- Shares ---- */

struct Share {
    Cut from, to;
    Slot *first_slot; /* For a sum that began in an earlier share. */
    Slot *own_slot;   /* For one that begins here, and goes on. */
};

/* The elements of a sum that lie in the share. */
DEVICE Range part_of(const Share &share, u64 number, Range range)
{
    if (number == share.from.sum && share.from.done)
        range.begin = share.from.element;
    if (number == share.to.sum)
        range.end = share.to.element;
    return range;
}

DEVICE void sum_by_warp(const Arguments &p, const Share &share, Superaccumulator &sum, u64 number,
                        const Range &whole)
{
    const Range part = part_of(share, number, whole);
    add_range<32>(p, sum, part);
    gather_sums(sum);

    /* A part goes to its slot, and may complete it. */
    const u64 terms = part.end - part.begin;
    if (terms < whole.end - whole.begin) {
        Slot &slot = part.begin > whole.begin ? *share.first_slot : *share.own_slot;
        if (add_to_slot(slot, sum, terms) < whole.end - whole.begin)
            return;
        take_slot(slot, sum);
    }
    if (lane_index() == 0)
        finish_sum(p, sum, number);
}

DEVICE void sum_share(const Arguments &p, const Work &work, const Share &share, Superaccumulator &sum)
{
    const u64 end = share.to.sum + (share.to.done > 0);
    ROLLED
    for (u64 first = share.from.sum; first < end; first += 32) {
        /* Each lane takes a sum, and adds it up if it is short and not split. */
        const u64 number = first + lane_index();
        const Range whole = range_of(p, work, smaller(number, end - 1));
        const Range part = part_of(share, number, whole);
        const bool is_whole = part.begin == whole.begin && part.end == whole.end;
        const bool is_lone = is_whole && whole.end - whole.begin <= LONGEST_LONE;
        if (number < end && is_lone) {
            add_range<1>(p, sum, whole);
            finish_sum(p, sum, number);
        }

        /* The warp takes the others in turn. */
        ROLLED
        for (u32 rest = ballot(number < end && !is_lone); rest; rest &= rest - 1)
            sum_by_warp(p, share, sum, first + lowest_one(rest), shuffle(whole, lowest_one(rest)));
    }
}

KERNEL(THREADS, BLOCKS) exact_sum(UNIFORM Arguments p, UNIFORM ExactSumParameters q)
{
    await_previous_kernel();
    const u64 length = run_length(p, q.length);
    if (!length)
        return;

    /* Find this warp's share of the work. The first has one even if the only sum has no terms. */
    const Work work = read_work(p, q, length);
    const u64 number = block_index() * WARPS + shuffle(warp_index(), 0);
    const u64 size = SHARE_UNIT_WORK * larger<u64>(divide_up<u64>(work.total, q.shares * SHARE_UNIT_WORK), 1);
    const u64 first = number * size;
    if (!work.sums || (number && first >= work.total))
        return;
    Share share = {cut_at(p, work, first), {work.sums}};
    if (first + size < work.total)
        share.to = cut_at(p, work, first + size);
    share.first_slot = (Slot *)q.slots + (first - share.from.done) / size;
    share.own_slot = (Slot *)q.slots + number;

    Superaccumulator sum = {(Limb *)shared_memory() + thread_index()};
    begin_sum(&sum);
    if constexpr (HAS_SEGMENTS || HAS_RUN_ENDS)
        sum_share(p, work, share, sum);
    else
        sum_by_warp(p, share, sum, 0, range_of(p, work, 0));
}
