/* A copy in place whose element i is computed from what the output held at i - 1, as an adjacent difference is. It
 * needs no second array, so each element is read from memory once and written once.
 *
 * A block reads its whole tile before it writes any of it. That leaves one hazard: a tile's first element reads the
 * last of the tile before. So a first, short kernel computes that element of every tile, and sets it aside. */
#include "tiles.cuh"

typedef In::Item Item;

/* Tiles are counted from element -1, since it is the array that begins there that is likely to be aligned. */
constexpr u32 TILE = THREADS * ITEMS;

DEVICE u32 tiles_in(u64 length)
{
    return length / TILE + 1;
}

DEVICE void save_first_elements(const Arguments &p, const PreviousParameters &q)
{
    const u64 tile = (u64)tile_index(q.tiling) * THREADS + thread_index() + 1;
    if (tile < tiles_in(q.tiling.length))
        ((Item *)q.saved)[tile] = get<In>(p, tile * TILE - 1);
}

DEVICE u32 divide_tiles(const Arguments &, PreviousParameters &q)
{
    return divide_up<u32>(tiles_in(q.tiling.length), THREADS);
}

KERNEL(THREADS, 1) save_edges(UNIFORM Arguments p, UNIFORM PreviousParameters q)
{
    each_tile<divide_tiles, save_first_elements>(p, q);
}

template <bool WHOLE> DEVICE void copy_elements(const Arguments &p, const PreviousParameters &q, u32 tile)
{
    const u64 first = (u64)tile * TILE + thread_index() - 1;
    const auto exists = [&](u32 k) { return WHOLE || first + k * THREADS < q.tiling.length; };

    /* Read the tile. */
    Item items[ITEMS];
    if (exists(0))
        items[0] = thread_index() ? get<In>(p, first) : ((const Item *)q.saved)[tile];
    EACH(k, ITEMS)
        if (k && exists(k))
            items[k] = get<In>(p, first + k * THREADS);
    sync_block();

    EACH(k, ITEMS)
        if (exists(k))
            put<Out>(p, first + k * THREADS, items[k]);
}

DEVICE void copy_tile(const Arguments &p, const PreviousParameters &q)
{
    const u32 tile = tile_index(q.tiling);
    if (tile && tile + 1 < tile_count(q.tiling))
        copy_elements<true>(p, q, tile);
    else
        copy_elements<false>(p, q, tile);
}

DEVICE u32 divide_elements(const Arguments &, PreviousParameters &q)
{
    return tiles_in(q.tiling.length);
}

KERNEL(THREADS, 1) copy_previous(UNIFORM Arguments p, UNIFORM PreviousParameters q)
{
    each_tile<divide_elements, copy_tile>(p, q);
}
