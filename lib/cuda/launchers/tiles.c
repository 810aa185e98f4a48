#include "lib/cuda/launchers/tiles.h"

#include <stdlib.h>
#define TUNE(name, value) (getenv(name) ? (size_t)atol(getenv(name)) : (value))

enum {
    VECTOR_BYTES = 16,
    MAX_LEVELS = 7,
    FLAG_WORDS = 66,
    MAX_FLAGS = 63,
    /* The driver keeps this much shared memory for each block. */
    RESERVED_BYTES = 1024,
    /* A short input is cut into about this many tiles, so that the whole card works on it. */
    WANTED_TILES = 256,
};

/* The most groups that fit in `most`, if that is odd, else one fewer. At least one. */
static size_t odd_groups(size_t most, size_t group)
{
    return (larger(most / group, 1) - 1) / 2 * 2 * group + group;
}

size_t tree_words(size_t tiles, size_t total_bytes)
{
    return saturating_multiply(tiles + tiles / 31, divide_up(total_bytes, 4));
}

Tiles tiles_for(size_t length, const Card *card, TileNeeds needs)
{
    const size_t threads = TUNE("T_THREADS", 128), warps = threads / 32, size = needs.staged->size;
    const size_t fixed =
        round_up((warps + MAX_LEVELS) * needs.total_bytes + warps * larger(needs.flags * FLAG_WORDS, 1) * 4, 256);
    const size_t blocks = larger(2, TUNE("T_BLOCKS", needs.blocks) * card->shared_bytes / (227 << 10));
    const size_t room = (card->shared_bytes + RESERVED_BYTES) / blocks - RESERVED_BYTES - fixed;
    size_t most = smaller(room / (threads * needs.item_bytes),
                          divide_up(length, threads * TUNE("T_TILES", WANTED_TILES)) + 8);
    if (needs.flags) most = smaller(most, MAX_FLAGS);
    const size_t items = odd_groups(most, VECTOR_BYTES % size ? 1 : VECTOR_BYTES / size);
    const size_t tile = threads * items, tiles = divide_up(length, tile);
    return (Tiles){{tiles, threads, fixed + tile * needs.item_bytes},
                   items,
                   .ahead = needs.read_bytes && tiles > 2 * WANTED_TILES
                                ? (TUNE("T_AHEAD", 4096) << 10) / (tile * needs.read_bytes)
                                : 0,
                   .fixed_bytes = fixed,
                   .tag_words = tree_words(tiles, needs.total_bytes)};
}

Tiling tiling_of(Launch *launch, const Tiles *tiles)
{
    Tiling tiling = {launch->step->length, .items = (unsigned)tiles->items, .ahead = (unsigned)tiles->ahead};
    tiling.tags = launch_tags(launch, &tiling.tag);
    return tiling;
}

typedef struct {
    Visitor visitor;
    size_t bytes;
} Stream;

static void add_array(Visitor *visitor, Iter *it, Reach reach)
{
    if (reach.parallel && is_dense_array(it)) ((Stream *)visitor)->bytes += it->type->size;
}

size_t streamed_bytes(Iter *it)
{
    Stream stream = {{.iter = add_array}, 0};
    visit_iter(&stream.visitor, it, role_reach(ROLE_IN));
    return stream.bytes;
}
