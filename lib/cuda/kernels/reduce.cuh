/* Reduce, in one launch: each element is read once.
 * A warp folds a span of the input row by row, in order, with a chunk for each lane. The block that finishes last
 * folds the blocks' totals. The order of operations depends on the length and the types alone. */
#include "block.cuh"

typedef In::Item Item;

constexpr u32 CHUNK = In::CHUNK, ROW = 32 * CHUNK;
/* Rows that a warp has in flight. */
constexpr u32 BATCH = larger<u32>(1, smaller<u32>(ROWS, ROWS * sizeof(Vector) / (CHUNK * sizeof(Item))));

struct Combine {
    const Arguments &p;
    DEVICE Item operator()(const Item &a, const Item &b) const { return Op::apply(p, a, b); }
};

/* Of at least one whole row. Past the end it reads the last row again, which needs no branch. */
template <bool WIDE> DEVICE Item fold_rows(const Arguments &p, u64 first, u64 rows)
{
    Item total = {};
    first += lane_index() * CHUNK;
    ROLLED
    for (u64 row = 0; row < rows; row += BATCH, first += BATCH * ROW) {
        const u32 count = smaller<u64>(rows - row, BATCH);
        Item x[BATCH][CHUNK];
        EACH(b, BATCH) In::read<WIDE>(p, first + smaller(b, count - 1) * ROW, x[b]);
        EACH(b, BATCH) {
            EACH(k, CHUNK - 1) x[b][0] = Op::apply(p, x[b][0], x[b][k + 1]);
            x[b][0] = fold_warp(x[b][0], 32, Combine{p});
        }
        EACH(b, BATCH)
            if (lane_index() == 0 && b < count) total = row || b ? Op::apply(p, total, x[b][0]) : x[b][0];
    }
    return total;
}

/* Folds `count` values, of which each lane of the warp takes `share` neighbours. */
template <class Get> DEVICE Item fold_shares(const Arguments &p, u32 count, u32 share, Get value_at)
{
    const u32 begin = lane_index() * share, end = smaller(begin + share, count);
    Item total = {};
    if (begin < end) total = value_at(begin);
    for (u32 i = begin + 1; i < end; i++) total = Op::apply(p, total, value_at(i));
    return fold_warp(total, divide_up(count, share), Combine{p});
}

/* The total is in lane 0. */
DEVICE Item fold_span(const Arguments &p, u64 first, u64 count)
{
    const u64 rows = count / ROW, whole = rows * ROW;
    const Item total = is_wide<In>(p) ? fold_rows<true>(p, first, rows) : fold_rows<false>(p, first, rows);
    if (whole == count) return total;
    const Item rest = fold_shares(p, count - whole, CHUNK, [&](u32 i) { return get<In>(p, first + whole + i); });
    return rows && lane_index() == 0 ? Op::apply(p, total, rest) : rest;
}

KERNEL(THREADS, 1) reduce(UNIFORM Arguments p, UNIFORM ReduceParameters q)
{
    Item *shared = (Item *)shared_memory(), *partials = (Item *)q.partials;
    const u64 block_first = (u64)block_index() * WARPS * q.span, first = block_first + warp_index() * q.span;
    Item total = {};
    if (first < q.length) total = fold_span(p, first, smaller(q.length - first, q.span));
    u32 warps = WARPS;
    while (block_first + (warps - 1) * q.span >= q.length) warps--;
    total = fold_warps(total, warps, shared, Combine{p});

    if (block_count() > 1) {
        if (thread_index() == 0) partials[block_index()] = total;
        if (!is_last_block(p.header)) return;
        const u32 share = divide_up<u32>(block_count(), THREADS), begin = warp_index() * 32 * share;
        const u32 count = smaller(block_count() - smaller(block_count(), begin), 32 * share);
        total = fold_shares(p, count, share, [&](u32 i) { return partials[begin + i]; });
        total = fold_warps(total, divide_up(block_count(), 32 * share), shared, Combine{p});
    }
    if (thread_index() == 0) put<Out>(p, 0, q.has_init ? Op::apply(p, get<Init>(p, 0), total) : total);
}
