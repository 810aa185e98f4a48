/* Reduces each of many rows of equal width, in one launch that reads each element once. This is the segmented
 * reduce for segments whose bounds can be computed.
 *
 * A group of `q.lanes` neighbouring lanes (a logical warp, in CUB's terms) takes a row, or one piece of a long row.
 * It works in rounds: each lane reduces CHUNK_ITEMS consecutive elements, and a tree of shuffles combines the
 * lanes' totals. So the grouping of the operations depends only on the width and the types. */
#include "block.cuh"

typedef In::Item Item;

/* Reads the chunk at offset `at` among the `count` elements from `first` on. Past the end it reads the last element
 * again, which needs no branch. */
DEVICE void read_chunk(const Arguments &p, u64 first, u32 count, u32 at, Item (&x)[CHUNK_ITEMS])
{
    if (is_wide<In>(p) && first % CHUNK_ITEMS == 0 && at + CHUNK_ITEMS <= count)
        In::read<true>(p, first + at, x);
    else
        EACH(k, CHUNK_ITEMS)
            x[k] = get<In>(p, first + smaller(at + k, count - 1));
}

/* Reduces one round, and returns the total in the group's first lane. `count` is how many elements the piece has
 * left, which may be more than a round takes. */
DEVICE Item reduce_round(const Arguments &p, const Item (&x)[CHUNK_ITEMS], u32 count, u32 lane, u32 lanes)
{
    /* Each lane reduces its chunk. */
    Item total = x[0];
    EACH(k, CHUNK_ITEMS - 1)
        if (lane * CHUNK_ITEMS + k + 1 < count)
            total = Op::apply(p, total, x[k + 1]);

    /* A tree combines the lanes that have any elements. */
    const u32 holders = smaller(divide_up<u32>(count, CHUNK_ITEMS), lanes);
    EACH(level, 5) {
        if (1 << level >= holders)
            break;
        const Item later = shuffle_down(total, 1 << level);
        if (lane + (1 << level) < holders)
            total = Op::apply(p, total, later);
    }
    return total;
}

DEVICE void write_total(const Arguments &p, const RowsParameters &q, u64 piece, const Item &total)
{
    put<Out>(p, piece, q.has_init ? Op::apply(p, get<Init>(p, 0), total) : total);
}

#if ROWS_ARE_SHORT
/* A row takes one round, so each group has several rows, to keep as many loads in flight. */
DEVICE void reduce_pieces(const Arguments &p, const RowsParameters &q)
{
    const u32 groups = THREADS >> lowest_one(q.lanes);
    const u64 first = (u64)tile_index(q.tiling) * groups * ROUNDS;
    const u32 rows = smaller<u64>(q.tiling.length - first, groups * ROUNDS);
    const u32 group = thread_index() >> lowest_one(q.lanes);
    const u32 lane = thread_index() & (q.lanes - 1);

    /* Groups past the last row repeat it, so that the warp stays together. */
    Item x[ROUNDS][CHUNK_ITEMS];
    EACH(r, ROUNDS)
        read_chunk(p, q.first + (first + smaller(r * groups + group, rows - 1)) * q.pitch, q.width,
                   lane * CHUNK_ITEMS, x[r]);
    EACH(r, ROUNDS) {
        const Item total = reduce_round(p, x[r], q.width, lane, q.lanes);
        if (lane == 0 && r * groups + group < rows)
            write_total(p, q, first + r * groups + group, total);
    }
}
#else
/* A warp's full batches of rounds need no test of the length, so their trees can overlap. Returns how many elements
 * it has put into `total`, which only lane 0 gets. */
DEVICE u32 reduce_full_rounds(const Arguments &p, u64 first, u32 count, Item &total)
{
    constexpr u32 ROUND = 32 * CHUNK_ITEMS;
    u32 at = 0;
    ROLLED
    for (; at + ROUNDS * ROUND <= count; at += ROUNDS * ROUND) {
        Item x[ROUNDS][CHUNK_ITEMS];
        EACH(r, ROUNDS)
            read_chunk(p, first, ~0u, at + r * ROUND + lane_index() * CHUNK_ITEMS, x[r]);
        EACH(r, ROUNDS)
            x[r][0] = reduce_round(p, x[r], ROUND, lane_index(), 32);
        EACH(r, ROUNDS)
            if (lane_index() == 0)
                total = at + r == 0 ? x[r][0] : Op::apply(p, total, x[r][0]);
    }
    return at;
}

DEVICE void reduce_pieces(const Arguments &p, const RowsParameters &q)
{
    /* Find the group's piece. Groups past the last repeat it, so that the warp stays together. */
    const u64 group = ((u64)tile_index(q.tiling) * THREADS + thread_index()) >> lowest_one(q.lanes);
    const u32 lane = thread_index() & (q.lanes - 1);
    const u64 piece = smaller(group, q.tiling.length - 1);
    const u64 row = q.pieces == 1 ? piece : piece / q.pieces;
    const u64 skipped = (piece - row * q.pieces) * PIECE;
    const u64 first = q.first + row * q.pitch + skipped;
    const u32 count = smaller<u64>(q.width - skipped, PIECE);

    /* Load several rounds at once, and then reduce them in order. */
    const u32 round = q.lanes * CHUNK_ITEMS;
    Item total = {};
    u32 at = q.lanes == 32 ? reduce_full_rounds(p, first, count, total) : 0;
    ROLLED
    for (; at < count; at += ROUNDS * round) {
        Item x[ROUNDS][CHUNK_ITEMS];
        EACH(r, ROUNDS)
            if (at + r * round < count)
                read_chunk(p, first, count, at + r * round + lane * CHUNK_ITEMS, x[r]);
        EACH(r, ROUNDS) {
            if (at + r * round >= count)
                break;
            const Item next = reduce_round(p, x[r], count - (at + r * round), lane, q.lanes);
            if (lane == 0)
                total = at + r == 0 ? next : Op::apply(p, total, next);
        }
    }

    /* The group's first lane writes the result. */
    if (lane == 0 && group < q.tiling.length)
        write_total(p, q, group, total);
}
#endif

DEVICE u32 divide_work(const Arguments &, RowsParameters &q)
{
    return divide_up<u64>(q.tiling.length, THREADS / q.lanes * (ROWS_ARE_SHORT ? ROUNDS : 1));
}

KERNEL(THREADS, 1) reduce_rows(UNIFORM Arguments p, UNIFORM RowsParameters q)
{
    each_tile<divide_work, reduce_pieces>(p, q);
}
