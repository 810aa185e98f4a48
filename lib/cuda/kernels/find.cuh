/* Find, in one launch. The grid's warps sweep the input together, from the front, and each stops once it has passed
 * the lowest hit that any has seen. So little is read beyond the first hit. */
#include "block.cuh"

constexpr u32 CHUNK = In::CHUNK, ROW = 32 * CHUNK, SWEEP = ROWS * ROW;
constexpr u32 NONE = ~0u;

/* This lane's first hit among the SWEEP elements from `first` on. */
template <bool WIDE> DEVICE u32 search_rows(const Arguments &p, u64 first)
{
    bool hits[ROWS][CHUNK];
    EACH(row, ROWS) In::read<WIDE>(p, first + row * ROW + lane_index() * CHUNK, hits[row]);
    u32 found = NONE;
    EACH(k, ROWS * CHUNK) {
        const u32 row = (ROWS * CHUNK - 1 - k) / CHUNK, at = (ROWS * CHUNK - 1 - k) % CHUNK;
        if (hits[row][at]) found = row * ROW + at;
    }
    return found == NONE ? NONE : found + lane_index() * CHUNK;
}

DEVICE u32 search_end(const Arguments &p, u64 first, u32 count)
{
    u32 found = NONE;
    for (u32 at = lane_index(); at < count; at += 32) found = smaller(found, get<In>(p, first + at) ? at : NONE);
    return found;
}

KERNEL(THREADS, BLOCKS) find(UNIFORM Arguments p, UNIFORM Length q)
{
    /* Kept as a complement, so that the 0 which a counter rests at means no hit. */
    u64 *lowest = p.header.counters + COUNTER_FOUND;
    const u64 stride = (u64)block_count() * WARPS * SWEEP;
    ROLLED
    for (u64 first = ((u64)block_index() * WARPS + warp_index()) * SWEEP; first < q.length; first += stride) {
        const u64 known = ~peek(lowest);
        u32 found = q.length - first < SWEEP ? search_end(p, first, q.length - first)
                    : is_wide<In>(p)         ? search_rows<true>(p, first)
                                             : search_rows<false>(p, first);
        if (!ballot(found != NONE || known < first + stride)) continue;
        found = fold_warp(found, 32, [](u32 a, u32 b) { return smaller(a, b); });
        if (lane_index() == 0 && found != NONE && first + found < known)
            atomic_max(lowest, ~(first + found)), fence();
        break;
    }
    sync_block();
    if (!is_last_block(p.header) || thread_index()) return;
    put<Out>(p, 0, smaller(~peek(lowest), q.length));
    post(lowest, 0);
}
