#include "lib/cuda/launchers/tiles.h"

#include "lib/job/primitives.h"

enum {
    /* On the H100 three tiles of 256 threads did best: smaller ones spend more of their time on the tree. A card
     * with less shared memory holds fewer. */
    THREADS = 256,
    BLOCKS = 3,
    H100_SHARED_BYTES = 227 << 10,
    MAX_FLAGS = 63,
    /* Nothing prefetches a strided array, and shorter tiles overlap their waits better. */
    MOST_STRIDED_ITEMS = 28,
    MAX_STAGED_KEY_BYTES = MAX_HELD_KEY_BYTES,
};

size_t tree_words(size_t tiles, size_t total_bytes)
{
    return saturating_multiply(tiles + tiles / 31, divide_up(total_bytes, 4));
}

/* Elements of which a thread takes a vector from shared memory at a time. */
static size_t group_of(size_t size)
{
    return !size ? VECTOR_BYTES : VECTOR_BYTES % size ? 1 : VECTOR_BYTES / size;
}

/* NULL is not. */
static bool is_strided(const Iter *it)
{
    return it && is_array(it) && it->array.strided;
}

/* An input that turns out shorter gets fewer items for each thread, but at least a third of those that would make
 * WANTED_TILES. */
static size_t most_tiles(const Step *step, size_t tile, size_t least_tile)
{
    const size_t tiles = divide_up(step->length, tile);
    const size_t if_shorter = smaller(divide_up(step->length, least_tile), (size_t)3 * WANTED_TILES);
    return step->exact_length ? larger(tiles, if_shorter) : tiles;
}

Tiles tiles_for(const Step *step, Iter *keys, Iter *values, const Card *card, TileNeeds needs)
{
    /* What an element takes of shared memory. */
    const size_t key_bytes = keys && keys->type->size <= MAX_STAGED_KEY_BYTES ? keys->type->size : 0;
    const size_t value_bytes = values ? values->type->size : 0;
    const size_t slot_bytes = larger(key_bytes, value_bytes);
    const size_t group = slot_bytes ? smaller(group_of(key_bytes), group_of(value_bytes)) : 1;
    const size_t item_bytes = slot_bytes + needs.spare_bytes;

    /* What is left for elements in each block that a multiprocessor holds. */
    const size_t threads = item_bytes <= MAX_STAGED_KEY_BYTES ? THREADS : THREADS / 2;
    const size_t warps = threads / 32;
    const size_t flag_bytes = warps * larger(needs.flags * FLAG_WORDS, 1) * sizeof(uint32_t);
    const size_t total_bytes = (warps + MAX_LEVELS) * needs.total_bytes;
    const size_t fixed = round_up(threads * needs.thread_bytes + total_bytes + flag_bytes, 256);
    const size_t blocks = larger(2, BLOCKS * card->shared_bytes / H100_SHARED_BYTES);
    const size_t room = (card->shared_bytes + RESERVED_BYTES) / blocks - RESERVED_BYTES - fixed;

    /* The items for each thread: as many as fit, unless the input is short. */
    size_t most = room / (threads * larger(item_bytes, 1));
    if (keys || needs.flags)
        most = smaller(most, MAX_FLAGS);
    if (is_strided(keys) || is_strided(values))
        most = smaller(most, MOST_STRIDED_ITEMS);
    const size_t items = tile_items(step->length, threads, group, most);

    const size_t tile = threads * items;
    const size_t tiles = most_tiles(step, tile, threads * group);
    const size_t read_bytes = tile * (streamed_bytes(keys) + streamed_bytes(values));
    return (Tiles){{tiles, threads, fixed + tile * item_bytes},
                   items,
                   .ahead = read_bytes && tiles > 2 * WANTED_TILES ? PREFETCH_BYTES / read_bytes : 0,
                   .status_words = tree_words(tiles, needs.total_bytes),
                   .variant.defines = {{"THREADS", threads},
                                       {"BLOCKS", item_bytes <= 16 ? blocks : 1},
                                       {"FIXED_BYTES", fixed},
                                       {"SLOT_BYTES", slot_bytes},
                                       {"ITEM_BYTES", item_bytes},
                                       {"GROUP", group},
                                       {"STAGES_KEYS", key_bytes > 0}}};
}

Tiling tiling_of(size_t length, const Tiles *tiles)
{
    return (Tiling){length, .items = (unsigned)tiles->items, .ahead = (unsigned)tiles->ahead};
}

typedef struct {
    Visitor visitor;
    size_t bytes;
} Stream;

static void add_array(Visitor *visitor, Iter *it, Reach reach)
{
    if (reach.parallel && is_dense_array(it))
        ((Stream *)visitor)->bytes += it->type->size;
}

size_t streamed_bytes(Iter *it)
{
    Stream stream = {{.iter = add_array}, 0};
    visit_iter(&stream.visitor, it, (Reach){.reads = true, .parallel = true});
    return stream.bytes;
}
