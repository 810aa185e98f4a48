/* Reduces the columns of a very narrow matrix, which are the rows of a transposed view. There the threads of
 * reduce_columns.cuh would read far apart.
 *
 * A block takes one piece of every row, which is one run of memory, and neighbouring threads reduce neighbouring
 * chunks of it. The chunks' totals pass through shared memory, and are then grouped as in reduce_rows.cuh, so a
 * row's result does not depend on how it lies in memory. */
#include "block.cuh"

typedef In::Item Item;

constexpr u32 CHUNKS = PIECE / CHUNK_ITEMS;
constexpr u32 ROUNDS = CHUNKS / 32;
/* The chunks that a thread has in flight. */
constexpr u32 BATCH = sizeof(Item) <= 4 ? 8 : 4;

/* Shared memory has this for each row. */
struct Totals {
    Item chunks[CHUNKS], rounds[ROUNDS];
};

/* Reduces the first `count` elements of a chunk, or all if it has fewer. */
DEVICE Item reduce_chunk(const Arguments &p, const Item (&x)[CHUNK_ITEMS], u32 count)
{
    Item total = x[0];
    EACH(k, CHUNK_ITEMS - 1)
        if (k + 1 < count)
            total = Op::apply(p, total, x[k + 1]);
    return total;
}

/* Of the `count` elements from `first` on, a thread reduces every `stride`th chunk, beginning with `chunk`. */
DEVICE void reduce_chunks(const Arguments &p, u64 first, u32 count, u32 chunk, u32 stride, Item *totals)
{
    ROLLED
    for (; (chunk + (BATCH - 1) * stride + 1) * CHUNK_ITEMS <= count; chunk += BATCH * stride) {
        Item x[BATCH][CHUNK_ITEMS];
        EACH(b, BATCH)
            In::read<false>(p, first + (chunk + b * stride) * CHUNK_ITEMS, x[b]);
        EACH(b, BATCH)
            totals[chunk + b * stride] = reduce_chunk(p, x[b], CHUNK_ITEMS);
    }

    /* The last may be short. */
    ROLLED
    for (; chunk * CHUNK_ITEMS < count; chunk += stride) {
        Item x[CHUNK_ITEMS];
        EACH(k, CHUNK_ITEMS)
            x[k] = get<In>(p, first + smaller(chunk * CHUNK_ITEMS + k, count - 1));
        totals[chunk] = reduce_chunk(p, x, count - chunk * CHUNK_ITEMS);
    }
}

DEVICE void reduce_piece(const Arguments &p, const RowsParameters &q)
{
    const u32 rows = q.tiling.length / q.pieces;
    const u64 piece = tile_index(q.tiling);
    const u32 count = smaller<u64>(q.width - piece * PIECE, PIECE);
    const u32 chunks = divide_up<u32>(count, CHUNK_ITEMS);
    Totals *totals = (Totals *)shared_memory();

    /* Each row has a power of two of the threads, which divides its chunks evenly. */
    const u32 stride = 1u << highest_one(THREADS / rows);
    const u32 own_row = thread_index() % rows;
    if (thread_index() < rows * stride)
        reduce_chunks(p, q.first + own_row * q.pitch + piece * PIECE, count, thread_index() / rows, stride,
                      totals[own_row].chunks);
    sync_block();

    /* A warp combines each round of 32 chunks by a tree. */
    const auto combine = [&](const Item &a, const Item &b) { return Op::apply(p, a, b); };
    ROLLED
    for (u32 row = 0; row < rows; row++) {
        EACH(k, divide_up<u32>(ROUNDS, WARPS)) {
            const u32 round = k * WARPS + warp_index();
            const Item own = totals[row].chunks[smaller(32 * round + lane_index(), chunks - 1)];
            const Item total = warp_reduce(own, smaller(chunks - smaller(32 * round, chunks), 32u), combine);
            if (lane_index() == 0 && round < ROUNDS)
                totals[row].rounds[round] = total;
        }
    }
    sync_block();

    /* A thread combines each row's rounds in order. */
    if (thread_index() >= rows)
        return;
    Item total = totals[own_row].rounds[0];
    for (u32 round = 1; 32 * round < chunks; round++)
        total = combine(total, totals[own_row].rounds[round]);
    put<Out>(p, own_row * q.pieces + piece, q.has_init ? combine(get<Init>(p, 0), total) : total);
}

DEVICE u32 count_pieces(const Arguments &, RowsParameters &q)
{
    return q.pieces;
}

KERNEL(THREADS, BLOCKS) reduce_few_columns(UNIFORM Arguments p, UNIFORM RowsParameters q)
{
    each_tile<count_pieces, reduce_piece>(p, q);
}
