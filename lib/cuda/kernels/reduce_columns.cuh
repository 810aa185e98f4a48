/* Reduces the rows of a transposed view, which are the columns of a matrix in memory, in one launch that reads each
 * element once.
 *
 * There an element's neighbour in memory belongs to the next row. So neighbouring threads take neighbouring rows,
 * and one thread does a whole round of reduce_rows.cuh by itself: it reduces each chunk, and combines the chunks in
 * a binary tree. The warps share out a piece's rounds, whose totals are then combined in order. The grouping of the
 * operations is that of reduce_rows.cuh, so a row's result does not depend on how it lies in memory. */
#include "block.cuh"

typedef In::Item Item;

/* A thread has a group of four chunks in flight, and a round has up to eight groups. */
constexpr u32 GROUP_ITEMS = 4 * CHUNK_ITEMS;
constexpr u32 GROUP_LEVELS = 3;

/* Reduces the `count` elements from `first` on, which are a whole group if WHOLE, and otherwise fewer. */
template <bool WHOLE> DEVICE Item reduce_group(const Arguments &p, u64 first, u32 count)
{
    const auto exists = [&](u32 k) { return WHOLE || k < count; };
    Item x[GROUP_ITEMS] = {};
    if (WHOLE)
        In::read<false>(p, first, x);
    EACH(k, GROUP_ITEMS)
        if (!WHOLE && exists(k))
            x[k] = get<In>(p, first + k);

    /* Each chunk's total gathers in its first place. */
    EACH(k, GROUP_ITEMS)
        if (k % CHUNK_ITEMS && exists(k))
            x[k - k % CHUNK_ITEMS] = Op::apply(p, x[k - k % CHUNK_ITEMS], x[k]);

    /* The two lowest levels of the tree. */
    const auto join = [&](u32 left, u32 right) {
        if (exists(right * CHUNK_ITEMS))
            x[left * CHUNK_ITEMS] = Op::apply(p, x[left * CHUNK_ITEMS], x[right * CHUNK_ITEMS]);
    };
    join(0, 1);
    join(2, 3);
    join(0, 2);
    return x[0];
}

/* The higher levels work as a binary counter does: `pending[level]` is a left subtree that awaits its right one. */
DEVICE Item reduce_round(const Arguments &p, u64 first, u32 count)
{
    Item pending[GROUP_LEVELS] = {};
    Item total = {};
    ROLLED
    for (u32 group = 0; group * GROUP_ITEMS < count; group++) {
        const u32 left = count - group * GROUP_ITEMS;
        const u64 at = first + group * GROUP_ITEMS;
        total = left >= GROUP_ITEMS ? reduce_group<true>(p, at, left) : reduce_group<false>(p, at, left);

        /* Carry the total upwards, until it is a left subtree itself. The last group's goes to the top. */
        bool is_carried = true;
        EACH(level, GROUP_LEVELS) {
            if (is_carried && group >> level & 1) {
                total = Op::apply(p, pending[level], total);
            } else if (is_carried && left > GROUP_ITEMS) {
                pending[level] = total;
                is_carried = false;
            }
        }
    }
    return total;
}

DEVICE void reduce_pieces(const Arguments &p, const RowsParameters &q)
{
    /* The block has `width` pieces, of neighbouring rows, and `q.teams` threads for each. */
    const u32 width = THREADS / q.teams;
    const u32 own = thread_index() % width;
    const u32 team = thread_index() / width;
    const u64 number = (u64)tile_index(q.tiling) * width + own;
    const u64 rows = q.tiling.length / q.pieces;
    const u64 piece = number / rows;
    const u64 row = number - piece * rows;
    const u64 first = q.first + row * q.pitch + piece * PIECE;
    const u32 count = number < q.tiling.length ? smaller<u64>(q.width - piece * PIECE, PIECE) : 0;

    /* Each thread reduces some of its piece's rounds. */
    const u32 round = q.lanes * CHUNK_ITEMS;
    Item *totals = (Item *)shared_memory() + own;
    ROLLED
    for (u32 r = team; r * round < count; r += q.teams)
        totals[r * width] = reduce_round(p, first + r * round, smaller(count - r * round, round));
    sync_block();

    /* The first combines them in order. */
    if (team || !count)
        return;
    Item total = totals[0];
    for (u32 r = 1; r * round < count; r++)
        total = Op::apply(p, total, totals[r * width]);
    put<Out>(p, row * q.pieces + piece, q.has_init ? Op::apply(p, get<Init>(p, 0), total) : total);
}

DEVICE u32 divide_work(const Arguments &, RowsParameters &q)
{
    return divide_up<u64>(q.tiling.length, THREADS / q.teams);
}

KERNEL(THREADS, BLOCKS) reduce_columns(UNIFORM Arguments p, UNIFORM RowsParameters q)
{
    each_tile<divide_work, reduce_pieces>(p, q);
}
