/* The shape of a single-pass kernel's tiles: see kernels/strip.cuh and kernels/tile_tree.cuh. */
#ifndef CUDA_LAUNCHERS_TILES_H
#define CUDA_LAUNCHERS_TILES_H

#include "lib/cuda/launch.h"

/* What a kernel needs for each element and each tile. */
typedef struct {
    const Type *staged; /* What threads go through in shared memory. */
    size_t item_bytes;  /* Of shared memory. */
    size_t read_bytes;  /* From device memory. */
    size_t total_bytes; /* At least the size of what a tile posts. */
    size_t flags;       /* The sets of bits that a thread holds, with one for each of its elements. */
    size_t blocks;      /* The tiles that a multiprocessor should hold at once. */
} TileNeeds;

typedef struct {
    Grid grid;
    size_t items, ahead;
    size_t fixed_bytes; /* Of shared memory, before the elements. */
    size_t tag_words;
} Tiles;

Tiles tiles_for(size_t length, const Card *card, TileNeeds needs);
/* For the tree over this many tiles. */
size_t tree_words(size_t tiles, size_t total_bytes);
Tiling tiling_of(Launch *launch, const Tiles *tiles);

/* The bytes that one element of `it` takes from dense arrays. NULL takes none. */
size_t streamed_bytes(Iter *it);

#endif
