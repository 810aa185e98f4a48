/* A copy in place whose element i is computed from what the output held at i - 1, as an adjacent difference is. It
 * needs no second array, so each element is read from memory once and written once.
 *
 * A block reads its whole tile before it writes any of it. That leaves one hazard: the next tile reads this one's
 * last element. So tiles are taken from the end, each publishes that it has been read, and the thread with a tile's
 * last element waits for that word of the block before it. */
#include "look_back.cuh"

typedef In::Item Item;

DEVICE void copy_tile(const Arguments &p, const PlainParameters &q)
{
    const u32 turn = tile_index(q.tiling);
    const u64 first = (u64)(tile_count(q.tiling) - 1 - turn) * THREADS * ITEMS;
    const u32 count = smaller<u64>(q.tiling.length - first, THREADS * ITEMS);

    /* Read the tile. */
    Item items[ITEMS];
    EACH(k, ITEMS)
        if (k * THREADS + thread_index() < count)
            items[k] = get<In>(p, first + thread_index() + k * THREADS);
    sync_block();

    /* Thread 0 has read the element before the tile. */
    if (thread_index() == 0) {
        fence_acquire_release();
        publish_at(q.tiling, q.tiling.status + turn, true);
    }
    if (thread_index() == THREADS - 1 && turn) {
        await_node<bool>(q.tiling, q.tiling.status + turn - 1);
        fence_acquire_release();
    }

    EACH(k, ITEMS)
        if (k * THREADS + thread_index() < count)
            put<Out>(p, first + thread_index() + k * THREADS, items[k]);
}

DEVICE u32 divide_work(const Arguments &, PlainParameters &q)
{
    return divide_up<u64>(q.tiling.length, THREADS * ITEMS);
}

KERNEL(THREADS, 1) copy_backwards(UNIFORM Arguments p, UNIFORM PlainParameters q)
{
    each_tile<divide_work, copy_tile>(p, q);
}
