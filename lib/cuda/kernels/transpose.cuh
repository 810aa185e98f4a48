/* A copy in which one side is a transposed view of a matrix: its neighbours in memory are the elements of one
 * column, where the other side's are those of one row. Each element is read once and written once.
 *
 * A block reads a tile in the order that suits the input, and passes it through shared memory to write it in the
 * order that suits the output. So both accesses are coalesced. */
#include "tiles.cuh"

typedef In::Item Item;

constexpr u32 WIDTH = THREADS * ITEMS / HEIGHT;

/* A place in the tile, or the tile's size where the matrix cuts it short. */
struct Cell {
    u32 row, column;
};

/* The k-th of a thread's cells. Neighbouring threads have neighbours in a column, or in a row. */
template <bool BY_COLUMNS> DEVICE Cell cell_at(u32 k)
{
    const u32 number = k * THREADS + thread_index();
    return BY_COLUMNS ? Cell{number % HEIGHT, number / HEIGHT} : Cell{number / WIDTH, number % WIDTH};
}

/* Padding each row by one puts a column's cells in different banks. */
DEVICE Item &slot_of(const Cell &cell)
{
    return ((Item *)shared_memory())[cell.row * (WIDTH + 1) + cell.column];
}

template <bool WHOLE> DEVICE void transpose_tile(const Arguments &p, u64 first, u64 width, const Cell &size)
{
    const auto exists = [&](const Cell &cell) {
        return WHOLE || (cell.row < size.row && cell.column < size.column);
    };
    const auto index_of = [&](const Cell &cell) { return first + cell.row * width + cell.column; };

    /* Issue all the loads, and then fill the tile. */
    Item items[ITEMS];
    EACH(k, ITEMS)
        if (exists(cell_at<READS_COLUMNS>(k)))
            items[k] = get<In>(p, index_of(cell_at<READS_COLUMNS>(k)));
    EACH(k, ITEMS)
        if (exists(cell_at<READS_COLUMNS>(k)))
            slot_of(cell_at<READS_COLUMNS>(k)) = items[k];
    sync_block();

    /* Write it out the other way. */
    EACH(k, ITEMS)
        if (exists(cell_at<!READS_COLUMNS>(k)))
            put<Out>(p, index_of(cell_at<!READS_COLUMNS>(k)), slot_of(cell_at<!READS_COLUMNS>(k)));
}

KERNEL(THREADS, BLOCKS) transpose(UNIFORM Arguments p, UNIFORM TransposeParameters q)
{
    await_previous_kernel();
    if (is_cancelled(p.header))
        return;

    /* Neighbouring blocks cross the matrix by its shorter side, so that together they use whole pages. */
    const u32 across = block_index() % q.tiles_across;
    const u32 along = block_index() / q.tiles_across;
    const u64 row = (u64)(q.height < q.width ? across : along) * HEIGHT;
    const u64 column = (u64)(q.height < q.width ? along : across) * WIDTH;
    const Cell size = {(u32)smaller<u64>(q.height - row, HEIGHT), (u32)smaller<u64>(q.width - column, WIDTH)};
    if (size.row == HEIGHT && size.column == WIDTH)
        transpose_tile<true>(p, row * q.width + column, q.width, size);
    else
        transpose_tile<false>(p, row * q.width + column, q.width, size);
}
