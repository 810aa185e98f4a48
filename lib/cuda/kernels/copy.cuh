/* Copies one iterator to another. Since iterators compute and permute, this is also transform, fill, gather and
 * scatter. With a Mask, only the selected elements are copied.
 *
 * Each element is read exactly once and written once. A thread issues a batch of loads before its first store,
 * which keeps enough of them in flight to saturate memory. */
#include "tiles.cuh"

typedef In::Item Item;

DEVICE bool is_wanted(const Arguments &p, u64 i, u64 length)
{
#if HAS_MASK
    return i < length && get<Mask>(p, i);
#else
    return i < length;
#endif
}

/* Copies THREADS * BATCH chunks of N elements, striped across the block. */
template <bool WIDE, u32 N, u32 BATCH> DEVICE void copy_chunks(const Arguments &p, u64 first)
{
    Item x[BATCH][N];
    EACH(b, BATCH)
        In::read<WIDE>(p, first + (b * THREADS + thread_index()) * N, x[b]);
    EACH(b, BATCH)
        Out::write<WIDE>(p, first + (b * THREADS + thread_index()) * N, x[b]);
}

DEVICE void copy_tile(const Arguments &p, const PlainParameters &q)
{
    constexpr u32 CHUNK = smaller<u32>(ITEMS, VECTORS * smaller(In::CHUNK, Out::CHUNK));
    constexpr u32 BATCH = smaller(ITEMS, 8);
    const u64 first = (u64)tile_index(q.tiling) * THREADS * ITEMS;

    /* A short input has a thread for each element. If every tile has, full ones still move by vectors below. */
    if (ITEMS > 1 && q.tiling.items == 1) {
        const u64 i = (u64)tile_index(q.tiling) * THREADS + thread_index();
        if (is_wanted(p, i, q.tiling.length))
            put<Out>(p, i, get<In>(p, i));
        return;
    }

    /* A full, aligned tile without a mask moves by vectors. */
    const bool whole = !HAS_MASK && q.tiling.length - first >= THREADS * ITEMS;
    if (whole && is_wide<In>(p) && is_wide<Out>(p) && !In::STRIDED && !Out::STRIDED)
        return copy_chunks<true, CHUNK, ITEMS / CHUNK>(p, first);

    /* Any other moves by single elements, a batch at a time. */
    ROLLED
    for (u64 at = first; at < first + THREADS * ITEMS; at += THREADS * BATCH) {
        bool wanted[BATCH];
        Item x[BATCH];
        EACH(b, BATCH)
            wanted[b] = is_wanted(p, at + b * THREADS + thread_index(), q.tiling.length);
        EACH(b, BATCH)
            if (wanted[b])
                x[b] = get<In>(p, at + b * THREADS + thread_index());
        EACH(b, BATCH)
            if (wanted[b])
                put<Out>(p, at + b * THREADS + thread_index(), x[b]);
    }
}

DEVICE u32 divide_work(const Arguments &, PlainParameters &q)
{
    q.tiling.items = q.tiling.length <= (u64)block_count() * THREADS ? 1 : ITEMS;
    return divide_up<u64>(q.tiling.length, THREADS * q.tiling.items);
}

KERNEL(THREADS, 1) copy(UNIFORM Arguments p, UNIFORM PlainParameters q)
{
    each_tile<divide_work, copy_tile>(p, q);
}
